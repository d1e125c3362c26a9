package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/engine"
)

const shownEdits = 12

func policyCommand(out *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "policy",
		Short: "Show, export, apply or remove what an index has learned",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(showPolicyCommand(out), exportPolicyCommand(out), applyPolicyCommand(out), removePolicyCommand(out))
	return command
}

func policyOf(info core.Info) string {
	p := info.Policy
	if p == nil && info.Trained {
		return "weights for the agent"
	} else if p == nil {
		return "none"
	}
	about := count(p.Weights, "weight") + " from " + count(p.Examples, "example")
	if p.Usable < p.Examples {
		about += fmt.Sprintf(", of which %d name records of this index", p.Usable)
	}
	if info.Trained {
		about += ", and weights for the agent"
	}
	return about
}

func showPolicyCommand(out *console) *cobra.Command {
	e := &loader{out: out}
	var asJSON bool
	command := &cobra.Command{
		Use:     "show INDEX QUERY",
		Short:   "Show how the policy rewrites a query",
		Example: `  toolsift policy show taught.sift "ship it"`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 2 {
				return usageError(command, "give an INDEX and a QUERY")
			}
			ix, err := e.load(command.Context(), args[:1])
			if err != nil {
				return err
			}
			result, err := ix.SearchWithLLM(command.Context(), nil, args[1], core.SearchOptions{Explain: true, Mode: e.mode("", ix)})
			switch {
			case err != nil:
				return err
			case result.Rewrite == nil:
				return errors.New("the index has no policy that rewrites queries; toolsift align makes one")
			case asJSON:
				return out.json(result.Rewrite)
			}
			printRewrite(out, result.Rewrite)
			return nil
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	e.addFlags(command)
	return command
}

func printRewrite(out *console, rewrite *core.Rewrite) {
	if len(rewrite.Edits) == 0 {
		out.line("The policy leaves this query as it is.")
		return
	}
	out.line("%s\n", oneLine(rewrite.Text))
	rows := [][]string{{"EDIT", "AMOUNT", "OF"}}
	for _, edit := range rewrite.Edits[:min(len(rewrite.Edits), shownEdits)] {
		rows = append(rows, []string{edit.Kind, fmt.Sprintf("%.2f", edit.Amount), edit.Subject})
	}
	out.table(rows, false)
	if len(rewrite.Edits) > shownEdits {
		out.line("and %s", count(len(rewrite.Edits)-shownEdits, "smaller edit"))
	}
}

func exportPolicyCommand(out *console) *cobra.Command {
	e := &loader{out: out, skipModel: true}
	command := &cobra.Command{
		Use:     "export INDEX",
		Short:   "Print the policy's weights and examples as JSON",
		Example: "  toolsift policy export taught.sift > policy.json",
		Args:    needs(),
		RunE: func(command *cobra.Command, args []string) error {
			ix, err := e.load(command.Context(), args)
			if err != nil {
				return err
			}
			policy, err := ix.ExportPolicy(command.Context())
			if err != nil {
				return err
			}
			var indented bytes.Buffer
			if err := json.Indent(&indented, append(policy, '\n'), "", " "); err != nil {
				return err
			}
			_, err = indented.WriteTo(out.stdout)
			return err
		},
	}
	e.addFlags(command)
	return command
}

func applyPolicyCommand(out *console) *cobra.Command {
	e := &loader{out: out}
	file := &output{loader: e}
	var path string
	command := &cobra.Command{
		Use:   "apply SOURCE... --policy FILE -o OUT.sift",
		Short: "Give an exported policy to another catalog",
		Args:  needs("policy", "output"),
		RunE: func(command *cobra.Command, args []string) error {
			return file.write(command.Context(), func() (engine.Index, error) {
				policy, err := readFile(command.Context(), path)
				if err != nil {
					return nil, err
				}
				ix, err := e.load(command.Context(), args)
				if err != nil {
					return nil, err
				}
				ix, err = ix.WithPolicy(command.Context(), policy, out.progress)
				if err != nil {
					return nil, inFile(path, err)
				}
				return file.keepTeaching(command.Context(), ix)
			})
		},
	}
	command.Flags().StringVar(&path, "policy", "", "the `FILE` that export printed")
	file.addFlags(command, freshHelp)
	e.addFlags(command)
	return command
}

func removePolicyCommand(out *console) *cobra.Command {
	e := &loader{out: out, skipModel: true}
	file := &output{loader: e}
	command := &cobra.Command{
		Use:   "remove INDEX -o OUT.sift",
		Short: "Remove the policy and its examples",
		Args:  needs("output"),
		RunE: func(command *cobra.Command, args []string) error {
			return file.write(command.Context(), func() (engine.Index, error) {
				if file.teaching != nil && !file.fresh && !file.isAmong(args) {
					return nil, fmt.Errorf("%s has teaching of its own; choose another name for the output, or discard that too with --fresh", file.path)
				}
				ix, err := e.load(command.Context(), args)
				if err != nil {
					return nil, err
				}
				return ix.WithPolicy(command.Context(), nil, nil)
			})
		},
	}
	file.addFlags(command, freshHelp)
	e.addFlags(command)
	return command
}
