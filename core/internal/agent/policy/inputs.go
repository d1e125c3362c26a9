package policy

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/question"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/num"
)

// The inputs that describe an action of a look-up. The first are one for each verb.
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

func flag(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}

// situation is what the actions of one state share.
type situation struct {
	inputs
	cited      []*document
	found      uint64 // the terms that they hold
	bestCosine float32
}

func overlap(a, b *question.Naming) bool {
	return a != nil && b != nil && a.From < b.To && b.From < a.To
}

func (s *state) describeState() *situation {
	c := &situation{}
	for _, record := range s.Cited {
		d := s.shelf.get(record)
		c.cited, c.found = append(c.cited, d), c.found|d.terms
	}
	for _, d := range s.pool {
		c.bestCosine = max(c.bestCosine, d.cosine)
	}
	in := &c.inputs
	in[0], in[citedNone+min(len(c.cited), 3)], in[unanswered] = 1, 1, s.shelf.share(^c.found)
	var names []*question.Naming
	for i := range s.question.Named {
		n := &s.question.Named[i]
		if n.Capital < 1 || n.Share < 0.8 || isOutdone(*n, s.question.Named) || slices.ContainsFunc(names, func(other *question.Naming) bool { return overlap(n, other) }) {
			continue
		}
		if names = append(names, n); !slices.ContainsFunc(c.cited, func(d *document) bool { return overlap(d.named, n) }) {
			in[namesOpen] = min(1, in[namesOpen]+0.5)
		}
	}
	in[namesAsked] = float32(min(len(names), 3)) / 2
	in[compares] = flag(slices.ContainsFunc(s.question.Tokens, func(t question.Token) bool { return t.Text == "or" || t.Text == "both" || t.Text == "same" }))
	for _, d := range c.cited {
		for _, other := range c.cited {
			in[citedLinked] += num.Mul(d.linkTo(other.record).strength(), 0.5)
		}
	}
	in[unsearched] = flag(!slices.Contains(s.tried, move{verb: searchesWords}))
	return c
}

func (s *state) describeStop(c *situation) *inputs {
	in := c.inputs
	in[stops] = 1
	return &in
}

func (s *state) describeCall(c *situation, m move, args toolbox.Args) *inputs {
	in := c.inputs
	in[m.verb] = 1
	if args.Where != nil {
		titles, _ := args.Where.Value.([]any)
		in[callFetches] = float32(min(len(titles), 4)) / 4
	}
	if m.verb == follows || m.verb == searchesOn {
		d := s.shelf.get(m.record)
		in[callOfLatest], in[linkedFromNamed], in[linkedFromSpent] = flag(m.record == s.Cited[len(s.Cited)-1]), flag(d.named != nil), c.spent(d)
		for i := range d.links {
			if l := &d.links[i]; !s.holds(l.Record) {
				in[callPromise] = max(in[callPromise], l.strength()*(0.5+l.context))
			}
		}
	}
	return &in
}

// spent tells whether a cited document has already led to another.
func (c *situation) spent(d *document) (most float32) {
	for _, other := range c.cited {
		if other.named == nil {
			most = max(most, d.linkTo(other.record).strength())
		}
	}
	return most
}

func (s *state) describeDocument(c *situation, d *document) *inputs {
	in, shelf := c.inputs, s.shelf
	in[cites] = 1
	in[keywordScore] = d.keyword / max(shelf.best, 1)
	in[keywordLead] = flag(d.keyword >= shelf.best)
	in[cosine], in[cosineGap] = d.cosine, 2*(c.bestCosine-d.cosine)
	in[covers], in[coversRest] = shelf.share(d.terms), 2*shelf.share(d.terms&^c.found)
	in[titleCovers], in[titleCoversRest] = 2*shelf.share(d.inTitle), 2*shelf.share(d.inTitle&^c.found)
	in[length], in[qualified] = float32((num.Log(float64(10+d.words))-4)/2), d.qualified
	if n := d.named; n != nil {
		in[namedExactly], in[namedShare], in[namedWeight], in[namedCapital] = flag(n.Exact), n.Share, min(n.Weight/12, 2), n.Capital
		in[namedOneWord], in[namedOutdone] = flag(n.Words == 1), flag(isOutdone(*n, shelf.Named))
	}
	var best *link
	for _, from := range c.cited {
		if l := from.linkTo(d.record); l != nil && (best == nil || l.strength()*(1+l.context) > best.strength()*(1+best.context)) {
			best = l
			in[linkedExactly], in[linkedShare], in[linkedWeight] = flag(l.Exact && !l.outdone), l.strength(), min(l.Weight*l.Capital/12, 2)
			in[linkedContext], in[linkedMeaning], in[linkedEarly] = l.context, 2*l.meaning, 1/float32(1+l.order)
			in[linkedFromNamed], in[linkedFromSpent] = flag(from.named != nil), c.spent(from)
			in[linkedTaken] = flag(l.From < subjectTokens || slices.ContainsFunc(c.cited, func(other *document) bool {
				taken := from.linkTo(other.record)
				return taken != nil && overlap(&taken.Naming, &l.Naming)
			}))
		}
		in[namedTaken] = max(in[namedTaken], flag(overlap(from.named, d.named)))
		in[linksToCited] = max(in[linksToCited], d.linkTo(from.record).strength())
		in[twinOfCited] = max(in[twinOfCited], flag(shelf.title(from.record) == shelf.title(d.record)))
		shared := 0
		for _, name := range d.names {
			if slices.Contains(from.names, name) {
				shared++
			}
		}
		in[sharesNames] = max(in[sharesNames], float32(min(shared, 6))/4)
	}
	// A first hop shows itself by a second that would complete it.
	for _, other := range s.pool {
		if other == d || slices.Contains(c.cited, other) {
			continue
		}
		to, from := d.linkTo(other.record).strength(), other.linkTo(d.record).strength()
		together := shelf.share(d.terms | other.terms | c.found)
		in[partner] = max(in[partner], together*max(to, from))
		in[linksToPartner] = max(in[linksToPartner], to*2*shelf.share(other.terms&^d.terms))
		in[linkedFromBest] = max(in[linkedFromBest], from*other.keyword/max(shelf.best, 1))
	}
	return &in
}

// A text starts with its own subject, so a title there is only a namesake.
const subjectTokens = 3
