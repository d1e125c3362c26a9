package link

import "strings"

// cues are lower-case ASCII phrases, which one pass over a text looks for together.
type cues struct {
	phrases []string
	// starts has, for each of a phrase's first three places, a bit for each phrase that has a given byte there.
	starts [3][256]uint16
}

// cuesOf takes up to 16 phrases, each of three bytes or more.
func cuesOf(phrases ...string) *cues {
	c := &cues{phrases: phrases}
	for number, phrase := range phrases {
		for place := range c.starts {
			c.starts[place][phrase[place]] |= 1 << number
			c.starts[place][strings.ToUpper(phrase)[place]] |= 1 << number
		}
	}
	return c
}

// occurIn reports whether s has one of the phrases, in any letter case.
func (c *cues) occurIn(s string) bool {
	for i := 0; i+2 < len(s); i++ {
		candidates := c.starts[0][s[i]] & c.starts[1][s[i+1]] & c.starts[2][s[i+2]]
		for number := 0; candidates != 0; number, candidates = number+1, candidates>>1 {
			phrase := c.phrases[number]
			if candidates&1 != 0 && strings.EqualFold(s[i:min(i+len(phrase), len(s))], phrase) {
				return true
			}
		}
	}
	return false
}
