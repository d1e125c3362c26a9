package catalog

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	// noSeparator is a character that no text has, for a table of one column.
	noSeparator      = '\x1f'
	maxLoneNameWords = 6
)

func cellsIn(line string) []string {
	return strings.FieldsFunc(strings.TrimSpace(line), func(r rune) bool { return strings.ContainsRune(separators, r) })
}

func isNumber(s string) bool {
	_, withPoint := field.ParseNumber(s, '.')
	_, withComma := field.ParseNumber(s, ',')
	return withPoint || withComma
}

// withoutComments empties the lines at the top that start with #, so that the rest keep their numbers.
func withoutComments(s string) string {
	rest, lines := s, 0
	for rest != "" {
		line, after, _ := strings.Cut(rest, "\n")
		next, _, _ := strings.Cut(after, "\n")
		if len(cellsIn(line)) > 0 && !isComment(line, next) {
			break
		}
		rest, lines = after, lines+1
	}
	if lines == 0 {
		return s
	}
	return strings.Repeat("\n", lines) + rest
}

// isComment tells a comment from a header whose first name starts with #, by the line after it.
func isComment(line, next string) bool {
	cells, below := cellsIn(line), cellsIn(next)
	if !strings.HasPrefix(line, "#") || len(cells) == 1 {
		return strings.HasPrefix(line, "#")
	}
	if !strings.HasPrefix(line, "# ") {
		return strings.HasPrefix(line, "##")
	}
	return strings.HasPrefix(next, "#") || len(below) < len(cells) || !slices.ContainsFunc(below, isNumber)
}

// isComment finds a comment among the rows of a table. A row can also start with #, as a colour does.
func (r row) isComment(width int) bool {
	isShort := len(r.cells) < width || r.filled() == 1
	return isShort && strings.HasPrefix(r.cells[0], "# ") || len(r.cells) == 1 && width > 1 && strings.HasPrefix(r.cells[0], "#")
}

// dropComments leaves out the comments among the rows. One whose commas make it as wide as a row is known
// by its words where the other rows have numbers.
func (t *table) dropComments() {
	isMarked := func(r row) bool {
		return strings.HasPrefix(r.cells[0], "# ") && !slices.ContainsFunc(r.cells, isNumber)
	}
	hasNumbers := false
	if slices.ContainsFunc(t.rows, isMarked) {
		for column := range t.header {
			hasNumbers = hasNumbers || t.kindOf(column).mark != 0
		}
	}
	t.rows = slices.DeleteFunc(t.rows, func(r row) bool {
		return r.isComment(len(t.header)) || hasNumbers && isMarked(r) && r.filled() >= len(t.header)
	})
}

// joinHeaderRows makes one header of two rows with merged cells, as where "Sales" spans "Q1" and "Q2".
func (t *table) joinHeaderRows(c *Catalog) {
	for at := 0; at+2 < len(t.rows) && at <= someRows; at++ {
		if names := joinedNames(t.rows[at].cells, t.rows[at+1].cells, t.rows[at+2].cells); names != nil {
			c.warn("lines %d and %d are taken for one header", t.rows[at].line, t.rows[at+1].line)
			t.rows[at+1].cells = names
			t.rows = slices.Delete(t.rows, at, at+1)
			return
		}
	}
}

// joinedNames returns nil unless one name spans both rows, and another spans columns that have names below it and then numbers.
func joinedNames(upper, lower, values []string) (names []string) {
	if len(upper) != len(values) || len(lower) != len(values) || slices.ContainsFunc(upper, isNumber) || slices.ContainsFunc(lower, isNumber) {
		return nil
	}
	above, spansRows, spansColumns := "", false, false
	for i, name := range lower {
		if upper[i] != "" {
			above, spansRows = upper[i], spansRows || name == ""
		} else {
			spansColumns = spansColumns || name != "" && i > 0 && lower[i-1] != "" && above != "" && isNumber(values[i])
		}
		if name == "" {
			names = append(names, upper[i])
		} else {
			names = append(names, strings.TrimSpace(above+" "+name))
		}
	}
	if !spansRows || !spansColumns {
		return nil
	}
	return names
}

// dropUnitsRow leaves out a first row that has a unit above columns of numbers, and nothing else but notes in brackets.
func (t *table) dropUnitsRow(c *Catalog) {
	if len(t.rows) < someRows {
		return
	}
	first, units := t.rows[0], 0
	for column, cell := range first.cells {
		if field.IsBlank(cell) {
			continue
		}
		kind := t.kindOf(column)
		_, isFigure := figureIn(cell, kind.mark)
		switch {
		case kind.mark != 0 && !isFigure && !isNumber(cell):
			units++
		case kind.isDate && !isDate(cell):
		case !strings.HasPrefix(cell, "(") && !strings.HasPrefix(cell, "[") || isNumber(cell):
			return
		}
	}
	if units > 0 && len(t.header) > 1 {
		c.warn("line %d is taken for a row of units, and left out", first.line)
		t.rows = t.rows[1:]
	}
}

// oneColumn returns s as a table if it is a name above some lines, and whether those are all numbers.
func oneColumn(s string) (t *table, ofNumbers bool) {
	name, rest, _ := strings.Cut(strings.TrimSpace(text.Clip(s, sampledBytes)), "\n")
	name = strings.TrimSpace(name)
	isQuoted := strings.HasPrefix(name, `"`) && strings.Count(name, `"`) == 2 && strings.HasSuffix(name, `"`)
	isName := !strings.ContainsAny(name, separators+"<>{}=:") && !strings.HasSuffix(name, ".") && len(strings.Fields(name)) <= maxLoneNameWords
	if rest == "" || !isQuoted && !isName {
		return nil, false
	}
	t = &table{text: s, separator: noSeparator, width: 1}
	if isQuoted || strings.Contains(rest, "\n\"") || rest[0] == '"' {
		t.separator = ','
	}
	lines := strings.SplitN(rest, "\n", sampledRows+1)
	return t, !slices.ContainsFunc(lines[:min(len(lines), sampledRows)], func(line string) bool {
		line = strings.TrimSpace(line)
		return !field.IsBlank(line) && !isNumber(line)
	})
}
