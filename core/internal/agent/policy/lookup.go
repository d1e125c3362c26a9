package policy

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
)

const (
	maxCited        = 6
	keywordHits     = 12
	otherHits       = 6
	maxTitles       = 16
	maxNextHopNames = 10
)

// verb is a kind of action.
type verb uint8

// The actions of a look-up.
const (
	fetchesNamed    verb = iota + 1 // fetch the documents whose titles the question has
	searchesWords                   // search for the question by keywords
	searchesMeaning                 // search for it by vector
	follows                         // fetch the documents whose titles a cited document has
	searchesOn                      // search for the next hop from a cited document
	cites                           // add a retrieved document to the evidence
	stops
)

// move is an action of a look-up, and the document that it is about.
type move struct {
	verb   verb
	record int32
}

// lookUp starts to gather documents, for a question whose answer can't be computed from fields.
func (s state) lookUp() *state {
	s.readForLookUp()
	s.Reading = "look for the documents that hold the answer"
	return s.withMoves()
}

// withMoves returns the state with every action that a look-up can take from it.
func (s state) withMoves() *state {
	s.actions = nil
	shared := s.describeState()
	var actions []action
	add := func(m move, in *inputs, take func(next state) *state) {
		actions = append(actions, action{inputs: in, move: m, take: func() *state {
			next := s
			next.tried = append(slices.Clip(s.tried), m)
			return take(next)
		}})
	}
	propose := func(m move, thought, tool string, args toolbox.Args) {
		if slices.Contains(s.tried, m) || !s.allows(tool) || len(s.Steps) >= s.MaxCalls {
			return
		}
		add(m, s.describeCall(shared, m, args), func(next state) *state {
			if result, ok := next.call(thought, tool, args); ok {
				next.addToPool(result.Set.Records)
			}
			return next.withMoves()
		})
	}
	if args, found := s.byTitles(s.question.Named); found {
		propose(move{verb: fetchesNamed}, "Fetch the documents that the question names.", toolbox.Filter, args)
	}
	propose(move{verb: searchesWords}, "Search for the question's words.", toolbox.KeywordSearch, toolbox.Args{Query: strings.ReplaceAll(s.Question, `"`, " "), K: keywordHits})
	if s.evidence.vector != nil {
		propose(move{verb: searchesMeaning}, "Search for its meaning.", toolbox.SemanticSearch, toolbox.Args{Query: s.Question, Vector: s.Vector, K: otherHits})
	}
	for _, record := range s.Cited {
		d, title := s.evidence.get(record), s.evidence.title(record)
		var namings []mention.Naming
		for _, l := range d.links {
			namings = append(namings, l.Naming)
		}
		if args, found := s.byTitles(namings); found {
			propose(move{follows, record}, fmt.Sprintf("Fetch the documents that %q names.", title), toolbox.Filter, args)
		}
		propose(move{searchesOn, record}, fmt.Sprintf("Search on from %q, for what it doesn't say.", title), toolbox.KeywordSearch, toolbox.Args{Query: s.nextHopQuery(d), K: otherHits})
	}
	for _, d := range s.pool {
		if len(s.Cited) < maxCited && !slices.Contains(s.Cited, d.record) {
			add(move{cites, d.record}, s.describeDocument(shared, d), func(next state) *state {
				next.Cited = append(slices.Clip(next.Cited), d.record)
				return next.withMoves()
			})
		}
	}
	if len(s.Steps) > 0 || len(actions) == 0 {
		add(move{verb: stops}, s.describeStop(shared), func(next state) *state { return &next })
	}
	with := s
	with.actions = actions
	return &with
}

func (s *state) inPool(record int32) bool {
	return slices.ContainsFunc(s.pool, func(d *document) bool { return d.record == record })
}

func (s *state) addToPool(records []int32) {
	s.pool = slices.Clip(s.pool)
	for _, record := range records[:min(len(records), 2*maxTitles)] {
		if !s.inPool(record) {
			s.pool = append(s.pool, s.evidence.get(record))
		}
	}
}

// byTitles returns a filter for the best of the named documents that haven't been retrieved.
func (s *state) byTitles(namings []mention.Naming) (toolbox.Args, bool) {
	namings = slices.DeleteFunc(slices.Clone(namings), func(n mention.Naming) bool { return s.inPool(n.Record) || !n.Exact && isShadowed(n, namings) })
	sort.SliceStable(namings, func(i, j int) bool {
		return namings[i].Weight*namings[i].Share*(1+namings[i].Capital) > namings[j].Weight*namings[j].Share*(1+namings[j].Capital)
	})
	var titles []any
	for _, n := range namings {
		if title := any(s.evidence.title(n.Record)); len(titles) < maxTitles && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return toolbox.Args{Where: &toolbox.Condition{Field: toolbox.TitleField, Op: "in", Value: titles}}, titles != nil
}

// nextHopQuery joins a document's title, the question's terms that it lacks, and the names in its text.
func (s *state) nextHopQuery(d *document) string {
	name, _ := mention.SplitTitle(s.evidence.title(d.record))
	words := []string{strings.ReplaceAll(name, `"`, " ")}
	for i, t := range s.evidence.terms {
		if d.terms>>i&1 == 0 {
			words = append(words, t.word)
		}
	}
	return strings.Join(append(words, d.names[:min(len(d.names), maxNextHopNames)]...), " ")
}

// trackUncited records how likely each document was to be cited, with earlier states counting less.
func (s *state) trackUncited(probabilities []float64, citeChance map[int32]float64) {
	sum := 0.0
	for i, a := range s.actions {
		if a.move.verb >= cites {
			sum += probabilities[i]
		}
	}
	for i, a := range s.actions {
		if a.move.verb == cites && sum > 0 {
			citeChance[a.move.record] = max(citeChance[a.move.record]*0.8, probabilities[i]/sum)
		}
	}
}

// rankUncited orders the retrieved documents that weren't cited, and says how each document was found.
func (s *state) rankUncited(citeChance map[int32]float64) (others []int32, why map[int32]string) {
	why = map[int32]string{}
	for _, d := range s.pool {
		if !slices.Contains(s.Cited, d.record) {
			others = append(others, d.record)
		}
		why[d.record] = "found by search"
		for _, record := range s.Cited {
			if s.evidence.get(record).linkTo(d.record).strength() > 0.5 {
				why[d.record] = fmt.Sprintf("named by %q", s.evidence.title(record))
			}
		}
		if d.named != nil && d.named.Exact && !isShadowed(*d.named, s.question.Named) {
			why[d.record] = "named in the question"
		}
	}
	sort.SliceStable(others, func(i, j int) bool { return citeChance[others[i]] > citeChance[others[j]] })
	return others, why
}
