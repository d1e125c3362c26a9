package mention

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	maxTitleWords = 24
	maxAnchored   = 300 // titles that one word leads to
	maxGap        = 2   // words between those of a title, such as a middle name
	minShare      = 0.5
)

type titleIndex struct {
	words   map[string]int32
	weights []float32
	anchors [][]int32 // for each word, the records in whose titles it is one of the two rarest
	titles  [][]int32
}

// Naming is a place in a text that names a document, wholly or in part.
type Naming struct {
	Record   int32
	From, To int     // in the tokens
	Share    float32 // of the title's weight
	Weight   float32 // of the words that match
	Words    int
	Exact    bool
	Capital  float32 // the share of those words that have one
}

// SplitTitle parts "Mercury (planet)" into its name and its qualifier.
func SplitTitle(title string) (name, qualifier string) {
	if at := strings.LastIndex(title, " ("); at > 0 && strings.HasSuffix(title, ")") {
		return title[:at], title[at+2 : len(title)-1]
	}
	return title, ""
}

func (l *Finder) addTitles() {
	x := &l.titles
	x.words, x.titles = map[string]int32{}, make([][]int32, l.Index.Len())
	for _, record := range l.All.Records {
		title := l.Index.Names.At(int(record))
		if title == l.Index.IDs.At(int(record)) && strings.Trim(title, "0123456789") == "" {
			continue
		}
		name, _ := SplitTitle(title)
		var words []int32
		rarest := [2]int32{-1, -1}
		for _, t := range Tokenize(text.Fold(name)) {
			if t.kind == mark || len(words) == maxTitleWords {
				continue
			}
			id, known := x.words[t.Text]
			if !known {
				id = int32(len(x.weights))
				x.words[t.Text], x.weights, x.anchors = id, append(x.weights, l.Weight(t.Text)), append(x.anchors, nil)
			}
			if words = append(words, id); rarest[0] < 0 || x.weights[id] > x.weights[rarest[0]] {
				rarest = [2]int32{id, rarest[0]}
			} else if id != rarest[0] && (rarest[1] < 0 || x.weights[id] > x.weights[rarest[1]]) {
				rarest[1] = id
			}
		}
		x.titles[record] = words
		for i, id := range rarest {
			if id >= 0 && (i == 0 || x.weights[id] > 1 && len(x.anchors[id]) < maxAnchored) {
				x.anchors[id] = append(x.anchors[id], record)
			}
		}
	}
}

// Namings finds the titles in a text: for each document, the place that names it best.
func (l *Finder) Namings(tokens []Token) (found []Naming) {
	l.titlesRead.Do(l.addTitles)
	x := &l.titles
	var ids []int32
	var places []int
	for i, t := range tokens {
		if t.kind != mark {
			id, known := x.words[t.Text]
			if !known {
				id = -1
			}
			ids, places = append(ids, id), append(places, i)
		}
	}
	seen := map[int32]int{}
	for i, id := range ids {
		if id < 0 {
			continue
		}
		for _, record := range x.anchors[id][:min(len(x.anchors[id]), 4*maxAnchored)] {
			n := x.align(record, ids, i, func(at int) *Token { return &tokens[places[at]] })
			if n.Share < minShare || !n.Exact && (n.Capital < 0.5 || n.Words == 1 && n.Share < 0.6) {
				continue
			}
			n.From, n.To = places[n.From], places[n.To-1]+1
			if at, twice := seen[record]; !twice {
				seen[record], found = len(found), append(found, n)
			} else if n.Share+n.Capital > found[at].Share+found[at].Capital {
				found[at] = n
			}
		}
	}
	return found
}

// align matches a title outward from one of its words.
func (x *titleIndex) align(record int32, ids []int32, anchor int, tokenAt func(int) *Token) Naming {
	title := x.titles[record]
	own := slices.Index(title, ids[anchor])
	n := Naming{Record: record, From: anchor, To: anchor + 1}
	var total, content float32
	take := func(at int) {
		n.Weight, n.Words, n.From, n.To = n.Weight+x.weights[ids[at]], n.Words+1, min(n.From, at), max(n.To, at+1)
		if t := tokenAt(at); !text.IsStop(t.Text) || len(title) == 1 {
			if content++; t.Capital || t.Opens || t.kind == number {
				n.Capital++
			}
		}
	}
	take(anchor)
	for _, step := range [...]int{-1, 1} {
		last := anchor
		for j := own + step; j >= 0 && j < len(title); j += step {
			for gap := 1; gap <= maxGap+1; gap++ {
				if at := last + step*gap; at >= 0 && at < len(ids) && ids[at] == title[j] && (gap == 1 || x.weights[title[j]] > 1) {
					take(at)
					last = at
					break
				}
			}
		}
	}
	for _, id := range title {
		total += x.weights[id]
	}
	n.Share, n.Exact, n.Capital = n.Weight/max(total, 1e-6), n.Words == len(title) && n.To-n.From == len(title), n.Capital/max(content, 1)
	return n
}
