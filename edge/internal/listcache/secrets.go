package listcache

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/edge/internal/config"
)

// A server may quote its own settings in a definition, as a default for instance. So a stored list has a numbered
// mark in place of each value of the entry. The same entry gives the same values, which puts them back.

const minSecretBytes = 4

// secrets returns the entry's values and their parts, as JSON writes them, longest first.
func secrets(server config.Server) []string {
	values := slices.Concat(server.Args, slices.Collect(maps.Values(server.Env)), slices.Collect(maps.Values(server.Headers)), []string{server.URL})
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n=:/?&@,;\"'", r) }
	var found []string
	for _, value := range values {
		for _, part := range append(strings.FieldsFunc(value, isSeparator), value) {
			decoded, _ := url.PathUnescape(part)
			found = append(found, inJSON(part), inJSON(decoded))
		}
	}
	found = slices.DeleteFunc(found, func(text string) bool { return len(text) < minSecretBytes })
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(found)
}

func inJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return out.String()[1 : out.Len()-len("\"\n")]
}

// mark has a byte that JSON can't hold.
func mark(i int) string { return fmt.Sprintf("\x00%d\x00", i) }

func masker(server config.Server) *strings.Replacer {
	var pairs []string
	for i, secret := range secrets(server) {
		pairs = append(pairs, secret, mark(i))
	}
	return strings.NewReplacer(pairs...)
}

func unmasker(server config.Server) *strings.Replacer {
	var pairs []string
	for i, secret := range secrets(server) {
		pairs = append(pairs, mark(i), secret)
	}
	return strings.NewReplacer(pairs...)
}
