//go:build !js

package doctor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/edge/internal/config"
)

// notesOn returns the warnings about a server, and then what to do if it doesn't work.
func notesOn(server Server, entry config.Server, log *Log) []string {
	notes, stderr := log.about(server.Name)
	isFailing := server.State == "down" || server.State == "starting"
	if isFailing && stderr != "" {
		notes = append(notes, "its standard error ended with: "+stderr)
	}
	saysHow := slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, "toolsift login") })
	switch {
	case server.State == "starting":
		return append(notes, "it hasn't answered yet; a command that installs itself may need a longer --wait")
	case (server.State == "up" || server.State == "api") && len(server.Tools) == 0:
		return append(notes, "it lists no tools, or the config hides them all")
	case server.State != "down" || saysHow:
		return notes
	case entry.Command == "":
		return append(notes, `check its "url" and "headers", and that the server is running`)
	}
	return append(notes, commandAdvice(entry))
}

func commandAdvice(entry config.Server) string {
	if _, err := os.Stat(entry.Folder); entry.Folder != "" && err != nil {
		return fmt.Sprintf(`its "cwd", %s, doesn't exist`, entry.Folder)
	}
	program := entry.Command
	if entry.Folder != "" && !filepath.IsAbs(program) && filepath.Base(program) != program {
		program = filepath.Join(entry.Folder, program)
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Sprintf(`install %q, or give its full path as "command", with any arguments in "args"`, entry.Command)
	}
	return `run its command yourself to see why it fails; if it needs a variable, name that in its "env"`
}
