package policy

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/question"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/num"
)

// The inputs (features) that describe an action of a look-up. Input 0 is a bias, and the next ones
// are one for each verb. Stored weights refer to inputs by the names in inputNames, so those can't change.
const (
	citedNone = iota + int(stops) + 1
	citedOne
	citedTwo
	citedMore
	unanswered
	namesOpen
	namesAsked
	compares
	citedLinked
	unsearched

	callFetches
	callOfLatest
	callPromise

	keywordScore
	keywordLead
	cosine
	cosineGap
	covers
	coversRest
	titleCovers
	titleCoversRest
	length
	qualified
	namedExactly
	namedShare
	namedWeight
	namedCapital
	namedOneWord
	namedOutdone
	namedTaken
	linkedExactly
	linkedShare
	linkedWeight
	linkedContext
	linkedMeaning
	linkedEarly
	linkedFromNamed
	linkedFromSpent
	linkedTaken
	linksToCited
	sharesNames
	twinOfCited
	partner
	linksToPartner
	linkedFromBest
	inputCount
)

var inputNames = strings.Fields(`any fetchesNamed searchesWords searchesMeaning follows searchesOn cites stops
	citedNone citedOne citedTwo citedMore unanswered namesOpen namesAsked compares citedLinked unsearched callFetches callOfLatest callPromise
	keywordScore keywordLead cosine cosineGap covers coversRest titleCovers titleCoversRest length qualified
	namedExactly namedShare namedWeight namedCapital namedOneWord namedOutdone namedTaken
	linkedExactly linkedShare linkedWeight linkedContext linkedMeaning linkedEarly linkedFromNamed linkedFromSpent linkedTaken
	linksToCited sharesNames twinOfCited partner linksToPartner linkedFromBest`)

type inputs [inputCount]float32

func indicator(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}

// stateInputs holds the inputs that are the same for every action of one state.
type stateInputs struct {
	inputs
	cited      []*document
	found      uint64 // a bit for each of the question's terms that they have
	bestCosine float32
}

func overlap(a, b *question.Naming) bool {
	return a != nil && b != nil && a.From < b.To && b.From < a.To
}

func (s *state) describeState() *stateInputs {
	c := &stateInputs{}
	for _, record := range s.Cited {
		d := s.evidence.get(record)
		c.cited, c.found = append(c.cited, d), c.found|d.terms
	}
	for _, d := range s.pool {
		c.bestCosine = max(c.bestCosine, d.cosine)
	}
	in := &c.inputs
	in[0], in[citedNone+min(len(c.cited), 3)], in[unanswered] = 1, 1, s.evidence.share(^c.found)
	var names []*question.Naming
	for i := range s.question.Named {
		n := &s.question.Named[i]
		isClearName := n.Capital >= 1 && n.Share >= 0.8 && !isShadowed(*n, s.question.Named)
		if !isClearName || slices.ContainsFunc(names, func(other *question.Naming) bool { return overlap(n, other) }) {
			continue
		}
		names = append(names, n)
		if !slices.ContainsFunc(c.cited, func(d *document) bool { return overlap(d.named, n) }) {
			in[namesOpen] = min(1, in[namesOpen]+0.5)
		}
	}
	in[namesAsked] = float32(min(len(names), 3)) / 2
	in[compares] = indicator(slices.ContainsFunc(s.question.Tokens, func(t question.Token) bool { return t.Text == "or" || t.Text == "both" || t.Text == "same" }))
	for _, d := range c.cited {
		for _, other := range c.cited {
			in[citedLinked] += num.Mul(d.linkTo(other.record).strength(), 0.5)
		}
	}
	in[unsearched] = indicator(!slices.Contains(s.tried, move{verb: searchesWords}))
	return c
}

func (s *state) describeStop(c *stateInputs) *inputs {
	in := c.inputs
	in[stops] = 1
	return &in
}

func (s *state) describeCall(c *stateInputs, m move, args toolbox.Args) *inputs {
	in := c.inputs
	in[m.verb] = 1
	if args.Where != nil {
		titles, _ := args.Where.Value.([]any)
		in[callFetches] = float32(min(len(titles), 4)) / 4
	}
	if m.verb == follows || m.verb == searchesOn {
		d := s.evidence.get(m.record)
		in[callOfLatest], in[linkedFromNamed], in[linkedFromSpent] = indicator(m.record == s.Cited[len(s.Cited)-1]), indicator(d.named != nil), c.hasLedOn(d)
		for i := range d.links {
			if l := &d.links[i]; !s.inPool(l.Record) {
				in[callPromise] = max(in[callPromise], l.strength()*(0.5+l.context))
			}
		}
	}
	return &in
}

// hasLedOn returns how strongly a cited document links to another cited one that the question doesn't name.
func (c *stateInputs) hasLedOn(d *document) (most float32) {
	for _, other := range c.cited {
		if other.named == nil {
			most = max(most, d.linkTo(other.record).strength())
		}
	}
	return most
}

func (s *state) describeDocument(c *stateInputs, d *document) *inputs {
	in, evidence := c.inputs, s.evidence
	in[cites] = 1
	in[keywordScore] = d.keyword / max(evidence.best, 1)
	in[keywordLead] = indicator(d.keyword >= evidence.best)
	in[cosine], in[cosineGap] = d.cosine, 2*(c.bestCosine-d.cosine)
	in[covers], in[coversRest] = evidence.share(d.terms), 2*evidence.share(d.terms&^c.found)
	in[titleCovers], in[titleCoversRest] = 2*evidence.share(d.inTitle), 2*evidence.share(d.inTitle&^c.found)
	in[length], in[qualified] = float32((num.Log(float64(10+d.words))-4)/2), d.qualified
	if n := d.named; n != nil {
		in[namedExactly], in[namedShare], in[namedWeight], in[namedCapital] = indicator(n.Exact), n.Share, min(n.Weight/12, 2), n.Capital
		in[namedOneWord], in[namedOutdone] = indicator(n.Words == 1), indicator(isShadowed(*n, evidence.Named))
	}
	var best *link
	for _, from := range c.cited {
		if l := from.linkTo(d.record); l != nil && (best == nil || l.strength()*(1+l.context) > best.strength()*(1+best.context)) {
			best = l
			in[linkedExactly], in[linkedShare], in[linkedWeight] = indicator(l.Exact && !l.shadowed), l.strength(), min(l.Weight*l.Capital/12, 2)
			in[linkedContext], in[linkedMeaning], in[linkedEarly] = l.context, 2*l.meaning, 1/float32(1+l.order)
			in[linkedFromNamed], in[linkedFromSpent] = indicator(from.named != nil), c.hasLedOn(from)
			in[linkedTaken] = indicator(l.From < subjectTokens || slices.ContainsFunc(c.cited, func(other *document) bool {
				taken := from.linkTo(other.record)
				return taken != nil && overlap(&taken.Naming, &l.Naming)
			}))
		}
		in[namedTaken] = max(in[namedTaken], indicator(overlap(from.named, d.named)))
		in[linksToCited] = max(in[linksToCited], d.linkTo(from.record).strength())
		in[twinOfCited] = max(in[twinOfCited], indicator(evidence.title(from.record) == evidence.title(d.record)))
		shared := 0
		for _, name := range d.names {
			if slices.Contains(from.names, name) {
				shared++
			}
		}
		in[sharesNames] = max(in[sharesNames], float32(min(shared, 6))/4)
	}
	// A document is a likely first hop if it is linked with another one that has the rest of the question's terms.
	for _, other := range s.pool {
		if other == d || slices.Contains(c.cited, other) {
			continue
		}
		to, from := d.linkTo(other.record).strength(), other.linkTo(d.record).strength()
		together := evidence.share(d.terms | other.terms | c.found)
		in[partner] = max(in[partner], together*max(to, from))
		in[linksToPartner] = max(in[linksToPartner], to*2*evidence.share(other.terms&^d.terms))
		in[linkedFromBest] = max(in[linkedFromBest], from*other.keyword/max(evidence.best, 1))
	}
	return &in
}

// A text starts with its own subject, so a title among its first tokens is most likely a namesake, not a link.
const subjectTokens = 3
