package agent

import (
	"slices"
	"strconv"

	"github.com/toolsift/toolsift/core/internal/agent/loop"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/prose"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// answerFromProse finishes a look-up. Documents that are unlikely to hold the answer keep their rank, but aren't cited.
func (a *Agent) answerFromProse(question string, result *Result, reader prose.Reader, report func(loop.Step) error) {
	lookUp := prose.New(a.table().Finder, question, result.Cited)
	if !lookUp.Likely() {
		result.Cited, result.Others = nil, slices.Concat(result.Cited, result.Others)
		return
	}
	result.Sentence = lookUp.Best()
	if reader == nil {
		return
	}
	answer := lookUp.Read(reader, func(pass prose.Pass) bool { return report(a.stepOf(pass)) == nil })
	if !answer.IsSure() {
		result.Notes = append(result.Notes, "the reader isn't sure of any answer")
		return
	}
	result.Reply, result.Confidence, result.Sentence = policy.ReplyOf(a.Corpus(), answer.Text), answer.Confidence, answer.Sentence
	result.Reading, result.Unread, result.Offers, result.Notes = answer.How, nil, nil, nil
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
