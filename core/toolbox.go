package core

import (
	"context"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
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
	for _, d := range toolbox.Definitions() {
		tools = append(tools, ToolDefinition{d.Name, d.Description, RawJSON(d.Schema)})
	}
	return tools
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
		for _, f := range ix.corpus().Fields() {
			fields = append(fields, Field(f))
		}
	}
	return fields
}

// Toolbox runs the agent's tools for one conversation, and keeps the last 128 sets that they found.
// It serves one caller at a time.
type Toolbox struct {
	ix        *Index
	box       *toolbox.Box
	llm       LLM
	retrieved []bool // by record
	calls     int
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
	return &Toolbox{ix: ix, box: ix.corpus().NewBox(), llm: options.LLM, retrieved: make([]bool, ix.index.Len())}, nil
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
	t.calls++
	args, err := toolbox.Parse(name, string(arguments))
	if err != nil {
		return "", err
	}
	if t.box.Judge = nil; t.llm != nil {
		t.box.Judge = func(condition string, records []int32) ([]int32, error) { return t.judge(ctx, condition, records) }
	}
	result, err := t.box.Run(name, args)
	if err != nil {
		return "", err
	}
	view := t.box.View(result)
	if result.Set != nil {
		// Listing a few of all documents retrieves only those.
		records := result.Set.Records
		if args.Op == "list" {
			records = records[min(result.Offset, len(records)):][:len(view.Documents)]
		}
		for _, record := range records {
			t.retrieved[record] = true
		}
	}
	return RawJSON(toolbox.JSON(view)), nil
}

// Documents returns every document of a set, such as "s1", in the set's order.
func (t *Toolbox) Documents(set string) ([]Key, error) {
	found, err := t.box.Set(set)
	if err != nil {
		return nil, err
	}
	keys := make([]Key, len(found.Records))
	for i, record := range found.Records {
		keys[i] = t.ix.key(int(record))
	}
	return keys, nil
}

func checkTools(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(AgentTools(), func(d ToolDefinition) bool { return d.Name == name }) {
			return fault.Invalid.Errorf("the tool %.40q is none of semantic_search, keyword_search, filter and aggregate", name)
		}
	}
	return nil
}
