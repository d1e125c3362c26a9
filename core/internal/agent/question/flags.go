package question

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

var (
	having     = text.SetOf("has have having with without lack lacks lacking missing no list lists")
	permitting = text.SetOf("allow allows allowed allowing permit permits permitted welcome welcomes friendly ok enabled capable")
)

// proposeFlags reads a boolean field's name as a condition, and "has a FIELD" as its presence.
func (q *Question) proposeFlags() {
	for _, c := range q.columns {
		for from := 0; from < len(q.Tokens); from++ {
			switch {
			case c.Type == field.Boolean:
				from = q.proposeFlag(c, from) - 1
			case c.isQuantity() && c.attributes["price"] && c.min == 0 && (q.at(from) == "free" || q.at(from) == "paid") && q.at(from-1) != "-":
				where := toolbox.Condition{Field: c.Name, Op: map[string]string{"free": "eq", "paid": "gt"}[q.at(from)], Value: 0.0}
				q.propose(isFlag, from, from+1, c, where).signals.Add("flag.share", 1)
			case c.Type != field.Text && c.lengthOf == nil && q.naming(c, from) >= bySynonym && q.naming(c, from-1) == 0:
				q.proposePresence(c, from)
			}
		}
	}
}

// proposeFlag returns where to look next.
func (q *Question) proposeFlag(c *column, from int) int {
	value, strength := true, q.naming(c, from)
	for _, prefix := range [...]string{"un", "non", "in"} {
		if rest, found := strings.CutPrefix(q.at(from), prefix); found && strength < byName && q.Lexicon.naming(c, &Token{Text: rest, stem: text.Stem(rest)}, nil) == byName {
			value, strength = false, byName
		}
	}
	if strength == 0 {
		return from + 1
	}
	to := from + 1
	for next := q.after(from); q.naming(c, next) > 0 || permitting[q.at(next)] || auxiliaries[q.at(next)] && permitting[q.at(next+1)]; next = q.after(next) {
		to, strength = next+1, strength+q.naming(c, next)
	}
	// "Missions" are not "joint missions".
	if n := len(c.words); n > 1 && !permitting[c.words[0].Text] && to == from+1 && q.Tokens[from].stem == c.words[n-1].stem {
		return to
	}
	if next := q.after(to - 1); q.at(next) == "free" {
		value, to = false, next+1
	}
	if _, isOut := q.says(q.before(q.before(from)), "out of"); isOut && q.Text[q.Tokens[from].Start-1] == '-' || q.at(from-2) == "out" && q.at(from-1) == "of" {
		value = false
	}
	o := q.propose(isFlag, from, to, c, toolbox.Condition{Field: c.Name, Op: "eq", Value: value})
	o.firm = strength >= byName
	o.cues[max(from-1, 0)] = permitting[q.at(from-1)]
	o.signals.Add("flag.share", min(1, strength/float32(max(len(c.words), 1))))
	o.signals.Flag("flag.firm", o.firm)
	o.signals.Flag("value.in a mention", q.zoneAt(from) != nil)
	return to
}

func (q *Question) proposePresence(c *column, from int) {
	verb, to := from-1, from+1
	for determiners[q.at(verb)] || q.at(verb) == "recorded" || q.at(verb) == "known" || q.at(verb) == "listed" {
		verb--
	}
	for q.naming(c, to) > 0 || q.at(to) == "count" {
		to++
	}
	// "Without an update since May" is about when, not whether.
	isWhen := c.temporal && slices.ContainsFunc(q.Tokens, func(t Token) bool { return timeWords[t.Text] && t.Text != "by" || t.Text == "longest" })
	if having[q.at(verb)] && !isWhen {
		where, always := toolbox.Condition{Field: c.Name, Op: "exists"}, c.Present == len(q.All.Records)
		if always && c.isQuantity() && c.min == 0 && (negators[q.at(verb)] || q.at(from-1) == "any") { // "no comments" are 0 of them
			where.Op, where.Value, always = "gt", 0.0, false
		}
		o := q.propose(isPresent, from, to, c, where)
		o.signals.Flag("present.negated", negators[q.at(verb)] || negators[q.at(verb-1)])
		o.signals.Flag("present.always", always)
		o.signals.Flag("present.before a condition", q.startsFirmOption(from, to+5))
	}
}

func (q *Question) startsFirmOption(from, to int) bool {
	for _, o := range q.options {
		if o.firm && o.from >= from && o.from < to {
			return true
		}
	}
	return false
}

// proposeTitles lets a question be about documents that it names.
func (q *Question) proposeTitles() {
	if !q.hasFields() {
		return
	}
	titles := map[[2]int]*option{}
	for _, n := range q.Named {
		first := q.Tokens[n.From]
		if !n.Exact || first.quote == 0 && (n.Capital < 1 || n.Words == 1 && !first.Capital) && (n.Words < 3 || q.Text != strings.ToLower(q.Text)) {
			continue
		}
		o := titles[[2]int{n.From, n.To}]
		if o == nil {
			o = q.propose(isTitle, n.From, n.To, nil, toolbox.Condition{Field: toolbox.TitleField, Op: "in", Value: []any{}})
			o.firm, titles[[2]int{n.From, n.To}] = n.Words > 1, o
			o.signals.Flag("title.of several words", n.Words > 1)
			o.signals.Flag("title.in a mention", q.zoneAt(n.From) != nil)
			o.signals.Flag("title.in a name", q.isWord(n.To) && q.Tokens[n.To].Capital || q.isWord(n.From-1) && q.Tokens[n.From-1].Capital)
		}
		values, _ := o.where.Value.([]any)
		values = append(values, q.Index.Names.At(int(n.Record)))
		o.where.Value = values
	}
}
