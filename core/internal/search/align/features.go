package align

import (
	"math"
	"slices"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

// signal is something that is known about an edit.
type signal uint8

const (
	bias signal = iota

	rarity    // of a term in the catalog
	inAside   // it is in a clause that only sets the scene
	inTopHit  // the best hit has it in its name
	askedFor  // how many of the examples ask with it
	ofTheTerm // a weight for each term

	score      // a tool's, as a share of the best hit's
	inTopFive  //
	inTopTen   //
	cosine     //
	supplies   // it finds an id for a leading hit
	finder     // how many tools it finds ids for
	needy      // it needs an id
	sameServer // as the best hit
	taught     // the share of the examples that need it
	taughtNear // that, where it also suits the query
	kindred    // the share of the examples that need tools with names like its
	vote       // the share of the nearest examples that need it
	sureVote   // that, where they are very near
	nearest    // the cosine of the nearest example that needs it
	sameWords  // the rare words that such an example shares with the query
	ofTheTool  // a weight for each tool
	signalCount
)

// signalNames are stored in policies, so a name must keep its meaning.
var signalNames = [signalCount]string{
	"bias", "rarity", "inAside", "inTopHit", "askedFor", "term", "score", "inTopFive", "inTopTen", "cosine", "supplies", "finder",
	"needy", "sameServer", "taught", "taughtNear", "kindred", "vote", "sureVote", "nearest", "sameWords", "tool",
}

// How many edits a query is offered.
const (
	askedHits  = 20
	leadingHit = 5
	maxAsks    = 48
	maxTerms   = 32
	maxAdds    = 10
)

// Edits lists what could be done to a plan. The result is valid until the next call.
func (r *Rewriter) Edits(plan *rank.Plan) []Edit {
	r.edits, r.values = r.edits[:0], r.values[:0]
	r.hits = append(r.hits[:0], r.ranker.Rank(plan, askedHits)...)
	r.recall(plan)
	r.listAsks()
	asks := len(r.edits)
	r.listAdds(plan, asks)
	for i, term := range plan.Terms[:min(len(plan.Terms), maxTerms)] {
		for _, kind := range [...]Kind{Drop, Stress} {
			r.offer(kind, int32(i))
			r.noteTerm(term.ID)
			r.noteIf(inAside, plan.Clauses[term.Clause].Aside)
			r.noteIf(inTopHit, len(r.hits) > 0 && slices.Contains(r.nameTerms(r.hits[0].Record), term.ID))
			r.note(askedFor, 0, r.memory.commonness(r.index.Keywords.Terms.At(int(term.ID))))
		}
	}
	for _, seam := range plan.Seams {
		r.offer(Split, int32(seam))
	}
	return r.edits
}

func (r *Rewriter) offer(kind Kind, target int32) {
	r.edits, r.first = append(r.edits, Edit{Kind: kind, Target: target}), len(r.values)
	r.note(bias, 0, 1)
}

// note gives the last edit a feature.
func (r *Rewriter) note(s signal, of int32, x float64) {
	if e := &r.edits[len(r.edits)-1]; x != 0 {
		r.values = append(r.values, value{feature{e.Kind, s, of}, x})
		e.features = r.values[r.first:]
	}
}

func (r *Rewriter) noteIf(s signal, holds bool) {
	if holds {
		r.note(s, 0, 1)
	}
}

func (r *Rewriter) noteTerm(term int32) {
	r.note(rarity, 0, float64(r.index.Keywords.IDF[term]/r.rarest))
	r.note(ofTheTerm, term, 1)
}

// listAsks offers the best hits, their suppliers, and the tools of the nearest and of the most examples.
func (r *Rewriter) listAsks() {
	r.tools = r.tools[:0]
	consider := func(record int32) {
		if len(r.tools) < maxAsks && !slices.Contains(r.tools, record) && r.ranker.Accepts(record) {
			r.tools = append(r.tools, record)
		}
	}
	for _, hit := range r.hits {
		consider(hit.Record)
	}
	for _, n := range r.neighbours {
		for _, record := range r.memory.gold.At(int(n.example)) {
			consider(int32(record))
		}
	}
	for _, record := range r.lessons.commonest {
		consider(record)
	}
	for _, hit := range r.hits[:min(len(r.hits), leadingHit)] {
		for _, link := range r.index.Links.At(int(hit.Record)) {
			consider(link.Supplier())
		}
	}
	for place, record := range r.tools {
		r.offer(Ask, record)
		r.describeTool(record, place)
		r.offerFavour(record, max(r.describeLessons(record), r.shareOfBest(place)))
	}
}

// offerFavour follows an Ask, and takes its features. Being often needed must not put a tool first
// for any query, so what is known of it apart from the query counts only as far as it is relevant.
func (r *Rewriter) offerFavour(record int32, relevance float64) {
	asked := r.edits[len(r.edits)-1].features[1:]
	r.offer(Favour, record)
	for _, v := range asked {
		if v.signal == taught || v.signal == kindred || v.signal == ofTheTool || v.signal == ofTheTerm {
			v.x *= relevance * relevance
		}
		r.note(v.signal, v.of, v.x)
	}
}

func (r *Rewriter) shareOfBest(place int) float64 {
	if place >= len(r.hits) {
		return 0
	}
	return float64(max(0, min(r.hits[place].Score/max(r.hits[0].Score, 0.01), 1)))
}

func (r *Rewriter) describeTool(record int32, place int) {
	if place < len(r.hits) {
		r.note(score, 0, r.shareOfBest(place))
		r.noteIf(inTopFive, place < 5)
		r.noteIf(inTopTen, place < 10)
	}
	r.note(cosine, 0, float64(r.ranker.Similarity(record)))
	var strength float32
	for _, hit := range r.hits[:min(len(r.hits), leadingHit)] {
		for _, link := range r.index.Links.At(int(hit.Record)) {
			if link.Supplier() == record {
				strength = max(strength, link.Strength())
			}
		}
	}
	r.note(supplies, 0, float64(strength))
	served := float64(r.memory.served[record])
	r.note(finder, 0, served/(served+2))
	r.noteIf(needy, len(r.index.Links.At(int(record))) > 0)
	r.noteIf(sameServer, r.index.Servers() > 1 && len(r.hits) > 0 && r.index.ServerOf[record] == r.index.ServerOf[r.hits[0].Record])
	r.note(ofTheTool, record, 1)
	terms := r.nameTerms(record)
	for _, term := range terms {
		r.note(ofTheTerm, term, 1/math.Sqrt(float64(len(terms))))
	}
}

// describeLessons returns how like the query the nearest example that needs the tool is.
func (r *Rewriter) describeLessons(record int32) (alike float64) {
	share := math.Sqrt(r.toolShare(record))
	r.note(taught, 0, share)
	r.note(taughtNear, 0, num.Mul(share, 2*float64(max(0, r.ranker.Similarity(record)))))
	var weighed, weights float64
	for _, term := range r.nameTerms(record) {
		idf := float64(r.index.Keywords.IDF[term])
		weighed, weights = weighed+num.Mul(idf, r.termShare(term)), weights+idf
	}
	r.note(kindred, 0, math.Sqrt(weighed/max(weights, 0.01)))
	var votes, sure, closest, words float64
	for _, n := range r.neighbours {
		if slices.Contains(r.memory.gold.At(int(n.example)), uint32(record)) {
			votes, sure = votes+n.say, sure+num.Mul(n.say, n.alike)
			closest, words, alike = max(closest, n.cosine), max(words, n.words), max(alike, n.alike)
		}
	}
	r.note(vote, 0, votes)
	r.note(sureVote, 0, 2*sure)
	r.note(nearest, 0, num.Mul(2*closest, closest))
	r.note(sameWords, 0, words)
	return alike
}

// listAdds offers the words of the names of the best hits and of the nearest example's tools.
func (r *Rewriter) listAdds(plan *rank.Plan, asks int) {
	var from []int32
	if len(r.neighbours) > 0 {
		for _, record := range r.memory.gold.At(int(r.neighbours[0].example)) {
			if r.ranker.Accepts(int32(record)) {
				from = append(from, int32(record))
			}
		}
	}
	lent := len(from)
	for i, record := range append(from, r.tools[:min(len(r.hits), 2)]...) {
		for _, term := range r.nameTerms(record) {
			if len(r.edits) >= asks+maxAdds ||
				slices.ContainsFunc(plan.Terms, func(t rank.Term) bool { return t.ID == term }) ||
				slices.ContainsFunc(r.edits[asks:], func(e Edit) bool { return e.Target == term }) {
				continue
			}
			r.offer(Add, term)
			r.noteTerm(term)
			r.note(taught, 0, math.Sqrt(r.termShare(term)))
			if r.noteIf(inTopHit, i == lent); i < lent {
				r.note(nearest, 0, r.neighbours[0].alike)
			}
		}
	}
}
