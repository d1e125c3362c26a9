// Command agent trains the look-up weights of the agent's built-in policy from nothing, by imitation and then by RLOO.
// Run it from the repository's root, as `make agent` does.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
)

var (
	data   = flag.String("data", "", "the folder of the benchmark data")
	seed   = flag.Uint64("seed", 1, "decides which trajectories are sampled")
	out    = flag.String("out", "", "write the final weights to this file")
	stages = flag.String("stages", "", "write each stage as a policy file whose path starts with this")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *data == "" || *out == "" && *stages == "" {
		return errors.New("give -data, and -out or -stages")
	}
	lessons, err := readLessons(*data)
	if err != nil {
		return err
	}
	untrained, err := policy.New(nil)
	if err != nil {
		return err
	}
	trainer := policy.NewTrainer(untrained, lessons, *seed, func(string) func(int, int) error { return ignoreProgress })
	if err := saveStage("untrained", trainer.Model); err != nil {
		return err
	}
	solved, err := trainer.SuperviseLookUps()
	if err != nil {
		return err
	}
	log.Printf("the expert solved %d of %d questions", solved, len(lessons))
	if err := saveStage("supervised", trainer.Model); err != nil {
		return err
	}
	if err := trainer.ReinforceLookUps(); err != nil {
		return err
	}
	if err := saveStage("rloo", trainer.Model); err != nil || *out == "" {
		return err
	}
	return writeJSON(*out, trainer.Model.Weights())
}

func ignoreProgress(int, int) error { return nil }

func saveStage(stage string, model *policy.Model) error {
	if *stages == "" {
		return nil
	}
	return writeJSON(*stages+stage+".json", map[string]any{"toolsiftPolicy": 1, "agent": model.Weights()})
}

// writeJSON puts each weight on its own line, so that a diff shows which ones moved.
func writeJSON(path string, value any) error {
	encoded, err := json.MarshalIndent(value, "", "")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o644)
}
