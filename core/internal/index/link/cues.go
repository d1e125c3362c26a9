package link

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/text"
)

// cues holds lower-case ASCII phrases by their first byte, so that one pass over a text looks for them all.
type cues [128][]string

func cuesOf(phrases ...string) *cues {
	c := new(cues)
	for _, phrase := range phrases {
		c[phrase[0]] = append(c[phrase[0]], phrase)
	}
	return c
}

// occurIn reports whether s has one of the phrases, in any letter case.
func (c *cues) occurIn(s string) bool {
	if !text.IsASCII(s) {
		s = strings.ToLower(s)
	}
	for i := range len(s) {
		for _, phrase := range c[lowerCase[s[i]]%128] {
			n := 0
			for n < len(phrase) && i+n < len(s) && lowerCase[s[i+n]] == phrase[n] {
				n++
			}
			if n == len(phrase) {
				return true
			}
		}
	}
	return false
}

// lowerCase maps each byte to itself, but for the capitals of ASCII.
var lowerCase = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
		if c >= 'A' && c <= 'Z' {
			table[c] += 'a' - 'A'
		}
	}
	return table
}()
