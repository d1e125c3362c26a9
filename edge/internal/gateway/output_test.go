package gateway

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/edge/internal/config"
)

func TestACommandsOutputIsLoggedWithoutItsSecrets(t *testing.T) {
	server := untidy("tells secrets").command()
	server.Env["KEY"], server.Args = "hunter2-of-env", []string{"--token=hunter2-of-args"}
	r := newRig(t, server, Options{})
	r.Close()
	if log := r.log(); strings.Contains(log, "hunter2") || !strings.Contains(log, "the key *** was refused") {
		t.Error(log)
	}
}

func TestASecretIsMaskedWhereverAWriteEnds(t *testing.T) {
	server := config.Server{
		Args:    []string{"--verbose", "postgres://me:p%40ss@db/app"},
		Env:     map[string]string{"PEM": "line one\nline two", "KEY": "xyz-key-x", "DEBUG": "1"},
		Headers: map[string]string{"Authorization": "Bearer xyz-token"},
	}
	const text = "--verbose 1 p@ss line one\nline two xyz-key-x xyz-token.\n"
	for cut := range len(text) {
		var log strings.Builder
		gateway := &Gateway{Options: Options{Logger: slog.New(slog.NewJSONHandler(&log, nil))}}
		stderr := &stderrLog{server: &upstream{Gateway: gateway, secrets: secretsOf(server)}}
		fmt.Fprint(stderr, text[:cut])
		fmt.Fprint(stderr, text[cut:])
		got := ""
		for _, said := range gjson.Get(log.String(), "..#.text").Array() {
			got += strings.ReplaceAll(said.Str, " ", "")
		}
		if got != "--verbose1************." {
			t.Errorf("a write that ends at %d gave %s", cut, got)
		}
	}
}
