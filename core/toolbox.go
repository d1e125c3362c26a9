package core

import (
	"context"
	"time"

	"github.com/toolsift/toolsift/core/internal/agent/loop"
	"github.com/toolsift/toolsift/core/internal/fault"
)

// ToolDefinition tells an LLM of a tool, as MCP does.
type ToolDefinition struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	InputSchema RawJSON `json:"inputSchema"`
}

// AgentTools returns the agent's tools: semantic_search, keyword_search, filter and aggregate.
func AgentTools() (tools []ToolDefinition) {
	return convertAll(loop.Tools(), toolDefinitionOf)
}

// Field describes a field of an index's documents.
type Field struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`      // number, date, boolean, keyword, list or text
	Documents int      `json:"documents"` // how many have it
	Distinct  int      `json:"distinct,omitempty"`
	Commonest []string `json:"commonest,omitempty"` // the first few of a keyword's or a list's values
	Min       any      `json:"min,omitempty"`       // a float64, or a date as a string
	Max       any      `json:"max,omitempty"`
}

// Fields describes the fields of the index's documents. The aggregate tool's group_by lists all of a field's values.
func (ix *Index) Fields() []Field {
	fields := []Field{}
	if ix.index.ToolCount < ix.index.Len() {
		for _, f := range ix.asker.Corpus().Fields() {
			fields = append(fields, Field(f))
		}
	}
	return fields
}

// Toolbox runs the agent's tools for one conversation, and keeps the last 128 sets that they found.
// It serves one caller at a time.
type Toolbox struct {
	ix  *Index
	env *loop.Environment
}

// ToolboxOptions shapes a Toolbox.
type ToolboxOptions struct {
	// LLM, if set, lets filter also take a condition in plain words.
	LLM LLM `json:"-"`
}

// Toolbox returns the tools for a loop of your own.
func (ix *Index) Toolbox(options ToolboxOptions) (*Toolbox, error) {
	if err := ix.needDocuments(); err != nil {
		return nil, err
	}
	return &Toolbox{ix, loop.NewEnvironment(ix.asker.Corpus(), options.LLM.inner())}, nil
}

func (ix *Index) needDocuments() error {
	if ix.index.ToolCount == ix.index.Len() {
		return fault.Invalid.Errorf("the index has no documents; to ask about tools, build it with their kind set to document")
	}
	return nil
}

// Call runs a tool. Its result is JSON of a bounded size, to hand to the model, and so is the text of
// an error, which says how to mend the call.
func (t *Toolbox) Call(ctx context.Context, name string, arguments RawJSON) (RawJSON, error) {
	result, err := t.env.Call(ctx, name, string(arguments))
	return RawJSON(result), err
}

// Documents returns every document of a set, such as "s1", in the set's order.
func (t *Toolbox) Documents(set string) ([]Key, error) {
	found, err := t.env.Session.Set(set)
	if err != nil {
		return nil, err
	}
	keys := make([]Key, len(found.Records))
	for i, record := range found.Records {
		keys[i] = t.ix.key(int(record))
	}
	return keys, nil
}

// Prompt returns the messages that start an LLM's episode, as Ask sends them.
func (t *Toolbox) Prompt(question string) []Message {
	return convertAll(t.env.Prompt(question, time.Time{}), messageOf)
}

// Reward is how good an episode was. Total is AnswerF1 + DocumentF1, less 0.05 for each call past the sixth.
type Reward struct {
	Exact      bool    `json:"exact"`
	AnswerF1   float64 `json:"answerF1"`
	DocumentF1 float64 `json:"documentF1"`
	Total      float64 `json:"reward"`
}

// Reward scores an LLM's last reply, and the calls made so far, against an example. With Prompt and
// Call it makes the Toolbox an environment for reinforcement learning.
func (t *Toolbox) Reward(example Example, reply string) (Reward, error) {
	lesson, err := t.ix.lessonOf(&example)
	if err != nil {
		return Reward{}, err
	}
	return Reward(t.env.Reward(&lesson, reply)), nil
}
