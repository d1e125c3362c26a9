package prose

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

// Likely reports whether the cited documents more likely hold the answer than not.
func (l *LookUp) Likely() bool {
	return l.HasProse() && (l.isAllInOne() || dot(supportWeights, l.SupportInputs()) > 0)
}

// isAllInOne reports whether one document has every word of the question. The weights can't tell that
// this is enough, since every question that they were fitted to needs two documents.
func (l *LookUp) isAllInOne() bool {
	return len(l.terms) > 1 && slices.ContainsFunc(l.documents, func(d *document) bool {
		return !slices.ContainsFunc(l.terms, func(t term) bool { return !d.keys[t.key] })
	})
}

// WorthReading is a looser test than Likely, since a reader's own confidence follows it.
func (l *LookUp) WorthReading() bool {
	const leastLogit = -1.5
	return l.HasProse() && dot(supportWeights, l.SupportInputs()) > leastLogit
}

// HasProse reports whether any cited document has text to read.
func (l *LookUp) HasProse() bool {
	return slices.ContainsFunc(l.documents, func(d *document) bool { return d.body != "" })
}

// SupportInputs describes how well the cited documents cover the question. It uses words alone, so that
// the same weights serve every embedding model, and none.
func (l *LookUp) SupportInputs() []float64 {
	isCovered := func(t term) bool {
		return t.compares() || slices.ContainsFunc(l.documents, func(d *document) bool { return d.keys[t.key] })
	}
	var named, inOne, inSentence, covered, missingNames float64
	isLinked := false
	for _, d := range l.documents {
		name := text.Key(d.name())
		isLinked = isLinked || slices.ContainsFunc(l.documents, func(other *document) bool { return other != d && strings.Contains(other.key, name) })
		inOne = max(inOne, l.share(func(t term) bool { return d.keys[t.key] }))
		if d.named != nil {
			named = max(named, float64(d.named.Share))
		}
	}
	for _, s := range l.candidates() {
		inSentence = max(inSentence, s.share)
	}
	for _, t := range l.terms {
		covered += indicator(isCovered(t))
		missingNames += indicator(t.isName && !isCovered(t))
	}
	return []float64{
		1, l.share(isCovered), inOne, inSentence, named, min(covered, 6) / 6, min(missingNames, 2) / 2,
		l.share(func(t term) bool { return t.isName && !isCovered(t) }),
		l.share(func(t term) bool { return l.finder.Index.Keywords.Term(t.word) < 0 && !isCovered(t) }),
		indicator(l.says("how many", "number of", "total", "average", "most", "least", "top", "all", "list")) * (1 - named),
		l.brokenNames(), indicator(isLinked),
	}
}

// brokenNames returns the share of the pairs of words in the question's names that no document has side by side.
// One document with "world" and another with "cup" say nothing of the World Cup.
func (l *LookUp) brokenNames() float64 {
	isName := func(at int) bool { return (l.tokens[at].Capital || l.tokens[at].IsNumber()) && l.namedAt(at) == nil }
	broken, pairs := 0.0, 0.0
	for at := 1; at < len(l.tokens); at++ {
		if isName(at-1) && isName(at) {
			pair := strings.ToLower(l.question[l.tokens[at-1].Start:l.tokens[at].End])
			broken += indicator(!slices.ContainsFunc(l.documents, func(d *document) bool { return strings.Contains(d.key, pair) }))
			pairs++
		}
	}
	return broken / max(pairs, 1)
}

func dot(weights, inputs []float64) (sum float64) {
	for i, weight := range weights {
		sum += num.Mul(weight, inputs[i])
	}
	return sum
}
