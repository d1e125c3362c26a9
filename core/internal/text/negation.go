package text

import "strings"

// IsNegated reports whether token i of s is within something that the request rules out, as "delete" is in
// "don't delete it, just show it". The caller passes its result for the token before.
func IsNegated(s string, tokens []Token, i int, previous bool) bool {
	if i == 0 || tokens[i].Start < tokens[i-1].End {
		return previous
	}
	before := tokens[i-1].Text
	startsNegation := hasUse(before, negator) || before == "than" && i > 1 && tokens[i-2].Text == "rather"
	if !previous && !startsNegation {
		return false
	}
	return !hasUse(tokens[i].Text, negationEnd) && !strings.ContainsAny(s[tokens[i-1].End:tokens[i].Start], ",.;:!?\n")
}

// IsValue reports whether a token inside a sentence looks like a value, as a name, a number, a
// #channel or the start of a quotation does.
func IsValue(s string, token Token) bool {
	if first := s[token.Start]; first >= 'A' && first <= 'Z' || first >= '0' && first <= '9' {
		return true
	}
	return token.Start > 0 && strings.IndexByte(`#@"/.`, s[token.Start-1]) >= 0
}

// Tail returns the last whole words of s that fit in limit bytes.
func Tail(s string, limit int) string {
	if len(s) > limit {
		s = strings.ToValidUTF8(s[len(s)-limit:], "")
		if _, whole, found := strings.Cut(s, " "); found {
			s = whole
		}
	}
	return strings.TrimSpace(s)
}
