package catalog

import "github.com/tidwall/gjson"

// cursor steps through an object or an array of JSON that has been checked. It serves the loops that run
// for every tool, where [members] would allocate a closure, and unescape values that nobody reads.
type cursor struct {
	key string // the current member's; empty in an array
	raw string // the current value

	json     string
	offset   int // of json in its source
	end      int // of the current value in json
	isObject bool
	escaped  bool // the last string that was passed has a backslash
}

// membersOf returns a cursor before an object's first member. Any other value has none.
func membersOf(json string) cursor {
	if json == "" || json[0] != '{' {
		return cursor{}
	}
	return cursor{json: json, end: 1, isObject: true}
}

// elementsOf returns a cursor before an array's first element. Any other value has none.
func elementsOf(json string) cursor {
	if json == "" || json[0] != '[' {
		return cursor{}
	}
	return cursor{json: json, end: 1}
}

// contentsOf returns a cursor for either an object or an array.
func contentsOf(json string) cursor {
	if c := membersOf(json); c.isObject {
		return c
	}
	return elementsOf(json)
}

// membersAt is membersOf for a value whose members must know their places in the source.
func membersAt(value *gjson.Result) cursor {
	c := membersOf(value.Raw)
	c.offset = value.Index
	return c
}

// elementsAt is elementsOf for a value whose elements must know their places in the source.
func elementsAt(value *gjson.Result) cursor {
	c := elementsOf(value.Raw)
	c.offset = value.Index
	return c
}

// next moves to the next member or element, and reports whether there is one.
func (c *cursor) next() bool {
	if c.isObject && c.advance() {
		c.key = c.text()
	}
	return c.advance()
}

// advance moves to the next key or value.
func (c *cursor) advance() bool {
	s, start := c.json, c.end
	for start < len(s) && (s[start] <= ' ' || s[start] == ',' || s[start] == ':') {
		start++
	}
	if start >= len(s) || s[start] == '}' || s[start] == ']' {
		return false
	}
	end := start + 1
	switch s[start] {
	case '"':
		for c.escaped = false; end < len(s) && s[end] != '"'; end++ {
			if s[end] == '\\' {
				c.escaped, end = true, end+1
			}
		}
		end = min(end+1, len(s))
	case '{', '[':
		end, _ = valueEnd(s, start, len(s))
	default:
		for end < len(s) && s[end] > ' ' && s[end] != ',' && s[end] != '}' && s[end] != ']' {
			end++
		}
	}
	c.raw, c.end = s[start:end], end
	return true
}

// text returns the current value if it is a string, and otherwise nothing.
func (c *cursor) text() string {
	switch {
	case c.raw[0] != '"' || len(c.raw) < len(`""`):
		return ""
	case c.escaped:
		return stringOf(c.raw)
	}
	return c.raw[1 : len(c.raw)-1]
}

// stringOf returns what a JSON string says. For any other value it returns nothing.
func stringOf(json string) string { return gjson.Parse(json).Str }

// value returns the current value.
func (c *cursor) value() gjson.Result {
	index := c.offset + c.end - len(c.raw)
	if c.raw[0] == '"' {
		return gjson.Result{Type: gjson.String, Raw: c.raw, Str: c.text(), Index: index}
	}
	value := gjson.Parse(c.raw)
	value.Index = index
	return value
}
