package catalog

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/text"
)

// originalID is the field that holds ids which don't tell the documents apart.
const originalID = "original id"

// numberRepeatedDocuments numbers all documents if two have one id, as is done for the rows of a table.
func (c *Catalog) numberRepeatedDocuments() {
	seen := make(text.Set, len(c.Records))
	at := slices.IndexFunc(c.Records, func(record Record) bool {
		c.pacer.Add(pace.Item)
		isRepeated := seen[record.ID]
		seen[record.ID] = true
		return isRepeated
	})
	if at < 0 {
		return
	}
	c.warn("line %d: the id %.60q occurs twice, so the documents are numbered, and their ids are in the field %q",
		lineOf(c.text, c.Records[at].offset), c.Records[at].ID, originalID)
	c.Numbered = true
	for i := range c.Records {
		c.pacer.Add(len(c.Records[i].JSON))
		c.Records[i].ID = strconv.Itoa(i + 1)
		c.Records[i].JSON = withIDRenamed(gjson.Parse(c.Records[i].JSON))
	}
}

func withIDRenamed(document gjson.Result) string {
	var names []string
	for key := range members(document) {
		names = append(names, key.Str)
	}
	var out object
	for key, value := range members(document) {
		name := key.Str
		if name == "id" || name == "_id" {
			name = originalID
			if slices.Contains(names, name) {
				name = freeName(name, names)
			}
			names = append(names, name)
		}
		out.raw(name, value.Raw)
	}
	return out.String()
}
