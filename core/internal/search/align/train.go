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
	ownShare     = 0.15 // of an example's pairs, in which it may recall itself
)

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
}

// trainer trains on one set of examples. It never changes the ranker.
type trainer struct {
	*Rewriter
	plans       []*rank.Plan
	usable      []int // the examples whose tools the index has
	seed        uint64
	step        func(done, total int) error
	done, total int
	needed      []bool
}

func (t *trainer) rank(plan *rank.Plan, example int) (needed []bool, gold int) {
	records := t.memory.gold.At(example)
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

// sample makes pairs as the paper does: two rewrites from the reference are ranked with the
// original query, and the best of the three is chosen over the worst.
func (t *trainer) sample(example, tries int, random *rand.Rand) lesson {
	plan := t.plans[example]
	l := lesson{edits: t.Edits(plan)}
	original := Reward(t.rank(plan, example))
	for range tries {
		rewrites, rewards := [3]Taken{}, [3]float64{original}
		for i := 1; i < len(rewrites); i++ {
			rewrites[i] = sampleReference(l.edits, random)
			edited, _ := t.Make(plan, l.edits, rewrites[i])
			rewards[i] = Reward(t.rank(edited, example))
		}
		if chosen, rejected, differ := Prefer(rewards[:]); differ {
			l.pairs = append(l.pairs, pair{rewrites[chosen], rewrites[rejected]})
		}
	}
	return l
}

// train fits the Rewriter to some of the examples, and returns how many pairs they gave.
func (t *trainer) train(examples []int, mostPairs int) (int, error) {
	usable := make([]bool, len(t.plans))
	for _, example := range examples {
		usable[example] = true
	}
	t.lessons = t.countLessons(usable)
	tries := max(minPairs, min(pairBudget/len(examples), mostPairs))
	own := max(1, int(num.Mul(float64(tries), ownShare)))
	var p problem
	for _, example := range examples {
		random := rand.New(rand.NewPCG(t.seed, uint64(example)))
		t.training, t.trainingTerms = example, t.termsOfExample(example)
		// Mostly an example stands for a new query. Now and then it stands for one asked again.
		for i, n := range [...]int{tries - own, own} {
			t.recallsItself = i == 1
			l := t.sample(example, n, random)
			l.share = 1 / float64(tries)
			p.add(l)
		}
		if t.done++; t.done*tries%64 < tries {
			if err := t.step(t.done, t.total); err != nil {
				return 0, err
			}
		}
	}
	t.training, t.trainingTerms = nobody, nil
	var err error
	t.weights, err = p.solve(func() error { return t.step(t.done, t.total) })
	return len(p.pairs), err
}

// run cross-validates, and then trains on every example.
func (t *trainer) run() (Report, error) {
	n := len(t.usable)
	report, rounds := Report{Examples: n}, folds
	if n < MinToValidate {
		rounds = 0
	} else if n >= oneFoldFrom {
		rounds = 1
	}
	t.total = n + rounds*n*(folds-1)/folds + min(rounds, 1)
	order := slices.Clone(t.usable)
	rand.New(rand.NewPCG(t.seed, math.MaxUint64)).Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
	var gains []float64
	for fold := range rounds {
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
	report.Pairs, err = t.train(t.usable, maxPairs)
	return report, err
}

// score adds a plan's scores to sums, and returns its nDCG at Depth.
func (t *trainer) score(sums *[2]metrics.Scores, plan *rank.Plan, example int) float64 {
	needed, gold := t.rank(plan, example)
	deep := metrics.At(Depth, needed, gold)
	sums[0].Add(metrics.At(5, needed, gold))
	sums[1].Add(deep)
	return deep.NDCG
}

// isClearLoss reports whether the mean gain is under zero by more than a point and its standard error.
func isClearLoss(gains []float64) bool {
	n, sum, squares := float64(len(gains)), 0.0, 0.0
	for _, gain := range gains {
		sum, squares = sum+gain, squares+num.Mul(gain, gain)
	}
	return n > 1 && sum/n < -max(0.01, math.Sqrt(max(0, squares-sum*sum/n)/(n-1)/n))
}
