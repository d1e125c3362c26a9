package parser

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

const linksPerColumn = 3

// likeness is how two words are alike in spelling.
type likeness uint8

const (
	unlike likeness = iota
	abbreviated
	misspelt
	sameStart
	sameStem
)

func likenessOf(asked, own word) likeness {
	shared := 0
	for shared < min(len(asked.text), len(own.text)) && asked.text[shared] == own.text[shared] {
		shared++
	}
	shorter := min(len(asked.stem), len(own.stem))
	switch {
	case asked.stem == own.stem:
		return sameStem
	case shared >= 3 && shared >= shorter || shared >= 4 && shared >= shorter-1 || shared >= 6:
		return sameStart
	case len(asked.text) >= 5 && text.WithinEdits(asked.text, own.text, 1):
		return misspelt
	case abbreviates(own.text, asked.text) || abbreviates(asked.text, own.text):
		return abbreviated
	}
	return unlike
}

// abbreviates reports whether short is long with letters left out, as "qty" is of "quantity".
func abbreviates(short, long string) bool {
	if len(short) < 2 || len(short) > 5 || len(long) < len(short)+2 || short[0] != long[0] || strings.ContainsAny(short[len(short)-1:], "aeiou") {
		return false
	}
	for _, letter := range []byte(short) {
		at := strings.IndexByte(long, letter)
		if at < 0 {
			return false
		}
		long = long[at+1:]
	}
	return true
}

// link is some words of the question that may name a column.
type link struct {
	*part
	tokens   mask
	anchor   int
	likeness likeness
	// strength sums up the evidence in a few levels, for other features to be joined with.
	strength key
}

// matchHeader returns the header's word that is most like a token.
func (c *column) matchHeader(t *token) (at int, found likeness) {
	for i, w := range c.words {
		own := likenessOf(t.word, w)
		// A header may still be short for a common word, as "amt" is for "amount".
		mayDiffer := t.isContent() && (t.commonness < commonestLevel || len(w.text) < len(t.text))
		if own > found && (own == sameStem || mayDiffer) {
			at, found = i, own
		}
	}
	return at, found
}

func (q *Question) tieHeaders() {
	for i := range q.tokens {
		for _, c := range q.columns {
			if _, found := c.matchHeader(&q.tokens[i]); found == sameStem && (c.isStored() || c.class == period) && q.tokens[i].isContent() {
				q.tieTokens(span(i, i+1), inHeader)
			} else if found > abbreviated && q.tokens[i].isContent() {
				q.tieTokens(span(i, i+1), nearHeader)
			}
		}
	}
}

// linkColumns keeps the best few links of each column. Any word may be one, since "who" or "earn" can name a column.
func (q *Question) linkColumns() {
	q.links = map[*column][]*link{}
	for i := range q.tokens {
		t := &q.tokens[i]
		if !t.IsWord() && t.text != "%" || t.tie >= isNumber && t.tie != isDate || text.IsStop(t.text) && !strings.HasPrefix(t.text, "wh") {
			continue
		}
		cosines, nearest := make([]float32, len(q.columns)), float32(0)
		for at, c := range q.columns {
			cosines[at] = q.Alike(t.vector, c.vector)
			nearest = max(nearest, cosines[at])
		}
		for at, c := range q.columns {
			q.links[c] = append(q.links[c], q.newLink(i, c, cosines[at], cosines[at] == nearest))
		}
	}
	for _, c := range q.columns {
		// Spelling counts for a little before training has given it any weight.
		q.links[c] = best(q.links[c], linksPerColumn, func(l *link) float32 {
			return l.score + q.tokens[l.anchor].used.score + num.Mul(float32(l.strength), 0.5)
		})
	}
}

// hintFor sums up how some tokens bear on a column: the firmest that one names it, and the first end that one means.
func (q *Question) hintFor(c *column, tokens mask) (hint affinity) {
	for i := range (tokens & span(0, len(q.tokens))).tokens {
		own := q.tokens[i].affinities[c.at]
		hint.names = max(hint.names, own.names)
		if hint.end == 0 || hint.end < surelyHigh && own.end >= surelyHigh {
			hint.end = own.end
		}
	}
	return hint
}

func (q *Question) newLink(anchor int, c *column, cosine float32, isNearest bool) *link {
	t := &q.tokens[anchor]
	l := &link{part: q.model.newPart(), tokens: span(anchor, anchor+1), anchor: anchor}
	at, found := c.matchHeader(t)
	matched := mask(flag(found > unlike)) << min(at, MaxTokens-1)
	// The words on either side belong to the link while they match more of the header.
	for _, step := range [...]int{-1, 1} {
		for i, skipped := anchor+step, 0; i >= 0 && i < len(q.tokens) && skipped < 2; i += step {
			at, next := c.matchHeader(&q.tokens[i])
			if next > unlike && !matched.has(at) && q.tokens[i].tie < isNumber {
				matched, l.tokens = matched|span(at, at+1), l.tokens|span(i, i+1)
			} else {
				skipped += 1 + int(flag(q.tokens[i].isContent()))
			}
		}
	}
	words := 0
	for range matched.tokens {
		words++
	}
	coverage := level(float32(words)/float32(max(1, len(c.words))), 0.01, 0.5, 0.99)
	nearness := level(cosine, 0.15, 0.25, 0.35, 0.5, 0.7)
	l.likeness, l.strength = found, min(nearness, 3)
	own, highest := t.affinities[c.at].names, key(0)
	for _, a := range t.affinities {
		highest = max(highest, a.names)
	}
	if own > 0 {
		l.strength = max(l.strength, min(own+1, 3))
	}
	if found > abbreviated {
		l.strength = 4 + flag(found == sameStem) + flag(coverage == 3)
	}
	l.add("link", key(found), coverage, key(min(words, 3)))
	l.add("link meaning", nearness, flag(isNearest), flag(found > unlike))
	l.addValue(cosine, "link cosine", flag(found > unlike))
	l.add("link affinity", own, highest, flag(found > unlike))
	l.add("link affinity meaning", own, nearness, flag(found > unlike))
	l.add("link elsewhere", key(t.tie), key(found))
	l.add("link common", t.commonness, key(found), min(nearness, 3))
	l.add("link class", t.key, key(c.class))
	l.add("link word", t.key, flag(found > unlike))
	for _, w := range c.words {
		l.add("link pair", t.key, w.key)
	}
	return l
}
