package policy

import (
	"fmt"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
)

const (
	// leastConfidence is the probability of being right from which the policy answers.
	leastConfidence = 0.65
	// A reading is offered to the caller if it is this likely.
	leastOffered = 0.05
	maxOffered   = 3
)

// Offer is a reading that the caller may choose.
type Offer struct {
	Reading     string
	Probability float64
}

// parse reads the question. It returns the reading to run, or nil if the parser is too unsure. It notes its
// doubts in the state either way.
func (s *state) parse(model *parser.Model) *parser.Reading {
	q := s.Table.Read(model, s.Question, s.Now, false)
	if q == nil {
		s.Notes = []string{"the question is too long to be read for conditions"}
		return nil
	}
	q.Memo = &toolbox.Memo{}
	s.session.Memo = q.Memo
	readings := q.Readings()
	if len(readings) == 0 {
		return nil
	}
	judgement := q.Judge(readings)
	s.Confidence = judgement.Confidence
	isSure := s.Choice == 0 && judgement.Confidence >= leastConfidence && readings[0].Result().Answer != nil
	if isSure && (s.PrefersLookUp == nil || !s.PrefersLookUp()) {
		s.Notes = judgement.Assumed
		return readings[0]
	}
	offered := distinctReadings(readings)
	switch {
	case s.Choice > len(offered):
		s.Notes = []string{fmt.Sprintf("there is no reading %d", s.Choice)}
	case s.Choice > 0:
		return offered[s.Choice-1]
	case readings[0].Result().Answer == nil && judgement.Unread == nil:
		s.Notes = []string{"the likeliest reading finds nothing: " + readings[0].Program.String()}
	}
	s.Unread = judgement.Unread
	for _, r := range offered {
		s.Offers = append(s.Offers, Offer{r.Program.String(), r.Probability})
	}
	return nil
}

// distinctReadings returns the likely readings that have an answer, with one for each answer.
func distinctReadings(readings []*parser.Reading) (distinct []*parser.Reading) {
	for _, r := range readings {
		if r.Probability < leastOffered || len(distinct) == maxOffered {
			break
		}
		if r.Result().Answer != nil && !slices.ContainsFunc(distinct, r.AgreesWith) {
			distinct = append(distinct, r)
		}
	}
	return distinct
}

// compute makes the calls that a reading stands for. It reports false if the task doesn't allow them.
func (s state) compute(reading *parser.Reading) (*state, bool) {
	result, ok := reading.Program.Run(s.Table.Corpus, s.call)
	s.Reply, s.Cited, s.Notes = Said(&result), result.Cited, slices.Concat(result.Notes, s.Notes)
	s.Reading, s.Basis = reading.Program.String(), reading.Program.Basis(s.Table.Corpus, &result)
	return &s, ok
}
