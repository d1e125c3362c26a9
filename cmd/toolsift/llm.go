package main

import (
	"encoding/json"
	"errors"
	"fmt"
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
	fields         []string
}

func (f *llmFlags) add(command *cobra.Command, job string) {
	flags := command.Flags()
	flags.StringVar(&f.address, "llm", "", "the `URL` of an OpenAI-compatible endpoint to "+job+"; its key is $TOOLSIFT_LLM_KEY")
	flags.StringVar(&f.model, "llm-model", "", "the endpoint's model `NAME`")
	flags.StringArrayVar(&f.fields, "llm-field", nil, "add `NAME=VALUE` to each request; the value is JSON or else text, and null leaves the field out (repeatable)")
	flags.DurationVar(&f.timeout, "llm-timeout", 30*time.Second, "how long to wait for each answer")
}

func (f *llmFlags) llm() (core.LLM, error) {
	switch {
	case f.address == "" && f.model != "":
		return nil, errors.New("--llm-model needs --llm URL")
	case f.address == "" && f.fields != nil:
		return nil, errors.New("--llm-field needs --llm URL")
	case f.timeout <= 0:
		return nil, errors.New("--llm-timeout must be more than 0")
	case f.address == "":
		return nil, nil
	}
	fields, err := requestFields(f.fields)
	if err != nil {
		return nil, err
	}
	client, err := llm.New(f.address, fields)
	if err != nil {
		return nil, err
	}
	client.Model, client.Timeout, client.Key = f.model, f.timeout, strings.TrimSpace(os.Getenv("TOOLSIFT_LLM_KEY"))
	return client.Chat, nil
}

func requestFields(settings []string) (map[string]json.RawMessage, error) {
	fields := map[string]json.RawMessage{}
	for _, setting := range settings {
		name, value, hasValue := strings.Cut(setting, "=")
		switch {
		case name == "" || !hasValue:
			return nil, fmt.Errorf("--llm-field takes NAME=VALUE, such as reasoning_effort=low, not %q", setting)
		case json.Valid([]byte(value)):
			fields[name] = json.RawMessage(value)
		case strings.HasPrefix(value, "{") || strings.HasPrefix(value, "["):
			return nil, fmt.Errorf("--llm-field %s has malformed JSON; put it in single quotes, so that the shell keeps its double quotes", name)
		default:
			fields[name], _ = json.Marshal(value)
		}
	}
	return fields, nil
}
