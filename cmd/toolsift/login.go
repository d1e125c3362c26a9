package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/edge"
	"github.com/toolsift/toolsift/internal/load"
)

const (
	loginTime  = 10 * time.Minute
	configHelp = "the `FILE` that the gateway is started with"
)

// userDir is in the home folder, since MCP clients pass HOME to a command but not XDG_CONFIG_HOME.
func userDir() string {
	if folder := os.Getenv("TOOLSIFT_HOME"); folder != "" {
		return folder
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".toolsift")
}

// gatewayOptions reads the --config of a command that looks after a gateway.
func gatewayOptions(command *cobra.Command, path string) (edge.Options, error) {
	if path == "" || path == "-" {
		return edge.Options{}, usageError(command, "give the gateway's file as --config")
	}
	data, err := load.File(path)
	return edge.Options{Config: data, ConfigPath: path, UserDir: userDir()}, err
}

func oneServer(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(command, "name one SERVER of the config")
	}
	return nil
}

func loginCommand(out *console) *cobra.Command {
	var config string
	var noBrowser bool
	var login edge.LoginOptions
	login.Open = func(url string) {
		out.note("To sign in, open this page:\n%s", url)
		if !noBrowser {
			go func() { _ = browser.OpenURL(url) }() // if that fails, the user has the address
		}
	}
	command := &cobra.Command{
		Use:   "login SERVER --config FILE",
		Short: "Sign in to a remote MCP server",
		Long: `Sign in to one of the config's remote MCP servers with OAuth, in a browser.

The tokens are kept in ~/.toolsift, or in $TOOLSIFT_HOME, where only you can read them.
They are sent only to that server's URL, and the gateway refreshes them.`,
		Example: `  toolsift login tracker --config servers.json`,
		Args:    oneServer,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := gatewayOptions(command, config)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(command.Context(), loginTime)
			defer cancel()
			login.ClientSecret = os.Getenv("TOOLSIFT_CLIENT_SECRET")
			if err := options.Login(ctx, args[0], login); err != nil {
				return err
			}
			out.line("Signed in to %s.", args[0])
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&config, "config", "", configHelp)
	flags.BoolVar(&noBrowser, "no-browser", false, "only print the page's address")
	flags.StringVar(&login.ClientID, "client-id", "", "the `ID` of a client that you registered; any secret is read from $TOOLSIFT_CLIENT_SECRET")
	flags.StringSliceVar(&login.Scopes, "scope", nil, "a `SCOPE` to ask for, in place of those that the server names")
	flags.IntVar(&login.Port, "port", 0, "the `PORT` of the redirect, http://127.0.0.1:PORT/callback (default: any that is free)")
	return command
}

func logoutCommand(out *console) *cobra.Command {
	var config string
	command := &cobra.Command{
		Use:   "logout SERVER --config FILE",
		Short: "Delete your tokens for a remote MCP server",
		Args:  oneServer,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := gatewayOptions(command, config)
			if err != nil {
				return err
			}
			if err := options.Logout(command.Context(), args[0]); err != nil {
				return err
			}
			out.line("Signed out of %s.", args[0])
			return nil
		},
	}
	command.Flags().StringVar(&config, "config", "", configHelp)
	return command
}
