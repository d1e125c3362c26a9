package parser_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/load"
	"github.com/toolsift/toolsift/internal/testkit"
)

func indexOf(t *testing.T, table string) *core.Index {
	path := filepath.Join("testdata", table)
	if name, isShared := strings.CutPrefix(table, "DATA/"); isShared {
		path = testkit.Data(t, "cases/questions/"+name)
	}
	sources := testkit.Must(load.Sources([]string{path}))
	return testkit.Must(core.Build(t.Context(), core.BuildOptions{Sources: sources, Model: fastmodel.Model()}))
}

func TestCases(t *testing.T) {
	for line := range strings.Lines(string(testkit.Must(os.ReadFile("testdata/cases.txt")))) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		if len(parts) == 1 {
			continue
		}
		t.Run(parts[1], func(t *testing.T) {
			answer := testkit.Must(indexOf(t, parts[0]).Ask(t.Context(), parts[1], core.AskOptions{Now: "2025-03-10"}))
			if got := string(testkit.Must(json.Marshal(answer.Values))); got != parts[2] {
				t.Errorf("got %s at %.2f, want %s\nread as: %s\noffered: %v", got, answer.Confidence, parts[2], answer.Reading, answer.Readings)
			}
		})
	}
}
