package parser

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	// Readings less likely than this aren't run to see whether they agree.
	leastCompared = 0.06
	// A left-over word that lowers the log-odds by this much is named as the reason.
	tellingDoubt = -0.5
	// A word that votes this much for a reading has had its say.
	tellingVote = 0.7
)

var prepositions = text.SetOf("at by for from in on with")

// Judgement tells how far the best reading can be trusted.
type Judgement struct {
	// Confidence is the probability that its answer is right.
	Confidence float64
	// Unread holds the words that it leaves out, and that seem to matter.
	Unread []string
	// Assumed says which unknown words it passes over, and which it takes for a column or a value of another name.
	Assumed []string

	evidence *part
	ceiling  float64
}

// Judge weighs the first of some readings against the others, and against the words that it leaves out.
func (q *Question) Judge(readings []*Reading) Judgement {
	first := readings[0]
	agreement := 0.0
	for _, r := range readings {
		if r == first || r.Probability >= leastCompared && r.AgreesWith(first) {
			agreement += r.Probability
		}
	}
	q.model = q.model.listingFeatures() // a judgement is scored by its features
	h, p := first.derivations[0], q.model.newPart()
	use := key(h.shape.kind).with(keyOf(h.shape.metric))
	odds := float32(num.Log(min(agreement, 0.999) / max(1-agreement, 0.001)))
	p.add("sure")
	p.addValue(odds/2, "sure odds")
	p.add("sure rival", level(agreement, 0.5, 0.7, 0.85), rivalOf(readings))
	p.add("sure level", level(odds, -1, 0, 1, 2, 3, 4.5, 6))
	p.addValue(h.score/10, "sure score")
	p.add("sure shape", use, q.rowsLevel(h))
	p.add("sure answer", flag(first.Result().Answer == nil), level(len(first.Result().Values), 1, 2, 6), key(h.shape.kind))
	p.add("sure tie", flag(hasTie(first.Result())))
	p.add("sure opening", use, q.tokens[0].shape, q.shapeAt(1))
	p.add("sure length", level(len(q.tokens), 5, 9, 13, 18))
	for _, t := range h.tests {
		p.add("sure test", t.evidence)
		p.add("sure test class", t.evidence, key(t.column.class), flag(t.link == nil), t.column.place)
		p.add("sure test case", t.evidence, flag(q.tokens[t.tokens.first()].Capital))
		p.add("sure test score", level(t.score+q.gainOf(t.used()), 0, 2, 4, 6, 8))
		if t.link != nil {
			q.describeTrust(p, roleCount, t.link)
		}
	}
	for r, s := range h.slots {
		if s != nil {
			hint := q.hintFor(s.column, ^mask(0))
			p.add("sure hint", key(r), hint.names, flag(hint.end > 0), flag(s.link != nil && s.link.likeness > abbreviated))
		}
		if s != nil && s.link != nil {
			q.describeTrust(p, role(r), s.link)
		} else if s != nil {
			p.add("sure unnamed", key(r), key(s.column.class), s.column.place, flag(s.column.isName))
		}
	}
	q.addMemory(p, trustMemory, "sure question", h)
	unread := q.describeLeftovers(p, h, use)
	j := Judgement{Unread: unread, Assumed: q.assumptions(h), evidence: p, ceiling: 1}
	if word, found := q.veto(h); found {
		j.Unread, j.ceiling = []string{word}, vetoCeiling
	}
	j.Confidence = q.model.Rejudge(j)
	return j
}

func (q *Question) assumptions(h *hypothesis) (notes []string) {
	takes := func(tokens mask, meaning string) {
		notes = append(notes, strconv.Quote(q.source(tokens))+" is taken to mean "+meaning)
	}
	for _, s := range [...]*slot{h.slots[measured], h.slots[shown]} {
		if s == nil || s.link == nil || h.shape.isRanked() {
			continue
		}
		if s.link.likeness == unlike && q.tokens[s.link.anchor].isContent() {
			takes(s.link.tokens, s.column.Name)
		}
	}
	for _, t := range h.tests {
		if t.isGuess {
			takes(t.tokens, program.Format(t.where.Value))
		}
	}
	for i := range (span(0, len(q.tokens)) &^ h.used).tokens {
		t := &q.tokens[i]
		toUsed, _ := t.affinityWith(h)
		isExplained := t.tie != untied || toUsed > 0 || q.labels[t.stem] || t.namesRows > 2
		// However common a word is, it reads as a condition in "for women", though not in "in total".
		mayRestrict := t.commonness < everydayLevel || prepositions[q.at(i-1)] && h.votesOf(i) < tellingVote
		if t.isContent() && t.aside == 0 && mayRestrict && !isExplained {
			notes = append(notes, strconv.Quote(q.source(span(i, i+1)))+" names no column or value, and sets no condition")
		}
	}
	return notes
}

// votesOf returns how much a token adds to the score of a reading's choices.
func (h *hypothesis) votesOf(i int) (votes float32) {
	for ; h != nil; h = h.previous {
		for _, b := range h.bags {
			votes += b.parts[i].score
		}
	}
	return votes
}

// rivalOf grades the likeliest reading that gives another answer. Many unlikely ones cast less doubt than one strong one.
func rivalOf(readings []*Reading) key {
	for _, r := range readings[1:] {
		if r.Probability >= leastCompared && !r.AgreesWith(readings[0]) {
			return 1 + level(r.Probability, 0.12, 0.25)
		}
	}
	return 0
}

func hasTie(result *program.Result) bool {
	for _, note := range result.Notes {
		if strings.Contains(note, " tie") {
			return true
		}
	}
	return false
}

// describeTrust adds the features of a link that a reading relies on.
func (q *Question) describeTrust(p *part, r role, l *link) {
	p.add("sure link", key(r), l.strength)
	p.add("sure link score", level(l.score, -1, 0, 1, 2, 3, 4), flag(l.likeness > abbreviated))
	if l.likeness <= abbreviated {
		p.add("sure loose word", q.tokens[l.anchor].key)
		p.add("sure loose common", key(r), q.tokens[l.anchor].commonness, l.strength)
		p.add("sure loose", key(r), q.familiarity(l.anchor), flag(q.tokens[l.anchor].Capital))
	}
}

// familiarity tells how much the parser has learned of a word, by how strongly it votes for any kind of program.
// A user's examples don't count, since the confidence was fitted without them.
func (q *Question) familiarity(i int) key {
	var strongest float32
	for kind := range program.Neighbour {
		for _, choice := range [...]key{keyOf("kind").with(key(kind)), keyOf("order").with(key(kind))} {
			vote := part{model: cmp.Or(q.model.base, q.model)}
			vote.add("word", choice, q.tokens[i].key, 0)
			strongest = max(strongest, vote.score, -vote.score)
		}
	}
	return level(strongest, 0.1, 0.25, 0.5)
}

// describeLeftovers adds the features of the words that a reading doesn't use, and returns those that cast doubt on it.
func (q *Question) describeLeftovers(p *part, h *hypothesis, use key) (unread []string) {
	previous := -2
	for i := range (span(0, len(q.tokens)) &^ h.used).tokens {
		t, before := &q.tokens[i], p.score
		p.add("left word", t.key)
		p.add("left word use", t.key, use)
		if t.isContent() || t.tie >= isNumber {
			familiar, subject := q.familiarity(i), q.subjectLevel(t)
			p.add("left", key(t.tie), familiar)
			p.add("left common", key(t.tie), t.commonness, t.aside, flag(subject > 1))
			p.add("left common after", t.commonness, q.shapeAt(i-1))
			p.add("left common before", t.commonness, q.shapeAt(i+1))
			toUsed, toAny := t.affinityWith(h)
			p.add("left affinity", toUsed, toAny, flag(t.namesRows > 1), flag(t.tie == untied))
			p.add("left rows", t.namesRows, t.commonness, flag(subject > 1))
			p.add("left rows after", t.namesRows, q.shapeAt(i-1))
			p.add("left case", key(t.tie), flag(t.Capital), flag(t.Quote > 0))
			p.add("left subject", subject, flag(t.tie == untied), familiar)
			p.add("left after", q.shapeAt(i-1), flag(t.tie == untied), flag(subject > 1))
			p.add("left before", q.shapeAt(i+1), flag(t.tie == untied))
			p.add("left ending", keyOf(t.text[max(0, len(t.text)-2):]), flag(t.tie == untied))
			p.add("left header", key(t.tie), q.classNamedBy(i), flag(h.reads(q, i)))
			p.add("left near", q.nearestLink(i, h), flag(t.tie == untied))
			q.describeSubject(p, t)
		}
		if p.score-before > tellingDoubt || !t.isContent() && t.tie < isNumber {
			continue
		}
		if previous == i-1 {
			unread[len(unread)-1] += q.text[q.tokens[previous].End:t.End]
		} else {
			unread = append(unread, q.source(span(i, i+1)))
		}
		previous = i
	}
	return unread
}

// describeSubject pairs a left-over word with the headers, which is how "employees" is learned to suit a table of salaries.
func (q *Question) describeSubject(p *part, t *token) {
	for _, c := range q.columns {
		if t.tie == untied && c.isStored() && len(c.words) > 0 {
			p.addValue(0.3, "left with header", t.key, c.words[0].key)
		}
	}
}

func (h *hypothesis) columns(yield func(*column) bool) {
	for _, t := range h.tests {
		if !yield(t.column) {
			return
		}
	}
	for _, s := range h.slots {
		if s != nil && !yield(s.column) {
			return
		}
	}
}

// reads reports whether a token is in the header of a column that the reading uses.
func (h *hypothesis) reads(q *Question, i int) bool {
	for c := range h.columns {
		if _, found := c.matchHeader(&q.tokens[i]); found > abbreviated {
			return true
		}
	}
	return false
}

// affinityWith grades how firmly a token asks about the columns that a reading uses, and about any column.
func (t *token) affinityWith(h *hypothesis) (toUsed, toAny key) {
	for c := range h.columns {
		toUsed = max(toUsed, t.affinities[c.at].names)
	}
	for _, a := range t.affinities {
		toAny = max(toAny, a.names)
	}
	return toUsed, toAny
}

// nearestLink grades how near in meaning a token is to the columns that a reading uses, and to any column.
func (q *Question) nearestLink(i int, h *hypothesis) key {
	var toUsed, toAny float32
	for c := range h.columns {
		toUsed = max(toUsed, q.Alike(q.tokens[i].vector, c.vector))
	}
	for _, c := range q.columns {
		toAny = max(toAny, q.Alike(q.tokens[i].vector, c.vector))
	}
	return level(toUsed, 0.2, 0.35).with(level(toAny, 0.2, 0.35))
}
