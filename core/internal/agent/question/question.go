package question

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/text"
)

// maxTokens is the longest question that is read for conditions. A longer one is only looked up.
const maxTokens = 128

// Signal is one input of the model.
type Signal struct {
	Name  string
	Value float32
}

// Signals describe a choice.
type Signals []Signal

// Add adds a signal, unless it is 0.
func (s *Signals) Add(name string, value float32) {
	if value != 0 {
		*s = append(*s, Signal{name, value})
	}
}

// Flag adds a signal of 1 if it holds.
func (s *Signals) Flag(name string, holds bool) {
	if holds {
		s.Add(name, 1)
	}
}

// marks is a set of a question's tokens.
type marks [maxTokens]bool

func (m *marks) add(from, to int) {
	for i := max(from, 0); i < to; i++ {
		m[i] = true
	}
}

func (m *marks) join(other *marks) {
	for i, marked := range other {
		m[i] = m[i] || marked
	}
}

func (m *marks) overlaps(from, to int) bool { return slices.Contains(m[from:to], true) }

// The kinds of option.
const (
	isValue   = "value"
	isMention = "mention"
	isAmount  = "amount"
	isFlag    = "flag"
	isPresent = "present"
	isTitle   = "title"
)

// option is a condition that some words may state.
type option struct {
	kind     string
	from, to int
	cues     marks // other words that it accounts for
	column   *column
	where    toolbox.Condition
	firm     bool    // the words are the value's own, or a comparison's
	cued     bool    // it is a whole phrase, right beside the words that ask for a mention
	plural   bool    // its words are the plural of its value, and so a noun for the documents
	inRange  bool    // of its field's values
	owned    bool    // its one word is in few documents but those with the value
	evidence float32 // that the words are about its field
	signals  Signals
}

// Question is a question, and every condition that its words may state.
type Question struct {
	*Lexicon
	Text   string // folded
	Tokens []Token
	Named  []Naming

	meanings [][]float32
	names    map[*column][]float32 // how firmly each token names each field
	asides   []bool                // by clause
	zones    []zone
	options  []*option
	matches  map[string][]int32 // by condition
}

// Parse reads a question.
func (l *Lexicon) Parse(s string) *Question {
	q := &Question{Lexicon: l, Text: text.Fold(strings.ReplaceAll(s, "≠", "!=")), names: map[*column][]float32{}, matches: map[string][]int32{}}
	q.Tokens = Tokenize(q.Text)
	if q.Named = l.Namings(q.Tokens); len(q.Tokens) > maxTokens {
		return q
	}
	markQuotes(q.Tokens, q.Text)
	q.meanings = make([][]float32, len(q.Tokens))
	for i := range q.Tokens {
		q.Tokens[i].stem = text.Stem(q.Tokens[i].Text)
	}
	for _, c := range l.columns {
		q.names[c] = make([]float32, len(q.Tokens))
		for i := range q.Tokens {
			if q.names[c][i] = l.naming(c, &q.Tokens[i], nil); q.names[c][i] == 0 && !slices.Contains(l.Prose, c.Column) && c.Name != toolbox.TitleField {
				q.names[c][i] = l.naming(c, &q.Tokens[i], q.meaning(i))
			}
			// The name of the documents' kind is near many a field's: wine to winery, and to alcohol.
			if strength := q.names[c][i]; strength > 0 && strength < byName && strength != bySynonym && q.centrality(i) > 0.75 {
				q.names[c][i] = 0
			}
		}
		q.nameByPairs(c)
		q.nameByHints(c)
		q.nameBySubject(c)
	}
	q.findClauses()
	q.findZones()
	q.proposeValues()
	q.proposeMentions()
	q.proposeAmounts()
	q.proposeFlags()
	q.proposeTitles()
	q.compareOptions()
	return q
}

// nameByPairs finds "co-op" in isCoop, "operating system" in os, and "HP" in hit_points.
func (q *Question) nameByPairs(c *column) {
	own := ""
	for _, w := range c.words {
		own += w.Text[:1]
	}
	for i, t := range q.Tokens {
		if len(own) > 1 && t.Text == own && !q.isGrammar(i) {
			q.names[c][i] = byName
		}
		next := q.after(i)
		if t.kind != word || !q.isWord(next) {
			continue
		}
		joined, initials := text.Stem(t.Text+q.at(next)), t.Text[:1]+q.at(next)[:1]
		for _, w := range c.words {
			if w.stem == joined || w.Text == strings.TrimSuffix(t.Text+q.at(next), "s") {
				q.names[c][i], q.names[c][next] = byName, byName
			} else if w.Text == initials && len(c.words) == 1 && !q.isGrammar(i) && !q.isGrammar(next) && !t.Capital {
				q.names[c][i], q.names[c][next] = bySynonym, bySynonym
			}
		}
	}
}

// nameByHints tells "number of ratings" from "average rating", where fields hold both.
func (q *Question) nameByHints(c *column) {
	for i, t := range q.Tokens {
		hint := measureWords[t.Text]
		if hint != "" && c.hints[hint] && (q.naming(c, i+1) == byName || hint == "count" && (q.naming(c, i-1) == byName || q.at(i+1) == "of" && q.naming(c, i+2) == byName)) {
			q.names[c][i] = byMeaning
		} else if q.names[c][i] == byName && c.isQuantity() && isPlural(t.Text) && !c.hints["count"] && q.hasCountOf(i) {
			q.names[c][i] = bySynonym
		}
	}
}

func (q *Question) hasCountOf(i int) bool {
	return slices.ContainsFunc(q.columns, func(c *column) bool { return c.hints["count"] && q.Lexicon.naming(c, &q.Tokens[i], nil) == byName })
}

// at returns the text of a token, or nothing past either end.
func (q *Question) at(i int) string {
	if i < 0 || i >= len(q.Tokens) {
		return ""
	}
	return q.Tokens[i].Text
}

// says reports whether the tokens from i on are a phrase, and where it ends. It steps over hyphens.
func (q *Question) says(i int, phrase string) (end int, found bool) {
	for word := range strings.FieldsSeq(phrase) {
		if q.at(i) == "-" && end > 0 {
			i++
		}
		if q.at(i) != word {
			return 0, false
		}
		i++
		end = i
	}
	return end, true
}

// after and before return the neighbour of a token, past a hyphen or a quote.
func (q *Question) after(i int) int  { return q.neighbour(i, 1) }
func (q *Question) before(i int) int { return q.neighbour(i, -1) }

func (q *Question) neighbour(i, step int) int {
	if i += step; q.at(i) == `"` || q.at(i) == "'" || q.at(i) == "-" && q.Tokens[i].End < len(q.Text) && q.Text[q.Tokens[i].End] != ' ' {
		return i + step
	}
	return i
}

func (q *Question) isWord(i int) bool { return q.at(i) != "" && q.Tokens[i].kind != mark }

func (q *Question) span(from, to int) string { return q.Text[q.Tokens[from].Start:q.Tokens[to-1].End] }

func (q *Question) meaning(i int) []float32 {
	if t := &q.Tokens[i]; q.meanings[i] == nil && t.kind == word && !isFunction(t.Text) && !fillers[t.Text] {
		q.meanings[i] = q.Embed(t.Text)
	}
	return q.meanings[i]
}

// naming returns how firmly token i names a field.
func (q *Question) naming(c *column, i int) float32 {
	if q.at(i) == "" {
		return 0
	}
	return q.names[c][i]
}

// namesAny returns how firmly token i names some field that isn't text.
func (q *Question) namesAny(i int) (strength float32) {
	for _, c := range q.columns {
		if c.hasValues() || c.Type.Numeric() {
			strength = max(strength, q.naming(c, i))
		}
	}
	return strength
}

// isGrammar reports whether a word has a part in a question whatever the corpus is.
func (q *Question) isGrammar(i int) bool {
	w := q.at(i)
	return isFunction(w) || fillers[w] || recordNouns[w] || negators[w] || mentionVerbs[w] || proseNouns[w] || commonWords[w] || q.asksForWork(i) || graded(w, "er") != nil || comparators[w] != ""
}

func (q *Question) asksForWork(i int) bool {
	w := q.at(i)
	return w == "many" || w == "count" || w == "median" || sortWords[w] && !q.isSubject(i) || risingWords[w] || fallingWords[w] || sumWords[w] || averageWords[w] || graded(w, "est") != nil
}

// findClauses also tells which clauses only set the scene: those that ask for no work, and are the
// speaker's own remarks or whole sentences.
func (q *Question) findClauses() {
	from, asks := 0, 0
	for i := range q.Tokens {
		t := &q.Tokens[i]
		t.clause = len(q.asides)
		stops := t.kind == mark && t.quote == 0 && (isOneOf(t.Text, ".?!:;—–\n") && !endsInitial(q.Tokens[:i], *t) && letterAt(q.Text, t.End) == 0 && q.at(i+1) != "=" || t.Text == "-" && q.after(i-1) == i)
		if !stops && i < len(q.Tokens)-1 && (t.Text != "," || t.quote > 0) {
			continue
		}
		personal, working := false, false
		for j := from; j <= i; j++ {
			w := q.at(j)
			personal = personal || speakers[w] && !fillers[q.at(j-1)] || w == "here" && j == i-1
			working = working || q.Tokens[j].quote == 0 && (q.asksForWork(j) || askers[w] && (j == from || q.at(i) == "?") || w == "only")
		}
		whole := from == 0 || q.at(from-1) != ","
		q.asides, from = append(q.asides, !working && (personal || q.at(i+1) == "so" || whole && (stops || from > 0))), i+1
		if working {
			asks++
		}
	}
	if asks == 0 {
		clear(q.asides)
	}
}

func (q *Question) inAside(i int) bool { return q.asides[q.Tokens[i].clause] }

func (q *Question) propose(kind string, from, to int, c *column, where toolbox.Condition) *option {
	o := &option{kind: kind, from: from, to: to, column: c, where: where, signals: Signals{{kind, 1}}}
	q.options = append(q.options, o)
	return o
}

// compareOptions tells each option about its rivals.
func (q *Question) compareOptions() {
	q.options = slices.DeleteFunc(slices.Clone(q.options), func(o *option) bool {
		first := q.Tokens[o.from]
		// Words that are to be looked for are no value, though they may spell one.
		if o.kind != isMention && slices.ContainsFunc(q.options, func(other *option) bool { return other.cued && other.from <= o.from && other.to >= o.to }) {
			return true
		}
		// The request has the last word on what an aside brings up.
		if q.inAside(o.from) && o.kind == isValue && slices.ContainsFunc(q.options, func(other *option) bool {
			return other.firm && !q.inAside(other.from) && Describe(other.where) == Describe(o.where)
		}) {
			return true
		}
		// "To Lyon" isn't about the origin, where the destination can be Lyon too.
		if way := q.at(o.from - 1); o.kind == isValue && (way == "to" || way == "from") && !o.column.attributes[way] && slices.ContainsFunc(q.options, func(other *option) bool {
			return other.kind == isValue && other.firm && other.from == o.from && other.column.attributes[way]
		}) {
			return true
		}
		return o.kind == isMention && !q.zoneAt(o.from).trailing && q.partsList(o.from-1) && o.from > q.zoneAt(o.from).from && first.quote == 0 && !first.Capital && q.leadsToOption(o)
	})
	for _, o := range q.options {
		var within, crossed, restated, requestHasOwn bool
		for _, other := range q.options {
			overlaps := other.from < o.to && o.from < other.to
			covers := overlaps && other.from <= o.from && other.to >= o.to
			within = within || covers && other.to-other.from > o.to-o.from && (other.firm || !o.firm && other.kind == isValue)
			crossed = crossed || overlaps && other.firm && !o.firm
			if other.firm && !q.inAside(other.from) {
				requestHasOwn = true
				restated = restated || other.kind == isMention && strings.EqualFold(q.span(other.from, other.to), q.span(o.from, o.to))
			}
		}
		o.signals.Flag("option.within a longer one", within)
		o.signals.Flag("option.beside a firm one", crossed)
		if q.inAside(o.from) {
			chatty := slices.ContainsFunc(q.Tokens, func(t Token) bool {
				return t.clause == q.Tokens[o.from].clause && (speakers[t.Text] || t.Text == "here")
			})
			o.signals.Flag("aside.loose", !o.firm)
			o.signals.Flag("aside.restated", restated)
			o.signals.Flag("aside.chatty, and the request has its own", chatty && requestHasOwn && !q.pointsBack())
			o.signals.Flag("aside.needed", !requestHasOwn || q.pointsBack())
		}
	}
}

// leadsToOption reports whether words are rather the verb of the next condition: "and weigh under 2 kg".
func (q *Question) leadsToOption(o *option) bool {
	return slices.ContainsFunc(q.options, func(next *option) bool {
		return next.firm && next.kind != isMention && (next.from > o.from && next.from <= o.to || next.from > o.to && next.cues[o.to] || next.cues[o.from])
	})
}

// pointsBack reports whether the request leans on what came before it.
func (q *Question) pointsBack() bool {
	for i, t := range q.Tokens {
		if !q.inAside(i) && (t.Text == "those" || t.Text == "these" || t.Text == "them" || t.Text == "such" || t.Text == "ones" || t.Text == "their" || t.Text == "his" || t.Text == "her") {
			return true
		}
	}
	return false
}
