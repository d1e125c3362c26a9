//go:build !js

package doctor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const stderrBytes = 400

// plumbing is what the SDK and net/http put before an error's cause.
var plumbing = regexp.MustCompile(`((calling|sending|Post|Get) "[^"]*"|rejected by transport): `)

// Log keeps the warnings that a slog.JSONHandler writes to it, and the end of each command's standard error.
type Log struct {
	mutex    sync.Mutex
	warnings []warning
	stderr   map[string]string
}

type warning struct{ server, text string }

// NewLog returns a Log, and a logger that writes to it.
func NewLog() (*Log, *slog.Logger) {
	log := &Log{stderr: map[string]string{}}
	return log, slog.New(slog.NewJSONHandler(log, nil))
}

// Write takes one record.
func (l *Log) Write(line []byte) (int, error) {
	var record map[string]any
	if err := json.Unmarshal(line, &record); err != nil {
		return 0, err
	}
	take := func(key string) string {
		value, _ := record[key].(string)
		delete(record, key)
		return value
	}
	level, w := take(slog.LevelKey), warning{cmp.Or(take("server"), take("api")), take(slog.MessageKey)}
	take(slog.TimeKey)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if level == slog.LevelInfo.String() {
		if text := take("text"); text != "" {
			all := strings.TrimSpace(l.stderr[w.server] + "\n" + text)
			l.stderr[w.server] = strings.ToValidUTF8(all[max(0, len(all)-stderrBytes):], "")
		}
		return len(line), nil
	}
	for _, key := range slices.Sorted(maps.Keys(record)) {
		w.text += ": " + plumbing.ReplaceAllString(fmt.Sprint(record[key]), "")
	}
	if !slices.Contains(l.warnings, w) {
		l.warnings = append(l.warnings, w)
	}
	return len(line), nil
}

// isAbout is also true of the config's warnings, which name their server in words.
func (w warning) isAbout(server string) bool {
	return w.server == server || w.server == "" && strings.HasPrefix(w.text, fmt.Sprintf("the MCP server %q", server))
}

func (l *Log) about(server string) (warnings []string, stderr string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, w := range l.warnings {
		if w.isAbout(server) {
			warnings = append(warnings, w.text)
		}
	}
	return warnings, l.stderr[server]
}

// others returns the warnings that are about none of the servers.
func (l *Log) others(servers map[string]Server) (warnings []string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	names := slices.Collect(maps.Keys(servers))
	for _, w := range l.warnings {
		if !slices.ContainsFunc(names, w.isAbout) {
			warnings = append(warnings, strings.TrimPrefix(w.server+": "+w.text, ": "))
		}
	}
	return warnings
}
