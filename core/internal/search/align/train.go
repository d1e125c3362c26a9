package align

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/toolsift/toolsift/core/internal/metrics"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

const (
	// MinToValidate is the fewest examples from which cross-validation can tell anything.
	MinToValidate = 5
	// MaxExamples is the most that a policy keeps.
	MaxExamples = 100_000
	// Depth is the k of the reward.
	Depth       = 10
	missPenalty = 0.3
	folds       = 5
	// An example that stands for untaught requests counts this many times, since teaching must not cost those.
	untaughtWeight = 3
	// With this many examples, one held-out fifth is evidence enough.
	oneFoldFrom = 250
)

// Pairs are sampled for each example so as to make about pairBudget in all, within bounds. Folds get
// fewer, to save time, so their figures are a little modest.
const (
	pairBudget   = 8000
	minPairs     = 8
	maxPairs     = 128
	maxFoldPairs = 32
)

// roundsFor returns how often DPO is run. One round moves a tool only a few logits, which with few
// examples may not be enough.
func roundsFor(examples int) int {
	if examples >= oneFoldFrom {
		return 1
	}
	return 3
}

// Reward scores a ranking: the discounted gain of each needed record in it, less a penalty for each missing one.
func Reward(needed []bool, gold int) float64 {
	reward := num.Mul(-missPenalty, float64(gold))
	for place, isNeeded := range needed {
		if isNeeded {
			reward += discounts[place] + missPenalty
		}
	}
	return reward
}

var discounts = func() (gains [Depth]float64) {
	for place := range gains {
		gains[place] = metrics.Discount(place)
	}
	return gains
}()

// Prefer returns the best and the worst of some rewards, or false if they tie. The first wins a tie.
func Prefer(rewards []float64) (chosen, rejected int, differ bool) {
	chosen, rejected = slices.Index(rewards, slices.Max(rewards)), slices.Index(rewards, slices.Min(rewards))
	return chosen, rejected, rewards[chosen]-rewards[rejected] > 1e-9
}

// Report tells how training went.
type Report struct {
	Examples, Pairs int
	HeldOut         int               // 0 if there were too few examples to validate
	Before, After   [2]metrics.Scores // sums over held-out examples, at 5 and at 10
	ClearlyWorse    bool
	SinceTraining   int // how many examples the weights have yet to be trained on
}

// Trainer trains on one set of examples. It never changes the ranker.
type Trainer struct {
	*Rewriter
	plans       []*rank.Plan
	usable      []int // the examples whose tools the index has
	seed        uint64
	rounds      int
	step        func(done, total int) error
	done, total int
	needed      []bool
}

func (t *Trainer) rank(plan *rank.Plan, example int) (needed []bool, gold int) {
	records := t.examples.gold.At(example)
	// Records are in order of id, and those of several sources that share one count once.
	var missing []string
	for _, record := range records {
		missing = append(missing, t.index.IDs.At(int(record)))
	}
	missing = slices.Compact(missing)
	gold, t.needed = len(missing), t.needed[:0]
	for _, hit := range t.ranker.Rank(plan, Depth) {
		at := slices.Index(missing, t.index.IDs.At(int(hit.Record)))
		if t.needed = append(t.needed, at >= 0); at >= 0 {
			missing[at] = ""
		}
	}
	return t.needed, gold
}

// sample makes pairs of rewrites that each raise one tool to first place. The chosen one raises a tool
// that the example needs. The rejected one is drawn from the reference, and a draw of a needed tool is a tie.
// With such pairs, the DPO loss is least where the policy gives each tool its true probability.
func (t *Trainer) sample(example, tries int, random *rand.Rand) queryPairs {
	t.findNeighbours(t.plans[example])
	sampled := queryPairs{edits: t.listRaises(t.plans[example])}
	var needed, others []uint16
	var odds, sums []float64 // sums runs over the odds of the others
	total := 0.0
	for i, c := range t.pool.candidates {
		odds = append(odds, num.Exp(t.weights.sum(&sampled.edits[i])-t.pool.gap(c)))
		if t.needs(example, c.Record) {
			needed = append(needed, uint16(i))
		} else {
			total += odds[i]
			others, sums = append(others, uint16(i)), append(sums, total)
		}
	}
	for _, chosen := range needed {
		for range tries {
			draw := num.Mul(random.Float64(), total+odds[chosen])
			if at, _ := slices.BinarySearch(sums, draw); at < len(others) {
				sampled.pairs = append(sampled.pairs, pair{Taken{chosen}, Taken{others[at]}})
			}
		}
	}
	return sampled
}

// train fits the Rewriter to some of the examples, and returns how many pairs they gave.
func (t *Trainer) train(examples []int, mostPairs int) (int, error) {
	usable := make([]bool, len(t.plans))
	for _, example := range examples {
		usable[example] = true
	}
	t.counts = t.countExamples(usable)
	tries := max(minPairs, min(pairBudget/len(examples), mostPairs))
	t.setWeights(startWeights)
	pairs := 0
	for round := range uint64(t.rounds) {
		n, err := t.trainRound(examples, tries, round)
		if err != nil {
			return 0, err
		}
		pairs += n
	}
	return pairs, nil
}

// trainRound runs DPO once, with the policy so far as the reference.
func (t *Trainer) trainRound(examples []int, tries int, round uint64) (int, error) {
	var p trainingBatch
	for _, example := range examples {
		// An example stands for a new query, so it is left out of its own neighbours.
		t.leftOut = example
		sampled := t.sample(example, tries, rand.New(rand.NewPCG(t.seed+round, uint64(example))))
		// Narrow examples, which repeat a few sets of tools, say little more about the catalog than one does.
		repeats := float64(t.counts.sets[setKey(t.examples.gold.At(example))]) / max(1, float64(len(t.counts.sets))/10)
		sampled.share = 1 / (float64(tries) * math.Sqrt(max(1, repeats)))
		if t.isAloneInItsTools(example) {
			sampled.share *= untaughtWeight
		}
		p.add(sampled)
		if t.done++; t.done*tries%64 < tries {
			if err := t.step(t.done, t.total); err != nil {
				return 0, err
			}
		}
	}
	t.leftOut = noExample
	weights, err := p.solve(t.weights, func() error { return t.step(t.done, t.total) })
	t.setWeights(weights)
	return len(p.pairs), err
}

// isAloneInItsTools reports whether no other example needs any tool of the one that is left out. Such
// an example stands for the requests whose tools weren't taught.
func (t *Trainer) isAloneInItsTools(example int) bool {
	return !slices.ContainsFunc(t.examples.gold.At(example), func(record uint32) bool { return t.toolCount(int32(record)) > 0 })
}

// Fit trains on every example, without validating, and returns how many pairs they gave.
func (t *Trainer) Fit() (int, error) { return t.train(t.usable, maxPairs) }

// run cross-validates, and then trains on every example.
func (t *Trainer) run() (Report, error) {
	n := len(t.usable)
	report, foldsRun := Report{Examples: n}, folds
	if n == 0 { // every example's tools have left the catalog
		return report, nil
	}
	if n < MinToValidate {
		foldsRun = 0
	} else if n >= oneFoldFrom {
		foldsRun = 1
	}
	t.total = t.rounds * (n + foldsRun*n*(folds-1)/folds + min(foldsRun, 1))
	order := slices.Clone(t.usable)
	rand.New(rand.NewPCG(t.seed, math.MaxUint64)).Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
	var gains []float64
	for fold := range foldsRun {
		from, to := fold*n/folds, (fold+1)*n/folds
		if _, err := t.train(slices.Concat(order[:from], order[to:]), maxFoldPairs); err != nil {
			return report, err
		}
		for _, example := range order[from:to] {
			rewritten, _ := t.Rewrite(t.plans[example])
			before := t.score(&report.Before, t.plans[example], example)
			gains = append(gains, t.score(&report.After, rewritten, example)-before)
		}
	}
	report.HeldOut, report.ClearlyWorse = len(gains), isClearLoss(gains)
	var err error
	report.Pairs, err = t.Fit()
	return report, err
}

// score adds a plan's scores to sums, and returns its nDCG at Depth.
func (t *Trainer) score(sums *[2]metrics.Scores, plan *rank.Plan, example int) float64 {
	needed, gold := t.rank(plan, example)
	deep := metrics.At(Depth, needed, gold)
	sums[0].Add(metrics.At(5, needed, gold))
	sums[1].Add(deep)
	return deep.NDCG
}

// isClearLoss reports whether the mean gain is under zero by more than a point and by more than two standard errors.
func isClearLoss(gains []float64) bool {
	n, sum, squares := float64(len(gains)), 0.0, 0.0
	for _, gain := range gains {
		sum, squares = sum+gain, squares+num.Mul(gain, gain)
	}
	return n > 1 && sum/n < -max(0.01, 2*math.Sqrt(max(0, squares-sum*sum/n)/(n-1)/n))
}
