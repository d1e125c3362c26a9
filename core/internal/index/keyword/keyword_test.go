package keyword

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/toolsift/toolsift/core/internal/index/numbering"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/internal/testkit"
)

var params = BM25F{K1: 1.2, Weight: [...]float64{2, 1.5, 1, 0.5, 0.25}, B: [...]float64{0.3, 0.5, 0.75, 1, 0.5}}

func indexOf(docs [][fieldCount][]string) Index {
	b := NewBuilder()
	for _, doc := range docs {
		for field, words := range doc {
			b.Add(Field(field), strings.Join(words, " "))
		}
		b.EndRecord()
	}
	var w section.Writer
	b.Put(&w, params, b.Averages())
	format := section.Format{Magic: "testfile"}
	segment := GetSegment(testkit.Must(format.Open(testkit.Must(w.Bytes(format)))), len(docs))
	return New([]Segment{segment}, numbering.OfWhole(len(docs)), nil)
}

func naiveImpact(docs [][fieldCount][]string, doc int, word string) float64 {
	frequency := 0.0
	for field, words := range docs[doc] {
		total, filled := 0.0, 0.0
		for _, other := range docs {
			total, filled = total+float64(len(other[field])), filled+float64(min(len(other[field]), 1))
		}
		for _, w := range words {
			if w == word {
				frequency += params.Weight[field] / (1 - params.B[field] + params.B[field]*float64(len(words))*filled/total)
			}
		}
	}
	return frequency / (params.K1 + frequency)
}

func TestPostingsMatchNaiveBM25F(t *testing.T) {
	words := []string{"red", "green", "blue", "gold"}
	rapid.Check(t, func(t *rapid.T) {
		var docs [][fieldCount][]string
		for range rapid.IntRange(1, 6).Draw(t, "docs") {
			docs = append(docs, make([][fieldCount][]string, rapid.SampledFrom([]int{1, 1, 128, 17_000}).Draw(t, "gap"))...)
			for field := range fieldCount {
				docs[len(docs)-1][field] = rapid.SliceOfN(rapid.SampledFrom(words), 0, 5).Draw(t, "words")
			}
		}
		ix := indexOf(docs)
		for _, word := range words {
			var holders, found []int
			for doc := range docs {
				if slices.Contains(slices.Concat(docs[doc][:]...), word) {
					holders = append(holders, doc)
				}
			}
			if term := ix.Term(word); term != None {
				if want := math.Log(1 + (float64(len(docs)-len(holders))+0.5)/(float64(len(holders))+0.5)); math.Abs(float64(ix.IDF(term))-want) > 1e-5 {
					t.Fatalf("the IDF is %v, want %v", ix.IDF(term), want)
				}
				for _, p := range ix.AppendPostings(nil, term) {
					found = append(found, int(p.Record))
					want := naiveImpact(docs, int(p.Record), word)
					if math.Abs(float64(p.Impact())-want) > 0.005 || p.InName() != slices.Contains(docs[p.Record][Name], word) {
						t.Fatalf("%s in %d: got %v, want %v", word, p.Record, p.Impact(), want)
					}
				}
			}
			if !slices.Equal(found, holders) {
				t.Fatalf("%s is in %v, want %v", word, found, holders)
			}
		}
	})
}

func TestNearestPrefersFewerEditsThenCommonerWords(t *testing.T) {
	ix := indexOf([][fieldCount][]string{{{"cart", "card", "calendar", "colander", "cat"}}, {{"card", "calendar"}}})
	for typed, want := range map[string]string{"carx": "card", "colendar": "calendar", "colandr": "colander", "calanders": "colander", "cax": "", "dogs": ""} {
		if got, spelling := ix.Nearest(typed); got != ix.Term(want) || spelling != want {
			t.Errorf("%s gave term %d, want that of %q", typed, got, want)
		}
	}
}
