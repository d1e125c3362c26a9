package text

import (
	"slices"
	"strings"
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

var (
	sequencers = SetOf("then also afterwards additionally plus finally lastly")
	// A word before one of these is most likely a verb.
	objects = SetOf("a an the my our me us it them him her")
	// After "and" or a comma, these start a request of their own.
	requestStarts = SetOf(`add analyze analyse archive assign book build buy calculate call can cancel change
		check close compare compute convert copy could create delete deploy download draft edit email export
		fetch find forward generate get give help how i invite let list look make mark merge message move notify
		open pay ping play please post provide put read recommend refund remind remove rename reply retrieve run
		save schedule search send set share show start stop suggest summarize summarise tell text track translate
		turn update upload verify what when where which who write`)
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
	case word == "then", listed && (sequencers[word] || requestStarts[word]):
		return FirmBreak
	case listed && i+1 < len(tokens) && objects[tokens[i+1].Text] && !IsStop(word) && !IsWeak(word) && !strings.HasSuffix(word, "ing"):
		return FirmBreak
	case listed && word != "and":
		return SoftBreak
	}
	return NoBreak
}

var (
	speakers   = SetOf("i my we our hi hello hey")
	askingCues = SetOf("need needs want wants like looking wondering searching trying require requires wish must please can could")
)

// IsAside reports whether a clause asks for nothing, as "I'm planning a trip" and "don't delete it" do.
func IsAside(clause []Token) bool {
	if len(clause) > 0 && negators[clause[0].Text] {
		return true
	}
	return len(clause) > 0 && speakers[clause[0].Text] && !slices.ContainsFunc(clause, func(t Token) bool { return askingCues[t.Text] })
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
	for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return r <= ' ' || r == ',' || r >= 0x2e80 }) {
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
