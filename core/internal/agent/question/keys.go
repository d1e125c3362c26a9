package question

import (
	"math"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

var idWords = text.SetOf("id no nr num number key code ref")

// findKey tells whether a field's values only identify things, as those of order_id do. If each
// document has its own, the thing is what the documents are.
func (l *Lexicon) findKey(c *column, words []Token, whole bool) {
	n := len(words) - 1
	if strings.HasSuffix(c.Name, "#") {
		n++
	} else if n < 1 || !idWords[words[n].Text] {
		return
	}
	distinct := c.Values.Len()
	if c.Type == field.Number && whole {
		distinct = len(slices.Compact(slices.DeleteFunc(slices.Sorted(slices.Values(c.Numbers)), math.IsNaN)))
	} else if c.Type != field.Keyword || n == 0 {
		return
	}
	// Of several such fields the first is the table's own.
	c.isKey = n > 0 && distinct == c.Present && c.Present > 1 && !slices.ContainsFunc(l.columns, func(other *column) bool { return other.isKey })
	c.identifies = c.isKey || n == len(words) || words[n].Text != "num" && words[n].Text != "number"
	if c.isKey {
		l.subjects[words[n-1].stem] = true
	}
}

// isSubject reports whether a word is the name of the corpus's kind of document.
func (q *Question) isSubject(i int) bool { return q.isWord(i) && q.subjects[q.Tokens[i].stem] }

// nameBySubject keeps "orders" from naming order_id or order_date, where "order date" and "order 1004" do.
func (q *Question) nameBySubject(c *column) {
	for i := range q.Tokens {
		next := q.after(i)
		if q.at(next) == "#" {
			next++
		}
		identified := c.identifies && q.at(next) != "" && !isPlural(q.at(i)) && strings.ContainsAny(q.at(next), "0123456789")
		switch {
		case q.naming(c, i) == 0:
		case !q.isSubject(i) && (c.isQuantity() || len(c.words) == 0 || !c.temporal && c.words[0].stem != q.Tokens[i].stem || !q.namesSource(i)):
		case len(c.words) == 1 && !c.identifies && c.words[0].stem == q.Tokens[i].stem:
		case identified, q.naming(c, next) > 0 && !isPlural(q.at(i)), c.identifies && idWords[strings.TrimSuffix(q.at(next), "s")]:
		default:
			q.names[c][i] = 0
		}
	}
}

func (q *Question) namesSource(i int) bool { return q.labels[q.Tokens[i].stem] }
