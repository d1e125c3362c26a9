package question

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

var irregularParticiples = text.SetOf("written built made shot born held sold set known given taken drawn grown driven led won run done seen put paid sent spent kept brought sung")

func isParticiple(w string) bool {
	return len(w) > 3 && strings.HasSuffix(w, "ed") || len(w) > 4 && strings.HasSuffix(w, "ing") || irregularParticiples[w]
}

func isPlural(w string) bool { return len(w) > 3 && w[len(w)-1] == 's' && w[len(w)-2] != 's' }

// endsNounPhrase reports whether no noun follows a word, for it to describe.
func (q *Question) endsNounPhrase(i int) bool {
	next := q.after(i)
	return isPlural(q.at(i)) || !q.isWord(next) || q.isGrammar(next) && !recordNouns[q.at(next)] || isParticiple(q.at(next)) || q.Tokens[next].kind == number
}

// centrality is how well a word would do as the name of the corpus's kind of document.
func (q *Question) centrality(i int) float32 {
	if q.isSubject(i) || q.namesSource(i) {
		return 1
	}
	meaning := q.meaning(i)
	most := q.Alike(meaning, q.centre) * 1.5
	for _, kind := range q.kinds {
		most = max(most, q.Alike(meaning, kind))
	}
	return min(most, 1)
}

func (r Reading) namesUsedField(i int) bool {
	return slices.ContainsFunc(r.columns, func(c *column) bool { return r.naming(c, i) > 0 && r.uses(c) })
}

func (r Reading) uses(c *column) bool {
	return slices.ContainsFunc(r.taken, func(o *option) bool { return o.column == c }) ||
		r.Work != nil && (r.Work.Args.Field == c.Name || r.Work.Args.By == c.Name || r.Work.Field == c.Name)
}

// isIdle reports whether a word that nothing used could set no condition.
func (r Reading) isIdle(i int) bool {
	w := r.at(i)
	_, anyOf := r.says(i, "least one")
	switch {
	case !r.used[i] && (r.qualifies(i) || isOneOf(w, "≠<>≤≥~≈") || graded(w, "er") != nil):
		return false
	case r.used[i] || !r.isWord(i) || anyOf || spelled[w] > 0 && (w == "one" || r.at(i-1) == "those" || r.at(i-1) == "these" || r.at(i-2) == "of"):
		return true
	case (w == "display" || w == "print") && (!r.isWord(i-1) || r.at(i-1) == "please" || r.at(i-1) == "you"), w == "mean" && r.at(i-1) == "i", w == "without" && r.namesUsedField(i+2) && r.namesTime(i+2):
		return true
	case r.Tokens[i].quote > 0 || r.isRelativeTime(i) || negators[w]:
		return false
	case (w == "last" || w == "first") && r.namesUsedField(r.after(i)):
		return true
	case r.Tokens[i].Capital && len(w) > 1 && !r.namesUsedField(i):
		return false
	}
	return isFunction(w) || fillers[w] || recordNouns[w] || r.isSubject(i) || proseNouns[w] || mentionVerbs[w] && r.takes(isMention) || sumWords[w] || averageWords[w] && r.Work != nil && r.Work.Args.Op == "average" ||
		r.namesUsedField(i) || permitting[w] && r.takes(isFlag) || w == "between" && r.at(i+1) == "them" || w == "other" || w == "apart" || w == "aside" || w == "leaving"
}

// strangers returns the words that are neither idle nor a name for the documents, and the cues.
func (r Reading) strangers(cues *marks) (m marks) {
	for i := range r.Tokens {
		m[i] = !r.inAside(i) && !r.isIdle(i) && r.centrality(i) < 0.6 || cues[i] && !r.isIdle(i)
	}
	return m
}

// The parts that an unknown word can play.
const (
	asNoun     = "noun"     // "how many X are"
	asModifier = "modifier" // "X comedies"
	asLink     = "link"     // "X in Python"
	asObject   = "object"   // "with X"
	asRemark   = "remark"   // in an aside
	asSetting  = "setting"  // "in the X", at the end
	asOther    = "other"
)

func (r Reading) leftoverChoices() []Choice {
	i := r.next
	r.next++
	if r.isIdle(i) || r.inAside(i) && !r.asideIsNeeded(i) {
		return []Choice{{Reading: r}}
	}
	unread, t := r, r.Tokens[i]
	unread.unread[i] = true
	part, linked := r.partOf(i)
	central := r.centrality(i)
	if r.Model == nil && part == asNoun {
		central = kindLike
	}
	if !r.inAside(i) && r.isNeverIdle(i, central) || r.setsCondition(i, part, central) {
		return []Choice{{Reading: unread}}
	}
	s := Signals{{"pass", 1}, {"pass." + part, 1}}
	s.Add("pass.central", central)
	s.Add("pass.central "+part, central)
	s.Flag("pass.participle "+part, isParticiple(t.Text))
	s.Add("pass.names another field", r.namesAny(i))
	s.Flag("pass.gradable", scales[t.Text] != nil)
	s.Flag("pass.no condition", len(r.taken) == 0 && part != asNoun)
	s.Flag("pass.after another", r.nouns.any() && part == asNoun)
	s.Flag("pass.after a value", part == asNoun && r.held[max(r.before(i), 0)])
	s.Flag("pass.could be a value", slices.ContainsFunc(r.options, func(o *option) bool { return o.kind == isValue && o.from <= i && i < o.to }))
	s.Flag("pass.is a word of a value alone", slices.ContainsFunc(r.options, func(o *option) bool { return o.owned && o.from == i }))
	_, nearValue := r.nearestValue(r.meaning(i))
	s.Add("pass.nearer a value than the centre", 2*max(0, nearValue-central))
	s.Add("pass.far from the centre", 3*max(0, 0.3-central))
	s.Flag("pass.an attribute", isAttribute(t.stem))
	s.Flag("pass.after an unread word", r.unread.any())
	s.Add("pass.common in the corpus", max(0, 1-num.Mul(r.Weight(t.Text), 0.5)))
	if linked != nil && linked.column != nil {
		s.Add("pass.suits the field", max(r.Alike(r.meaning(i), linked.column.vector), r.Alike(r.meaning(i), r.Embed(r.span(linked.from, linked.to)))))
		s.Flag("pass.links a date", linked.column.temporal)
		s.Flag("pass.contradicted", linked.kind == isValue && linked.from > i && r.contradicts(i, linked))
	}
	r.passed[i], r.nouns[i] = part != asRemark, part == asNoun || part == asModifier
	return []Choice{{Reading: unread}, {s, r}}
}

// isNeverIdle reports whether a word is of a kind that always means something: a number, a name, a
// sign, a denial or a comparison.
func (r Reading) isNeverIdle(i int, central float32) bool {
	t := r.Tokens[i]
	isName := t.Capital && central < 0.8 && r.Weight(t.Text) > 1 && !r.namesUsedField(r.after(i))
	w := t.Text
	return t.kind == mark || strings.ContainsAny(w, "0123456789") || spelled[w] != 0 || isName || t.quote > 0 || negators[w] || ordinals[w] || mentionVerbs[w] || r.qualifies(i) ||
		r.isRelativeTime(i) || r.isOtherEvent(i) || graded(w, "est") != nil || graded(w, "er") != nil || strings.HasSuffix(w, "iest")
}

// qualifies finds the first words of "only black", "about 20" and "early 2021", and a "than" with no amount.
func (r Reading) qualifies(i int) bool {
	w := r.at(i)
	return w == "than" && r.at(i-1) != "other" && r.at(i-1) != "rather" || slices.ContainsFunc(r.taken, func(o *option) bool {
		return o.from == r.after(i) && (w == "only" && o.kind == isValue && o.column.Type == field.List && auxiliaries[r.at(i-1)] || o.kind == isAmount && vagueWords[w] && isPoint(o))
	})
}

var vagueWords = text.SetOf("about around roughly approximately nearly almost early late mid")

// setsCondition reports whether a word stands where it can't be passed over. One noun names the
// documents; any other that isn't near it, and anything said of them, is a condition.
func (r Reading) setsCondition(i int, part string, central float32) bool {
	if part == asRemark {
		return false
	}
	t, inRequest := r.Tokens[i], !r.inAside(i)
	// "Four lanes" isn't four of whatever field has room for it.
	isCounted := slices.ContainsFunc(r.taken, func(o *option) bool { return o.kind == isAmount && o.to == i && o.evidence < 0.2 && !o.column.temporal })
	ofValue := slices.ContainsFunc(r.options, func(o *option) bool { return o.kind == isValue && o.from == i && o.to == i+1 && o.firm })
	// To count who "complained the most" would be to count something else.
	isCountedFor := r.Work.Args.Metric == "count" && r.Work.Answer == AnswerTopGroup && r.isBareMost(r.after(i)) && part != asNoun && !auxiliaries[r.at(i-1)]
	if isCounted || isCountedFor || inRequest && part != asLink && (ofValue || r.isFieldName(i, central)) {
		return true
	} else if r.repeatsNoun(i) || r.namesUsedField(r.after(i)) {
		return false
	}
	switch part {
	case asNoun:
		_, nearValue := r.nearestValue(r.meaning(i))
		return r.takes(isTitle) && !r.held[max(r.before(i), 0)] && central < 0.9 || r.hasNounBefore(i) && central < kindLike || nearValue > max(central, kindLike) && r.Index.Keywords.Term(t.Text) < 0 && !r.held[max(r.before(i), 0)]
	case asModifier:
		return central < kindLike
	case asObject:
		return central < 0.6
	case asOther:
		return !attributes["origin"][t.stem] && !r.leadsOn(i)
	}
	return false
}

// isBareMost finds a "the most" that doesn't say of what.
func (r Reading) isBareMost(i int) bool {
	if r.at(i) == "the" {
		i++
	}
	return (r.at(i) == "most" || r.at(i) == "least") && (!r.isWord(i+1) || prepositions[r.at(i+1)] || r.at(i+1) == "overall")
}

// isFieldName leaves out the "game" of game_type, and the plural after a value: "blogging platforms".
func (r Reading) isFieldName(i int, central float32) bool {
	return !r.held[max(r.before(i), 0)] && slices.ContainsFunc(r.columns, func(c *column) bool {
		isHead := c.Type != field.Boolean && c.Type != field.Text && len(c.words) > 0 && c.words[len(c.words)-1].stem == r.Tokens[i].stem
		return isHead && (central < 0.75 || len(c.words) == 1 && c.hasValues())
	})
}

func (r Reading) hasNounBefore(i int) bool {
	for j := range i {
		if r.nouns[j] && !r.inAside(j) {
			return true
		}
	}
	return false
}

// leadsOn reports whether a verb is tied to words that are accounted for, as in "ranks highest".
func (r Reading) leadsOn(i int) bool {
	next := r.after(i)
	for next < i+4 && r.isWord(next) && !r.used[next] && r.isIdle(next) && !connectives[r.at(next)] {
		next++
	}
	return r.isWord(next) && r.used[next] && r.at(next) != "how" && r.at(next) != "count" || graded(r.at(r.before(i)), "est") != nil || r.at(r.before(i)) == "recently"
}

// hasSubjectBefore reports whether the clause has already named the documents, and gone on to say something of them.
func (r Reading) hasSubjectBefore(i int) bool {
	for j := i - 2; j >= 0 && r.Tokens[j].clause == r.Tokens[i].clause; j-- {
		if isSubject := r.nouns[j] || slices.ContainsFunc(r.taken, func(o *option) bool { return o.plural && o.to == j+1 }); isSubject && !r.held[r.before(i)] && !r.used[r.before(i)] && !connectives[r.at(i-1)] && r.at(i-1) != "which" && r.at(i-1) != "what" {
			return true
		}
	}
	return false
}

// kindLike is the centrality from which a word may name the corpus's kind of document.
const kindLike = 0.4

func (r Reading) repeatsNoun(i int) bool {
	for j := range i {
		if r.nouns[j] && r.Alike(r.meaning(i), r.meaning(j)) > closeMeaning || r.nouns[j] && r.Tokens[j].stem == r.Tokens[i].stem {
			return true
		}
	}
	return false
}

func isAttribute(stem string) bool {
	for name, stems := range attributes {
		if stems[stem] && name != "origin" {
			return true
		}
	}
	return false
}

// isOtherEvent finds "created" where the only date that is used is of updates.
func (r Reading) isOtherEvent(i int) bool {
	named := slices.ContainsFunc(events[:], func(event string) bool { return attributes[event][r.Tokens[i].stem] })
	return named && isParticiple(r.at(i)) && slices.ContainsFunc(r.columns, func(c *column) bool {
		return c.temporal && r.uses(c) && slices.ContainsFunc(events[:], func(event string) bool { return c.attributes[event] })
	})
}

// asideIsNeeded reports whether the request has no subject but what an aside with no condition says.
func (r Reading) asideIsNeeded(i int) bool {
	for _, o := range r.taken {
		if r.inAside(o.from) && r.Tokens[o.from].clause == r.Tokens[i].clause && slices.ContainsFunc(r.Tokens, func(t Token) bool { return t.clause == r.Tokens[i].clause && speakers[t.Text] }) {
			return false
		} else if r.Tokens[o.from].clause == r.Tokens[i].clause {
			return true
		}
	}
	return len(r.taken) == 0 && !r.hasSubject() || r.pointsBack() && !slices.ContainsFunc(r.taken, func(o *option) bool { return r.inAside(o.from) })
}

func (r Reading) hasSubject() bool {
	for i := range r.Tokens {
		if !r.inAside(i) && (recordNouns[r.at(i)] || r.centrality(i) > 0.5 && r.namesAny(i) == 0 && !r.isGrammar(i)) {
			return true
		}
	}
	return false
}

// partOf also returns the condition that a link leads to.
func (r Reading) partOf(i int) (string, *option) {
	w, before := r.at(i), r.before(i)
	start := before
	for determiners[r.at(start)] {
		start--
	}
	previous := r.at(before)
	afterNoun := r.isWord(before) && (r.held[before] || r.nouns[before] || recordNouns[previous] || pronouns[previous] || auxiliaries[previous] || previous == "that" || previous == "which" && r.nouns.any() || previous == "not" || previous == "and" || previous == "but" || previous == "to")
	next := r.after(i)
	for next < min(i+4, len(r.Tokens)) && !r.held[next] && (isFunction(r.at(next)) && !auxiliaries[r.at(next)] && r.at(next) != "that" && r.at(next) != "with" || r.used[next] && !mentionVerbs[r.at(next)] || fillers[r.at(next)] && r.at(next+1) != "a") {
		next = r.after(next)
	}
	var ahead, behind *option
	for _, o := range r.taken {
		if o.from == next && r.Tokens[o.from].clause == r.Tokens[i].clause {
			ahead = o
		} else if o.to == before+1 {
			behind = o
		}
	}
	verbal := isParticiple(w) || afterNoun && (behind == nil || r.centrality(i) < 0.6 && (behind.plural || r.Tokens[before].Capital && !isPlural(w) && ahead != nil))
	switch lead := r.at(start); {
	case r.inAside(i) && r.centrality(i) < 0.5 && ahead == nil && behind == nil:
		return asRemark, nil
	case !r.used.overlaps(0, i) && slices.ContainsFunc(r.Tokens[:i], func(t Token) bool { return t.Text == "my" || t.Text == "our" }) && ahead == nil:
		return asRemark, nil
	case ahead != nil && verbal && (afterNoun || next > r.after(i)):
		return asLink, ahead
	case behind != nil && isParticiple(w) && (!isPlural(previous) || r.Tokens[before].Capital):
		return asLink, behind
	case (lead == "in" || lead == "on") && (previous == "the" || previous == "this" || previous == "our" || previous == "your") && !r.isWord(i+1) && !isPlural(w):
		return asSetting, nil
	case !r.endsNounPhrase(i) && !afterNoun:
		return asModifier, nil
	case (r.nouns.any() || r.held.overlaps(0, i) || r.at(start) == "on") && (prepositions[lead] && lead != "of" && lead != "among" || auxiliaries[lead] && start < before && lead != "is" && lead != "are" && lead != "was" && lead != "were") || lead == "about" || lead == "with" || r.Work.Args.Op != "group_by" && (previous == "most" || previous == "fewest" || previous == "least"):
		return asObject, nil
	case start < before && r.free(start) && !r.isIdle(start), !verbal && r.hasSubjectBefore(i):
		return asObject, nil
	case !verbal:
		return asNoun, nil
	}
	return asOther, nil
}

const (
	linkSample   = 200
	linkEvidence = 5
)

// contradicts asks the corpus whether a link leads to a field. Where texts say "painted by X", and X
// is a value of the field but not that document's own, the link means something else.
func (r Reading) contradicts(i int, o *option) bool {
	link := text.Key(r.span(i, o.from))
	holders, err := r.Filter(r.All, toolbox.Condition{Op: "contains", Value: link})
	if err != nil {
		return false
	}
	own, others := 0, 0
	for _, record := range holders.Set.Records[:min(len(holders.Set.Records), linkSample)] {
		_, rest, _ := strings.Cut(text.Key(text.Clip(r.Body(record), 2000)), link+" ")
		words := wordsOf(text.Clip(rest, 60))
		codes, _ := o.column.Codes(int(record))
		for n := min(len(words), 4); n > 0; n-- {
			refs := r.values.byKey[squash(words[:n], false)]
			if at := slices.IndexFunc(refs, func(ref valueRef) bool { return ref.column == o.column && ref.how == asIs }); at < 0 {
				continue
			} else if slices.Contains(codes, uint32(refs[at].code)) {
				own++
			} else {
				others++
			}
			break
		}
	}
	return others >= linkEvidence && others > own
}
