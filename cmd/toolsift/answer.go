package main

import (
	"cmp"
	"strings"

	"github.com/toolsift/toolsift/core"
)

const shownValues = 50

// printValues prints groups as a table, and other values on one line.
func printValues(out *console, answer core.Answer) {
	lines := strings.Split(answer.Text, "\n")
	shown := lines[:min(len(lines), shownValues)]
	if answer.Groups == nil {
		out.line("Answer: %s", cmp.Or(strings.Join(shown, "; "), "none"))
	} else {
		var rows [][]string
		for _, line := range shown {
			key, figure, _ := strings.Cut(line, "\t")
			rows = append(rows, []string{key, figure})
		}
		out.line("Answer:")
		out.table(rows, false)
	}
	if s := answer.Sentence; s != nil {
		out.line("From %s: %s", oneLine(s.Name), oneLine(s.Passage))
	}
	if more := len(lines) - len(shown); more > 0 {
		out.line("… and %d more; --json lists them.", more)
	}
}

func printReadings(out *console, readings []core.Reading) {
	if len(readings) > 0 {
		out.line("If you meant one of these, ask again with its option:")
	}
	for i, offered := range readings {
		out.line("  --reading %d  %s", i+1, oneLine(offered.Reading))
	}
}
