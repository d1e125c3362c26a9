package gateway

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/edge/internal/config"
)

// Shorter values, and shorter words of a value, would match ordinary text.
const minSecretBytes, minSecretWordBytes = 4, 8

var (
	flagName = regexp.MustCompile(`^--?[a-z]+(-[a-z]+)*$`)
	// assigned finds the value in --key=value, and the password in user:password@host.
	assigned = regexp.MustCompile(`[=:]([^\s=:/?&@,;"']+)`)
	word     = regexp.MustCompile(`[^\s=:?&@,;"']+`)
)

// secrets are what an entry gives its server and the log must not show, longest first.
type secrets []string

func secretsOf(server config.Server) (found secrets) {
	args := slices.DeleteFunc(slices.Clone(server.Args), flagName.MatchString)
	for _, value := range slices.Concat(args, server.Embedded, slices.Collect(maps.Values(server.Env)), slices.Collect(maps.Values(server.Headers))) {
		for _, part := range partsOf(strings.TrimSpace(value)) {
			decoded, _ := url.PathUnescape(part)
			quoted := strconv.Quote(part)
			if len(part) >= minSecretBytes {
				found = append(found, part, decoded, url.QueryEscape(part), quoted[1:len(quoted)-1])
			}
		}
	}
	found = slices.DeleteFunc(found, func(text string) bool { return len(text) < minSecretBytes })
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(found)
}

// partsOf returns a value, and the parts that a server may print alone, such as the token after "Bearer".
func partsOf(value string) []string {
	parts := []string{value}
	for _, match := range assigned.FindAllStringSubmatch(value, -1) {
		parts = append(parts, match[1])
	}
	for _, part := range word.FindAllString(value, -1) {
		if len(part) >= minSecretWordBytes && !flagName.MatchString(part) {
			parts = append(parts, part)
		}
	}
	return parts
}

func (s secrets) mask(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

// unfinished returns where the start of a secret ends a text, or else the text's length.
func (s secrets) unfinished(text []byte) int {
	start := len(text)
	for _, secret := range s {
		whole := []byte(secret)
		for i := max(0, len(text)-len(whole)+1); i < start; i++ {
			if bytes.HasPrefix(whole, text[i:]) {
				start = i
			}
		}
	}
	return start
}
