package catalog

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/pace"
)

// A row is a total if its figures are the sums of the rows on one side of it. Small numbers often add
// up by chance, so the more it looks like any other row, the more digits must agree.
const (
	someDigits = 3
	manyDigits = 6
	mostDigits = 5 // enough for a row that sums the whole table
	someRows   = 3
	manyRows   = 6
	longRows   = 12
	// Subtotals that look like any other row are believed only if they recur about this often.
	maxRowsPerSubtotal = 40
	// The rows that a total sums begin at the first row, or after an earlier total. This many such starts are tried.
	maxStarts = 32
	// Averages and other statistics are looked for only in this many last rows.
	maxFooterRows = 8
	maxGroups     = 1000
)

// tally is the running sum of some rows.
type tally struct {
	rows, plain int          // plain counts the rows with no gaps and no summary word
	sums, sizes []float64    // for each column; sizes are the sums of absolute values
	last        [][2]float64 // the two latest figures of each column, the latest first
	terms       []int        // how many figures of each column aren't zero
}

func newTally(columns int) tally {
	return tally{
		sums: make([]float64, columns), sizes: make([]float64, columns),
		last: make([][2]float64, columns), terms: make([]int, columns),
	}
}

func (t *tally) add(r *figureRow) {
	t.rows, t.plain = t.rows+1, t.plain+oneIf(!r.standsOut())
	for i, figure := range r.figures {
		if figure != 0 && !math.IsNaN(figure) {
			t.sums[i] += figure
			t.sizes[i] += math.Abs(figure)
			t.terms[i]++
			t.last[i] = [2]float64{figure, t.last[i][0]}
		}
	}
}

func (t tally) clone() tally {
	t.sums, t.sizes = slices.Clone(t.sums), slices.Clone(t.sizes)
	t.last, t.terms = slices.Clone(t.last), slices.Clone(t.terms)
	return t
}

// standsOut reports whether a row looks unlike the data: it has a summary word, or lacks cells that most rows have.
func (r *figureRow) standsOut() bool { return r.named || r.gaps != "" }

// shape returns a key that is equal for rows with the same gaps, if both or neither have a summary word.
func (r *figureRow) shape() string { return r.gaps + strings.Repeat("named", oneIf(r.named)) }

// agreement is how well the figures of a row agree with those of other rows.
type agreement struct {
	sums, means, misses int  // how many figures equal their column's sum, its mean, or neither
	digits, meanDigits  int  // the digits of the sums and means that agree, less those that could agree by chance
	copies              int  // how many of the sums have only one term
	terms               int  // the most terms that any of the sums has
	wanders             bool // a sum has terms of both signs, so it is likelier to equal a figure by chance
}

// compare checks a row's figures against those of the rows that were added between two tallies.
func (r *figureRow) compare(from, to tally) (a agreement) {
	for i, figure := range r.figures {
		sum, terms := to.sums[i]-from.sums[i], to.terms[i]-from.terms[i]
		if math.IsNaN(figure) || figure == 0 && sum == 0 {
			continue
		}
		mean := sum / float64(max(terms, 1))
		nearMean := r.standsOut() && terms > 1 && math.Abs(figure-mean) <= 0.5
		if terms == 0 || figure == 0 || !nearMean && math.Abs(figure-sum) > 1+math.Abs(sum)/100 {
			a.misses++
			continue
		}
		digits, unit := precisionOf(figure)
		slack := num.Mul(math.Abs(sum), 1e-12)
		if r.standsOut() && (unit < 1 || r.named) { // each term may have been rounded
			slack += min(unit*math.Sqrt(float64(terms)), math.Abs(sum)/500)
		}
		switch {
		case math.Abs(figure-sum) <= slack:
			a.copies += oneIf(terms == 1)
			a.sums, a.terms = a.sums+1, max(a.terms, terms)
			a.wanders = a.wanders || to.sizes[i]-from.sizes[i] > 1.2*math.Abs(sum)
			if terms > 1 {
				a.digits += tellingDigits(figure, to.last[i])
			}
		case nearMean && math.Abs(figure-mean) <= unit*0.501:
			// A year or a fixed price is its own mean in every row, so those digits show nothing.
			isConstant := unit == 1 || figure == to.last[i][0]
			a.means, a.meanDigits = a.means+1, a.meanDigits+digits*oneIf(!isConstant)
		default:
			a.misses++
		}
	}
	return a
}

// tellingDigits counts the digits of a sum in the largest step that it shares with two of its terms.
// Round figures easily add up: 1250 after 400 and 250 is only 25 steps of 50.
func tellingDigits(sum float64, terms [2]float64) int {
	if sum == terms[0] { // the other terms cancel out
		return 0
	}
	const smallestStep = 1e-6
	steps := func(figure float64) float64 { return math.Round(math.Abs(figure) / smallestStep) }
	shared := steps(sum)
	for _, term := range terms {
		for rest := steps(term); rest > 0; {
			shared, rest = rest, math.Mod(shared, rest)
		}
	}
	return len(strconv.FormatFloat(steps(sum)/max(shared, 1), 'f', 0, 64))
}

type verdict int

const (
	ordinary verdict = iota
	// repeats is for a row that copies one other row, or agrees as weakly. It is a total only if
	// another row of its shape has stronger evidence.
	repeats
	// likely is for a row that is a total if most rows of its shape are.
	likely
	certain
)

// judge decides on a row, given whether the rows that it agrees with are the whole table.
func (r *figureRow) judge(a agreement, whole bool) verdict {
	switch {
	case !r.standsOut():
		return r.judgePlain(a, whole)
	case a.sums == 0:
		isMean := a.means > 0 && a.misses == 0 && r.gaps != "" && (r.named || whole && a.meanDigits > someDigits)
		return certain * verdict(oneIf(isMean))
	case !r.named && a.misses >= a.sums && a.digits <= someDigits:
		return ordinary
	case r.named && (r.gaps != "" && (a.terms > 1 || whole) || whole && a.terms > 1):
		return certain
	case a.terms > 1 && whole && r.isBeyondChance(a):
		return certain
	case a.terms > 1 && a.digits >= manyDigits && !r.dated:
		return certain
	case a.terms == 1 || a.digits <= 1 && (a.copies > 0 || !r.named && r.cells[0] != ""):
		return repeats
	}
	return likely
}

// isBeyondChance decides on a row that sums the whole table, and has only its gaps to stand out by.
// An ordinary row can lack a cell too, but rarely its first one, or several.
func (r *figureRow) isBeyondChance(a agreement) bool {
	if r.cells[0] == "" || a.digits >= someDigits || r.sumsManyRows(a) {
		return true
	}
	hasSeveralGaps := len(strings.Fields(r.gaps)) > 1
	return a.digits > 1 && (r.isLast && a.terms >= someRows || hasSeveralGaps)
}

// sumsManyRows reports whether a sum has so many terms that even round figures wouldn't agree by chance.
func (r *figureRow) sumsManyRows(a agreement) bool {
	return a.terms >= longRows || r.isLast && a.terms >= manyRows
}

// judgePlain decides on a row that is as full as any other, and has no word for a total.
func (r *figureRow) judgePlain(a agreement, whole bool) verdict {
	isExactForTable := whole && a.terms >= someRows && a.digits >= mostDigits
	isTelling := a.terms >= someRows && a.digits >= someDigits
	switch {
	case a.terms < 2 || a.misses >= a.sums:
		return ordinary
	case r.dated: // a dated row may be an ordinary payment of all that is owed
		return certain * verdict(oneIf(isExactForTable && a.sums > 1 && a.terms >= manyRows))
	case isExactForTable:
		return certain
	case r.labels > 1 && a.sums < 2:
		return ordinary
	case whole && r.labels <= 1 && (isTelling || r.sumsManyRows(a)):
		return certain
	case a.digits >= manyDigits && (whole || a.sums > 1 || a.terms >= someRows):
		return certain
	case isTelling && !a.wanders:
		return likely
	}
	return ordinary
}

// scan returns the rows that sum up rows before them. If a row's shape is in doubted, it must be certain.
func (t *table) scan(rows []*figureRow, doubted map[string]bool) map[*figureRow]verdict {
	plain, found := 0, map[*figureRow]verdict{}
	for _, r := range rows {
		plain += oneIf(!r.standsOut())
	}
	running := newTally(len(rows[0].figures))
	starts := []tally{running.clone()}
	for at, r := range rows {
		t.pacer.Add(pace.Item * len(starts))
		best, coversAll := ordinary, running.plain+oneIf(!r.standsOut()) == plain
		for _, start := range starts {
			if whole := coversAll && start.plain == 0; best != certain {
				best = max(best, r.judge(r.compare(start, running), whole))
			}
		}
		if best == certain || best != ordinary && !doubted[r.shape()] {
			found[r] = best
		} else {
			running.add(r)
			if running.plain > 0 || at >= maxFooterRows {
				continue
			}
		}
		// A row at the very start that stands out may be the total of what follows, so rows can start after it too.
		starts = append(starts, running.clone())
		if len(starts) > maxStarts {
			starts = slices.Delete(starts, maxFooterRows, maxFooterRows+1)
		}
	}
	return found
}

// totalsAfter returns the rows that sum up rows before them.
func (t *table) totalsAfter(rows []*figureRow) map[*figureRow]verdict {
	found := t.scan(rows, nil)
	all, agreeing, doubted := map[string]int{}, map[string]int{}, map[string]bool{}
	proven := map[string]bool{}
	for _, r := range rows {
		t.pacer.Add(pace.Item)
		all[r.shape()]++
		proven[r.shape()] = proven[r.shape()] || found[r] > repeats
		agreeing[r.shape()] += oneIf(found[r] != ordinary)
	}
	for r, v := range found {
		shape := r.shape()
		isFrequent := 3*agreeing[shape] >= 2*all[shape]
		if !r.standsOut() {
			isFrequent = agreeing[shape]*maxRowsPerSubtotal >= all[shape]
		}
		isUsual := proven[shape] && agreeing[shape] >= 2 && isFrequent
		if v != certain && !isUsual {
			doubted[shape] = true
		}
	}
	if len(doubted) == 0 {
		return found
	}
	for shape := range all {
		doubted[shape] = doubted[shape] || agreeing[shape] < 2 || !proven[shape]
	}
	return t.scan(rows, doubted)
}

// dropTotals leaves out the rows that are worked out from other rows.
func (t *table) dropTotals(c *Catalog) {
	rows := t.figureRows()
	if len(rows) < 2 {
		return
	}
	var totals []int
	drop := func(found map[*figureRow]verdict) {
		for r := range found {
			totals = append(totals, r.line)
		}
		rows = slices.DeleteFunc(rows, func(r *figureRow) bool { return found[r] != ordinary })
	}
	// Totals stand below their rows or above them, so the rows are read in both directions.
	dropBothWays := func() {
		for range 2 {
			drop(t.statisticsAtEnd(rows, totals))
			drop(t.totalsAfter(rows))
			slices.Reverse(rows)
		}
	}
	dropBothWays()
	drop(t.groupTotals(rows))
	drop(t.totalAmong(rows))
	if totals != nil {
		dropBothWays() // one kind of total can hide another
	}
	t.rows = t.rows[:0]
	for _, r := range rows {
		t.rows = append(t.rows, r.row)
	}
	order.Sort(totals)
	if len(totals) == 1 {
		c.warn("line %d is a total of other rows, and is left out", totals[0])
	} else if len(totals) > 1 {
		c.warn("%d rows are totals of other rows, and are left out, on the lines %s", len(totals), lineList(totals))
	}
}
