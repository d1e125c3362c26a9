package rank

import (
	"math"
	"math/bits"

	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/model/tensor"
	"github.com/toolsift/toolsift/core/internal/num"
)

// The network's inputs, each scaled to lie mostly between -1 and 1. To add a ranking signal, give it
// a name here, set it below, and train the ranker again.
const (
	// These describe the request and the pool, and are the same for every candidate. They let the
	// network weigh keywords and meaning by the request.
	withoutVectors = iota
	withTunedTable
	withTunedEncoder
	amongDocuments
	indexSize
	requestLength
	knownWords
	unknownSalience
	clauseCount
	givesID
	hasContext
	bestCosine
	bestCosineLead
	bestCosineKeywords
	meanCosine
	centrality
	bestKeyword
	bestCoverage
	bestNameShare

	// These describe the candidate's meaning. A gap is the distance from the best in the pool.
	cosine
	cosineGap
	cosineShare
	ungatedCosine
	ungatedGap
	typicality
	clauseCosine
	clauseGap
	firstClauseGap
	lastClauseGap

	// These describe its words. A share is of the best in the pool.
	keywordScore
	keywordShare
	coverage
	salientShare
	bestTermScore
	termsFound
	hasEveryWord
	clauseKeywordShare
	nameShare
	nameOfQuery
	nameLeftOver
	nameSpelledOut
	isNamed

	// These describe the record itself, and its server's other candidates.
	descriptionLength
	needsID
	serverCosineGap
	serverKeywordShare

	scoreByKind
	nameByKind   = scoreByKind + int(termKindCount)
	featureCount = nameByKind + int(termKindCount)
)

const _ = uint(InputWidth - featureCount) // the features must fit the network

// gapScale stretches differences between cosines, which are small.
const gapScale = 3

type features = [InputWidth]float32

// Profile is the kind of evidence that a search has. It decides when a match counts as weak.
type Profile uint8

// The profiles.
const (
	KeywordsOnly Profile = iota
	TunedTable
	TunedEncoder
	OtherVectors
	DocumentKeywords
	DocumentVectors
	profileCount
)

func (s *Searcher) vectorProfile() Profile {
	switch {
	case len(s.cosines) == 0:
		return KeywordsOnly
	case s.Model == nil || !s.Model.Tuned:
		return OtherVectors
	case s.Model.Kind == embed.KindStatic:
		return TunedTable
	}
	return TunedEncoder
}

// Profile returns that of the last Rank.
func (s *Searcher) Profile() Profile {
	switch {
	case s.Index.ToolCount > 0:
		return s.vectorProfile()
	case len(s.cosines) == 0:
		return DocumentKeywords
	}
	return DocumentVectors
}

// scoreCandidates gives each candidate the network's outputs.
func (s *Searcher) scoreCandidates(p *Plan) {
	s.inputs = num.Zeroed(s.inputs, tensor.Rows(len(s.pool))*InputWidth)
	var shared features
	s.describeRequest(&shared, p)
	for i := range s.pool {
		c, f := &s.pool[i], (*features)(s.inputs[i*InputWidth:])
		*f = shared
		if len(s.cosines) > 0 {
			s.describeMeaning(f, c, p)
		}
		s.describeWords(f, c, p)
		s.describeRecord(f, c)
	}
	outputs := s.Network.run(&s.networkScratch, s.inputs)
	for i := range s.pool {
		s.pool[i].outputs = [usedOutputs]float32(outputs[i*outputWidth:])
	}
	if p.inOtherLanguage {
		s.scoreByMeaning()
	}
}

func (s *Searcher) describeRequest(f *features, p *Plan) {
	sum, profile := &s.summary, s.vectorProfile()
	f[withoutVectors] = oneIf(profile == KeywordsOnly)
	f[withTunedTable] = oneIf(profile == TunedTable)
	f[withTunedEncoder] = oneIf(profile == TunedEncoder)
	f[amongDocuments] = oneIf(s.Index.ToolCount == 0)
	f[indexSize] = saturate(root(float32(s.Index.Len())), 16)
	f[requestLength] = saturate(float32(p.words), 8)
	f[knownWords] = float32(p.words-p.unknown) / float32(max(p.words, 1))
	f[unknownSalience] = saturate(p.unknownSalience, 2)
	f[clauseCount] = saturate(float32(len(p.Clauses)-1), 1)
	f[givesID] = oneIf(p.givesID)
	f[hasContext] = oneIf(p.context != "")
	f[bestCosine] = sum.cosine
	f[bestCosineLead] = gapScale * (sum.cosine - sum.secondCosine)
	f[meanCosine] = sum.meanCosine
	f[centrality] = sum.centrality
	f[bestKeyword] = saturate(sum.keyword, sum.rarest)
	f[bestCoverage] = sum.keyword / (sum.possible + 1)
	f[bestNameShare] = sum.name
	if len(s.cosines) > 0 {
		f[bestCosineKeywords] = sum.best.Keyword / (sum.keyword + keywordFloor)
	}
}

func (s *Searcher) describeMeaning(f *features, c *candidate, p *Plan) {
	sum := &s.summary
	f[cosine] = c.Cosine
	f[cosineGap] = gapScale * (c.Cosine - sum.cosine)
	f[cosineShare] = num.Larger(-1, (c.Cosine-sum.centrality)/(num.Larger(0, sum.cosine-sum.centrality)+0.05))
	f[ungatedCosine] = c.ungatedCosine
	f[ungatedGap] = gapScale * (c.ungatedCosine - sum.ungatedCosine)
	f[typicality] = s.rescale(s.Index.Vectors.Cosine(s.centroid, int(c.Record)))
	f[clauseCosine], f[clauseGap] = -1, -gapScale
	first := true
	for clause := range p.Clauses {
		own := c.clauses[clause].cosine
		gap := gapScale * (own - sum.clauses[clause].cosine)
		f[clauseCosine], f[lastClauseGap] = num.Larger(f[clauseCosine], own), gap
		if p.Clauses[clause].Aside {
			continue
		}
		f[clauseGap] = num.Larger(f[clauseGap], gap)
		if first {
			f[firstClauseGap], first = gap, false
		}
	}
}

func (s *Searcher) describeWords(f *features, c *candidate, p *Plan) {
	sum, nameIDF := &s.summary, c.nameMass
	perBest := 1 / (sum.keyword + keywordFloor)
	found := c.terms & sum.askedTerms
	f[keywordScore] = saturate(c.Keyword, sum.rarest)
	f[keywordShare] = c.Keyword * perBest
	f[coverage] = c.Keyword / (sum.possible + 1)
	f[salientShare] = c.salient / (sum.salient + keywordFloor)
	f[bestTermScore] = c.bestTerm / sum.rarest
	f[termsFound] = float32(bits.OnesCount64(found)) / float32(p.words+1)
	f[hasEveryWord] = oneIf(s.hasEveryWord(c, p))
	f[nameShare] = s.nameShare(c)
	f[nameOfQuery] = c.inName / (sum.queryIDF + 1)
	f[nameLeftOver] = saturate(num.Larger(0, nameIDF-c.inName), sum.rarest)
	f[isNamed] = oneIf(c.Named)
	for clause := range p.Clauses {
		own := &c.clauses[clause]
		if p.Clauses[clause].Aside || own.keyword == 0 {
			continue
		}
		f[clauseKeywordShare] = num.Larger(f[clauseKeywordShare], own.keyword/(sum.clauses[clause].keyword+keywordFloor))
		if shared := own.inName; shared > 0 {
			overlap := shared * shared / (num.Larger(shared, sum.clauseIDF[clause]) * num.Larger(shared, nameIDF))
			f[nameSpelledOut] = num.Larger(f[nameSpelledOut], overlap*overlap)
		}
	}
	perName := 1 / (nameIDF + 1)
	for kind := range int(termKindCount) {
		f[scoreByKind+kind] = c.byKind[kind] * perBest
		f[nameByKind+kind] = c.nameByKind[kind] * perName
	}
}

func (s *Searcher) hasEveryWord(c *candidate, p *Plan) bool {
	asked := s.summary.askedTerms
	return asked != 0 && p.unknown == 0 && c.terms&asked == asked
}

func (s *Searcher) describeRecord(f *features, c *candidate) {
	f[descriptionLength] = saturate(float32(s.Index.Keywords.Length(c.Record)), 40)
	f[needsID] = oneIf(len(s.Index.Links.At(int(c.Record))) > 0)
	sum, best := &s.summary, &s.servers[c.server]
	f[serverCosineGap] = gapScale * (best.cosine - sum.cosine)
	f[serverKeywordShare] = best.keyword / (sum.keyword + keywordFloor)
}

func oneIf(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}

// saturate maps x from 0 upward to between 0 and 1, and half to 0.5.
func saturate(x, half float32) float32 { return x / (x + half) }

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }
