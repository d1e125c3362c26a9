// Package reward scores an episode by its answer, its citations and its number of calls, as the
// MARAG-R1 paper (arXiv 2510.27569) does.
package reward

import (
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	// This many calls cost nothing. They allow a first search of each kind, and two more hops.
	freeCalls = 6
	callCost  = 0.05
	tolerance = 0.01
	// Longer lists are compared as sets, since comparing their order takes the square of their length.
	maxOrdered = 2000
)

// Reward is the score of an episode, with its parts.
type Reward struct {
	Exact                       bool
	AnswerF1, DocumentF1, Total float64
}

// Score rewards an episode. Answers are JSON, and want is empty if the right one isn't known.
func Score(answer, want string, cited, gold []int32, calls int) Reward {
	var r Reward
	if want != "" {
		r.Exact, r.AnswerF1 = compare(gjson.Parse(answer), gjson.Parse(want))
	}
	return r.withEvidence(cited, gold, calls)
}

// Judged rewards an episode whose answer is known to be right or wrong.
func Judged(isRight bool, cited, gold []int32, calls int) Reward {
	r := Reward{Exact: isRight}
	if isRight {
		r.AnswerF1 = 1
	}
	if len(gold) == 0 { // such an answer comes with no gold documents
		cited = nil
	}
	return r.withEvidence(cited, gold, calls)
}

func (r Reward) withEvidence(cited, gold []int32, calls int) Reward {
	r.DocumentF1 = DocumentF1(cited, gold)
	r.Total = r.AnswerF1 + r.DocumentF1 - num.Mul(callCost, float64(max(0, calls-freeCalls)))
	return r
}

func f1(shared, got, wanted int) float64 {
	if got+wanted == 0 {
		return 1
	}
	return 2 * float64(shared) / float64(got+wanted)
}

// CountGold counts the records that are in gold, which is sorted.
func CountGold(records, gold []int32) (n int) {
	for _, record := range records {
		if _, isGold := slices.BinarySearch(gold, record); isGold {
			n++
		}
	}
	return n
}

// DocumentF1 is 1 where nothing is cited and nothing is gold.
func DocumentF1(cited, gold []int32) float64 {
	return f1(CountGold(cited, gold), len(cited), len(gold))
}

func compare(got, want gjson.Result) (exact bool, score float64) {
	if items := got.Array(); !want.IsArray() && len(items) == 1 {
		got = items[0]
	}
	switch {
	case want.Type == gjson.Null || got.Type == gjson.Null:
		exact = want.Type == got.Type
	case want.Type == gjson.Number:
		exact = math.Abs(field.Reading{Type: field.Number}.Scalar(got)-want.Num) <= tolerance
	case want.IsArray():
		a, b := itemsOf(got), itemsOf(want)
		if len(a) > maxOrdered || len(b) > maxOrdered {
			return slices.Equal(a, b), f1(sharedCount(a, b), len(a), len(b))
		}
		return slices.Equal(a, b), f1(commonSubsequence(a, b), len(a), len(b))
	default:
		a, b := answerWords(got.String()), answerWords(want.String())
		return slices.Equal(a, b), f1(sharedCount(a, b), len(a), len(b))
	}
	if exact {
		return true, 1
	}
	return false, 0
}

func itemsOf(list gjson.Result) (items []string) {
	for _, item := range list.Array() {
		items = append(items, item.String())
	}
	return items
}

func answerWords(s string) []string {
	return slices.DeleteFunc(text.Words(strings.ToLower(s)), func(word string) bool { return word == "a" || word == "an" || word == "the" })
}

func sharedCount(a, b []string) (n int) {
	left := map[string]int{}
	for _, s := range b {
		left[s]++
	}
	for _, s := range a {
		if left[s] > 0 {
			left[s]--
			n++
		}
	}
	return n
}

// commonSubsequence is the length of the longest common subsequence, so that a list sorted the wrong way scores little.
func commonSubsequence(a, b []string) int {
	lengths := make([]int, len(b)+1)
	for _, x := range a {
		diagonal := 0
		for j, y := range b {
			next := max(lengths[j], lengths[j+1])
			if x == y {
				next = diagonal + 1
			}
			diagonal, lengths[j+1] = lengths[j+1], next
		}
	}
	return lengths[len(b)]
}
