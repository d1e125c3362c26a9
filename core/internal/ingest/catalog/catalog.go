// Package catalog turns sources into records, and records into the text that ranking reads.
package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/internal/charset"
)

// The limits on a source.
const (
	MaxSourceBytes = 1 << 30
	MaxRecordBytes = 4 << 20
	MaxNameBytes   = 1024
	MaxRecords     = 4_000_000
	MaxDepth       = 128
	maxWarnings    = 20
)

// Kind is the kind of a record.
type Kind uint8

// The kinds of record. Auto asks Read to tell from the content.
const (
	Auto Kind = iota
	Tool
	Document
)

// Record is one tool or document.
type Record struct {
	Kind   Kind
	ID     string
	Name   string
	Group  string // empty if the source gave none
	JSON   string // compact, and otherwise as it came
	Vector string // the caller's vector as a JSON array, if the record has one
	offset int
	tokens int // what Tokens returns, or 0 if that isn't known yet
}

// Catalog is what one source holds. Its strings may share the memory of the source.
type Catalog struct {
	Records  []Record
	Warnings []string
	Numbered bool // some records have only their position for an id
	text     string
	pacer    *pace.Pacer
}

// Read recognises a source by its content and returns its records. types holds the field types
// that the user gave, by name.
func (f File) Read(kind Kind, types map[string]string) (*Catalog, error) {
	data := f.Data
	if len(data) > MaxSourceBytes {
		return nil, fault.Limit.Errorf("the source has %d bytes, over the limit of 1 GiB", len(data))
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	if IsYAML(f.name(), decoded) {
		return nil, errYAML()
	}
	if start := strings.TrimLeft(decoded, jsonSpace); strings.HasPrefix(start, "```") {
		return nil, text.Locate(decoded, len(decoded)-len(start), fault.Invalid.Errorf("the file starts with a Markdown fence; remove the lines with ```"))
	}
	c := &Catalog{text: decoded, pacer: f.Pacer}
	if charset.IsWindows1252(data) {
		c.warn("it is read as Windows-1252; if its letters look wrong, save it as UTF-8")
	}
	if !meansJSON(decoded) {
		if t := tableOf(decoded); t != nil {
			t.pacer = f.Pacer
			if c.text, err = t.asJSON(c, types); err != nil {
				return nil, err
			}
			if kind == Auto && !t.mayHoldTools() {
				kind = Document
			}
		}
	}
	values, err := splitJSON(c.text, c.pacer)
	if err != nil {
		return nil, err
	}
	if len(values) == 1 && isOpenAPI(values[0]) {
		err = c.readOpenAPI(values[0], f)
	} else {
		err = c.readRecords(values, kind)
	}
	if err != nil {
		return nil, err
	}
	if len(c.Records) == 0 {
		c.warn("it holds no tools or documents")
	}
	return c, c.checkIDs()
}

// At adds to err the line of a record.
func (c *Catalog) At(record *Record, err error) error {
	return fault.OnLine(lineOf(c.text, record.offset), err)
}

func (c *Catalog) errorAt(value gjson.Result, code fault.Code, format string, args ...any) error {
	return fault.OnLine(lineOf(c.text, value.Index), code.Errorf(format, args...))
}

func (c *Catalog) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	switch {
	case len(c.Warnings) == maxWarnings:
		c.Warnings = append(c.Warnings, "further warnings are left out")
	case len(c.Warnings) < maxWarnings && !slices.Contains(c.Warnings, warning):
		c.Warnings = append(c.Warnings, warning)
	}
}

func (c *Catalog) add(from gjson.Result, record Record) error {
	switch {
	case len(record.JSON) > MaxRecordBytes:
		return c.errorAt(from, fault.Limit, "record %.60q has %d bytes, over the limit of 4 MiB", record.ID, len(record.JSON))
	case max(len(record.ID), len(record.Name), len(record.Group)) > MaxNameBytes:
		return c.errorAt(from, fault.Limit, "record %.60q has an id, name or group over the limit of %d bytes", record.ID, MaxNameBytes)
	}
	c.pacer.Add(len(record.JSON))
	record.offset = from.Index
	if compacted := compact(record.JSON); len(compacted) < len(record.JSON) {
		record.JSON, record.tokens = compacted, 0
	}
	c.Records = append(c.Records, record)
	return nil
}

// compact removes white space from JSON. It copies nothing if there is none, as is usual in JSON Lines.
func compact(json string) string {
	for i := 0; i < len(json); i++ {
		if json[i] == '"' {
			i = stringEnd(json, i)
		} else if json[i] <= ' ' {
			return section.String(pretty.UglyInPlace([]byte(json)))
		}
	}
	return json
}

func (c *Catalog) checkIDs() error {
	var ids section.Dictionary
	for i := range c.Records {
		c.pacer.Add(pace.Item)
		record := &c.Records[i]
		if first, isNew := ids.Add(record.ID); !isNew {
			line := lineOf(c.text, c.Records[first].offset)
			return c.At(record, fault.Invalid.Errorf("the id %q occurs twice, first on line %d", record.ID, line))
		}
	}
	return nil
}

// Stem returns a source's label without its extension. It is the group of records that have none.
func Stem(label string) string {
	if dot := strings.IndexByte(label, '.'); dot > 0 {
		return label[:dot]
	}
	return label
}
