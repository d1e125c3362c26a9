// Package metrics scores a ranking against the records that a query needs.
package metrics

import (
	"math"
	"slices"

	"github.com/toolsift/toolsift/core/internal/num"
)

// Scores are the measures of one ranking at one depth, each from 0 to 1.
type Scores struct{ Sufficiency, Recall, NDCG, Hit float64 }

// Discount is the gain of a needed record at a place counted from 0.
func Discount(place int) float64 { return math.Ln2 / num.Log(float64(place+2)) }

// At scores the first k places. needed tells which places hold one of the gold records.
func At(k int, needed []bool, gold int) Scores {
	found, gain, ideal := 0, 0.0, 0.0
	for place := range k {
		if place < len(needed) && needed[place] {
			found, gain = found+1, gain+Discount(place)
		}
		if place < gold {
			ideal += Discount(place)
		}
	}
	scores := Scores{Recall: float64(found) / float64(gold), NDCG: gain / ideal, Hit: float64(min(found, 1))}
	if found == gold {
		scores.Sufficiency = 1
	}
	return scores
}

// OfChoices scores the first k ids of a ranking against needs, each of which any one of its ids meets.
// One id may meet several needs, and a second id for the same need gains nothing.
func OfChoices(k int, ranking []string, needs [][]string) Scores {
	ranking = ranking[:min(k, len(ranking))]
	needed, met := make([]bool, len(ranking)), 0
	for _, need := range needs {
		if place := slices.IndexFunc(ranking, func(id string) bool { return slices.Contains(need, id) }); place >= 0 {
			needed[place], met = true, met+1
		}
	}
	scores := At(k, needed, len(needs))
	scores.Recall = float64(met) / float64(len(needs))
	if met == len(needs) {
		scores.Sufficiency = 1
	}
	return scores
}

// Add adds other to s.
func (s *Scores) Add(other Scores) {
	s.Sufficiency, s.Recall, s.NDCG = s.Sufficiency+other.Sufficiency, s.Recall+other.Recall, s.NDCG+other.NDCG
	s.Hit += other.Hit
}
