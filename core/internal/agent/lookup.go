package agent

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/prose"
)

// answerFromProse finishes a look-up. Documents that are unlikely to hold the answer keep their rank, but aren't cited.
func (a *Agent) answerFromProse(question string, result *Result) {
	lookUp := prose.New(a.table().Finder, question, result.Cited)
	if !lookUp.Likely() {
		result.Cited, result.Others = nil, slices.Concat(result.Cited, result.Others)
		return
	}
	result.Sentence = lookUp.Best()
}
