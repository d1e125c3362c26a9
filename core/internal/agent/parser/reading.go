package parser

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// Reading is one program that the question may mean.
type Reading struct {
	Program     program.Program
	Probability float64

	question *Question
	// derivations are the ways in which the words lead to it, best first.
	derivations []*hypothesis
	result      *program.Result
	outcome     string
}

// Readings returns the question's readings, likeliest first.
func (q *Question) Readings() []*Reading { return q.readingsOf(q.search(1, nil)[whole]) }

func (q *Question) readingsOf(hypotheses []*hypothesis) (readings []*Reading) {
	known := map[string]*Reading{}
	for i, probability := range probabilitiesOf(hypotheses) {
		p := q.programOf(hypotheses[i])
		said := p.String()
		if known[said] == nil {
			known[said] = &Reading{Program: p, question: q}
			readings = append(readings, known[said])
		}
		known[said].Probability += probability
		known[said].derivations = append(known[said].derivations, hypotheses[i])
	}
	return best(readings, len(readings), func(r *Reading) float32 { return float32(r.Probability) })
}

func probabilitiesOf(hypotheses []*hypothesis) []float64 {
	probabilities, total, highest := make([]float64, len(hypotheses)), 0.0, float32(-1e30)
	for _, h := range hypotheses {
		highest = max(highest, h.score)
	}
	for i, h := range hypotheses {
		probabilities[i] = num.Exp(float64(h.score - highest))
		total += probabilities[i]
	}
	for i := range probabilities {
		probabilities[i] /= total
	}
	return probabilities
}

func (q *Question) programOf(h *hypothesis) program.Program {
	p := program.Program{Kind: h.shape.kind, Metric: h.shape.metric, Descending: h.shape.descending}
	var told *column // the column whose values the answer is in
	if s := h.slots[measured]; s != nil {
		p.Field = s.column.Name
		if p.Kind != program.RankGroups && p.Kind != program.Share && p.Metric != program.Distinct {
			told = s.column
		}
	}
	if s := h.slots[grouped]; s != nil {
		p.By, p.Unit = s.column.Name, s.column.unit
	}
	if s := h.slots[shown]; s != nil {
		p.Show, p.ShowsDocuments, told = s.column.Name, s.column.isName, s.column
	}
	if h.places != nil {
		p.K, p.OnlyKth = h.places.k, h.places.onlyKth
	}
	p.AsPercent = q.asksShare && told != nil && told.class == fraction
	for group := range h.tests {
		var either []toolbox.Condition
		for _, t := range h.tests {
			if t.group == group {
				either = append(either, t.where)
			}
		}
		switch {
		case either == nil:
		case p.Kind == program.Difference && group == h.part:
			p.Parts = either
		case p.Kind == program.Share && group == h.part:
			p.Parts = []toolbox.Condition{anyOf(either)}
		default:
			p.Where = append(p.Where, anyOf(either))
		}
	}
	return p
}

func anyOf(conditions []toolbox.Condition) toolbox.Condition {
	if len(conditions) == 1 {
		return conditions[0]
	}
	if slices.ContainsFunc(conditions, func(c toolbox.Condition) bool { return c.Op != "eq" }) {
		return toolbox.Condition{Or: conditions}
	}
	var values []any
	for _, c := range conditions {
		values = append(values, c.Value)
	}
	return toolbox.Condition{Field: conditions[0].Field, Op: "in", Value: values}
}

// Result runs the program, and keeps what it found.
func (r *Reading) Result() *program.Result {
	if r.result == nil {
		result := runIn(r.question.session(), &r.Program)
		r.result, r.outcome = &result, jsonio.String([]any{result.Values, result.Groups})
	}
	return r.result
}

// AgreesWith reports whether two readings give the same values.
func (r *Reading) AgreesWith(other *Reading) bool {
	r.Result()
	other.Result()
	return r.outcome == other.outcome
}

// RunQuietly runs a program without recording its steps. One that fails has no answer.
func RunQuietly(corpus *toolbox.Corpus, p *program.Program) program.Result {
	return runIn(&toolbox.Session{Corpus: corpus}, p)
}

func (q *Question) session() *toolbox.Session {
	return &toolbox.Session{Corpus: q.Corpus, Memo: q.Memo}
}

func runIn(session *toolbox.Session, p *program.Program) program.Result {
	result, _ := p.Run(session.Corpus, func(_, tool string, args toolbox.Args) (*toolbox.Result, bool) {
		found, err := session.Run(tool, args)
		return found, err == nil
	})
	return result
}
