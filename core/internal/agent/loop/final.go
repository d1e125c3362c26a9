package loop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// finalAnswer is an LLM's last reply, parsed.
type finalAnswer struct {
	answer    any
	cited     []int32 // it starts with the documents that the answer lists
	problem   string  // what the LLM should correct, if anything
	malformed bool    // the reply holds no JSON object with an answer
	prose     bool    // the answer was given in plain words
}

// maxBraces bounds the search of a reply for its object.
const maxBraces = 100

// findAnswerObject returns the last JSON object with an "answer", among whatever else a model says.
func findAnswerObject(reply string) string {
	end := len(reply)
	for range maxBraces {
		end = strings.LastIndex(reply[:end], "{")
		if end < 0 {
			break
		}
		object := gjson.Get("["+reply[end:], "0").Raw
		if catalog.IsRecordJSON(object) && gjson.Get(object, "answer").Exists() {
			return object
		}
	}
	return ""
}

func (e *Environment) parseFinal(reply string) (final finalAnswer) {
	object := findAnswerObject(reply)
	answer := gjson.Get(object, "answer")
	if !answer.Exists() {
		problem := fmt.Sprintf(`the reply %.100q is not a JSON object with "answer" and "citations"`, reply)
		return finalAnswer{malformed: true, problem: problem}
	}
	var unretrieved []string
	isCited := map[int32]bool{}
	cite := func(name string) (ids []string) {
		records := e.resolveCitation(name)
		if records == nil {
			unretrieved = append(unretrieved, name)
		}
		for _, record := range records {
			if !isCited[record] {
				isCited[record] = true
				ids = append(ids, e.Session.Index.IDs.At(int(record)))
				final.cited = append(final.cited, record)
			}
		}
		return ids
	}
	switch {
	case e.citableSet(answer.Str) != nil:
		final.answer = append([]string{}, cite(answer.Str)...)
	case answer.IsArray():
		final.answer = e.listAnswer(answer, cite)
	case answer.Type == gjson.Number && jsonio.String(answer.Num) != "null":
		final.answer = answer.Num
	case answer.Type != gjson.Null:
		final.answer = answer.String()
	}
	for _, citation := range gjson.Get(object, "citations").Array() {
		cite(citation.String())
	}
	if unretrieved != nil {
		final.problem = fmt.Sprintf("no tool retrieved %.60q by that id, so that can't be cited", unretrieved[:min(len(unretrieved), 10)])
	}
	return final
}

// listAnswer gives a list of documents as their ids, and a list of anything else as one string.
func (e *Environment) listAnswer(answer gjson.Result, cite func(string) []string) any {
	var items []string
	for _, item := range answer.Array() {
		items = append(items, item.String())
	}
	if len(items) > 0 && !slices.ContainsFunc(items, e.namesDocuments) {
		return strings.Join(items, "; ")
	}
	ids := []string{}
	for _, item := range items {
		ids = append(ids, cite(item)...)
	}
	return ids
}

// namesDocuments reports whether a name is a record's id or a set's handle.
func (e *Environment) namesDocuments(name string) bool {
	return e.recordsNamed(name) != nil || e.citableSet(name) != nil
}

// recordsNamed returns the records that have an id, or else the one with a source and an id, as previews write it.
func (e *Environment) recordsNamed(name string) (records []int32) {
	for id, more := name, true; more && records == nil; _, id, more = strings.Cut(id, toolbox.RefSeparator) {
		for record, end := e.Session.Index.WithID(id); record < end; record++ {
			if id == name || e.Session.Ref(int32(record)) == name {
				records = append(records, int32(record))
			}
		}
	}
	return records
}

// citableSet returns the set with a handle, or nil. "all" can be cited only after a call.
func (e *Environment) citableSet(name string) *toolbox.Set {
	set, err := e.Session.Set(name)
	if err == nil && (strings.HasPrefix(name, "s") || name == "all" && e.calls > 0) {
		return set
	}
	return nil
}

// resolveCitation returns nil unless a name stands for just one retrieved document, or is the handle of a set.
func (e *Environment) resolveCitation(name string) []int32 {
	retrieved := slices.DeleteFunc(e.recordsNamed(name), func(record int32) bool { return !e.retrieved[record] })
	if len(retrieved) == 1 {
		return retrieved
	}
	if set := e.citableSet(name); set != nil {
		return append([]int32{}, set.Records...)
	}
	return nil
}

// isProse reports whether a reply is an answer in plain words, and not a failed attempt at the JSON.
func isProse(reply string) bool {
	return text.Words(reply) != nil && !strings.HasPrefix(reply, "{") && !strings.Contains(reply, `"answer":`)
}

// parseProse takes a whole reply as the answer. A bare number, list, null or set's handle means what
// it would inside the JSON object.
func (e *Environment) parseProse(reply string) finalAnswer {
	if !gjson.Valid(reply) {
		reply = jsonio.String(reply)
	}
	final := e.parseFinal(`{"answer":` + reply + `}`)
	final.prose = true
	return final
}
