package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/core/internal/agent"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/agent/prose"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/model/embed"
)

// This many of a split's questions are asked where the text doesn't answer them.
const unanswerable = 120

var (
	sets      = []string{"hotpotqa", "2wiki", "movies", "selfhosted"}
	proseSets = sets[:2]
)

// gather returns the choices of whether to cite, and of a sentence, by the kind of question.
func gather(data string) (support, sentences map[string][]choice, _ error) {
	support, sentences = map[string][]choice{}, map[string][]choice{}
	for _, corpus := range sets {
		asker, err := agentOf(filepath.Join(data, "docs", corpus, "corpus.jsonl"))
		if err != nil {
			return nil, nil, err
		}
		for _, split := range sets {
			examples, err := readExamples(filepath.Join(data, "docs", split, "train.jsonl"))
			if err != nil {
				return nil, nil, err
			}
			isAnswerable := split == corpus && slices.Contains(proseSets, split)
			if !isAnswerable {
				examples = examples[:min(len(examples), unanswerable)]
			}
			for _, example := range examples {
				task := asker.Task(example.Query, agent.Options{})
				outcome, err := policy.Default().Ask(task, asker.Corpus().NewSession(), nil)
				if err != nil {
					return nil, nil, err
				}
				if outcome.Answer != nil {
					continue
				}
				lookUp := prose.New(task.Table.Finder, example.Query, outcome.Cited)
				if !lookUp.HasProse() {
					continue
				}
				kind, holds := "table question", false
				if isAnswerable {
					picked := sentenceChoice(lookUp, example)
					hasAnswer := slices.Contains(picked.right, true)
					if hasAnswer {
						sentences[split] = append(sentences[split], picked)
					}
					holds = hasAnswer || citesAll(asker, outcome.Cited, example.Gold)
					kind = map[bool]string{true: "found in ", false: "missed in "}[holds] + split
				} else if split != corpus {
					kind = "off topic"
				}
				support[kind] = append(support[kind], yesOrNo(lookUp.SupportInputs(), holds))
			}
		}
	}
	return support, sentences, nil
}

// sentenceChoice marks the sentences that have the answer. None is marked if the answer is yes, no or in the question.
func sentenceChoice(lookUp *prose.LookUp, example core.Example) choice {
	answer := strings.ToLower(gjson.Parse(string(example.Answer)).String())
	isSpan := answer != "yes" && answer != "no" && !strings.Contains(strings.ToLower(example.Query), answer)
	all, inputs := lookUp.SentenceInputs()
	c := choice{inputs: inputs}
	for _, sentence := range all {
		c.right = append(c.right, isSpan && strings.Contains(strings.ToLower(sentence.Text), answer))
	}
	return c
}

func citesAll(asker *agent.Agent, cited []int32, gold []string) bool {
	return !slices.ContainsFunc(gold, func(id string) bool {
		record, _ := asker.Corpus().Index.WithID(id)
		return !slices.Contains(cited, int32(record))
	})
}

func readExamples(path string) ([]core.Example, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return core.ReadExamples(path, file)
}

func agentOf(path string) (*agent.Agent, error) {
	model, err := embed.Open(fastmodel.Model().Bytes())
	if err != nil {
		return nil, err
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	draft := index.NewDraft(model)
	if err := draft.Add(index.Input{File: catalog.File{Label: "corpus", Data: file}}); err != nil {
		return nil, err
	}
	ix, err := draft.Build(func(int, int) error { return nil })
	if err != nil {
		return nil, err
	}
	return agent.New(ix, model), nil
}
