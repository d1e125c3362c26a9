package agent

import (
	"slices"
	"strconv"

	"github.com/toolsift/toolsift/core/internal/agent/loop"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/prose"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// proseAnswers reports whether the documents are nothing but titles and text, and a look-up would likely find the answer
// in them. A reading there can only match phrases, which is seldom what such a question means.
func (a *Agent) proseAnswers(task policy.Task, model *policy.Model) bool {
	const idAndTitle = 2
	if corpus := a.Corpus(); len(corpus.Columns) > idAndTitle+len(corpus.Prose) {
		return false
	}
	task.PrefersLookUp = func() bool { return true }
	outcome, _ := model.Ask(task, a.Corpus().NewSession(), nil)
	return prose.New(a.table().Finder, task.Question, outcome.Cited).Likely()
}

// answerFromProse finishes a look-up. Documents that are unlikely to hold the answer keep their rank, but aren't cited.
func (a *Agent) answerFromProse(question string, result *Result, reader prose.Reader, report func(loop.Step) error) {
	lookUp := prose.New(a.table().Finder, question, result.Cited)
	if reader != nil && lookUp.WorthReading() {
		answer := lookUp.Read(reader, func(pass prose.Pass) bool { return report(a.stepOf(pass)) == nil })
		if answer.IsSure() {
			result.Reply, result.Confidence, result.Sentence = policy.ReplyOf(a.Corpus(), answer.Text, nil), answer.Confidence, answer.Sentence
			result.Reading, result.Unread, result.Offers, result.Notes = answer.How, nil, nil, nil
			return
		}
		result.Notes = append(result.Notes, "the reader isn't sure of any answer")
	}
	if lookUp.Likely() {
		result.Sentence = lookUp.Best()
	} else {
		result.Cited, result.Others = nil, slices.Concat(result.Cited, result.Others)
	}
}

func (a *Agent) stepOf(pass prose.Pass) loop.Step {
	var ids []string
	for _, record := range pass.Records {
		ids = append(ids, a.Corpus().Index.IDs.At(int(record)))
	}
	return loop.Step{
		Tool:      "read",
		Arguments: `{"question":` + jsonio.String(pass.Question) + `,"ids":` + jsonio.String(ids) + `}`,
		Result:    `{"count":` + strconv.Itoa(len(ids)) + `,"value":` + jsonio.String(pass.Found) + `}`,
	}
}
