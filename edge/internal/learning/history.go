//go:build !js

package learning

import (
	"slices"
	"time"

	"github.com/toolsift/toolsift/core"
)

const (
	// A call this long after a search is no longer taken as its outcome.
	window        = 5 * time.Minute
	maxSearches   = 8
	maxQueryBytes = 500
)

type search struct {
	query     string
	at        time.Time
	teachable bool
	listed    []string // the ids of its hits
	followed  bool     // by a successful call
	gold      []string
}

// history is what one caller did lately.
type history struct {
	searches []*search
	called   map[string]time.Time
}

func (h *history) searched(query string, hasContext bool, hits []core.Hit, now time.Time) {
	// "Now cancel it" must not be tied to one tool, but such a search still accounts for the call that follows it.
	s := &search{query: query, at: now, teachable: !hasContext && len(query) <= maxQueryBytes}
	for _, hit := range hits {
		s.listed = append(s.listed, hit.ID)
	}
	h.searches = append(h.searches[max(0, len(h.searches)+1-maxSearches):], s)
}

// succeeded returns the example that a successful call makes, if it makes one.
func (h *history) succeeded(id string, now time.Time) (core.Example, bool) {
	h.searches = slices.DeleteFunc(h.searches, func(s *search) bool { return now.Sub(s.at) > window })
	s := h.causeOf(id, now)
	h.called[id] = now
	if s == nil {
		return core.Example{}, false
	}
	s.followed = true
	if !s.teachable || slices.Contains(s.gold, id) {
		return core.Example{}, false
	}
	s.gold = append(s.gold, id)
	return core.Example{ID: idOf(s.query), Query: s.query, Gold: slices.Sorted(slices.Values(s.gold))}, true
}

// causeOf returns the latest search that listed a tool. If none did, the last search has missed the tool that was
// wanted, unless it has had its call or the model was using this tool already.
func (h *history) causeOf(id string, now time.Time) *search {
	for _, s := range slices.Backward(h.searches) {
		if slices.Contains(s.listed, id) {
			return s
		}
	}
	if len(h.searches) == 0 || now.Sub(h.called[id]) <= window {
		return nil
	}
	if last := h.searches[len(h.searches)-1]; !last.followed {
		return last
	}
	return nil
}
