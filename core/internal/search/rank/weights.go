package rank

import "github.com/toolsift/toolsift/core/internal/model/embed"

// Weights are the ranker's parameters. `make tune` fits them on train splits.
type Weights struct {
	// The weight of a query's term that is...
	Repeat     float32 // said again
	Weak       float32 // small talk
	AsideTerms float32 // in a clause that only sets the scene
	Compound   float32 // a whole identifier
	Joined     float32 // two words written as one
	Typo       float32 // a correction

	Vector       float32
	Keyword      float32
	KeywordFloor float32 // added to the best BM25F score before dividing by it
	// A long text blurs its vector but has more words to match. So in a record of Blur words, half of
	// the cosine gives way to what its keyword score suggests, which is at most Trust.
	Blur, Trust float32
	Name        float32 // for the share of a name that the query has
	NameFloor   float32

	ClauseVector  float32
	ClauseKeyword float32
	Spelt         float32 // for a clause that is nearly the words of a name
	ClauseBest    float32 // how far a clause's fits count against its best
	Aside         float32 // the handicap of a clause that only sets the scene
	Covered       float32 // the handicap of a clause for each hit that answers it
	Waiting       float32 // the bonus of an unanswered clause for each hit that passes it by
	Fresh         float32 // for terms that no earlier hit has
	Server        float32 // for sharing a server with a leading hit
	Lift          float32
	LiftDecay     float32

	Credit Signals // a query is a match if these weigh its signals to 0 or more
}

// SetMode sets the mode, and the weights that suit it, the index and the model.
func (s *Searcher) SetMode(mode Mode) {
	switch s.Mode = mode; {
	case s.Index.ToolCount == 0 && mode == Keyword:
		s.Weights = &documentKeywordWeights
	case s.Index.ToolCount == 0:
		s.Weights = &documentWeights
	case mode == Keyword:
		s.Weights = &keywordWeights
	case s.Model != nil && s.Model.Kind == embed.KindStatic:
		s.Weights = &staticWeights
	default:
		s.Weights = &encoderWeights
	}
}
