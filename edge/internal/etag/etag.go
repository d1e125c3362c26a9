// Package etag checks the If-Match and If-None-Match headers. An index's ETag is the version of its file.
package etag

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
)

// Match lists the versions that a request accepts. It is nil if the request has no such header.
type Match []string

// Parse reads If-Match or If-None-Match. A weak tag counts as the strong one, because
// Cloudflare weakens the tag of every response that it compresses.
func Parse(header []string) (match Match) {
	for _, line := range header {
		for tag := range strings.SplitSeq(line, ",") {
			match = append(match, strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`))
		}
	}
	return match
}

// Contains reports whether a version is among those named.
func (m Match) Contains(version string) bool {
	return slices.Contains(m, "*") || slices.Contains(m, version)
}

// Check returns an error unless the request accepts the entry's version.
func (m Match) Check(entry store.Entry) error {
	switch {
	case m == nil:
		return nil
	case entry.Bytes == 0:
		return problem.Changed.Errorf("there is no index %q to match If-Match; leave that out to make one", entry.Name)
	case !m.Contains(entry.Version):
		return problem.Changed.Errorf("the index %q has changed since the version in If-Match; read it again", entry.Name)
	}
	return nil
}

// Required returns the error for a request that would replace something and has no If-Match.
func Required(what, name string) error {
	return problem.NeedsVersion.Errorf("%s %q exists; to replace it send If-Match with the index's ETag, or with * for whatever is there", what, name)
}
