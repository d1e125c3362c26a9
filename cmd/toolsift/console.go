package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/toolsift/toolsift/core"
)

const (
	defaultWidth = 120
	// Work that ends sooner than this shows no progress.
	quietTime = 400 * time.Millisecond
	// When the output is not a terminal, a line of progress is printed this often.
	logInterval = 5 * time.Second
)

// console writes results to standard output, and everything else to standard error.
type console struct {
	stdout, stderr io.Writer
	bar            *progressbar.ProgressBar
	stage          string
	since          time.Time
}

func usageError(command *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s; see '%s --help'", fmt.Sprintf(format, args...), command.CommandPath())
}

// plainText keeps a catalog's text from moving the cursor or reordering a line.
func plainText(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return ' '
		}
		return r
	}, s)
}

func oneLine(s string) string { return strings.Join(strings.Fields(plainText(s)), " ") }

func (c *console) note(format string, args ...any) {
	c.endProgress()
	fmt.Fprintln(c.stderr, plainText(fmt.Sprintf(format, args...)))
}

func (c *console) line(format string, args ...any) {
	c.endProgress()
	fmt.Fprintln(c.stdout, plainText(fmt.Sprintf(format, args...)))
}

func (c *console) json(value any) error {
	if _, onTerminal := terminalWidth(c.stdout); onTerminal {
		c.endProgress()
	}
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func terminalWidth(w io.Writer) (int, bool) {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width, true
		}
	}
	return defaultWidth, false
}

// table prints rows under a header. If the last column is prose, it is cut to the terminal's width.
func (c *console) table(rows [][]string, prose bool) {
	last := len(rows[0]) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for i := range row {
			row[i] = oneLine(row[i])
			if i < last {
				widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
			}
		}
	}
	width, _ := terminalWidth(c.stdout)
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row[:last] {
			line.WriteString(cell + strings.Repeat(" ", widths[i]+2-uniseg.StringWidth(cell)))
		}
		if prose {
			row[last] = cut(row[last], max(24, width-uniseg.StringWidth(line.String())))
		}
		c.line("%s", strings.TrimRight(line.String()+row[last], " "))
	}
}

func cut(s string, width int) string {
	if uniseg.StringWidth(s) <= width {
		return s
	}
	end := 0
	for graphemes := uniseg.NewGraphemes(s); graphemes.Next(); {
		width -= graphemes.Width()
		if width < 1 {
			break
		}
		_, end = graphemes.Positions()
	}
	return s[:end] + "…"
}

func (c *console) progress(p core.Progress) {
	if p.Stage != c.stage {
		c.endProgress()
		c.stage, c.since = p.Stage, time.Now()
	}
	if _, onTerminal := terminalWidth(c.stderr); !onTerminal {
		if time.Since(c.since) > logInterval {
			fmt.Fprintf(c.stderr, "%s: %d of %d\n", p.Stage, p.Done, p.Total)
			c.since = time.Now()
		}
		return
	}
	if c.bar == nil && time.Since(c.since) > quietTime {
		c.bar = progressbar.NewOptions(max(p.Total, 1), progressbar.OptionSetWriter(c.stderr), progressbar.OptionSetDescription(p.Stage),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(80*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	if c.bar != nil {
		_ = c.bar.Set(p.Done)
	}
}

func (c *console) endProgress() {
	if c.bar != nil {
		_ = c.bar.Finish()
	}
	c.bar, c.stage = nil, ""
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, found := strings.CutSuffix(noun, "y"); found {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func size(bytes int) string {
	switch {
	case bytes >= 1e6:
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	case bytes >= 1e3:
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%d B", bytes)
}
