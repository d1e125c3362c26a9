package mention

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/text"
)

type kind uint8

const (
	word kind = iota
	number
	mark
)

// Token is a word, a number or a mark of folded text.
type Token struct {
	Text       string // in lower case
	Start, End int
	Capital    bool // it has one, and doesn't start a sentence
	Opens      bool // it starts a sentence with a capital
	Quote      int  // which quotation it is in, from 1, once MarkQuotes has run

	kind kind
}

// IsWord reports whether the token isn't a mark.
func (t *Token) IsWord() bool { return t.kind != mark }

// IsNumber reports whether the token starts with a digit.
func (t *Token) IsNumber() bool { return t.kind == number }

// isOneOf reports whether a token is among some marks.
func isOneOf(token, marks string) bool { return token != "" && strings.Contains(marks, token) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func letterAt(s string, i int) (size int) {
	if r, size := utf8.DecodeRuneInString(s[min(i, len(s)):]); unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) {
		return size
	}
	return 0
}

// Tokenize splits folded text. It drops possessive endings, and gives "aren't" as "are" and "not".
func Tokenize(s string) (tokens []Token) {
	opening := true
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		t := Token{Start: i, End: i + size, kind: mark}
		switch {
		case unicode.IsSpace(r) && r != '\n':
			i += size
			continue
		case isDigit(s[i]):
			t.kind, t.End = number, numberEnd(s, i)
		case letterAt(s, i) > 0:
			t.kind, t.End = word, wordEnd(s, i)
		}
		t.Text, i = strings.ToLower(s[t.Start:t.End]), t.End
		cased := t.Text != s[t.Start:t.End]
		plainly := t.Text[1:] == s[t.Start+1:t.End]
		t.Capital, t.Opens = cased && (!opening || !plainly), cased && opening
		if n := len(tokens); t.Text == `"` && n > 0 && tokens[n-1].kind == number && tokens[n-1].End == t.Start && strings.Count(s, `"`) == 1 {
			t.Text, t.kind = "inch", word
		}
		if t.kind == mark {
			opening = isOneOf(t.Text, ".?!:\n") && !endsInitial(tokens, t) || opening && isOneOf(t.Text, `"'(`)
			tokens = append(tokens, t)
			continue
		}
		opening = false
		tokens, i = appendWord(tokens, t, s)
	}
	return tokens
}

var abbreviations = text.SetOf("mr mrs ms dr st jr sr vs no etc approx inc ltd co mt i.e e.g")

func endsInitial(before []Token, dot Token) bool {
	if len(before) == 0 || dot.Text != "." {
		return false
	}
	last := before[len(before)-1]
	return last.kind == word && (len(last.Text) == 1 || abbreviations[last.Text] || len(last.Text) > 2 && last.Text[1] == '.')
}

func appendWord(tokens []Token, t Token, s string) ([]Token, int) {
	for _, clitic := range [...]string{"'s", "'t", "'m", "'d", "'re", "'ve", "'ll"} {
		end := t.End + len(clitic)
		if end > len(s) || !strings.EqualFold(s[t.End:end], clitic) || letterAt(s, end) > 0 || t.kind == number {
			continue
		}
		if clitic != "'t" {
			return append(tokens, t), end
		}
		if t.Text == "won" {
			t.Text = "will"
		} else if t.Text != "can" {
			t.Text = strings.TrimSuffix(t.Text, "n")
		}
		return append(tokens, t, Token{Text: "not", Start: t.Start, End: end}), end
	}
	return append(tokens, t), t.End
}

// numberEnd takes in 1,000.5 and 2024-05-31 whole.
func numberEnd(s string, start int) int {
	i := start
	for i < len(s) {
		digitsAfter := len(s[i+1:]) - len(strings.TrimLeft(text.Clip(s[i+1:], 5), "0123456789")) - max(0, len(s[i+1:])-5)
		isDate := s[i] == '-' && digitsAfter == 2 && (i-start == 4 && s[i+1:i+3] <= "12" || i-start == 7 && s[start+4] == '-')
		if !isDigit(s[i]) && (s[i] != '.' || digitsAfter == 0) && (s[i] != ',' || digitsAfter == 0 || digitsAfter > 3) && !isDate {
			break
		}
		i++
	}
	return i
}

// wordEnd takes in node.js, C++ and C# whole.
func wordEnd(s string, i int) int {
	for {
		r, _ := utf8.DecodeRuneInString(s[i:])
		if i += letterAt(s, i); text.IsUnspaced(r) {
			return i
		}
		next, _ := utf8.DecodeRuneInString(s[i:])
		switch {
		case i >= 3 && strings.EqualFold(s[i-3:i], "top") && next < utf8.RuneSelf && isDigit(byte(next)):
			return i
		case letterAt(s, i) > 0 && !text.IsUnspaced(next):
		case next == '.' && i+1 < len(s) && (s[i+1] >= 'a' && s[i+1] <= 'z' || isDigit(s[i+1]) && isDigit(s[i-1])):
			i++
		case strings.HasPrefix(s[i:], "++"):
			return i + 2
		case next == '#' && letterAt(s, i+1) == 0:
			return i + 1
		default:
			return i
		}
	}
}

// MarkQuotes numbers the quotations. A lone quote, or an apostrophe, opens none.
func MarkQuotes(tokens []Token, s string) {
	quotes := 0
	for open := 0; open < len(tokens); open++ {
		t := tokens[open]
		if !isOneOf(t.Text, "\"'`") || t.Start > 0 && !isOneOf(s[t.Start-1:t.Start], " (:") {
			continue
		}
		for end := open + 2; end < len(tokens); end++ {
			if tokens[end].Text == t.Text && letterAt(s, tokens[end].End) == 0 {
				for quotes, open = quotes+1, open+1; open < end; open++ {
					tokens[open].Quote = quotes
				}
				break
			}
		}
	}
}
