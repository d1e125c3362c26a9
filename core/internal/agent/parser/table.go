package parser

import (
	"math"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// class is what a column holds, as far as its values show.
type class uint8

const (
	quantity  class = iota
	fraction        // numbers from 0 to 1
	zeroOrOne       // 0 or 1
	serial          // whole numbers that are all different and close together, as ids and ranks are
	year
	date
	boolean
	category // strings that repeat
	label    // strings that tell the rows apart
	list
	prose
	length   // of a list
	period   // a date's month or the like, to group by
	rowOrder // a row's place
)

const (
	sampledRows = 40
	proseBytes  = 60 // a mean length from which texts aren't values
	// Texts are read from each record's JSON, so a larger table's are only searched for words.
	maxTextRows = 20_000
)

var periodUnits = [...]string{"month", "quarter", "year", "day"}

// Table is what the parser knows of a corpus. It is safe for concurrent use.
type Table struct {
	*mention.Finder
	columns []*column
	values  valueIndex
	labels  text.Set  // the stems of the sources' labels
	centre  []float32 // the direction of the mean document
}

type column struct {
	*field.Column
	at        int // its place among the table's columns
	class     class
	unit      string  // of a period
	base      *column // the column that it is made from, or itself
	words     []word  // of its header
	vector    []float32
	low, high float64
	distinct  int
	isWhole   bool
	isName    bool // it holds the documents' names or ids
	isAddress bool // it holds URLs or ids, whose words mean little apart
	// place is 0 for the only column of its class, and otherwise 1.
	place key
	// isFirstName tells that no column before it names the documents, and wordiness how long its values are.
	isFirstName bool
	wordiness   key
	// values holds its strings, and meanings their vectors if they are few.
	values   []*value
	meanings [][]float32
}

// word is a word of a header or a value.
type word struct {
	text, stem string
	key        key
}

func wordOf(s string) word {
	stem := text.Stem(s)
	return word{s, stem, keyOf(stem)}
}

func (c *column) isQuantity() bool { return c.class <= serial || c.class == length }
func (c *column) isOrdered() bool  { return c.isQuantity() || c.isTime() || c.class == rowOrder }
func (c *column) isTime() bool     { return c.class == year || c.class == date }
func (c *column) isStored() bool   { return c.base == c && c.class != rowOrder }

// NewTable reads a corpus.
func NewTable(finder *mention.Finder) *Table {
	t := &Table{Finder: finder, labels: text.Set{}}
	for _, source := range t.Index.Sources {
		for _, s := range text.Words(catalog.Stem(source.Label)) {
			t.labels[text.Stem(s)] = true
		}
	}
	if t.Model != nil {
		t.centre = slices.Clone(t.Index.Centroid)
		vector.Normalize(t.centre)
	}
	places, _ := t.Column(toolbox.IDField + toolbox.NumberSuffix)
	numbered := places.Present == len(t.All.Records)
	for _, stored := range t.Columns {
		if t.isWorthReading(stored, numbered) {
			t.addColumn(stored)
		}
	}
	if numbered {
		t.addDerived(nil, places.Name, "row", rowOrder, "")
	}
	t.markNames()
	for _, c := range t.columns {
		c.place = flag(slices.ContainsFunc(t.columns, func(other *column) bool { return other != c && other.class == c.class && other.unit == c.unit }))
	}
	return t
}

func (t *Table) sample() []int32 {
	var records []int32
	for at := 0; at < len(t.All.Records); at += max(1, len(t.All.Records)/sampledRows) {
		records = append(records, t.All.Records[at])
	}
	return records
}

// holdsNames reports whether a column has each document's name.
func (t *Table) holdsNames(stored *field.Column) bool {
	return !slices.ContainsFunc(t.sample(), func(record int32) bool { return t.Value(stored, record) != any(t.Index.Names.At(int(record))) })
}

// isWorthReading leaves out the title where it only repeats another column, and ids that only number the rows.
func (t *Table) isWorthReading(stored *field.Column, numbered bool) bool {
	switch stored {
	case t.Columns[0]:
		return !numbered || t.Index.IDs.At(int(t.All.Records[0])) != "1"
	case t.Columns[1]:
		return !slices.ContainsFunc(t.Columns, func(other *field.Column) bool { return other != stored && t.holdsNames(other) })
	}
	return stored.Present > 0
}

func (t *Table) addColumn(stored *field.Column) {
	c := t.newColumn(stored, stored.Name)
	c.base = c
	switch stored.Type {
	case field.Boolean:
		c.class = boolean
	case field.Date:
		c.class = date
		for _, unit := range periodUnits {
			t.addDerived(c, c.Name, unit, period, unit)
		}
		t.addDerived(c, c.Name+toolbox.WeekdaySuffix, "weekday", period, "")
	case field.Number:
		c.class = c.numberClass()
	case field.List:
		c.class = list
		t.addValues(c)
		t.addDerived(c, c.Name+toolbox.LengthSuffix, c.Name, length, "")
	default:
		c.class, c.isAddress = prose, stored == t.Columns[0] || t.holdsURLs(stored)
		if stored.Type == field.Keyword || t.hasShortTexts(stored) {
			t.addValues(c)
			c.class = category
			if 10*c.distinct > 9*c.Present {
				c.class = label
			}
		}
	}
}

func (t *Table) holdsURLs(stored *field.Column) bool {
	urls, sample := 0, t.sample()
	for _, record := range sample {
		urls += int(flag(strings.Contains(text.Clip(t.Text(stored, record), len("https://")), "://")))
	}
	return 2*urls > len(sample)
}

func (t *Table) hasShortTexts(stored *field.Column) bool {
	isName := stored == t.Columns[0] || stored == t.Columns[1]
	bytes, sample := 0, t.sample()
	for _, record := range sample {
		bytes += len(t.Text(stored, record))
	}
	return isName || bytes < proseBytes*len(sample) && len(t.All.Records) <= maxTextRows
}

func (t *Table) newColumn(stored *field.Column, header string) *column {
	c := &column{Column: stored, at: len(t.columns), vector: t.Embed(text.Spell(header)), low: math.Inf(1), high: math.Inf(-1), isWhole: true}
	for _, s := range text.Words(strings.ReplaceAll(header, "%", " percent ")) {
		c.words = append(c.words, wordOf(s))
	}
	seen := map[float64]bool{}
	for _, x := range stored.Numbers {
		if !math.IsNaN(x) {
			seen[x], c.low, c.high, c.isWhole = true, min(c.low, x), max(c.high, x), c.isWhole && x == math.Trunc(x)
		}
	}
	c.distinct = len(seen)
	t.columns = append(t.columns, c)
	return c
}

func (t *Table) addDerived(base *column, name, header string, of class, unit string) {
	stored, _ := t.Column(name)
	c := t.newColumn(stored, header)
	c.base, c.class, c.unit = base, of, unit
	if base == nil {
		c.base = c
	}
}

func (c *column) numberClass() class {
	switch {
	case c.isWhole && c.low >= 1500 && c.high <= 2100:
		return year
	case c.isWhole && c.low == 0 && c.high == 1:
		return zeroOrOne
	case c.isWhole && c.distinct == c.Present && c.high-c.low < float64(2*c.Present):
		return serial
	case !c.isWhole && c.low >= 0 && c.high <= 1:
		return fraction
	}
	return quantity
}

// markNames finds the columns that stand for the documents: those that hold their names, or else the one that tells them all apart.
func (t *Table) markNames() {
	named := false
	for _, c := range t.columns {
		isUnique := c.class == label && c.distinct == len(t.All.Records)
		c.isName = c.isStored() && (isUnique || c.Column == t.Columns[0] || c.class == label && t.holdsNames(c.Column))
		if c.isName && !c.isAddress && !named {
			c.isFirstName, named = true, true
		}
		words := 0
		for _, v := range c.values {
			words += len(v.words)
		}
		c.wordiness = level(float32(words)/float32(max(1, len(c.values))), 1.5, 3, 6)
	}
}
