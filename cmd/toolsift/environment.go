package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

// turn is one line of input. A question starts an episode, a tool call continues it, and an example ends it.
type turn struct {
	Episode   string        `json:"episode"`
	Question  string        `json:"question"`
	Tool      string        `json:"tool"`
	Arguments core.RawJSON  `json:"arguments"`
	Example   *core.Example `json:"example"`
	Reply     string        `json:"reply"`
}

func environmentCommand(out *console) *cobra.Command {
	e := &loader{out: out, documents: true}
	command := &cobra.Command{
		Use:   "environment SOURCE...",
		Short: "Run the agent's tools and reward over standard input, for a loop of your own",
		Long: `Answer each line of JSON on standard input with one on standard output.

  {"episode": "a", "question": "..."}                      starts it: {"messages", "tools"}
  {"episode": "a", "tool": "filter", "arguments": {...}}   the tool's result
  {"episode": "a", "example": {...}, "reply": "..."}       ends it: {"reward", ...}

Each episode has its own sets. A failure is {"error": "..."}, and the episode goes on.`,
		Example: `  echo '{"tool": "aggregate", "arguments": {"op": "group_by", "by": "region"}}' | toolsift environment catalogs/trails.csv`,
		Args:    needs(),
		RunE: func(command *cobra.Command, args []string) error {
			ix, err := e.load(command.Context(), args)
			if err != nil {
				return err
			}
			own := engine.Core(ix)
			if own == nil {
				return usageError(command, "the environment runs natively only")
			}
			episodes := map[string]*core.Toolbox{}
			lines := bufio.NewScanner(command.InOrStdin())
			for lines.Buffer(nil, maxLineBytes); lines.Scan(); {
				if len(bytes.TrimSpace(lines.Bytes())) == 0 {
					continue
				}
				result, err := play(command.Context(), own, episodes, lines.Bytes())
				if err != nil {
					result = map[string]string{"error": err.Error()}
				}
				if err := out.json(result); err != nil {
					return err
				}
			}
			return lines.Err()
		},
	}
	e.addFlags(command)
	return command
}

const maxLineBytes = 64 << 20

func play(ctx context.Context, ix *core.Index, episodes map[string]*core.Toolbox, line []byte) (_ any, err error) {
	var t turn
	if err := json.Unmarshal(line, &t); err != nil {
		return nil, fmt.Errorf("the line is malformed: %w", err)
	}
	tools := episodes[t.Episode]
	if tools == nil || t.Question != "" {
		if tools, err = ix.Toolbox(core.ToolboxOptions{}); err != nil {
			return nil, err
		}
		episodes[t.Episode] = tools
	}
	switch {
	case t.Question != "":
		return map[string]any{"messages": tools.Prompt(t.Question), "tools": core.AgentTools()}, nil
	case t.Example != nil:
		delete(episodes, t.Episode)
		return tools.Reward(*t.Example, t.Reply)
	}
	return tools.Call(ctx, t.Tool, t.Arguments)
}
