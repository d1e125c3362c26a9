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

	score         // a tool's, as a share of the best hit's
	inTopFive     //
	inTopTen      //
	cosine        //
	supplies      // it finds an id for a leading hit
	suppliedTools // how many tools it finds ids for
	needsID       // it needs an id
	sameServer    // as the best hit
	taught        // the share of the examples that need it
	taughtNear    // that, where it also suits the query
	taughtName    // the share of the examples that need tools with names like its
	vote          // the share of the nearest examples that need it
	nearVote      // that, where they are very near
	nearest       // the cosine of the nearest example that needs it
	sameWords     // the rare words that such an example shares with the query
	ofTheTool     // a weight for each tool
	prior         // the logits that the shipped network would add to it
	keywordShare  // its keyword score, as a share of the best
	cosineShare   // near 1 where its cosine is near the best
	companion     // the share of the examples that need it along with other tools
	nearGap       // how far it is behind the best hit, where an example that needs it is very near
	nearCount     // how many of the nearest examples need it
	signalCount
)

// signalNames are stored in policies, so a name must keep its meaning.
var signalNames = [signalCount]string{
	"bias", "rarity", "inAside", "inTopHit", "askedFor", "term", "score", "inTopFive", "inTopTen", "cosine", "supplies", "finder",
	"needy", "sameServer", "taught", "taughtNear", "kindred", "vote", "sureVote", "nearest", "sameWords", "tool",
	"prior", "keywordShare", "cosineShare", "companion", "nearGap", "nearCount",
}

// The limits on the edits of one query.
const (
	askedHits  = 20
	leadingHit = 5
	maxAsks    = 48
	maxTerms   = 32
	maxAdds    = 10
)

// Edits lists the independent edits that could be made to a plan. The result is valid until the next call.
func (r *Rewriter) Edits(plan *rank.Plan) []Edit {
	r.findNeighbours(plan)
	return r.listEdits(plan)
}

// listEdits is Edits for a plan whose neighbours have been found.
func (r *Rewriter) listEdits(plan *rank.Plan) []Edit {
	r.edits, r.values = r.edits[:0], r.values[:0]
	r.hits = append(r.hits[:0], r.ranker.Rank(plan, askedHits)...)
	r.listAsks()
	asks := len(r.edits)
	r.listAdds(plan, asks)
	for i, term := range plan.Terms[:min(len(plan.Terms), maxTerms)] {
		for _, kind := range [...]Kind{Drop, Stress} {
			r.addEdit(kind, int32(i))
			r.describeTerm(term.ID)
			r.setFlag(inAside, plan.Clauses[term.Clause].Aside)
			r.setFlag(inTopHit, len(r.hits) > 0 && slices.Contains(r.nameTerms(r.hits[0].Record), term.ID))
			r.setFeature(askedFor, 0, r.examples.askedShare(r.index.Keywords.Stem(term.ID)))
		}
	}
	for _, seam := range plan.Seams {
		r.addEdit(Split, int32(seam))
	}
	return r.edits
}

func (r *Rewriter) addEdit(kind Kind, target int32) {
	r.edits, r.first = append(r.edits, Edit{Kind: kind, Target: target}), len(r.values)
	r.setFeature(bias, 0, 1)
}

// setFeature gives the last edit a feature.
func (r *Rewriter) setFeature(s signal, of int32, x float64) {
	if e := &r.edits[len(r.edits)-1]; x != 0 {
		r.values = append(r.values, value{feature{e.Kind, s, of}, x})
		e.features = r.values[r.first:]
	}
}

func (r *Rewriter) setFlag(s signal, holds bool) {
	if holds {
		r.setFeature(s, 0, 1)
	}
}

func (r *Rewriter) describeTerm(term int32) {
	r.setFeature(rarity, 0, float64(r.index.Keywords.IDF(term)/r.rarest))
	r.setFeature(ofTheTerm, term, 1)
}

// listAsks adds edits for the best hits, their suppliers, and the tools of the nearest and of the most examples.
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
		for _, record := range r.examples.gold.At(int(n.example)) {
			consider(int32(record))
		}
	}
	for _, record := range r.counts.commonest {
		consider(record)
	}
	for _, hit := range r.hits[:min(len(r.hits), leadingHit)] {
		for _, link := range r.index.Links.At(int(hit.Record)) {
			consider(link.Supplier())
		}
	}
	for place, record := range r.tools {
		r.addEdit(Ask, record)
		r.describeTool(record, place)
		r.addFavour(record, max(r.describeExamples(record), r.shareOfBest(place)))
	}
}

// addFavour follows an Ask, and takes its features. Being often needed must not put a tool first
// for any query, so what is known of it apart from the query counts only as far as it is relevant.
func (r *Rewriter) addFavour(record int32, relevance float64) {
	asked := r.edits[len(r.edits)-1].features[1:]
	r.addEdit(Favour, record)
	for _, v := range asked {
		if v.signal == taught || v.signal == taughtName || v.signal == ofTheTool || v.signal == ofTheTerm {
			v.x *= relevance * relevance
		}
		r.setFeature(v.signal, v.of, v.x)
	}
}

// shareOfBest compares a hit with the first. Probabilities fall steeply, so it takes their fourth root.
func (r *Rewriter) shareOfBest(place int) float64 {
	if place >= len(r.hits) {
		return 0
	}
	return math.Sqrt(math.Sqrt(float64(max(0, min(r.hits[place].Score/max(r.hits[0].Score, 0.01), 1)))))
}

func (r *Rewriter) describeTool(record int32, place int) {
	if place < len(r.hits) {
		r.setFeature(score, 0, r.shareOfBest(place))
		r.setFlag(inTopFive, place < 5)
		r.setFlag(inTopTen, place < 10)
	}
	r.setFeature(cosine, 0, float64(r.ranker.Similarity(record)))
	var strength float32
	for _, hit := range r.hits[:min(len(r.hits), leadingHit)] {
		for _, link := range r.index.Links.At(int(hit.Record)) {
			if link.Supplier() == record {
				strength = max(strength, link.Strength())
			}
		}
	}
	r.setFeature(supplies, 0, float64(strength))
	served := float64(r.index.Links.Supplied(record))
	r.setFeature(suppliedTools, 0, served/(served+2))
	r.setFlag(needsID, len(r.index.Links.At(int(record))) > 0)
	r.setFlag(sameServer, r.index.Servers() > 1 && len(r.hits) > 0 && r.index.ServerOf(record) == r.index.ServerOf(r.hits[0].Record))
	r.setFeature(ofTheTool, record, 1)
	terms := r.nameTerms(record)
	for _, term := range terms {
		r.setFeature(ofTheTerm, term, 1/math.Sqrt(float64(len(terms))))
	}
}

// describeExamples returns how like the query the nearest example that needs the tool is.
func (r *Rewriter) describeExamples(record int32) (similarity float64) {
	share := math.Sqrt(r.toolShare(record))
	r.setFeature(taught, 0, share)
	r.setFeature(taughtNear, 0, num.Mul(share, 2*float64(max(0, r.ranker.Similarity(record)))))
	var weighed, weights float64
	for _, term := range r.nameTerms(record) {
		idf := float64(r.index.Keywords.IDF(term))
		weighed, weights = weighed+num.Mul(idf, r.termShare(term)), weights+idf
	}
	r.setFeature(taughtName, 0, math.Sqrt(weighed/max(weights, 0.01)))
	var votes, sure, closest, words float64
	for _, n := range r.neighbours {
		if slices.Contains(r.examples.gold.At(int(n.example)), uint32(record)) {
			votes, sure = votes+n.vote, sure+num.Mul(n.vote, n.similarity)
			closest, words, similarity = max(closest, n.cosine), max(words, n.words), max(similarity, n.similarity)
		}
	}
	r.setFeature(vote, 0, votes)
	r.setFeature(nearVote, 0, 2*sure)
	r.setFeature(nearest, 0, num.Mul(2*closest, closest))
	r.setFeature(sameWords, 0, words)
	return similarity
}

// listAdds adds edits for the words of the names of the best hits and of the nearest example's tools.
func (r *Rewriter) listAdds(plan *rank.Plan, asks int) {
	var from []int32
	if len(r.neighbours) > 0 {
		for _, record := range r.examples.gold.At(int(r.neighbours[0].example)) {
			if r.ranker.Accepts(int32(record)) {
				from = append(from, int32(record))
			}
		}
	}
	fromExample := len(from)
	for i, record := range append(from, r.tools[:min(len(r.hits), 2)]...) {
		for _, term := range r.nameTerms(record) {
			if len(r.edits) >= asks+maxAdds ||
				slices.ContainsFunc(plan.Terms, func(t rank.Term) bool { return t.ID == term }) ||
				slices.ContainsFunc(r.edits[asks:], func(e Edit) bool { return e.Target == term }) {
				continue
			}
			r.addEdit(Add, term)
			r.describeTerm(term)
			r.setFeature(taught, 0, math.Sqrt(r.termShare(term)))
			if r.setFlag(inTopHit, i == fromExample); i < fromExample {
				r.setFeature(nearest, 0, r.neighbours[0].similarity)
			}
		}
	}
}
