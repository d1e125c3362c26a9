package text

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Break is how strongly two neighbouring words are separated.
type Break uint8

// The breaks between words.
const (
	NoBreak   Break = iota
	SoftBreak       // a comma or a bare "and", which may only join a list
	FirmBreak       // a new sentence, or a new request within one
)

// BreakBefore tells how token i of s is separated from the token before it.
func BreakBefore(s string, tokens []Token, i int) Break {
	if i == 0 || tokens[i].Start < tokens[i-1].End {
		return NoBreak
	}
	previous, word := tokens[i-1], tokens[i].Text
	gap := s[previous.End:tokens[i].Start]
	if gap != " " {
		isInitial := previous.End-previous.Start <= 2 && s[previous.Start] < 'a' && s[previous.Start] >= 'A'
		endsSentence := strings.ContainsAny(gap, "?!") || strings.Contains(gap, ".") && !isInitial
		if strings.ContainsAny(gap, "\n;。") || endsSentence && strings.Contains(gap, " ") {
			return FirmBreak
		}
	}
	listed := previous.Text == "and" || len(gap) > 1 && strings.Contains(gap, ", ")
	switch {
	case word == "then", listed && hasUse(word, sequencer|requestStart):
		return FirmBreak
	case listed && i+1 < len(tokens) && hasUse(tokens[i+1].Text, object) && !hasUse(word, stop|weak) && !strings.HasSuffix(word, "ing"):
		return FirmBreak
	case listed && word != "and":
		return SoftBreak
	}
	return NoBreak
}

// IsAside reports whether a clause asks for nothing, as "I'm planning a trip" and "don't delete it" do.
func IsAside(clause []Token) bool {
	if len(clause) > 0 && hasUse(clause[0].Text, negator) {
		return true
	}
	return len(clause) > 0 && hasUse(clause[0].Text, speaker) && !slices.ContainsFunc(clause, func(t Token) bool { return hasUse(t.Text, askingCue) })
}

// GivesID reports whether tokens i-1 and i of s hold an id, as "id 42", "ID: 'ab'", "#42" and "inv_123" do.
func GivesID(s string, tokens []Token, i int) bool {
	token, isNumber := tokens[i], tokens[i].Text[0] <= '9'
	before := s[max(token.Start, 1)-1]
	if isNumber && (before == '#' || before == '_' && len(token.Text) >= 3) {
		return true
	}
	if tokens[i-1].Text != "id" || token.Start <= tokens[i-1].End {
		return false
	}
	gap := strings.TrimSpace(s[tokens[i-1].End:token.Start])
	value, _, _ := strings.Cut(s[token.Start:], " ")
	return strings.Trim(gap, `:=#'" `) == "" && (gap != "" || strings.ContainsAny(value, "0123456789_"))
}

// Mention is a part of a text that may name a tool.
type Mention struct {
	Text string
	// ByCase is set where only its capitals make it look like a name, as they do for "YouTube".
	ByCase bool
}

// Mentions appends the parts of s that may name a tool: what is quoted, and what is shaped like an
// identifier or a route. Plain words are left out, since they spell a name only by chance.
func Mentions(found []Mention, s string) []Mention {
	found = appendQuoted(found, s)
	previous := ""
	for field, rest := cutField(s); field != ""; field, rest = cutField(rest) {
		if isIdentifier(field) {
			field = strings.TrimRight(strings.TrimLeft(field, "([<\"'`*"), ".;:!?()]>\"'`*")
			field, _, _ = strings.Cut(strings.TrimSuffix(field, "'s"), "(")
			if strings.HasPrefix(field, "/") && previous != "" {
				found = append(found, Mention{Text: previous + " " + field})
			}
			if isIdentifier(field) {
				found = append(found, Mention{field, !strings.ContainsAny(field, "_/.-:")})
			}
		}
		previous = field
	}
	return found
}

// cutField returns the first run of s that has no space, comma or ideograph, and what follows it.
func cutField(s string) (field, rest string) {
	start := 0
	for i, r := range s {
		if r > ' ' && r != ',' && r < 0x2e80 {
			continue
		}
		if i > start {
			return s[start:i], s[i:]
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		start = i + size
	}
	return s[start:], ""
}

func appendQuoted(found []Mention, s string) []Mention {
	for i := 0; i < len(s); i++ {
		quote := s[i]
		if quote != '"' && quote != '`' && (quote != '\'' || i > 0 && isAlphanumeric(s[i-1])) {
			continue
		}
		if length := strings.IndexByte(s[i+1:], quote); length > 0 {
			found = append(found, Mention{Text: s[i+1 : i+1+length]})
			i += length + 1
		}
	}
	return found
}

func isAlphanumeric(c byte) bool { return c >= 0x80 || asciiClass[c] != other }

func isIdentifier(field string) bool {
	for i := 0; i < len(field)-1; i++ {
		c, next := field[i], field[i+1]
		switch {
		case c == '_' || c == '/':
			return true
		case c == '.' || c == '-' || c == ':':
			if i > 0 && isAlphanumeric(next) {
				return true
			}
		case next >= 'A' && next <= 'Z':
			endsAcronym := c >= 'A' && c <= 'Z' && i+3 < len(field) && field[i+2] >= 'a' && field[i+3] >= 'a'
			if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || endsAcronym {
				return true
			}
		case next >= '0' && next <= '9' && c >= 'A' && isAlphanumeric(c):
			return true
		}
	}
	return false
}
