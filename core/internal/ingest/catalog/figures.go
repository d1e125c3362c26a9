package catalog

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/text"
)

// These words never make a row a total by themselves. They lower the number of digits that must agree.
var summaryWords = text.SetOf(`total totals subtotal subtotals grandtotal sum summe gesamt gesamtsumme zwischensumme insgesamt
	totale totaal totalt totaux suma summa somme soma razem celkem toplam итого всего 合計 合计 小計 小计 总计 합계
	overall altogether average avg`)

// These are also common in names, as in "Minimum wage", so they count only alone or beside a column's name.
var statisticWords = text.SetOf("mean median minimum maximum count")

// figureRow is a row as the search for totals sees it.
type figureRow struct {
	row
	figures []float64 // one for each column of numbers; NaN where there is none
	gaps    string    // the columns in which it lacks what most rows have
	named   bool      // a cell names it as a total or a statistic
	spanned bool      // that word fills two cells, as a merged label does
	dated   bool
	isLast  bool // it is the table's last row, where most totals are
	labels  int  // how many different texts it has
}

// columnKind is what most cells of a column hold.
type columnKind struct {
	mark           byte // the decimal mark, if they are numbers
	isDate, isFull bool
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// figureIn reads a number, which may have a unit after it.
func figureIn(cell string, mark byte) (float64, bool) {
	value, ok := field.ParseNumber(cell, mark)
	if at := strings.LastIndexByte(cell, ' '); !ok && at > 0 && !isDate(cell) && !hasSummaryWord(cell) {
		return field.ParseNumber(cell[:at], mark)
	}
	return value, ok
}

func isDate(cell string) bool {
	_, monthFirst := field.ParseDate(cell, false)
	if monthFirst {
		return true
	}
	_, dayFirst := field.ParseDate(cell, true)
	return dayFirst
}

// labelWords returns a cell's words in lower case, or nil for a text that is too long for a label.
func labelWords(cell string) []string {
	const maxLabelBytes = 80
	if len(cell) > maxLabelBytes {
		return nil
	}
	return strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return r < 'a' })
}

func hasSummaryWord(cell string) bool {
	return slices.ContainsFunc(labelWords(cell), func(word string) bool { return summaryWords[word] || statisticWords[word] })
}

// namesSummary reports whether a cell is a label such as "North total" or "Median price".
func namesSummary(cell string, headerWords text.Set) bool {
	hasStatistic, hasOther := false, false
	for _, word := range labelWords(cell) {
		switch {
		case summaryWords[word]:
			return true
		case statisticWords[word]:
			hasStatistic = true
		case !headerWords[word]:
			hasOther = true
		}
	}
	return hasStatistic && !hasOther
}

func (t *table) kindOf(column int) columnKind {
	var rows, filled, withPoint, withComma, dates int
	for i := 0; i < len(t.rows); i += 1 + len(t.rows)/(10*sampledRows) {
		cell := t.rows[i].cell(column)
		t.pacer.Add(pace.Item)
		rows++
		if field.IsBlank(cell) {
			continue
		}
		_, point := figureIn(cell, '.')
		_, comma := figureIn(cell, ',')
		filled, withPoint, withComma, dates = filled+1, withPoint+oneIf(point), withComma+oneIf(comma), dates+oneIf(isDate(cell))
	}
	kind := columnKind{isDate: 2*dates > filled, isFull: 2*filled >= rows}
	switch {
	case 2*max(withPoint, withComma) <= filled:
	case withComma > withPoint || withComma == withPoint && t.separator == ';':
		kind.mark = ','
	default:
		kind.mark = '.'
	}
	return kind
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// figureRows returns the rows with their figures parsed, or nil for a table without numbers.
func (t *table) figureRows() []*figureRow {
	kinds, numeric := make([]columnKind, len(t.header)), 0
	for column := range kinds {
		kinds[column] = t.kindOf(column)
		numeric += oneIf(kinds[column].mark != 0)
	}
	if numeric == 0 {
		return nil
	}
	headerWords := text.Set{}
	for _, name := range t.header {
		for _, word := range labelWords(name) {
			headerWords[word] = true
		}
	}
	rows := make([]*figureRow, len(t.rows))
	for i, r := range t.rows {
		t.pacer.Add(pace.Item * len(kinds))
		rows[i] = &figureRow{row: r, isLast: i == len(t.rows)-1, figures: make([]float64, 0, numeric)}
		rows[i].read(kinds, headerWords)
	}
	return rows
}

func (r *figureRow) read(kinds []columnKind, headerWords text.Set) {
	lastLabel := ""
	for column, kind := range kinds {
		cell := r.cell(column)
		isLabel := !field.IsBlank(cell)
		isGap := !isLabel && (kind.mark == 0 || column == 0)
		switch {
		case kind.mark != 0:
			value, ok := figureIn(cell, kind.mark)
			if !ok {
				value, isGap = math.NaN(), isGap || isLabel
			}
			r.figures, isLabel = append(r.figures, value), isLabel && !ok
		case kind.isDate && isLabel:
			isGap = !isDate(cell)
			r.dated, isLabel = r.dated || !isGap, isGap
		}
		if isLabel {
			isGap = isGap || cell == lastLabel && r.labels == 1 && column == 1 // a repeated label, as in "All,All", counts as a gap
			named := namesSummary(cell, headerWords)
			r.spanned = r.spanned || named && cell == lastLabel
			r.named = r.named || named
			r.labels, lastLabel = r.labels+oneIf(cell != lastLabel), cell
		}
		if isGap && kind.isFull {
			r.gaps += strconv.Itoa(column) + " "
		}
	}
}

// precisionOf returns the significant digits of a figure, and the value of its last decimal place, such as 0.01.
func precisionOf(figure float64) (digits int, unit float64) {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(figure), 'f', -1, 64), ".")
	return len(strings.Trim(whole+fraction, "0")), math.Pow10(-len(fraction))
}
