// Package wildcard matches names against patterns in which * stands for any text.
package wildcard

import "strings"

// Match reports whether the whole name fits the pattern.
func Match(pattern, name string) bool {
	prefix, pattern, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return name == prefix
	}
	name, found := strings.CutPrefix(name, prefix)
	for found {
		part, rest, hasStar := strings.Cut(pattern, "*")
		if !hasStar {
			return strings.HasSuffix(name, part)
		}
		_, name, found = strings.Cut(name, part)
		pattern = rest
	}
	return false
}
