package align

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// loss is DPO's by its definition, from exact log-probabilities.
func loss(w Weights, queries []queryPairs) (sum float64) {
	var frozen Weights
	for _, l := range queries {
		gain := func(taken Taken) float64 {
			return w.LogProbability(l.edits, taken) - frozen.LogProbability(l.edits, taken)
		}
		for _, p := range l.pairs {
			sum -= l.share * math.Log(1/(1+math.Exp(gain(p.rejected)-gain(p.chosen))))
		}
	}
	return sum
}

const editCount = 7

func subset(bits int) (taken Taken) {
	for i := range editCount {
		if bits>>i&1 != 0 {
			taken = append(taken, uint16(i))
		}
	}
	return taken
}

func randomPairs(random *rand.Rand, w Weights) queryPairs {
	l := queryPairs{edits: make([]Edit, editCount), share: random.Float64()}
	for i := range l.edits {
		e := &l.edits[i]
		e.Kind = Kind(random.IntN(int(Raise)))
		for range 4 {
			f := feature{e.Kind, signal(random.IntN(3)), 0}
			e.features, w[f] = append(e.features, value{f, float64(float32(random.NormFloat64()))}), random.NormFloat64()
		}
	}
	for range 6 {
		l.pairs = append(l.pairs, pair{subset(random.Int()), subset(random.Int())})
	}
	return l
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, w := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), Weights{}
		queries := []queryPairs{randomPairs(random, w), randomPairs(random, w)}
		var p trainingBatch
		for _, l := range queries {
			p.add(l)
		}
		theta, gradient := make([]float64, len(p.features)), make([]float64, len(p.features))
		for i, f := range p.features {
			theta[i] = w[f]
		}
		p.gradient(gradient, theta)
		for i, f := range p.features {
			const h = 1e-5
			w[f] = theta[i] + h
			above := loss(w, queries)
			w[f] = theta[i] - h
			want := (above - loss(w, queries)) / (2 * h)
			if w[f] = theta[i]; math.Abs(gradient[i]-want) > 1e-5 {
				t.Fatalf("the gradient of %v is %v, want %v", f, gradient[i], want)
			}
		}
	})
}

func TestProbabilitiesSumToOneAndMatchSampling(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), Weights{}
	edits := randomPairs(random, w).edits
	const draws = 200_000
	var drawn [1 << editCount]float64
	for range draws {
		bits := 0
		for _, i := range sampleReference(edits, random) {
			bits |= 1 << i
		}
		drawn[bits] += 1.0 / draws
	}
	sum := 0.0
	for bits, share := range drawn {
		sum += math.Exp(w.LogProbability(edits, subset(bits)))
		if want := math.Exp(Weights(nil).LogProbability(edits, subset(bits))); math.Abs(share-want) > 0.004 {
			t.Errorf("the rewrite %07b was drawn with a share of %v, want %v", bits, share, want)
		}
	}
	if math.Abs(sum-1) > 1e-9 {
		t.Errorf("the probabilities sum to %v", sum)
	}
}

func TestSolvingLowersTheLoss(t *testing.T) {
	queries := []queryPairs{randomPairs(rand.New(rand.NewPCG(3, 4)), Weights{})}
	var p trainingBatch
	p.add(queries[0])
	learned, err := p.solve(nil, func() error { return nil })
	if before, after := loss(nil, queries), loss(learned, queries); err != nil || after > 0.9*before {
		t.Errorf("the loss went from %v to %v, with the error %v", before, after, err)
	}
}

func TestRewardAndPreference(t *testing.T) {
	first, last, none := Reward([]bool{true}, 1), Reward([]bool{9: true}, 1), Reward(nil, 1)
	if math.Abs(first-1) > 1e-9 || last <= 0 || last >= first || none >= 0 {
		t.Errorf("got %v, %v and %v", first, last, none)
	}
	if chosen, rejected, differ := Prefer([]float64{first, first, none}); chosen != 0 || rejected != 2 || !differ {
		t.Error("the original should win a tie with a rewrite")
	}
	if _, _, differ := Prefer([]float64{last, last, last}); differ {
		t.Error("a tie made a pair")
	}
}

func TestOnlyASteadyLossIsClear(t *testing.T) {
	if !isClearLoss([]float64{-0.2, -0.1, 0, -0.3, 0}) || isClearLoss([]float64{-0.5, 0.4, 0, 0, 0}) || isClearLoss([]float64{-0.005, -0.005}) || isClearLoss(nil) {
		t.Error("a loss was misjudged")
	}
}
