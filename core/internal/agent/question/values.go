package question

import (
	"slices"
	"strings"
	"sync"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	maxValueWords = 12
	// A field of at most this many values is a vocabulary, whose values have short forms and synonyms.
	vocabularySize  = 400
	rareWord        = 4 // its weight
	maxAlternatives = 40
)

// The ways in which words can stand for a value, the firmest first.
var matchNames = [...]string{"exact", "stem", "alias", "part", "initials", "words", "near spelling", "near meaning"}

const (
	asIs = iota
	asStem
	asAlias
	asPart
	asInitials
	asWords
	asNearSpelling
	asNearMeaning
)

type valueRef struct {
	column *column
	code   int32
	how    uint8
	size   uint8 // the value's number of words
}

type valueIndex struct {
	byKey  map[string][]valueRef // by squashed words, or stems after a space
	byStem map[string][]valueRef
	stems  []string // of vocabularies
}

func (l *Lexicon) addValues(c *column) {
	x := &l.values
	if x.byKey == nil {
		x.byKey, x.byStem = map[string][]valueRef{}, map[string][]valueRef{}
	}
	c.counts = make([]int32, c.Values.Len())
	for _, record := range l.All.Records {
		codes, _ := c.Codes(int(record))
		for _, code := range codes {
			c.counts[code]++
		}
	}
	for code := range int32(c.Values.Len()) {
		x.add(c, code)
	}
	c.meanings = sync.OnceValue(func() (all [][]float32) {
		for code := range c.Values.Len() {
			all = append(all, l.Embed(c.Values.At(code)))
		}
		return all
	})
}

func (x *valueIndex) add(c *column, code int32) {
	value := c.Values.At(int(code))
	words := wordsOf(text.Clip(value, 200))
	if len(words) == 0 || len(words) > maxValueWords {
		return
	}
	content := slices.DeleteFunc(slices.Clone(words), func(w Token) bool { return isFunction(w.Text) })
	put := func(into map[string][]valueRef, key string, how uint8) {
		if refs := into[key]; len(refs) == 0 || refs[len(refs)-1].column != c || refs[len(refs)-1].code != code {
			into[key] = append(refs, valueRef{c, code, how, uint8(len(content))})
		}
	}
	put(x.byKey, squash(words, false), asIs)
	put(x.byKey, " "+squash(words, true), asStem)
	isVocabulary := c.Values.Len() <= vocabularySize
	for _, w := range content {
		if isVocabulary && len(x.byStem[w.stem]) == 0 {
			x.stems = append(x.stems, w.stem)
		}
		put(x.byStem, w.stem, asWords)
	}
	name, qualifier := SplitTitle(value)
	if family, given, inverted := strings.Cut(value, ", "); inverted {
		put(x.byKey, " "+squash(wordsOf(given+" "+family), true), asAlias)
	}
	if base, found := strings.CutSuffix(value, ".0"); found {
		key := squash(wordsOf(base), false)
		put(x.byKey, key, asAlias)
		put(x.byKey, key[:max(0, len(key)-1)]+"v"+key[max(0, len(key)-1):], asAlias)
	}
	if qualifier != "" {
		put(x.byKey, " "+squash(wordsOf(name), true), asAlias)
		put(x.byKey, " "+squash(wordsOf(qualifier), true), asAlias)
	}
	if !isVocabulary {
		return
	}
	for _, part := range strings.FieldsFunc(strings.NewReplacer(" - ", ",", " and ", ",").Replace(name), func(r rune) bool { return strings.ContainsRune(",&/:>", r) }) {
		put(x.byKey, " "+squash(wordsOf(part), true), asPart)
	}
	if initials := ""; len(content) > 1 {
		for _, w := range content {
			initials += w.Text[:1]
		}
		put(x.byKey, initials, asInitials)
	}
}

func (q *Question) proposeValues() {
	if q.values.byKey == nil {
		return
	}
	for from := range q.Tokens {
		for to := from + 1; q.isWord(from) && to <= min(len(q.Tokens), from+2*maxValueWords); to++ {
			if q.isWord(to - 1) {
				q.proposeValue(from, to)
			} else if isOneOf(q.at(to-1), "?!;") {
				break
			}
		}
	}
}

func (q *Question) proposeValue(from, to int) {
	tokens := q.Tokens[from:to]
	key := squash(tokens, false)
	refs := slices.Concat(q.values.byKey[key], q.values.byKey[" "+squash(tokens, true)], q.values.byKey[" "+text.Stem(key)])
	if singular, isPlural := strings.CutSuffix(key, "s"); isPlural && len(singular) > 1 {
		for _, ref := range slices.Concat(q.values.byKey[singular], q.values.byKey[" "+singular]) {
			ref.how = max(ref.how, asStem)
			refs = append(refs, ref)
		}
	}
	loose, words := q.looseValues(from, to)
	refs = append(refs, loose...)
	if len(refs) == 0 && to-from <= 2 && words == to-from {
		refs = q.valuesByMeaning(from, to)
	}
	for _, c := range q.columns {
		var values []any
		var best valueRef
		var documents int32
		for _, ref := range refs {
			if ref.column != c || values != nil && ref.how > best.how {
				continue
			}
			if values == nil || ref.how < best.how {
				best, values, documents = ref, nil, 0
			}
			if value := any(c.Values.At(int(ref.code))); len(values) <= maxAlternatives && !slices.Contains(values, value) {
				values, documents = append(values, value), documents+c.counts[ref.code]
			}
		}
		if values != nil && len(values) <= maxAlternatives && q.mayName(from, to, best) && (best.how != asInitials || !q.isGrammar(from) || tokens[0].Capital && len(key) > 1) {
			q.describeValue(from, to, best, values, documents, words)
		}
	}
}

// mayName keeps ordinary words from the fields that hold names or ids, where some value has any word.
func (q *Question) mayName(from, to int, ref valueRef) bool {
	c, first := ref.column, q.Tokens[from]
	if c.Values.Len() <= vocabularySize && !c.isOfIDs() || q.naming(c, from-1) >= byShortForm || q.naming(c, from-2) >= byShortForm {
		return true
	}
	isOrdinary := func(t Token) bool {
		return t.kind != word || !t.Capital && (q.Weight(t.Text) < rareWord || q.Model != nil && q.Model.Knows(t.Text))
	}
	if c.isOfIDs() {
		return ref.how <= asAlias && (!isOrdinary(first) || q.Tokens[to-1].Capital) && (first.Capital || to-from > 1 || ref.how == asIs)
	}
	return ref.how == asIs && to-from > 1 || !isOrdinary(first) && !isOrdinary(q.Tokens[to-1])
}

// looseValues finds the values that have all of some words, or spellings near them.
func (q *Question) looseValues(from, to int) (refs []valueRef, words int) {
	if isFunction(q.at(from)) && q.at(from+1) != "-" || isFunction(q.at(to-1)) || to == from+1 && q.Tokens[from].kind == number {
		return nil, 0
	}
	for i := from; i < to; i++ {
		t := &q.Tokens[i]
		if t.kind == mark && !isOneOf(t.Text, "-&/") || t.Text == "or" {
			return nil, 0
		} else if t.kind == mark || isFunction(t.Text) {
			continue
		}
		own := q.values.byStem[t.stem]
		if len(own) == 0 && (!q.isGrammar(i) || to-from > 1) {
			own = q.nearSpellings(t, to-from > 1)
		}
		if words++; words == 1 {
			refs = slices.Clone(own)
			continue
		}
		kept := refs[:0]
		for _, ref := range refs {
			if at := slices.IndexFunc(own, func(other valueRef) bool { return other.code == ref.code && other.column == ref.column }); at >= 0 && int(ref.size) >= words {
				ref.how = max(ref.how, own[at].how)
				kept = append(kept, ref)
			} else if ref.how == asWords && len(t.Text) > 4 && int(ref.size) == words && len(refs) < vocabularySize && hasNearWord(ref, t.Text) {
				ref.how = asNearSpelling
				kept = append(kept, ref)
			}
		}
		refs = kept
	}
	return refs, words
}

func hasNearWord(ref valueRef, word string) bool {
	words := wordsOf(ref.column.Values.At(int(ref.code)))
	return text.WithinEdits(words[len(words)-1].Text, word, 1)
}

// nearSpellings finds "admin" in Administration, "romantic" in Romance, and typos.
func (q *Question) nearSpellings(t *Token, inPhrase bool) (refs []valueRef) {
	if t.kind != word {
		return nil
	}
	var stems []string
	for _, stem := range q.values.stems {
		shared := 0
		for shared < min(len(stem), len(t.stem)) && stem[shared] == t.stem[shared] {
			shared++
		}
		if shared == len(t.stem) && (shared >= 3 || inPhrase && shared == 2) || shared >= 4 && shared+1 >= min(len(stem), len(t.stem)) && shared+4 >= len(t.stem) {
			stems = append(stems, stem)
		}
	}
	if (len(t.Text) > 4 || inPhrase) && q.Index.Keywords.Term(t.Text) < 0 && (q.Model == nil || !q.Model.Knows(t.Text)) {
		if _, spelling := q.Index.Keywords.Nearest(t.Text); spelling != "" {
			stems = append(stems, text.Stem(spelling))
		} else if _, spelling = q.Index.Keywords.Nearest(t.stem); spelling != "" {
			stems = append(stems, text.Stem(spelling))
		}
	}
	for _, stem := range stems {
		for _, ref := range q.values.byStem[stem] {
			ref.how = asNearSpelling
			refs = append(refs, ref)
		}
	}
	return refs
}

const valueMeaning = 0.5

// valuesByMeaning finds "French" in France.
func (q *Question) valuesByMeaning(from, to int) (refs []valueRef) {
	if q.Model == nil || q.meaning(from) == nil || q.meaning(to-1) == nil || q.isGrammar(from) || q.isGrammar(to-1) {
		return nil
	}
	meaning := q.Embed(q.span(from, to))
	ref, alike := q.nearestValue(meaning)
	if alike < valueMeaning {
		return nil
	}
	// Each word must add something, or a value would swallow its neighbour.
	if other := ref.column.meanings()[ref.code]; to-from > 1 && alike < 0.1+max(q.Alike(q.meaning(from), other), q.Alike(q.meaning(to-1), other)) {
		return nil
	}
	return []valueRef{ref}
}

func (q *Question) nearestValue(meaning []float32) (nearest valueRef, most float32) {
	for _, c := range q.columns {
		if meaning == nil || !c.hasValues() || c.Values.Len() > vocabularySize {
			continue
		}
		for code, other := range c.meanings() {
			if alike := q.Alike(meaning, other); alike > most {
				nearest, most = valueRef{c, int32(code), asNearMeaning, 1}, alike
			}
		}
	}
	return nearest, most
}

// elsewhere is the share of the documents with a word that don't owe it to a value.
func (q *Question) elsewhere(i int, documents int32) float32 {
	term := q.Index.Keywords.Term(q.at(i))
	if term < 0 {
		return 1
	}
	return max(0, 1-float32(documents)/float32(max(1, len(q.Index.Keywords.AppendPostings(nil, term)))))
}

func (q *Question) describeValue(from, to int, best valueRef, values []any, documents int32, words int) {
	c := best.column
	where := toolbox.Condition{Field: c.Name, Op: "in", Value: values}
	if len(values) == 1 {
		where.Op, where.Value = "eq", values[0]
	}
	o := q.propose(isValue, from, to, c, where)
	s, first := &o.signals, &q.Tokens[from]
	o.firm, o.plural = best.how <= asAlias, best.how != asIs && isPlural(q.at(to-1)) && !q.Tokens[to-1].Capital
	s.Flag("value."+matchNames[best.how], true)
	s.Flag("value.firm", o.firm)
	s.Flag("value.of several words", words > 1 || o.firm && to-from > 1)
	s.Flag("value.capital", first.Capital)
	s.Flag("value.a plain word among names", to-from == 1 && !first.Capital && c.Values.Len() > vocabularySize)
	s.Add("value.documents", float32(num.Log(float64(1+documents))/num.Log(float64(2+len(q.All.Records)))))
	s.Flag("value.of a field of ids", c.isOfIDs())
	grammar, namesField := true, true
	for i := from; i < to; i++ {
		grammar = grammar && (!q.isWord(i) || q.isGrammar(i) || q.Tokens[i].kind == number || spelled[q.at(i)] > 0)
		namesField = namesField && q.namesAny(i) >= byShortForm
	}
	s.Flag("value.grammar", grammar && !first.Capital)
	s.Flag("value.grammar before a noun", grammar && !isFunction(first.Text) && q.isWord(q.after(to-1)) && !q.isGrammar(q.after(to-1)) && from > 0)
	s.Flag("value.opening verb", grammar && (from == 0 || !q.isWord(from-1)))
	s.Flag("value.names a field", namesField)
	s.Flag("value.in a mention", q.zoneAt(from) != nil)
	var named, other float32
	for i := from - 4; i < to+2; i++ {
		if strength := q.naming(c, i); i >= from && i < to || q.at(i) == "" {
			continue
		} else if named = max(named, strength); strength == 0 && (i == to || i < from && i >= from-2) {
			other = max(other, q.namesAny(i))
		}
	}
	s.Add("value.its field is named", named)
	s.Add("value.another field is named", other)
	if o.firm {
		return
	}
	s.Add("loose.share", min(1, float32(words)/float32(max(best.size, 1))))
	s.Flag("loose.many values", len(values) > 1)
	s.Flag("loose.a name in part", c.Values.Len() > vocabularySize && words < int(best.size))
	s.Flag("loose.grammar at an end", q.isGrammar(from) || q.isGrammar(to-1))
	if words == 1 {
		s.Flag("loose.one word as the noun", q.endsNounPhrase(from))
		elsewhere := q.elsewhere(from, documents)
		o.owned = best.how <= asWords && elsewhere < 0.3
		s.Add("loose.one central word", q.centrality(from))
		s.Add("loose.one word that others have", 2*elsewhere)
		s.Flag("loose.one word that leads its value", best.how == asPart || wordsOf(c.Values.At(int(best.code)))[0].stem == first.stem)
		s.Flag("loose.the short form of one of many words", best.how == asNearSpelling && best.size > 2)
		s.Flag("loose.one word of one value", len(values) == 1 && best.how <= asWords)
	}
	if best.how == asNearMeaning {
		s.Add("loose.meaning", 4*(q.Alike(q.Embed(q.span(from, to)), c.meanings()[best.code])-valueMeaning))
	}
}
