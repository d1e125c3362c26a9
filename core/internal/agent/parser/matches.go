package parser

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	maxPhraseTokens = 4
	minValueCosine  = 0.4
	minValueLead    = 0.08
	// A word that nothing explains may have been taught to mean any value of a column with at most this many.
	maxTaughtValues = 12
	minTaughtWeight = 0.3
	sampledHolders  = 12
)

// way is how some words match a column's values.
type way uint8

const (
	wholly way = iota
	partly
	bySpelling
	byInitials
	byMeaning
	byTeaching
	asPhrase // they are in several values, or in a text
)

// match is some words of the question that may name a value.
type match struct {
	tokens mask
	column *column
	value  *value // nil for a phrase
	way    way
	// closeness grades the match within its way.
	closeness key
}

func (q *Question) matchValues() (matches []match) {
	for from := range q.tokens {
		joined, stems := "", []string(nil)
		for to := from + 1; to <= len(q.tokens) && len(stems) < maxValueWords && q.tokens[from].IsWord(); to++ {
			if last := &q.tokens[to-1]; last.IsWord() {
				joined, stems = joined+last.stem, append(stems, last.stem)
				matches = q.matchSpan(matches, span(from, to), joined, stems)
			}
		}
	}
	matches = q.withoutOutdone(matches)
	for _, m := range matches {
		if q.isChanceMatch(m) {
			continue
		}
		if m.way == wholly && m.closeness > 0 {
			q.tieTokens(m.tokens, isValue)
		} else if m.way != wholly && m.column.class != prose {
			q.tieTokens(m.tokens, partOfValue)
		}
	}
	for i := range q.tokens {
		if t := &q.tokens[i]; t.isContent() && t.tie < isValue {
			matches = q.matchLoosely(matches, i)
		}
	}
	return matches
}

// withoutOutdone drops the matches in large columns that are by chance, or that a whole value elsewhere
// explains better. Among thousands of titles, almost any word is one.
func (q *Question) withoutOutdone(matches []match) (kept []match) {
	for _, m := range matches {
		outdoes := func(other match) bool {
			isWider := other.tokens != m.tokens || other.column.distinct <= maxComparedValues
			return other.way == wholly && other.closeness > 0 && m.tokens&^other.tokens == 0 && isWider
		}
		if m.column.distinct <= maxComparedValues || !q.isChanceMatch(m) && !slices.ContainsFunc(matches, outdoes) {
			kept = append(kept, m)
		}
	}
	return kept
}

// isChanceMatch reports whether a match is only of everyday words, which a large column is bound to have.
func (q *Question) isChanceMatch(m match) bool {
	if m.column.distinct <= maxComparedValues && m.way == wholly {
		return false
	}
	var least key = everydayLevel
	if m.column.distinct > maxComparedValues && m.way != wholly {
		least = 1
	}
	for i := range m.tokens.tokens {
		if t := &q.tokens[i]; t.commonness < least || t.Capital || t.Quote > 0 {
			return false
		}
	}
	return true
}

func (q *Question) matchSpan(matches []match, tokens mask, joined string, stems []string) []match {
	first, last := &q.tokens[tokens.first()], &q.tokens[tokens.end()-1]
	for _, v := range q.values.whole[joined] {
		// A common word such as "in" or "or" is a value such as Indiana's code only if it is written so.
		written := q.source(tokens) == v.text
		if own := v.words[len(v.words)-1].text; own != last.text && (v.column.isAddress || strings.HasSuffix(last.text, "ing")) {
			continue // it has only the same stem
		}
		closeness := flag(len(stems) > 1 || !text.IsStop(first.text) || written && first.Capital)
		if closeness > 0 || v.column.distinct <= maxTaughtValues {
			matches = append(matches, match{tokens, v.column, v, wholly, closeness + closeness*flag(written)})
		}
	}
	isEdge := func(t *token) bool { return !text.IsStop(t.text) || t.Quote > 0 }
	if len(stems) > maxPhraseTokens && first.Quote == 0 || !isEdge(first) || !isEdge(last) {
		return matches
	}
	holders := map[*column][]*value{}
	for _, v := range q.values.byStem[stems[0]] {
		if len(holders[v.column]) < 3 && v.hasInOrder(stems) {
			holders[v.column] = append(holders[v.column], v)
		}
	}
	for _, c := range q.columns {
		switch own := holders[c]; {
		case c.isAddress:
		case len(own) == 1 && len(own[0].words) > len(stems):
			share := level(float32(len(stems))/float32(len(own[0].words)), 0.3, 0.5)
			matches = append(matches, match{tokens, c, own[0], partly, share})
		// In a large corpus some text has every word, so training proposes each, to learn which are meant.
		case len(own) > 1, c.class == prose && c.Type == field.Text && (q.wide && len(stems) <= 2 || q.textHas(c, tokens)):
			matches = append(matches, match{tokens, c, nil, asPhrase, key(len(own))})
		}
	}
	return matches
}

// phraseOf gives a plural as its singular, which finds both.
func (q *Question) phraseOf(m match) string {
	phrase, last := q.source(m.tokens), &q.tokens[m.tokens.end()-1]
	if m.value == nil && last.Quote == 0 && !last.Capital && last.text == last.stem+"s" {
		return phrase[:len(phrase)-1]
	}
	return phrase
}

// textHas reports whether a text column has a phrase, by a few of the documents that have its words.
func (q *Question) textHas(c *column, tokens mask) bool {
	phrase := q.phraseOf(match{tokens: tokens})
	for _, record := range q.Holding(phrase, false).First(sampledHolders) {
		if q.HasPhrase(c.Column, record, phrase) {
			return true
		}
	}
	return false
}

// matchLoosely matches a word with the values that it may stand for, though it doesn't spell them.
func (q *Question) matchLoosely(matches []match, i int) []match {
	t, tokens := &q.tokens[i], span(i, i+1)
	before := len(matches)
	for _, v := range q.values.initials[t.text] {
		matches = append(matches, match{tokens, v.column, v, byInitials, flag(t.Capital)})
	}
	for _, c := range q.columns {
		isMatched := func(m match) bool { return m.column == c && m.tokens == tokens }
		if len(c.meanings) > 0 && !slices.ContainsFunc(matches, isMatched) {
			matches = q.matchInColumn(matches, i, c)
		}
	}
	if slices.ContainsFunc(matches[before:], func(m match) bool { return m.way == bySpelling }) {
		q.tieTokens(tokens, nearValue)
	}
	return matches
}

func (q *Question) matchInColumn(matches []match, i int, c *column) []match {
	t, tokens := &q.tokens[i], span(i, i+1)
	var spelt, meant *value
	var bestLikeness likeness
	var bestCosine, nextCosine float32
	for at, v := range c.values {
		for _, w := range v.words {
			own := likenessOf(t.word, w)
			if own == abbreviated && len(w.text) < len(t.text) && v.text != strings.ToUpper(v.text) {
				own = unlike // a short word such as "hut" isn't short for "haunted"
			}
			if own == unlike && len(v.text) <= 2 && len(c.values) <= 4 && w.text[0] == t.text[0] {
				own = abbreviated // as F is of female
			}
			if own > bestLikeness && (own == sameStem || t.commonness < commonestLevel) {
				spelt, bestLikeness = v, own
			}
		}
		if cosine := q.Alike(t.vector, c.meanings[at]); cosine > bestCosine {
			meant, bestCosine, nextCosine = v, cosine, bestCosine
		} else {
			nextCosine = max(nextCosine, cosine)
		}
	}
	// One country is near to every other, so a word must stand out for one value, and a name must also sound like it.
	if bestCosine < max(minValueCosine, nextCosine+minValueLead) || t.Capital && isOtherName(t, meant) {
		meant = nil
	}
	if spelt != nil {
		matches = append(matches, match{tokens, c, spelt, bySpelling, key(bestLikeness)})
	}
	if meant != nil && meant != spelt {
		matches = append(matches, match{tokens, c, meant, byMeaning, level(bestCosine-nextCosine, 0.15, 0.25, 0.4)})
	}
	for _, v := range c.values {
		if c.class == label || len(c.values) > maxTaughtValues || v == spelt || v == meant {
			continue
		}
		if q.wide && t.tie == untied || q.meansValue(t, v).score > minTaughtWeight {
			matches = append(matches, match{tokens, c, v, byTeaching, 0})
		}
	}
	return matches
}

// isOtherName reports whether a value is neither a code nor starts as a token does, as Spain and "Spanish" do.
func isOtherName(t *token, v *value) bool {
	startsAlike := func(w word) bool { return strings.HasPrefix(w.text, text.Clip(t.text, 2)) }
	return v.text != strings.ToUpper(v.text) && !slices.ContainsFunc(v.words, startsAlike)
}

// meansValue has the features by which a word is learned to stand for a value.
func (q *Question) meansValue(t *token, v *value) *part {
	p := &part{model: q.model}
	for _, w := range v.words {
		p.add("means", t.key, w.key)
	}
	return p
}
