package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/edge"
)

func learnedCommand(out *console) *cobra.Command {
	var config string
	var asJSON, all bool
	withFile := func(work func(*cobra.Command, edge.LearnedFile, []string) error) func(*cobra.Command, []string) error {
		return func(command *cobra.Command, args []string) error {
			options, err := gatewayOptions(command, config)
			if err != nil {
				return err
			}
			file, err := options.Learned()
			if err != nil {
				return err
			}
			return work(command, file, args)
		}
	}
	list := &cobra.Command{
		Use:   "list --config FILE",
		Short: "List the examples, oldest first",
		Args:  cobra.NoArgs,
		RunE: withFile(func(_ *cobra.Command, file edge.LearnedFile, _ []string) error {
			return printLearned(out, file, asJSON)
		}),
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines, which align takes as --examples")
	remove := &cobra.Command{
		Use:   "remove ID... --config FILE",
		Short: "Remove examples, which a running gateway then forgets",
		RunE: withFile(func(command *cobra.Command, file edge.LearnedFile, ids []string) error {
			if all == (len(ids) > 0) {
				return usageError(command, "give either the ids that list prints, or --all")
			} else if all {
				return file.Clear(command.Context())
			}
			return file.Remove(command.Context(), ids)
		}),
	}
	remove.Flags().BoolVar(&all, "all", false, "remove every example")
	command := &cobra.Command{
		Use:   "learned",
		Short: "List or remove what a gateway has learned from use",
		Long: `With "learn": true in its config, a gateway stores each search that leads to a successful
call as an example. The examples are kept in ~/.toolsift, or in $TOOLSIFT_HOME.`,
		Example: `  toolsift learned list --config servers.json
  toolsift learned remove 5d41402abc --config servers.json`,
	}
	command.PersistentFlags().StringVar(&config, "config", "", configHelp)
	command.AddCommand(list, remove)
	return command
}

func printLearned(out *console, file edge.LearnedFile, asJSON bool) error {
	examples, err := file.Read()
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "TOOLS", "QUERY"}}
	for _, example := range examples {
		if !asJSON {
			rows = append(rows, []string{example.ID, strings.Join(example.Gold, ", "), example.Query})
		} else if err := out.json(example); err != nil {
			return err
		}
	}
	if len(examples) == 0 {
		out.note(`Nothing has been learned with this config. A gateway learns only if that has "learn": true.`)
	} else if !asJSON {
		out.table(rows, false)
	}
	return nil
}
