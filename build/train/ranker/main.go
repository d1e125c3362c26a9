// Command ranker trains the ranker's network. Each round searches every trial with the network so far,
// records what it saw, and has fit.py fit the next one. It ends with the scores of each family of trials.
// With -prior it trains the network that teaching starts from, on the same trials.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/toolsift/toolsift/core/internal/search/rank"
)

var (
	folder  = flag.String("trials", "", "the folder that trials.py wrote; indexes and traces are kept there too")
	models  = flag.String("models", "", "model files, with commas between")
	weights = flag.String("weights", "", "the network's file, which is read and then replaced")
	fit     = flag.String("fit", "python3 ranker/fit.py", "the command that fits a network to traces")
	rounds  = flag.Int("rounds", 2, "how many times to trace and fit")
)

func main() {
	flag.Parse()
	if err := train(); err != nil {
		log.Fatal(err)
	}
}

func train() error {
	runs, err := prepareRuns(*folder, strings.Split(*models, ","))
	if err != nil {
		return err
	}
	if *prior != "" {
		return trainPrior(runs)
	}
	for round := 0; ; round++ {
		data, err := os.ReadFile(*weights)
		if err != nil {
			return err
		}
		network, err := rank.ReadNetwork(data)
		if err != nil {
			return err
		}
		for _, r := range runs {
			r.searcher.Network = network
		}
		if round == *rounds {
			return report(os.Stdout, runs)
		}
		if err := fitNetwork(runs); err != nil {
			return fmt.Errorf("round %d: %w", round+1, err)
		}
	}
}

func fitNetwork(runs []*run) error {
	path := filepath.Join(*folder, "traces.bin")
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	if err := writeTraces(out, runs); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	words := append(strings.Fields(*fit), "--traces", path, "--out", *weights)
	command := exec.Command(words[0], words[1:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}
