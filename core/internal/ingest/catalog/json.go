package catalog

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/text"
)

const jsonSpace = " \t\r\n\ufeff\u00a0"

// SplitJSON checks a text of one or more JSON objects or arrays, and returns them with their offsets.
func SplitJSON(s string) ([]gjson.Result, error) { return splitJSON(s, nil) }

func splitJSON(s string, pacer *pace.Pacer) ([]gjson.Result, error) {
	if at, found := surplusRecord(s, pacer); found {
		return nil, text.Locate(s, at, fault.Limit.Errorf("there are more records than the limit of %d", MaxRecords))
	}
	var values []gjson.Result
	for at := 0; ; {
		at = len(s) - len(strings.TrimLeft(s[at:], jsonSpace))
		if at == len(s) {
			break
		}
		if s[at] != '{' && s[at] != '[' {
			found, _, _ := strings.Cut(text.Clip(s[at:], 30), "\n")
			return nil, text.Locate(s, at, fault.Invalid.Errorf("expected a JSON object or array, found %q", strings.TrimSpace(found)))
		}
		end, tooDeep := valueEnd(s, at, MaxDepth)
		if tooDeep && isJSONPrefix(s[at:end]) {
			return nil, text.Locate(s, end, fault.Limit.Errorf("the JSON is nested deeper than the limit of %d levels", MaxDepth))
		}
		if !gjson.Valid(s[at:end]) {
			return nil, syntaxError(s, at, end)
		}
		values = append(values, gjson.Result{Type: gjson.JSON, Raw: s[at:end], Index: at})
		pacer.Add(end - at)
		at = end
	}
	if len(values) == 0 {
		return nil, fault.Invalid.Errorf("the file is empty")
	}
	return values, nil
}

// meansJSON reports whether a text is meant as JSON. That includes JSON below a comment,
// so that the error points at that line.
func meansJSON(s string) bool {
	s = strings.TrimLeft(s, jsonSpace)
	for strings.HasPrefix(s, "//") {
		_, s, _ = strings.Cut(s, "\n")
		s = strings.TrimLeft(s, jsonSpace)
	}
	return s == "" || s[0] == '{' || s[0] == '['
}

// surplusRecord finds the value that takes a list past MaxRecords, before memory is spent on those before it.
func surplusRecord(s string, pacer *pace.Pacer) (at int, found bool) {
	if len(s) <= len("{}")*MaxRecords {
		return 0, false
	}
	var counts [MaxDepth + 1]int
	for depth := 0; at < len(s) && depth >= 0 && depth < MaxDepth; at++ {
		switch s[at] {
		case '"':
			at = stringEnd(s, at)
		case '{', '[':
			pacer.Add(pace.Item)
			counts[depth]++
			if counts[depth] > MaxRecords {
				return at, true
			}
			depth++
			counts[depth] = 0
		case '}', ']':
			depth--
		}
	}
	return 0, false
}

// IsRecordJSON reports whether s is one JSON object that is safe to pass on as it is.
func IsRecordJSON(s string) bool {
	if !strings.HasPrefix(s, "{") {
		return false
	}
	end, _ := valueEnd(s, 0, 2*MaxDepth)
	return end == len(s) && gjson.Valid(s)
}

// valueEnd finds the end of a value by matching brackets. It runs before gjson, whose recursion has no bound of its own.
func valueEnd(s string, start, maxDepth int) (end int, tooDeep bool) {
	depth := 0
	for i := start; i < len(s); i++ {
		switch s[i] {
		case '"':
			// This is stringEnd, whose call would cost more in the module than a short string does.
			for i++; i < len(s) && s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
			if depth > maxDepth {
				return i, true
			}
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1, false
			}
		}
	}
	return len(s), false
}

func stringEnd(s string, quote int) int {
	i := quote + 1
	for i < len(s) && s[i] != '"' {
		if s[i] == '\\' {
			i++
		}
		i++
	}
	return i
}

// firstFault returns the offset and the cause of the first fault in s, or len(s) if s only ends early.
func firstFault(s string) (int, string) {
	err := json.NewDecoder(strings.NewReader(s)).Decode(new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return max(int(syntax.Offset)-1, 0), syntax.Error()
	}
	return len(s), ""
}

func isJSONPrefix(s string) bool {
	_, cause := firstFault(s)
	return cause == ""
}

func syntaxError(s string, start, end int) error {
	offset, cause := firstFault(s[start:end])
	if cause == "" {
		return text.Locate(s, len(strings.TrimRight(s, " \t\r\n")), fault.Invalid.Errorf(
			"the file ends inside the JSON value that starts on line %d; is it truncated?", lineOf(s, start)))
	}
	if began := lineOf(s, start); start > 0 && began != lineOf(s, start+offset) {
		return text.Locate(s, start+offset, fault.Invalid.Errorf("malformed JSON in the value that starts on line %d: %s", began, cause))
	}
	return text.Locate(s, start+offset, fault.Invalid.Errorf("malformed JSON: %s", cause))
}

func lineOf(s string, offset int) int { return text.NewLineCounter(s).At(offset) }

// object builds a JSON object.
type object struct{ json []byte }

func (o *object) key(name string) {
	separator := byte(',')
	if o.json == nil {
		separator = '{'
	}
	o.json = append(gjson.AppendJSONString(append(o.json, separator), name), ':')
}

func (o *object) raw(name, value string) {
	o.key(name)
	o.json = append(o.json, value...)
}

func (o *object) text(name, value string) {
	if value != "" {
		o.key(name)
		o.json = gjson.AppendJSONString(o.json, value)
	}
}

func (o *object) texts(name string, values []string) {
	if len(values) == 0 {
		return
	}
	o.key(name)
	separator := byte('[')
	for _, value := range values {
		o.json, separator = gjson.AppendJSONString(append(o.json, separator), value), ','
	}
	o.json = append(o.json, ']')
}

func (o *object) String() string {
	if o.json == nil {
		return "{}"
	}
	return string(o.json) + "}"
}

// members iterates over an object, and over nothing else; gjson would visit a scalar once.
func members(value gjson.Result) func(func(key, value gjson.Result) bool) {
	if !value.IsObject() {
		value = gjson.Result{}
	}
	return value.ForEach
}

// elements iterates over an array, and over nothing else.
func elements(value gjson.Result) func(func(key, value gjson.Result) bool) {
	if !value.IsArray() {
		value = gjson.Result{}
	}
	return value.ForEach
}
