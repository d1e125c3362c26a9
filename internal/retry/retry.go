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

type transientError struct {
	error
	after time.Duration
}

func (t transientError) Unwrap() error { return t.error }

// Transient marks an error as worth another attempt.
func Transient(err error) error { return transientError{error: err} }

// ForStatus marks err as transient if the response's status is. The next attempt waits for its Retry-After.
func ForStatus(response *http.Response, err error) error {
	status, asked := response.StatusCode, response.Header.Get("Retry-After")
	serverFailed := status >= 500 && status != http.StatusNotImplemented
	if !serverFailed && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests {
		return err
	}
	transient := transientError{error: err}
	if seconds, err := strconv.ParseFloat(asked, 64); err == nil && seconds > 0 {
		transient.after = time.Duration(min(seconds, 1e9) * float64(time.Second))
	} else if date, err := http.ParseTime(asked); err == nil {
		transient.after = time.Until(date)
	}
	return transient
}

// Do runs attempt until it succeeds, returns an error that is not transient, or runs out of attempts.
func (p Policy) Do(ctx context.Context, attempt func(context.Context) error) error {
	for tried, wait := 1, p.FirstWait; ; tried, wait = tried+1, min(2*wait, p.MaxWait) {
		err := attempt(ctx)
		transient, isTransient := errors.AsType[transientError](err)
		switch {
		case !isTransient:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case tried >= p.Attempts:
			return fmt.Errorf("%w (tried %d times)", transient.error, tried)
		case transient.after > p.MaxWait:
			return fmt.Errorf("%w, and asks to wait %v", transient.error, transient.after.Round(time.Second))
		}
		select {
		case <-time.After(max(transient.after, wait/2+rand.N(wait/2+1))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
