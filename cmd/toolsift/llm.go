package main

import (
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/llm"
)

// llmFlags say which LLM to use, if any. The key comes from the environment, so that it stays out
// of shell history, and from a variable of our own, so that no other service's key is sent by surprise.
type llmFlags struct {
	address, model string
	timeout        time.Duration
}

func (f *llmFlags) add(command *cobra.Command, job string) {
	flags := command.Flags()
	flags.StringVar(&f.address, "llm", "", "the `URL` of an OpenAI-compatible endpoint to "+job+"; its key is $TOOLSIFT_LLM_KEY")
	flags.StringVar(&f.model, "llm-model", "", "the endpoint's model `NAME`")
	flags.DurationVar(&f.timeout, "llm-timeout", 30*time.Second, "how long each of up to three attempts may take")
}

func (f *llmFlags) llm() (core.LLM, error) {
	switch {
	case f.address == "" && f.model != "":
		return nil, errors.New("--llm-model needs --llm URL")
	case f.timeout <= 0:
		return nil, errors.New("--llm-timeout must be more than 0")
	case f.address == "":
		return nil, nil
	}
	client, err := llm.New(f.address)
	if err != nil {
		return nil, err
	}
	client.Model, client.Timeout, client.Key = f.model, f.timeout, strings.TrimSpace(os.Getenv("TOOLSIFT_LLM_KEY"))
	return client.Chat, nil
}
