package parser

import (
	"math/bits"
	"strings"
	"time"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/text"
)

// MaxTokens is the longest question that is parsed.
const MaxTokens = 64

// mask is a set of a question's tokens.
type mask uint64

func span(from, to int) mask  { return mask(1)<<to - mask(1)<<from }
func (m mask) has(i int) bool { return m>>i&1 != 0 }
func (m mask) first() int     { return bits.TrailingZeros64(uint64(m)) }
func (m mask) end() int       { return bits.Len64(uint64(m)) }

func (m mask) tokens(yield func(int) bool) {
	for m != 0 && yield(m.first()) {
		m &= m - 1
	}
}

// tie is the firmest thing that a token was found to name.
type tie uint8

const (
	untied tie = iota
	nearValue
	nearHeader
	partOfValue
	inHeader
	isValue
	isNumber
	isDate
)

type token struct {
	mention.Token
	word
	tie        tie
	commonness key
	// aside tells that it is in a sentence before the last, which often only sets the scene.
	aside key
	// affinities has one for each column. namesRows is from 0 to 4, as it is likelier to be what rows are called.
	affinities []affinity
	namesRows  key
	// shape stands for the token in the context of others. It hides which header, value or number it is.
	shape  key
	vector []float32
	used   *part // the features of accounting for it
}

func (t *token) isContent() bool { return t.IsWord() && !t.IsNumber() && !text.IsStop(t.text) }

// Question is a question, linked to a table and scored by one model.
type Question struct {
	// Memo, if set, keeps the results of the calls that readings make.
	Memo *toolbox.Memo
	*Table
	model  *Model
	text   string
	tokens []token
	now    time.Time // zero if the host gave none
	// Wide proposes every value of a small column for a word that nothing explains, so that training can teach it.
	wide bool

	amounts    []amount
	links      map[*column][]*link
	conditions [][]*condition // by the token at which they start
	bags       map[key]*bag
	shapeBags  [][]*bag
	slots      map[slotKey][]slot
	asksShare  bool
	tellsOrder bool
	// hasCapitals tells that the writer uses capitals for names.
	hasCapitals bool
}

// Read links a question to the table. It returns nil if the question is too long.
func (t *Table) Read(model *Model, question string, now time.Time, forTraining bool) *Question {
	q := &Question{Table: t, model: model, now: now, wide: forTraining, bags: map[key]*bag{}, slots: map[slotKey][]slot{}}
	q.text = text.Fold(strings.NewReplacer("≠", " != ", "≥", " >= ", "≤", " <= ", "&", " and ").Replace(question))
	scanned := mention.Tokenize(q.text)
	if len(scanned) > MaxTokens-1 || len(scanned) == 0 {
		return nil
	}
	mention.MarkQuotes(scanned, q.text)
	for _, s := range scanned {
		next := token{Token: s, word: wordOf(s.Text)}
		next.commonness = model.commonness(next.key)
		if next.isContent() {
			next.vector = t.Embed(s.Text)
		}
		q.tokens = append(q.tokens, next)
	}
	model.own.start(q)
	q.markSentences()
	q.findAmounts()
	matches := q.matchValues()
	q.tieHeaders()
	q.findAffinities()
	q.describeTokens()
	q.linkColumns()
	q.proposeConditions(matches)
	return q
}

func (q *Question) markSentences() {
	var isAside, wordsFollow bool
	for i := len(q.tokens) - 1; i >= 0; i-- {
		t := &q.tokens[i]
		endsSentence := !t.IsWord() && strings.ContainsAny(t.text, ".!?") && (t.text != "." || len(q.at(i-1)) > 2) && !q.touches(i+1)
		isAside = isAside || endsSentence && wordsFollow
		wordsFollow = wordsFollow || t.IsWord()
		t.aside, q.hasCapitals = flag(isAside), q.hasCapitals || t.Capital
	}
}

func (q *Question) at(i int) string {
	if i < 0 || i >= len(q.tokens) {
		return ""
	}
	return q.tokens[i].text
}

func (q *Question) shapeAt(i int) key {
	if i < 0 || i >= len(q.tokens) {
		return 0
	}
	return q.tokens[i].shape
}

func (q *Question) source(m mask) string {
	return q.text[q.tokens[m.first()].Start:q.tokens[m.end()-1].End]
}

func (q *Question) tieTokens(m mask, to tie) {
	for i := range m.tokens {
		q.tokens[i].tie = max(q.tokens[i].tie, to)
	}
}

// orderWords place one thing beside another, as a question about a neighbouring row must.
var orderWords = text.SetOf("after before next previous prior above below behind ahead following preceding")

// isPercentWord reports whether a token is the sign of a percentage, or spells it.
func isPercentWord(s string) bool { return s == "%" || s == "pct" || strings.HasPrefix(s, "percent") }

func (q *Question) describeTokens() {
	for i := range q.tokens {
		t := &q.tokens[i]
		t.shape = t.key
		if t.tie >= partOfValue && (t.isContent() || t.tie >= isNumber) {
			t.shape = key(t.tie)
		} else if t.isContent() && t.commonness == 0 {
			t.shape = keyOf("rare").with(key(t.tie)).with(flag(t.namesRows > 1))
		}
		q.tellsOrder = q.tellsOrder || orderWords[t.text]
		q.asksShare = q.asksShare || isPercentWord(t.text) && t.tie < isNumber
	}
	for i := range q.tokens {
		t := &q.tokens[i]
		t.used = q.model.newPart()
		t.used.add("used", t.key)
		t.used.add("used tie", key(t.tie), flag(t.isContent()))
		t.used.add("used case", key(t.tie), flag(t.Capital), flag(t.Quote > 0))
		t.used.add("used after", q.shapeAt(i-1), key(t.tie))
		t.used.add("used common", key(t.tie), t.commonness, t.aside)
		t.used.add("used rows", key(t.tie), t.namesRows)
		t.used.add("used subject", key(t.tie), q.subjectLevel(t))
	}
}

// subjectLevel tells how likely a word is to be what the documents themselves are called.
func (q *Question) subjectLevel(t *token) key {
	if q.labels[t.stem] {
		return 9
	}
	inMany := q.Weight(t.text) < 1.5 && t.isContent()
	return level(q.Alike(t.vector, q.centre), 0.15, 0.25, 0.4) + 4*flag(inMany)
}

// bag holds a part for each token, for choosing something by the words of the whole question.
type bag struct {
	parts []part
	total float32
}

// without returns the score of the tokens that aren't in m.
func (b *bag) without(m mask) float32 {
	score := b.total
	for i := range m.tokens {
		score -= b.parts[i].score
	}
	return score
}

func (q *Question) bagFor(choice key) *bag {
	if b := q.bags[choice]; b != nil {
		return b
	}
	b := &bag{parts: make([]part, len(q.tokens))}
	for i := range q.tokens {
		t, p := &q.tokens[i], &b.parts[i]
		p.model, p.features = q.model, q.model.roomFor(7)
		if t.tie < isNumber {
			p.add("word", choice, t.key, flag(t.tie == inHeader), flag(q.at(i-1) == "to"))
		}
		p.add("pair", choice, q.shapeAt(i-1), t.shape)
		if t.commonness >= everydayLevel {
			p.add("word place", choice, t.key, level(len(q.tokens)-i, 3, 6), t.aside)
			p.add("skip pair", choice, q.shapeAt(i-2), t.key)
		}
		if i < 2 {
			p.add("opening", choice, t.shape, key(i))
		}
		if t.tie == inHeader {
			p.add("before header", choice, q.tokens[max(i-1, 0)].key, t.key)
		}
		if len(t.text) > 5 && t.tie < partOfValue {
			p.add("ending", choice, keyOf(t.text[len(t.text)-3:]))
		}
		b.total += p.score
	}
	q.bags[choice] = b
	return b
}

// best keeps the n items that score highest, in order. The earlier of two equal items comes first.
func best[T any](items []T, n int, score func(T) float32) []T {
	kept, scores := make([]T, 0, min(n, len(items))), make([]float32, len(items))
	for i := range items {
		scores[i] = score(items[i])
	}
	taken := make([]bool, len(items))
	for range cap(kept) {
		top := -1
		for i, x := range scores {
			if !taken[i] && (top < 0 || x > scores[top]) {
				top = i
			}
		}
		kept, taken[top] = append(kept, items[top]), true
	}
	return kept
}
