//go:build tune

package policy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

// trainingSets are the train splits, and the corpora that were written for this project.
func trainingSets(t *testing.T) map[string][]Lesson {
	sets := map[string][]Lesson{}
	for _, name := range []string{"hotpotqa", "2wiki", "movies", "selfhosted"} {
		sets[name] = lessonsIn(lexiconOf(testkit.Data(t, "docs", name, "corpus.jsonl")), testkit.Data(t, "docs", name, "train.jsonl"))
	}
	sets["trails"] = sampleLessons()
	for _, corpus := range testkit.Must(filepath.Glob(testkit.Root("build", "agent", "*.corpus.jsonl"))) {
		sets[filepath.Base(corpus)] = lessonsIn(lexiconOf(corpus), strings.Replace(corpus, ".corpus.", ".questions.", 1))
	}
	return sets
}

func writeJSON(t *testing.T, path string, value any) {
	if err := os.WriteFile(path, append(testkit.Must(json.MarshalIndent(value, "", "")), '\n'), 0o644); err != nil {
		t.Fatal(err)
	}
}

// TestFit trains from nothing, with $SEED and on every set but $WITHOUT. It writes each stage as a policy
// file that starts with $OUT, or else the default weights.
func TestFit(t *testing.T) {
	sets := trainingSets(t)
	delete(sets, os.Getenv("WITHOUT"))
	var names []string
	for name := range sets {
		names = append(names, name)
	}
	slices.Sort(names)
	var lessons []Lesson
	for _, name := range names {
		lessons = append(lessons, sets[name]...)
	}
	seed, _ := strconv.ParseUint(os.Getenv("SEED"), 10, 64)
	trainer := NewTrainer(testkit.Must(New(nil)), lessons, seed, quietly)
	save := func(stage string) {
		if out := os.Getenv("OUT"); out != "" {
			writeJSON(t, out+stage+".json", map[string]any{"toolsiftPolicy": 1, "agent": trainer.Model.Weights()})
		} else if stage == "rloo" {
			writeJSON(t, "default.json", trainer.Model.Weights())
		}
	}
	save("untrained")
	t.Logf("the expert solved %d of %d", testkit.Must(trainer.Supervise()), len(lessons))
	save("supervised")
	if err := trainer.Reinforce(); err != nil {
		t.Fatal(err)
	}
	save("rloo")
}
