package catalog

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/text"
)

// asJSON gives the cells their types, and writes each row as an object on the row's own line.
func (t *table) asJSON(c *Catalog, types map[string]string) (string, error) {
	if strings.Count(t.text, "\n") >= MaxRecords {
		if err := t.split(MaxRecords, false); err != nil {
			return "", err
		}
	}
	if err := t.split(MaxRecords, true); err != nil {
		return "", err
	}
	t.joinHeaderRows(c)
	if err := t.takeHeader(c); err != nil {
		return "", err
	}
	t.dropUnitsRow(c)
	t.dropTotals(c)
	if !t.mayHoldTools() || !slices.Contains(t.header, "description") {
		t.renameRepeatedIDs(c)
	}
	readings, err := t.readings(c, types)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	out.Grow(t.jsonSize())
	line := 1
	for n, r := range t.rows {
		t.pacer.Add(pace.Item * len(r.cells))
		t.rows[n] = row{} // its memory is free for the rest of the JSON
		if at := slices.Index(t.header, "id"); at >= 0 && (at >= len(r.cells) || r.cells[at] == "") {
			return "", fault.OnLine(r.line, fault.Invalid.Errorf("the row has no id; give it one, or remove it"))
		}
		var record object
		for i, cell := range r.cells[:min(len(r.cells), len(t.header))] {
			record.cell(t.header[i], readings[i], cell)
		}
		out.WriteString(strings.Repeat("\n", r.line-line))
		out.WriteString(record.String())
		line = r.line
	}
	return out.String(), nil
}

// jsonSize estimates the size of the rows as JSON, so that a large table isn't copied as it grows.
func (t *table) jsonSize() (size int) {
	for _, r := range t.rows {
		size += len("{}\n")
		for i, name := range t.header {
			if cell := r.cell(i); cell != "" {
				size += len(name) + len(cell) + len(`"":"",`)
			}
		}
	}
	return min(size, MaxSourceBytes)
}

func cellValue(cell string) gjson.Result { return gjson.Result{Type: gjson.String, Str: cell} }

func (t *table) readings(c *Catalog, types map[string]string) ([]field.Reading, error) {
	findings, marks := make([]field.Finding, len(t.header)), map[string]bool{}
	for i, name := range t.header {
		profile := field.Profile{Name: name}
		profile.Given, _ = field.Given(types, name)
		if knownHeaders[name] && profile.Given.Type == "" {
			continue
		}
		if profile.Given.Type == "" || profile.Given.Type == field.Number {
			t.dropUnit(c, i, profile.Given.Type != "")
		}
		for _, r := range t.rows {
			if i < len(r.cells) {
				t.pacer.Add(pace.Item + len(r.cells[i]))
				profile.Add(cellValue(r.cells[i]), false, r.line)
			}
		}
		findings[i] = profile.Find(true)
		if findings[i].Type == field.Number && findings[i].Proven {
			marks[findings[i].Form] = true
		}
	}
	readings := make([]field.Reading, len(findings))
	for i, found := range findings {
		switch {
		case found.Doubt.Value == "":
		case found.Type == field.Number && len(marks) == 1:
			found.Form = map[bool]string{true: "comma", false: "point"}[marks["comma"]] // use the mark that the file's other columns prove
		case found.Type == field.Number && t.separator == ',' && len(marks) == 0 && !strings.Contains(found.Doubt.Value, ","):
			// Where commas separate the cells, a point is the decimal mark.
		case found.Type == field.Number && t.separator == ',' && len(marks) == 0:
			c.warn("line %d: %q in the field %q is read with a point for its decimal mark; if it has a comma, give the field the type number:comma", found.Doubt.Place, found.Doubt.Value, t.header[i])
		default:
			return nil, fault.OnLine(found.Doubt.Place, fault.Invalid.Errorf("%s", found.Ambiguity(t.header[i])))
		}
		readings[i] = found.Reading
		if found.Note != "" {
			c.warn("%s", found.Note)
		}
	}
	return readings, nil
}

// dropUnit leaves the numbers of a column whose cells all end in one unit, as in "12 km". The
// unit joins the column's name, unless the user has named that.
func (t *table) dropUnit(c *Catalog, column int, named bool) {
	unit := ""
	for _, r := range t.rows {
		t.pacer.Add(pace.Item)
		if column >= len(r.cells) || field.IsBlank(r.cells[column]) {
			continue
		}
		at := strings.LastIndexByte(r.cells[column], ' ')
		own := r.cells[column][max(at, 0):]
		unit = cmp.Or(unit, own)
		if !isNumber(r.cells[column][:max(at, 0)]) || own != unit || strings.ContainsAny(own, "0123456789$€£¥₹%") {
			return
		}
	}
	for _, r := range t.rows {
		if column < len(r.cells) && unit != "" {
			r.cells[column] = strings.TrimSuffix(r.cells[column], unit)
		}
	}
	if name := t.header[column]; unit != "" {
		if !slices.Contains(text.Words(name), strings.ToLower(unit[1:])) && !named {
			t.header[column] += " (" + unit[1:] + ")"
		}
		c.warn("the field %q is read as numbers of %q", t.header[column], unit[1:])
	}
}

// cell writes a cell as JSON has its type. One that isn't of that type stays a string.
func (o *object) cell(name string, reading field.Reading, cell string) {
	value := math.NaN()
	if reading.Type.Numeric() {
		value = reading.Scalar(cellValue(cell))
	}
	switch {
	case reading.Type == field.List && field.MayBeMissing(cell):
		o.text(name, cell)
	case reading.Type == field.List && len(reading.Items(cell)) == 0:
		o.raw(name, "[]")
	case reading.Type == field.List && (name == "vector" || name == "embedding"):
		o.raw(name, numberList(reading.Items(cell)))
	case reading.Type == field.List:
		o.texts(name, reading.Items(cell))
	case math.IsNaN(value):
		o.text(name, cell)
	case reading.Type == field.Date:
		o.text(name, field.FormatDate(value))
	case reading.Type == field.Boolean:
		o.raw(name, strconv.FormatBool(value == 1))
	case gjson.Valid(cell) && gjson.Parse(cell).Num == value:
		o.raw(name, cell) // this keeps every digit as it was written
	default:
		o.raw(name, field.FormatNumber(value))
	}
}

func numberList(items []string) string {
	for i, item := range items {
		if value, ok := field.ParseNumber(item, '.'); ok {
			items[i] = field.FormatNumber(value)
		} else {
			items[i] = string(gjson.AppendJSONString(nil, item))
		}
	}
	return "[" + strings.Join(items, ",") + "]"
}
