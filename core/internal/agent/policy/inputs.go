package policy

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/num"
)

// The inputs (features) that describe an action of a look-up. Input 0 is a bias, and the next ones
// are one for each verb. Stored weights refer to inputs by the names in inputNames, so those can't change.
const (
	// These describe the state. The first four say how many documents have been cited.
	citedNone = iota + int(stops) + 1
	citedOne
	citedTwo
	citedMore
	unanswered  // the share of the question's terms that no cited document has
	namesOpen   // how many of the question's names have no cited document yet
	namesAsked  // how many documents the question clearly names
	compares    // the question has "or", "both" or "same"
	citedLinked // how strongly the cited documents link to each other
	unsearched  // no keyword search has been made yet

	// These describe an action that calls a tool.
	callFetches  // how many titles the call asks for
	callOfLatest // it starts from the document that was cited last
	callPromise  // that document's strongest link to one that hasn't been retrieved

	// These describe the document that an action would cite.
	keywordScore    // its keyword score, as a share of the best
	keywordLead     // it has the best keyword score
	cosine          // how near it is to the question in meaning
	cosineGap       // how far that is behind the best retrieved document
	covers          // the share of the question's terms that it has
	coversRest      // the same, for the terms that no cited document has
	titleCovers     // as covers, for its title
	titleCoversRest // as coversRest, for its title
	length          // the logarithm of its length
	qualified       // the question has its title's qualifier
	namedExactly    // the question has its exact title
	namedShare      // how much of the title the question has
	namedWeight     // how rare those words are
	namedCapital    // they have capitals
	namedOneWord    // they are a single word
	namedOutdone    // another title fits those words better
	namedTaken      // those words already name a cited document
	linkedExactly   // a cited document has its exact title
	linkedShare     // the strength of the best such link
	linkedWeight    // how rare the link's words are
	linkedContext   // the words before the link are in the question
	linkedMeaning   // the words before the link mean what the question does
	linkedEarly     // few other links come before it
	linkedFromNamed // the question names the linking document
	linkedFromSpent // the linking document has already led to another cited one
	linkedTaken     // the link's words are the linking document's own subject, or name a cited document
	linksToCited    // how strongly it links to a cited document
	sharesNames     // how many rare names it shares with a cited document
	twinOfCited     // a cited document has the same title
	partner         // how much of the question it covers together with a linked, uncited document
	linksToPartner  // it links to an uncited document that has terms which it lacks
	linkedFromBest  // an uncited document with a high keyword score links to it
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

func overlap(a, b *mention.Naming) bool {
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
	in[0] = 1
	in[citedNone+min(len(c.cited), 3)] = 1
	in[unanswered] = s.evidence.share(^c.found)
	var names []*mention.Naming
	for i := range s.question.Named {
		n := &s.question.Named[i]
		isClearName := n.Capital >= 1 && n.Share >= 0.8 && !isShadowed(*n, s.question.Named)
		if !isClearName || slices.ContainsFunc(names, func(other *mention.Naming) bool { return overlap(n, other) }) {
			continue
		}
		names = append(names, n)
		if !slices.ContainsFunc(c.cited, func(d *document) bool { return overlap(d.named, n) }) {
			in[namesOpen] = min(1, in[namesOpen]+0.5)
		}
	}
	in[namesAsked] = float32(min(len(names), 3)) / 2
	in[compares] = indicator(slices.ContainsFunc(s.question.Tokens, func(t mention.Token) bool { return t.Text == "or" || t.Text == "both" || t.Text == "same" }))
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
		in[callOfLatest] = indicator(m.record == s.Cited[len(s.Cited)-1])
		in[linkedFromNamed], in[linkedFromSpent] = indicator(d.named != nil), c.onwardLinkStrength(d)
		for i := range d.links {
			if l := &d.links[i]; !s.inPool(l.Record) {
				in[callPromise] = max(in[callPromise], l.strength()*(0.5+l.context))
			}
		}
	}
	return &in
}

// onwardLinkStrength returns how strongly a cited document links to another cited one that the question doesn't name.
func (c *stateInputs) onwardLinkStrength(d *document) (most float32) {
	for _, other := range c.cited {
		if other.named == nil {
			most = max(most, d.linkTo(other.record).strength())
		}
	}
	return most
}

// citesLinkAt reports whether the words of a document's link also name a document that is already cited.
func (c *stateInputs) citesLinkAt(from *document, l *link) bool {
	return slices.ContainsFunc(c.cited, func(other *document) bool {
		taken := from.linkTo(other.record)
		return taken != nil && overlap(&taken.Naming, &l.Naming)
	})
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
			in[linkedFromNamed], in[linkedFromSpent] = indicator(from.named != nil), c.onwardLinkStrength(from)
			in[linkedTaken] = indicator(l.From < subjectTokens || c.citesLinkAt(from, l))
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
