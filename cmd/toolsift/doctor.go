package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/edge"
)

func doctorCommand(out *console) *cobra.Command {
	var config string
	var asJSON bool
	var wait time.Duration
	command := &cobra.Command{
		Use:   "doctor --config FILE",
		Short: "Check a gateway's MCP servers, and say what to mend",
		Long: `Start the config's MCP servers as the gateway would, and print each one's state, its tools,
the tokens that they would cost in a prompt, and what to mend. No tool is called.
The exit status is 1 if a server doesn't work.`,
		Example: `  toolsift doctor --config servers.json`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options, err := gatewayOptions(command, config)
			if err != nil {
				return err
			}
			report, err := options.Diagnose(command.Context(), wait)
			if err != nil {
				return err
			}
			if !asJSON {
				printDiagnosis(out, report, config)
			} else if err := out.json(report); err != nil {
				return err
			}
			failing := 0
			for _, server := range report.Servers {
				if slices.Contains([]string{"down", "starting", "off"}, server.State) {
					failing++
				}
			}
			if failing > 0 {
				return fmt.Errorf("%s of %d can't be used", count(failing, "server"), len(report.Servers))
			}
			return nil
		},
	}
	command.Flags().StringVar(&config, "config", "", configHelp)
	command.Flags().DurationVar(&wait, "wait", 30*time.Second, "how long the servers have to answer")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, which names every tool")
	return command
}

func printDiagnosis(out *console, report edge.Diagnosis, config string) {
	rows, notes := [][]string{{"SERVER", "STATE", "TOOLS", "TOKENS", "NAMES"}}, report.Notes
	for _, server := range report.Servers {
		rows = append(rows, []string{server.Name, server.State, strconv.Itoa(len(server.Tools)), strconv.Itoa(server.Tokens), strings.Join(server.Tools, ", ")})
		for _, note := range server.Notes {
			notes = append(notes, server.Name+": "+strings.ReplaceAll(note, "--config FILE", "--config "+strconv.Quote(config)))
		}
	}
	out.table(rows, true)
	out.line("\nListed directly, these tools take about %d tokens of each prompt. The gateway's own take about %d.", report.DirectTokens, report.GatewayTokens)
	if saved := report.DirectTokens - report.GatewayTokens; saved > 0 {
		out.line("That saves %d tokens (%d%%), less what the searches return.", saved, 100*saved/report.DirectTokens)
	} else {
		out.line("With so few tools, the gateway saves none.")
	}
	if len(notes) > 0 {
		out.line("\nTo mend:")
	}
	for _, note := range notes {
		out.line("- %s", oneLine(note))
	}
}
