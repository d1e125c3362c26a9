// Package metrics scores a ranking against the records that a query needs.
package metrics

import (
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
)

// Scores are the measures of one ranking at one depth, each from 0 to 1.
type Scores struct{ Sufficiency, Recall, NDCG float64 }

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
	scores := Scores{Recall: float64(found) / float64(gold), NDCG: gain / ideal}
	if found == gold {
		scores.Sufficiency = 1
	}
	return scores
}

// Add adds other to s.
func (s *Scores) Add(other Scores) {
	s.Sufficiency, s.Recall, s.NDCG = s.Sufficiency+other.Sufficiency, s.Recall+other.Recall, s.NDCG+other.NDCG
}
