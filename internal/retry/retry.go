// Package retry repeats whole HTTP exchanges, body included, a bounded number of times.
package retry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// Policy bounds the retries.
type Policy struct {
	Attempts  int
	FirstWait time.Duration // it doubles each time
	// MaxWait bounds each wait. A server that asks for a longer one isn't tried again.
	MaxWait time.Duration
}

type passing struct {
	error
	after time.Duration
}

func (p passing) Unwrap() error { return p.error }

// Again marks an error as worth another attempt.
func Again(err error) error { return passing{error: err} }

// ForStatus marks err as worth another attempt if the response's status is, after its Retry-After.
func ForStatus(response *http.Response, err error) error {
	status, asked := response.StatusCode, response.Header.Get("Retry-After")
	if status != http.StatusRequestTimeout && status != http.StatusTooManyRequests && (status < 500 || status == http.StatusNotImplemented) {
		return err
	}
	marked := passing{error: err}
	if seconds, err := strconv.ParseFloat(asked, 64); err == nil && seconds > 0 {
		marked.after = time.Duration(min(seconds, 1e9) * float64(time.Second))
	} else if date, err := http.ParseTime(asked); err == nil {
		marked.after = time.Until(date)
	}
	return marked
}

// Do runs attempt until it succeeds, fails for good or has had its attempts.
func (p Policy) Do(ctx context.Context, attempt func(context.Context) error) error {
	for tried, wait := 1, p.FirstWait; ; tried, wait = tried+1, min(2*wait, p.MaxWait) {
		err := attempt(ctx)
		marked, again := errors.AsType[passing](err)
		switch {
		case !again:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case tried >= p.Attempts:
			return fmt.Errorf("%w (tried %d times)", marked.error, tried)
		case marked.after > p.MaxWait:
			return fmt.Errorf("%w, and asks to wait %v", marked.error, marked.after.Round(time.Second))
		}
		select {
		case <-time.After(max(marked.after, wait/2+rand.N(wait/2+1))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
