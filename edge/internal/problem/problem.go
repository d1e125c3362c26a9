// Package problem turns errors into the status, code and message that a client gets.
package problem

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/toolsift/toolsift/core"
)

// Kind is an HTTP status with the code that goes with it.
type Kind struct {
	Status int    `json:"-"`
	Code   string `json:"code"`
}

// The kinds that the service adds to the engine's.
var (
	Unauthorized = Kind{http.StatusUnauthorized, "unauthorized"}
	Forbidden    = Kind{http.StatusForbidden, "forbidden"}
	NotAllowed   = Kind{http.StatusMethodNotAllowed, "method_not_allowed"}
	Conflict     = Kind{http.StatusConflict, "conflict"}
	Changed      = Kind{http.StatusPreconditionFailed, "conflict"}
	TooLarge     = Kind{http.StatusRequestEntityTooLarge, "limit"}
	NeedsVersion = Kind{http.StatusPreconditionRequired, "precondition_required"}
	SlowClient   = Kind{http.StatusRequestTimeout, "timeout"}
	Gone         = Kind{499, "cancelled"}
	Internal     = Kind{http.StatusInternalServerError, "internal"}
	Upstream     = Kind{http.StatusBadGateway, "upstream"}
	Busy         = Kind{http.StatusServiceUnavailable, "busy"}
	Timeout      = Kind{http.StatusGatewayTimeout, "timeout"}
)

// Problem is an error as a client sees it.
type Problem struct {
	Kind
	Message string `json:"message"`
	Source  string `json:"source,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
}

func (p *Problem) Error() string {
	return (&core.Error{Message: p.Message, Source: p.Source, Line: p.Line, Column: p.Column}).Error()
}

// Errorf returns a Problem of this kind.
func (k Kind) Errorf(format string, args ...any) *Problem {
	return &Problem{Kind: k, Message: fmt.Sprintf(format, args...)}
}

// Of returns what a client is told of an error. The text of an unexpected error goes only to the log.
func Of(err error) *Problem {
	if known, ok := errors.AsType[*Problem](err); ok {
		return known
	}
	if failure, ok := errors.AsType[*core.Error](err); ok {
		kind := Kind{http.StatusBadRequest, string(failure.Code)}
		if failure.Code == core.ErrNotFound {
			kind.Status = http.StatusNotFound
		}
		return &Problem{kind, failure.Message, failure.Source, failure.Line, failure.Column}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout.Errorf("the request took longer than the service's limit")
	case errors.Is(err, context.Canceled):
		return Gone.Errorf("the request was cancelled")
	}
	return Internal.Errorf("the service failed; its log says why")
}
