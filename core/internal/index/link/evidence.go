package link

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/text"
)

var (
	idWords = text.SetOf("id ids uuid guid uid sid gid slug sha arn identifier")
	// These words end the names of ids but also of other things, so they count only in a route's placeholder.
	keyWords = text.SetOf("key number name code")
	fillers  = text.SetOf("by all get api v unique valid specific specified given provided corresponding")
	// A search tool surely finds an id from a user's words. A list tool is weaker evidence.
	finderVerbs = map[string]float32{
		"search": 1, "find": 0.9, "lookup": 0.9, "resolve": 0.9, "autocomplete": 0.8, "query": 0.8, "list": 0.75, "browse": 0.6,
	}
	earlierCues = cuesOf("first", "after", "obtain", "prior", "returned", "from ", "require", "must ", "to get", "to find", " via ", "found ")
	laterCues   = cuesOf("instead", "then ", "rather", "unlike", "afterward", "similar", "prefer", "before ")
	beforeCues  = cuesOf("before this", "before calling this")
)

const collectionStrength = 0.65

func isNoun(word string) bool {
	return len(word) > 1 && !text.IsStop(word) && !idWords[word] && !fillers[word] && finderVerbs[word] == 0 && word[0] > '9'
}

func lastNoun(words []string) string {
	for i := len(words) - 1; i >= 0; i-- {
		if isNoun(words[i]) {
			return words[i]
		}
	}
	return ""
}

// needsOf lists the nouns whose ids a tool must be given.
func (f *Finder) needsOf(name []string, view *catalog.View) []string {
	var needs []string
	need := func(noun string) {
		if noun != "" && !slices.Contains(needs, f.stem(noun)) {
			needs = append(needs, f.stem(noun))
		}
	}
	owner, inRoute := "", text.Set{}
	for segment, rest := "", view.Path; rest != ""; {
		segment, rest, _ = strings.Cut(rest, "/")
		words := text.Words(segment)
		if !strings.HasPrefix(segment, "{") && !strings.HasPrefix(segment, ":") {
			owner = lastNoun(words)
		} else if n := len(words); n > 0 && (idWords[words[n-1]] || keyWords[words[n-1]]) {
			inRoute[strings.Trim(segment, "{}:")] = true
			if own := lastNoun(words[:n-1]); own != "" {
				owner = own
			}
			need(owner)
		}
	}
	for _, param := range view.Params {
		if param.Required && !inRoute[param.Name] {
			need(nounOfParam(param, name))
		}
	}
	if len(view.Params) == 0 && view.Path == "" {
		need(nounInProse(view.Description))
	}
	return needs
}

func nounOfParam(param catalog.Param, toolName []string) string {
	words := text.Words(param.Name)
	switch n := len(words); {
	case n == 0:
	case idWords[words[n-1]] || idWords[words[0]]:
		if noun := lastNoun(words); noun != "" {
			return noun
		}
		return lastNoun(toolName)
	case strings.Contains(param.About, "ID") || strings.Contains(param.About, " id "):
		return lastNoun(slices.DeleteFunc(words, func(word string) bool { return keyWords[word] }))
	}
	return ""
}

// nounInProse reads "requires the order ID", for catalogs that come without schemas.
func nounInProse(description string) string {
	words := text.Words(text.Clip(description, 400))
	needed := false
	for i, word := range words {
		needed = needed || word == "by" || word == "given" || word == "using" || word == "needs" || strings.HasPrefix(word, "requir")
		if needed && idWords[word] {
			return lastNoun(words[:i])
		}
	}
	return ""
}

// suppliedBy returns the nouns whose ids a tool can find, and how surely. It is given the words of the tool's name.
func (f *Finder) suppliedBy(words []string, view *catalog.View) map[string]float32 {
	var strength float32
	for _, word := range words {
		strength = max(strength, finderVerbs[word])
	}
	gets := slices.Contains(words, "get")
	isCollection := strength == 0 && gets && strings.HasSuffix(lastNoun(words), "s")
	if isCollection {
		strength = collectionStrength
	}
	if strength == 0 && gets && slices.Contains(words, "by") && !idWords[words[len(words)-1]] {
		strength = collectionStrength // get_user_by_email
	}
	if strength == 0 {
		return nil
	}
	var nouns []string
	for _, word := range words {
		if isNoun(word) {
			nouns = append(nouns, word)
		}
	}
	if isCollection {
		nouns = nouns[len(nouns)-1:]
	}
	supplied := map[string]float32{}
	for _, output := range view.Outputs {
		if parts := text.Words(output); len(parts) > 1 && idWords[parts[len(parts)-1]] {
			supplied[f.stem(lastNoun(parts))] = strength * 0.6
		}
	}
	// In list_issue_comments the thing found is the last noun; in find_user_by_email, the one before "by".
	head := words
	if at := slices.IndexFunc(words, func(word string) bool { return word == "by" || word == "for" || word == "in" }); at > 1 {
		head = words[:at]
	}
	for _, noun := range nouns {
		share := 1 / (0.9 + float32(len(nouns))/10)
		if noun != lastNoun(head) {
			share /= 2
		}
		supplied[f.stem(noun)] = max(supplied[f.stem(noun)], min(strength*share, 1))
	}
	return supplied
}

// citationsOf lists the names in sentences such as "get the id from list_boards first".
func citationsOf(view *catalog.View) []string {
	names := appendCitations(nil, view.Description)
	for _, param := range view.Params {
		if param.Required {
			names = appendCitations(names, param.About)
		}
	}
	return names[:min(len(names), 4*maxNeeds)]
}

func appendCitations(names []string, prose string) []string {
	for prose != "" {
		var sentence string
		sentence, prose, _ = strings.Cut(prose, ". ")
		if !earlierCues.occurIn(sentence) || laterCues.occurIn(sentence) && !beforeCues.occurIn(sentence) {
			continue
		}
		for _, mention := range text.Mentions(nil, sentence) {
			names = append(names, mention.Text)
		}
	}
	return names
}
