package library

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
)

// Match is the versions that a request accepts. With nil it has stated none.
type Match []string

// ParseMatch reads If-Match or If-None-Match. It takes a weak tag for its strong one, because
// Cloudflare weakens the tag of whatever it compresses.
func ParseMatch(header []string) (match Match) {
	for _, line := range header {
		for tag := range strings.SplitSeq(line, ",") {
			match = append(match, strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`))
		}
	}
	return match
}

// Holds reports whether a version is among those named.
func (m Match) Holds(version string) bool {
	return slices.Contains(m, "*") || slices.Contains(m, version)
}

func (m Match) check(entry store.Entry) error {
	switch {
	case m == nil:
		return nil
	case entry.Bytes == 0:
		return problem.Changed.Errorf("there is no index %q to match If-Match; leave that out to make one", entry.Name)
	case !m.Holds(entry.Version):
		return problem.Changed.Errorf("the index %q has changed since the version in If-Match; read it again", entry.Name)
	}
	return nil
}

func needsMatch(what, name string) error {
	return problem.NeedsVersion.Errorf("%s %q exists; to replace it send If-Match with the index's ETag, or with * for whatever is there", what, name)
}
