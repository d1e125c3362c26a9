// Command toolsift builds, searches and measures indexes of tools and documents.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	out := &console{stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "toolsift",
		Short: "Find the few tools that a request needs, among thousands",
		Long: `Toolsift finds the few tools that a request needs, among thousands, and answers questions
that need many documents.

A SOURCE is recognised by its content: an MCP tools/list result, OpenAI, Anthropic or Gemini
tools, OpenAPI or Swagger (JSON or YAML), JSON Lines, CSV or TSV, or a .sift index. It
can also be a folder of those or of Markdown and text, - for standard input, or LABEL=FILE.`,
		Example: `  toolsift search catalogs/workplace "refund an invoice and tell the customer"
  toolsift build github.json slack.yaml -o tools.sift
  toolsift ask catalogs/trails.csv "which three trails are the longest?"
  toolsift eval tools.sift --queries queries.jsonl`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error { return usageError(command, "%v", err) })
	root.AddCommand(buildCommand(out), searchCommand(out), askCommand(out), evalCommand(out), inspectCommand(out), modelCommand(out),
		alignCommand(out), policyCommand(out), pairsCommand(out), trainCommand(out), trajectoriesCommand(out), environmentCommand(out),
		serveCommand(out), mcpCommand(out), loginCommand(out), logoutCommand(out), learnedCommand(out), doctorCommand(out))
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	out.endProgress()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		out.note("toolsift: interrupted")
		return 130
	}
	out.note("toolsift: %v", err)
	return 1
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
