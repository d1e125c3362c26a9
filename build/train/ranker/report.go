package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/toolsift/toolsift/core/internal/metrics"
	"github.com/toolsift/toolsift/core/internal/search/rank"
)

const reportDepth = 5

type tally struct{ queries, first, top, ndcg, noMatch float64 }

// report prints each family's scores, and the validation apps' by style of request too.
func report(out io.Writer, runs []*run) error {
	tallies := map[string]*tally{}
	for _, r := range runs {
		for i := range r.queries {
			q := &r.queries[i]
			var needed []bool
			for _, hit := range r.searcher.Rank(r.plans[i], reportDepth) {
				needed = append(needed, r.isGold(q, hit.Record))
			}
			noMatch := r.searcher.Match(r.plans[i]) != rank.StrongMatch
			for _, row := range r.rowsOf(q) {
				if tallies[row] == nil {
					tallies[row] = new(tally)
				}
				tallies[row].add(needed, len(q.Gold), noMatch)
			}
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	lines := "model\tqueries\tcount\tfirst\ttop 5\tnDCG@5\tnoMatch\n"
	for _, row := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[row]
		per := 100 / t.queries
		lines += fmt.Sprintf("%s\t%.0f\t%.1f\t%.1f\t%.1f\t%.1f\n", row, t.queries, t.first*per, t.top*per, t.ndcg*per, t.noMatch*per)
	}
	if _, err := io.WriteString(table, lines); err != nil {
		return err
	}
	return table.Flush()
}

func (r *run) rowsOf(q *query) (rows []string) {
	if len(q.Gold) > 0 {
		rows = append(rows, r.model+"\t"+r.Family)
	}
	if r.Share == 0 && r.isPool() {
		rows = append(rows, r.model+"\t"+r.Family+": "+q.Style)
	}
	return rows
}

func (t *tally) add(needed []bool, gold int, noMatch bool) {
	t.queries++
	t.noMatch += float64(oneIf(noMatch))
	if place := slices.Index(needed, true); place >= 0 {
		t.first += float64(oneIf(place == 0))
		t.top++
		t.ndcg += metrics.At(reportDepth, needed, gold).NDCG
	}
}
