package gateway

import (
	"bytes"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxLoggedBytes = 2000
	// A server's output gets this many records in the log, and then one a minute.
	outputBurst = 100
)

// outputLog bounds what one server can add to the log, across its restarts.
type outputLog struct {
	mutex   sync.Mutex
	limiter *rate.Limiter
	skipped int // bytes, since the last record
}

// logOutput logs text that a server wrote, unless it has written too much of late.
func (u *upstream) logOutput(message string, text []byte) {
	said := bytes.TrimSpace(text[:min(len(text), maxLoggedBytes)])
	if len(said) == 0 {
		return
	}
	log := &u.output
	log.mutex.Lock()
	defer log.mutex.Unlock()
	if log.limiter == nil {
		log.limiter = rate.NewLimiter(rate.Every(time.Minute), outputBurst)
	}
	if !log.limiter.Allow() {
		if log.skipped == 0 {
			u.Logger.Warn("an MCP server writes too much, so most of its output isn't logged", "server", u.name)
		}
		log.skipped += len(text)
		return
	}
	attributes := []any{"server", u.name, "text", string(said)}
	if log.skipped > 0 {
		attributes = append(attributes, "skippedBytes", log.skipped)
	}
	log.skipped = 0
	u.Logger.Info(message, attributes...)
}

// stderrLog writes a command's standard error to the structured log.
type stderrLog struct{ *upstream }

func (l stderrLog) Write(p []byte) (int, error) {
	l.logOutput("an MCP server wrote to its standard error", p)
	return len(p), nil
}
