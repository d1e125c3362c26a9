package question

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

const maxPhraseTokens = 7

// zone is where a question may give words to look for, as after "mention" or before "in the text".
type zone struct {
	from, to int
	cues     marks
	field    string // empty for the prose
	trailing bool   // its cue follows it
}

func (q *Question) zoneAt(i int) *zone {
	if at := slices.IndexFunc(q.zones, func(z zone) bool { return i >= z.from && i < z.to }); at >= 0 {
		return &q.zones[at]
	}
	return nil
}

// textField reports whether token i names text to look in, and which.
func (q *Question) textField(i int) (name string, found bool) {
	for _, c := range q.columns {
		if c.Type == field.Text && q.naming(c, i) == byName && (len(q.Prose) > 1 || !slices.Contains(q.Prose, c.Column)) {
			return c.Name, true
		}
	}
	if w := q.at(i); w == "name" || w == "names" {
		return toolbox.TitleField, true
	}
	return "", proseNouns[q.at(i)] && (q.at(i) != "write" || strings.HasPrefix(q.at(q.after(i)), "up"))
}

var (
	containing = text.SetOf("contain contains containing include includes including has have having name names naming use uses feature features with")
	appearing  = text.SetOf("comes come appears appear appearing shows show turns turn pops crops occurs occur is are was were gets up mentioned named somewhere anywhere")
)

func (q *Question) findZones() {
	for i := range q.Tokens {
		if q.Tokens[i].quote > 0 {
			continue
		}
		name, isText := q.textField(i)
		in := i - 1
		for determiners[q.at(in)] || isText && in == i-1 && !isFunction(q.at(in)) && determiners[q.at(in-1)] {
			in--
		}
		switch w := q.at(i); {
		case isText && q.at(in) == "in":
			q.addTrailingZone(in, i, name)
		case w == "mentioned" && auxiliaries[q.at(i-1)], w == "up" && appearing[q.at(i-1)] && q.at(i-1) != "turns" && q.at(i+1) != "in" && !determiners[q.at(i+1)] && graded(q.at(i+1), "est") == nil:
			q.addTrailingZone(i, i, "")
		case isText && (i > 0 && (determiners[q.at(i-1)] || q.at(i-1) == "whose") || name == ""):
			// "whose summary doesn't include X"
			for verb := i + 1; verb < i+6 && q.isWord(q.after(verb-1)); verb++ {
				if containing[q.at(verb)] || mentionVerbs[q.at(verb)] {
					q.addLeadingZone(i, verb, name)
					break
				} else if w := q.at(verb); !auxiliaries[w] && !negators[w] && w != "-" && w != "up" && w != "ups" && w != "that" && w != "to" && !fillers[w] {
					break
				}
			}
		case mentionVerbs[w] && (w != "checks" || q.at(q.before(i)) == "name") || w == "check" && q.at(q.before(i)) == "name" || w == "up" && strings.HasPrefix(q.at(i-1), "bring") && i > 1:
			q.addLeadingZone(i, i, "")
		}
	}
	for i, t := range q.Tokens {
		if t.quote > 0 && q.zoneAt(i) == nil && q.at(i-1) != "" && q.Tokens[i-1].quote == 0 && containing[q.at(i-2)] {
			q.addLeadingZone(i-2, i-2, "")
		}
	}
}

// inList reports whether a token can be part of "both A and the B", but not of what follows that.
func (q *Question) inList(i int) bool {
	w := q.at(i)
	if w == "" {
		return false
	} else if t := q.Tokens[i]; t.quote > 0 || t.Capital {
		return true
	} else if t.kind == mark {
		return isOneOf(w, `,"'-&/+.`) && (w == "," || t.clause == q.Tokens[min(i+1, len(q.Tokens)-1)].clause) && i+1 < len(q.Tokens)
	}
	return !q.isGrammar(i) || determiners[w] && w != "that" || w == "and" || w == "or" || w == "but" || negators[w] || w == "of" && q.Tokens[max(i-1, 0)].Capital ||
		(fillers[w] || graded(w, "est") != nil) && (q.at(i-1) == "-" || q.at(i+1) == "-")
}

func (q *Question) addLeadingZone(cue, verb int, name string) {
	z := zone{from: verb + 1, field: name}
	for w := q.at(z.from); mentionVerbs[w] || determiners[w] || w == "about" || w == "of" || w == "to" || w == "something" || w == "anything"; w = q.at(z.from) {
		z.from++
	}
	if q.zoneAt(z.from) != nil {
		return
	}
	// The first word is to be looked for even if it is a common one.
	for z.to = min(z.from+1, len(q.Tokens)); q.inList(z.to) || z.to == z.from+1 && fillers[q.at(z.to)]; {
		z.to++
	}
	for i := cue; i < z.from; i++ {
		z.cues[i] = !negators[q.at(i)]
	}
	// Each corpus has its own name for its prose: "the word X in their lore".
	if noun := z.to + 2; q.at(z.to) == "in" && (q.at(z.to+1) == "their" || q.at(z.to+1) == "its") && q.isWord(noun) && q.namesAny(noun) == 0 {
		z.cues[noun] = true
	}
	q.zones = append(q.zones, z)
}

func (q *Question) addTrailingZone(cue, noun int, name string) {
	z := zone{to: cue, field: name, trailing: true}
	for appearing[q.at(z.to-1)] || q.at(z.to-1) == "not" {
		z.to--
	}
	if q.at(noun) == "write" {
		noun = q.after(noun)
	}
	for i := z.to; i <= noun; i++ {
		z.cues[i] = !negators[q.at(i)]
	}
	if leading := q.zoneAt(z.to - 1); leading != nil {
		leading.cues.join(&z.cues)
		leading.field, leading.to = name, min(leading.to, z.to)
		return
	}
	for z.from = max(z.to-1, 0); q.inList(z.from - 1); {
		z.from--
	}
	q.zones = append(q.zones, z)
}

func (q *Question) proposeMentions() {
	for i := range q.zones {
		z := &q.zones[i]
		if z.field == "" && len(q.Prose) == 0 {
			continue
		}
		for from := z.from; from < z.to; from++ {
			if t := q.Tokens[from]; t.kind == mark || t.quote > 0 && q.Tokens[from-1].quote == t.quote || t.quote == 0 && !t.Capital && q.partsList(from) {
				continue
			}
			for to := from + 1; to <= z.to && (to-from <= maxPhraseTokens || q.Tokens[from].quote > 0); to++ {
				if last := q.Tokens[to-1]; last.quote == 0 && (last.Text == "," || last.Text == "or" || last.Text == `"` || last.Text == "but") {
					break
				} else if last.quote > 0 && q.Tokens[to].quote == 0 {
					q.proposeMention(z, from, to)
					break
				} else if last.quote == 0 && last.kind != mark && !q.partsList(to-1) {
					q.proposeMention(z, from, to)
				}
			}
		}
	}
}

// partsList reports whether a token is one of those between the items of a list.
func (q *Question) partsList(i int) bool {
	w := q.at(i)
	return w == "," || w == "/" || w == `"` || w == "'" || w == "and" || w == "or" || w == "but" || w == "of" || determiners[w] || negators[w]
}

func (q *Question) proposeMention(z *zone, from, to int) {
	phrase := q.span(from, to)
	where := toolbox.Condition{Field: z.field, Op: "contains", Value: phrase}
	holders, err := q.Filter(q.All, where)
	if err != nil {
		return
	}
	o := q.propose(isMention, from, to, nil, where)
	s, first := &o.signals, q.Tokens[from]
	starts, ends := from == z.from || q.partsList(from-1), to == z.to || q.partsList(to)
	// A name ends where its capitals do.
	cutsName := q.isWord(q.after(to-1)) && q.Tokens[q.after(to-1)].Capital && q.Tokens[to-1].Capital || q.at(to) == "-" && q.after(to-1) > to ||
		q.isWord(from-1) && q.Tokens[from-1].Capital && first.Capital || q.at(from-1) == "-"
	mixed := first.Capital && !q.Tokens[to-1].Capital && q.Tokens[to-1].kind == word
	atCue := from == z.from || q.partsList(from-1) && !slices.ContainsFunc(q.Tokens[z.from:from], func(t Token) bool { return t.kind != mark && !determiners[t.Text] })
	if z.trailing {
		atCue = to == z.to || q.at(to) == `"` || q.at(to) == "'"
	}
	o.cues, o.firm = z.cues, first.quote > 0 || starts && ends && len(holders.Set.Records) > 0
	o.cued = first.quote > 0 || o.firm && atCue && first.Capital && q.Tokens[to-1].Capital && !strings.Contains(phrase, " and ")
	s.Flag("mention.quoted", first.quote > 0)
	s.Flag("mention.at its cue", atCue)
	s.Flag("mention.whole", starts && ends)
	s.Flag("mention.starts midway", !starts)
	s.Flag("mention.cuts a name", cutsName && first.quote == 0)
	s.Flag("mention.capitals", first.Capital && !mixed)
	s.Flag("mention.runs past its capitals", mixed && first.quote == 0)
	s.Flag("mention.in no document", len(holders.Set.Records) == 0 && first.quote == 0)
	s.Flag("mention.has an and", first.quote == 0 && strings.Contains(phrase, " and "))
	s.Flag("mention.names a field", q.namesAny(from) >= bySynonym && !atCue)
}
