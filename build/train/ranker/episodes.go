package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

// labelled is a parsed query, and the tools that it needs.
type labelled struct {
	align.Example
	plan *rank.Plan
	kind string // for a query that was made from an example: paraphrase or slang
}

// episode is one user's teaching: some examples, and the queries that are asked afterwards.
type episode struct {
	examples, queries []labelled
}

const episodeQueries = 40

// teachable returns the run's queries that have tools and need no earlier turn, each request once.
func (r *run) teachable() (all []labelled) {
	seen := map[string]bool{}
	for i, q := range r.queries {
		key := align.RequestKey(q.Query)
		if len(q.Gold) > 0 && q.Context == "" && !seen[key] && !strings.HasSuffix(q.Style, "scrambled") {
			all, seen[key] = append(all, labelled{Example: align.Example{Query: q.Query, Gold: q.Gold}, plan: r.plans[i]}), true
		}
	}
	return all
}

func (r *run) label(words, gold []string, kind string) labelled {
	query := strings.Join(words, " ")
	return labelled{align.Example{Query: query, Gold: gold}, r.searcher.Parse(rank.Query{Text: query}).Clone(), kind}
}

// coverage is which tools the examples of an episode may need. Its queries may need any.
type coverage int

const (
	allTools  coverage = iota
	mostTools          // two thirds of them
	twoTools
)

// drawEpisode takes up to size examples at random.
func drawEpisode(all []labelled, size int, covers coverage, random *rand.Rand) (e episode) {
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	topics, salt := []string{all[0].Gold[0], all[random.IntN(2)].Gold[0]}, fmt.Sprint(random.Int())
	isLeftOut := func(id string) bool {
		return !slices.Contains(all[0].Gold, id) && sha256.Sum256([]byte(salt + id))[0]%3 == 0
	}
	rest := len(all) - episodeQueries
	e.queries = slices.Clone(all[rest:])
	for _, q := range all[:rest] {
		suits := true
		switch covers {
		case mostTools:
			suits = !slices.ContainsFunc(q.Gold, isLeftOut)
		case twoTools:
			suits = slices.Contains(q.Gold, topics[0]) || slices.Contains(q.Gold, topics[1])
		}
		if suits && len(e.examples) < size {
			e.examples = append(e.examples, q)
		}
	}
	return e
}

// addParaphrase asks an example again, with a word dropped or changed, or with words added.
func (e *episode) addParaphrase(r *run, of labelled, random *rand.Rand) {
	words := strings.Fields(of.Query)
	other := strings.Fields(e.queries[random.IntN(len(e.queries))].Query)
	// The first word stays, since it is often the action.
	switch change := random.IntN(3); {
	case change == 0 && len(words) > 3:
		at := 1 + random.IntN(len(words)-1)
		words = slices.Delete(words, at, at+1)
	case change == 1 && len(words) > 2:
		words[1+random.IntN(len(words)-1)] = other[random.IntN(len(other))]
	default:
		words = append(words, other[max(0, len(other)-1-random.IntN(2)):]...)
	}
	e.queries = append(e.queries, r.label(words, of.Gold, "paraphrase"))
}

// addSlang makes a phrase from the words of other catalogs stand for a tool, in examples and in new queries.
func (e *episode) addSlang(r *run, all []labelled, vocabulary []string, random *rand.Rand) {
	source := all[random.IntN(len(all))]
	phrase := make([]string, 1+random.IntN(2))
	for i := range phrase {
		phrase[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	if len(phrase) == 1 {
		phrase = append(phrase, []string{"it", "that", "them", "up"}[random.IntN(4)])
	}
	// The phrase comes before or after the end of some other request, which stands for the details.
	use := func() labelled {
		words := strings.Fields(all[random.IntN(len(all))].Query)
		details := words[max(1, len(words)-random.IntN(7)):]
		if random.IntN(2) == 0 {
			return r.label(slices.Concat(details, phrase), source.Gold, "slang")
		}
		return r.label(slices.Concat(phrase, details), source.Gold, "slang")
	}
	for range 1 + random.IntN(2) {
		e.examples = append(e.examples, use())
	}
	e.queries = append(e.queries, use(), use())
	e.addParaphrase(r, e.examples[len(e.examples)-1], random)
}

// vocabularyOf lists the plain words of the everyday requests, each once.
func vocabularyOf(runs []*run) (words []string) {
	for _, r := range runs {
		for _, q := range r.queries {
			for word := range strings.FieldsSeq(q.Query) {
				if r.isPool() && len(word) > 2 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
					words = append(words, word)
				}
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func (e *episode) trainer(r *run) (*align.Trainer, error) {
	var examples []align.Example
	var plans []*rank.Plan
	for _, example := range e.examples {
		examples, plans = append(examples, example.Example), append(plans, example.plan)
	}
	return align.NewTrainer(r.searcher, examples, plans, 1)
}
