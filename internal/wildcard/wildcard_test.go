package wildcard

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[a?*]{0,5}`).Draw(t, "pattern")
		name := rapid.StringMatching(`[a?/]{0,4}`).Draw(t, "name")
		twin := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
		if got := Match(pattern, name); got != twin.MatchString(name) {
			t.Fatalf("got %v", got)
		}
	})
}
