package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
)

// turn is one line of an episode: a question starts it, a tool goes on, and an example ends it.
type turn struct {
	Episode   string        `json:"episode"`
	Question  string        `json:"question"`
	Tool      string        `json:"tool"`
	Arguments core.RawJSON  `json:"arguments"`
	Example   *core.Example `json:"example"`
	Reply     string        `json:"reply"`
}

func environmentCommand(out *console) *cobra.Command {
	e := &engine{out: out, documents: true}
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
			own, isNative := ix.(native)
			if !isNative {
				return usageError(command, "the environment runs natively only")
			}
			episodes := map[string]*core.Toolbox{}
			for lines := json.NewDecoder(command.InOrStdin()); ; {
				var t turn
				if err := lines.Decode(&t); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return fmt.Errorf("standard input: %w", err)
				}
				if episodes[t.Episode] == nil || t.Question != "" {
					if episodes[t.Episode], err = own.Toolbox(nil); err != nil {
						return err
					}
				}
				result, err := t.play(command, episodes)
				if err != nil {
					result = map[string]string{"error": err.Error()}
				}
				if err := out.json(result); err != nil {
					return err
				}
			}
		},
	}
	e.addFlags(command)
	return command
}

func (t turn) play(command *cobra.Command, episodes map[string]*core.Toolbox) (any, error) {
	tools := episodes[t.Episode]
	switch {
	case t.Question != "":
		return map[string]any{"messages": tools.Prompt(t.Question), "tools": core.AgentTools()}, nil
	case t.Example != nil:
		delete(episodes, t.Episode)
		return tools.Reward(*t.Example, t.Reply)
	}
	return tools.Call(command.Context(), t.Tool, t.Arguments)
}
