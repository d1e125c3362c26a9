package catalog

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	separators     = "\t;,|"
	sampledRows    = 60
	sampledBytes   = 4 << 20
	maxHeaderBytes = 200
	maxTableWidth  = 4096
)

// These headers have a meaning, so they are known in any case. Their cells stay strings.
var knownHeaders = text.SetOf("id _id title name group text body content abstract description")

// table is a CSV or TSV file.
type table struct {
	text      string
	separator rune
	lenient   bool // stray quotes within cells are allowed
	width     int  // the number of cells in most rows, or 0 if it is unknown
	header    []string
	rows      []row
	pacer     *pace.Pacer
}

type row struct {
	line  int
	cells []string
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// tableOf returns nil for text that is no table.
func tableOf(s string) *table {
	if !strings.Contains(s, "\n") {
		s = strings.ReplaceAll(s, "\r", "\n")
	}
	// Excel reads a first line of this form, and some programs write one for it.
	first, _, _ := strings.Cut(s, "\n")
	if named, found := strings.CutPrefix(strings.Trim(first, "\"\r"), "sep="); found && len(named) == 1 && named != `"` {
		return &table{text: withoutComments(s[len(first):]), separator: rune(named[0])}
	}
	s = withoutComments(s)
	single, ofNumbers := oneColumn(s)
	if ofNumbers {
		return single // its commas are inside numbers, and separate nothing
	}
	var best *table
	var most int
	for _, separator := range separators {
		sample := table{text: text.Clip(s, sampledBytes), separator: separator, lenient: true}
		// Any other fault only ends the sample. A table that is too wide is refused when it is read.
		if err := sample.split(sampledRows, true); errors.Is(err, fault.Limit) && best == nil && len(sample.rows) == 0 {
			best = &table{text: s, separator: separator}
		}
		widths := map[int]int{}
		for _, r := range sample.rows {
			width := len(r.cells)
			widths[width]++
			// A separator that gives rows of equal width beats one that gives wide rows, since prose has many commas.
			if score := widths[width]*maxTableWidth + min(width, maxTableWidth-1); width > 1 && 2*widths[width] >= len(sample.rows) && score > most {
				best, most = &table{text: s, separator: separator, width: width}, score
			}
		}
	}
	return cmp.Or(best, single)
}

// split reads up to limit rows that aren't empty, and keeps them or only counts them.
func (t *table) split(limit int, keep bool) error {
	reader := csv.NewReader(strings.NewReader(t.text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = t.separator, t.lenient, -1, t.separator != '\t'
	t.rows = nil
	for count := 0; count < limit; {
		cells, err := reader.Read()
		switch malformed, _ := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, csv.ErrBareQuote):
			t.lenient = true
			return t.split(limit, keep)
		case malformed != nil:
			return fault.OnLine(malformed.StartLine, fault.Invalid.Errorf("a quoted cell of this row doesn't end where it should; is the file truncated, or a quote not doubled?"))
		case err != nil:
			return fault.Invalid.Errorf("the table can't be read: %v", err)
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		t.pacer.Add(pace.Item * len(cells))
		line, _ := reader.FieldPos(0)
		if r := (row{line, cells}); len(cells) > maxTableWidth {
			return fault.OnLine(line, fault.Limit.Errorf("the row has more cells than the limit of %d", maxTableWidth))
		} else if r.filled() > 0 {
			count++
			if keep {
				t.rows = append(t.rows, r)
			}
		}
	}
	return fault.Limit.Errorf("there are more rows than the limit of %d", limit)
}

// takeHeader takes the first row that is nearly as full as any. Those above it are a title.
func (t *table) takeHeader(c *Catalog) error {
	fullest, at := 0, 0
	for _, r := range t.rows[:min(len(t.rows), sampledRows)] {
		fullest = max(fullest, min(r.filled(), cmp.Or(t.width, maxTableWidth)))
	}
	for at < len(t.rows) && 4*t.rows[at].filled() < 3*fullest {
		at++
	}
	if at+1 == len(t.rows) && t.width > 1 {
		return fault.OnLine(t.rows[at].line, fault.Invalid.Errorf("not a catalog: if this line is a table's header, there are no rows below it"))
	} else if at+1 >= len(t.rows) {
		return fault.Invalid.Errorf(notACatalog)
	}
	top, seen := t.rows[at], text.Set{}
	if at > 0 {
		c.warn("line %d is taken for the header, and what is above it for a title", top.line)
	}
	for i, name := range top.cells {
		_, isFigure := field.ParseNumber(name, '.')
		_, isDay := field.ParseDate(name, false)
		if len(name) > maxHeaderBytes || isDay && (i == 0 || name[0] <= '9') || isFigure && len(name) != len("2024") {
			return fault.OnLine(top.line, fault.Invalid.Errorf("a table needs a header that names its columns, and %.40q is no name", name))
		}
		key := strings.ToLower(name)
		switch {
		case name == "":
			name = "column " + strconv.Itoa(i+1)
		case seen[key]:
			name = freeName(name, slices.Concat(top.cells, t.header))
			c.warn("two columns have the name %q, so column %d is called %q", top.cells[i], i+1, name)
		case knownHeaders[key]:
			name = key
		}
		seen[key], t.header = true, append(t.header, name)
	}
	t.rows = t.rows[at+1:]
	return t.checkRows(c, top)
}

// freeName numbers a name so that it is none of those taken.
func freeName(name string, taken []string) string {
	for n := 2; ; n++ {
		numbered := name + " " + strconv.Itoa(n)
		if !slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, numbered) }) {
			return numbered
		}
	}
}

func (t *table) checkRows(c *Catalog, top row) error {
	t.dropComments()
	for len(t.rows) > 1 && t.isFootnote(t.rows[len(t.rows)-1], top) {
		c.warn("line %d is taken for a footnote, and left out", t.rows[len(t.rows)-1].line)
		t.rows = t.rows[:len(t.rows)-1]
	}
	kept, warned := t.rows[:0], false
	for _, r := range t.rows {
		t.pacer.Add(pace.Item)
		if extra := (row{cells: r.cells[min(len(r.cells), len(t.header)):]}); extra.filled() > 0 {
			return fault.OnLine(r.line, fault.Invalid.Errorf("the row has %d cells, and the header %d; does a cell with %q in it lack its quotes?", len(r.cells), len(t.header), t.separator))
		} else if slices.Equal(r.cells, top.cells) {
			continue // a repeated header, from files that were joined
		}
		kept = append(kept, r)
		if len(r.cells) < top.filled() && !warned {
			warned = true
			c.warn("line %d has %d cells, and the header %d; the rest count as missing", r.line, len(r.cells), len(t.header))
		}
	}
	t.rows = kept
	return nil
}

// isFootnote finds a lone text below rows that all have more.
func (t *table) isFootnote(r, top row) bool {
	if r.filled() != 1 || top.filled() <= 2 {
		return false
	}
	note := strings.Join(r.cells, "")
	if len(r.cells) == 1 || namesSummary(note, nil) {
		return true
	}
	body := t.rows[:max(1, len(t.rows)-maxFooterRows)]
	bodyHasLoneCells := slices.ContainsFunc(body, func(above row) bool { return above.filled() == 1 })
	return strings.Contains(note, " ") && !isNumber(note) && !bodyHasLoneCells && !t.fitsColumn(note, slices.Index(r.cells, note))
}

// fitsColumn reports whether the last row's text is like those above it, as a name is whose other cells are still empty.
func (t *table) fitsColumn(cell string, column int) bool {
	if kind := t.kindOf(column); kind.mark != 0 || kind.isDate || strings.ContainsAny(cell, ":*©") {
		return false
	}
	words := len(strings.Fields(cell))
	return slices.ContainsFunc(t.rows, func(above row) bool {
		t.pacer.Add(pace.Item)
		return above.filled() > 1 && len(strings.Fields(above.cell(column))) >= words
	})
}

// renameRepeatedIDs makes an ordinary field of an id column that doesn't tell the rows apart.
func (t *table) renameRepeatedIDs(c *Catalog) {
	for column, name := range t.header {
		if name != "id" && name != "_id" {
			continue
		}
		seen := text.Set{}
		for _, r := range t.rows {
			t.pacer.Add(pace.Item)
			id := r.cell(column)
			if seen[id] && id != "" {
				renamed := originalID
				if slices.Contains(t.header, renamed) {
					renamed = freeName(renamed, t.header)
				}
				t.header[column] = renamed
				c.warn("line %d: the id %.60q occurs twice, so the rows are numbered, and the column is called %q", r.line, id, t.header[column])
				break
			}
			seen[id] = true
		}
	}
}

// mayHoldTools reports whether every column is one that a tool has.
func (t *table) mayHoldTools() bool {
	hasOtherColumns := slices.ContainsFunc(t.header, func(name string) bool { return !toolKeys[name] })
	return slices.Contains(t.header, "name") && len(t.header) > 1 && !hasOtherColumns
}
