package gateway

import (
	"bytes"
	"strings"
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
	if len(bytes.TrimSpace(text)) == 0 {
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
	said := strings.TrimSpace(u.secrets.mask(string(text))) // before the cut, which could split a secret
	attributes := []any{"server", u.name, "text", said[:min(len(said), maxLoggedBytes)]}
	if log.skipped > 0 {
		attributes = append(attributes, "skippedBytes", log.skipped)
	}
	log.skipped = 0
	u.Logger.Info(message, attributes...)
}

// stderrLog writes a command's standard error to the structured log.
type stderrLog struct {
	server *upstream
	held   []byte
}

// Write holds back a line that ends in the start of a secret, since the rest may come with the next write.
func (l *stderrLog) Write(p []byte) (int, error) {
	l.held = append(l.held, p...)
	end := l.server.secrets.unfinished(l.held)
	if line := bytes.LastIndexByte(l.held[:end], '\n') + 1; end < len(l.held) && end-line < maxLoggedBytes {
		end = l.server.secrets.unfinished(l.held[:line]) // a secret may have several lines
	}
	l.flush(end)
	return len(p), nil
}

func (l *stderrLog) flush(end int) {
	l.server.logOutput("an MCP server wrote to its standard error", l.held[:end])
	l.held = append(l.held[:0], l.held[end:]...)
}
