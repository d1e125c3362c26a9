package catalog

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/pace"
)

// groupTotals finds rows such as "North total" that sum up the rows with that value, wherever those stand.
func (t *table) groupTotals(rows []*figureRow) map[*figureRow]verdict {
	found := map[*figureRow]verdict{}
	candidates := slices.DeleteFunc(slices.Clone(rows), func(r *figureRow) bool { return r.gaps == "" || r.dated })
	if len(candidates) == 0 || len(candidates) > maxGroups {
		return found
	}
	none := newTally(len(rows[0].figures))
	for column := range rows[0].cells {
		groups := t.groupsBy(rows, column)
		for _, r := range candidates {
			t.pacer.Add(pace.Item * len(groups))
			label := strings.Join(r.cells, "\n")
			for value, group := range groups {
				if group.rows > 1 && strings.Contains(label, value) && r.judge(r.compare(none, *group), false) == certain {
					found[r] = certain
				}
			}
		}
	}
	return found
}

// totalAmong finds a total of all rows in the middle of a table, where sorting a sheet can put it.
func (t *table) totalAmong(rows []*figureRow) map[*figureRow]verdict {
	all := newTally(len(rows[0].figures))
	for _, r := range rows {
		all.add(r)
	}
	own := newTally(len(all.sums))
	for _, r := range rows {
		t.pacer.Add(pace.Item)
		clear(own.sums)
		clear(own.sizes)
		clear(own.terms)
		own.add(r)
		// Every row is tried, so this needs stronger evidence than a total at the table's end.
		a := r.compare(own, all)
		isTelling := a.digits > someDigits || r.named && (r.gaps != "" || a.digits == someDigits)
		if a.terms >= someRows && isTelling && r.judge(a, true) == certain {
			return map[*figureRow]verdict{r: certain}
		}
	}
	return nil
}

// groupsBy adds up the full rows for each text in a column. It returns nil if there are too many.
func (t *table) groupsBy(rows []*figureRow, column int) map[string]*tally {
	groups := map[string]*tally{}
	for _, r := range rows {
		t.pacer.Add(pace.Item)
		value := r.cell(column)
		if r.gaps != "" || value == "" {
			continue
		}
		if groups[value] == nil {
			if len(groups) == maxGroups {
				return nil
			}
			groups[value] = new(newTally(len(r.figures)))
		}
		groups[value].add(r)
	}
	return groups
}

// statisticsAtEnd finds the last rows that hold a statistic of all before them, such as a mean or a maximum. Since
// an ordinary row can equal those, it must also be named as one, or stand beyond a total.
func (t *table) statisticsAtEnd(rows []*figureRow, totalLines []int) map[*figureRow]verdict {
	found := map[*figureRow]verdict{}
	for end := max(2, len(rows)-maxFooterRows); end < len(rows); end++ {
		before, first := rows[end-1].line, rows[end].line
		beyondTotal := slices.ContainsFunc(totalLines, func(line int) bool { return before < line == (line < first) })
		isSummary := func(r *figureRow) bool {
			hasOneLabel := len(r.cells) == len(r.figures)+1
			isApart := (r.gaps != "" || hasOneLabel) && (beyondTotal || r.named || rows[end].named)
			return isApart && !r.dated && r.isStatisticOf(rows[:end], beyondTotal, t.pacer)
		}
		if !slices.ContainsFunc(rows[end:], func(r *figureRow) bool { return !isSummary(r) }) {
			for _, r := range rows[end:] {
				found[r] = certain
			}
			break
		}
	}
	return found
}

func (r *figureRow) isStatisticOf(rows []*figureRow, beyondTotal bool, pacer *pace.Pacer) bool {
	agreeing := 0
	for column, figure := range r.figures {
		if math.IsNaN(figure) {
			continue
		}
		values, sum := make([]float64, 0, len(rows)), 0.0
		for _, other := range rows {
			if value := other.figures[column]; !math.IsNaN(value) {
				values, sum = append(values, value), sum+value
			}
		}
		n := len(values)
		if n < 2 {
			return false
		}
		order.Paced(pacer, values, cmp.Compare)
		statistics := []float64{sum}
		// A firm named Total can have the highest figure, so that word alone allows only a sum.
		if beyondTotal || !strings.Contains(strings.ToLower(strings.Join(r.cells, " ")), "total") {
			statistics = append(statistics, sum/float64(n), values[0], values[n-1], (values[n/2]+values[(n-1)/2])/2, float64(n))
		}
		_, unit := precisionOf(figure)
		// A total that was typed in may be a little out of date.
		isStale := r.named && r.gaps != "" && n >= someRows && math.Abs(figure-sum) <= math.Abs(sum)/10
		// A total whose label spans its cells may also cover rows that the table lacks.
		isStale = isStale || r.spanned && r.gaps != "" && figure > values[n-1]
		if !isStale && !slices.ContainsFunc(statistics, func(x float64) bool { return math.Abs(figure-x) <= unit*0.501 }) {
			return false
		}
		agreeing++
	}
	return agreeing > 0
}

func lineList(lines []int) string {
	var list []string
	for _, line := range lines[:min(len(lines), maxWarnings)] {
		list = append(list, strconv.Itoa(line))
	}
	if len(lines) > maxWarnings {
		list = append(list, "and more")
	}
	return strings.Join(list, ", ")
}
