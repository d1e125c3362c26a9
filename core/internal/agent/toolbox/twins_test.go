package toolbox

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/internal/testkit"
)

// row is a line of a file as it was written. Its n is 0, and its time zero, where the cell is blank.
type row struct {
	record int32
	n      int
	at     time.Time
	note   string
}

// randomRows returns two tables' rows in their files' order. They fill several blocks, and a tool lies among them.
func randomRows() (*Corpus, []row) {
	random, draft := rand.New(rand.NewPCG(1, 2)), index.NewDraft(nil)
	add := func(label, data string) {
		if err := draft.Add(index.Input{File: catalog.File{Label: label, Data: []byte(data)}}); err != nil {
			panic(err)
		}
	}
	notes := []string{"the red kite flew over the barn", "a kite that was red and torn", "nothing was seen on the moor"}
	written := map[string]row{}
	var refs []string
	for _, label := range []string{"a.csv", "b.csv"} {
		table := "note,n,at\n"
		for line := 1; line <= 150; line++ {
			r, n, at := row{n: random.IntN(6), note: notes[random.IntN(3)]}, "", ""
			if r.n > 0 {
				n = strconv.Itoa(r.n)
			}
			if random.IntN(8) > 0 {
				// These are within a second of a month's start, on both sides of 1970.
				r.at = time.Date(1968, time.Month(random.IntN(48)), 1, 0, 0, random.IntN(3)-1, 0, time.UTC)
				at = r.at.Format(time.RFC3339)
			}
			ref := label + RefSeparator + strconv.Itoa(line)
			table, refs, written[ref] = table+r.note+","+n+","+at+"\n", append(refs, ref), r
		}
		add(label, table)
	}
	add("tools.json", `[{"name":"fly_kite","description":"Fly a red kite","inputSchema":{"type":"object"}}]`)
	c := NewCorpus(testkit.Must(draft.Build(func(int, int) error { return nil })), nil)
	rows := make([]row, len(refs))
	for _, record := range c.All.Records {
		r := written[c.Ref(record)]
		r.record = record
		rows[slices.Index(refs, c.Ref(record))] = r
	}
	return c, rows
}

func recordsWhere(rows []row, holds func(row) bool) (records []int32) {
	for _, r := range rows {
		if holds(r) {
			records = append(records, r.record)
		}
	}
	return records
}

func TestMatchesAgreeWithAScan(t *testing.T) {
	c, rows := randomRows()
	over := Condition{Field: "n", Op: "gt", Value: 3.0}
	for name, twin := range map[string]struct {
		matches *Matches
		holds   func(row) bool
	}{
		"over":        {c.Matching(over), func(r row) bool { return r.n > 3 }},
		"not over":    {c.Matching(Condition{Not: &over}), func(r row) bool { return r.n > 0 && r.n <= 3 }},
		"missing":     {c.Matching(Condition{Field: "n", Op: "exists", Value: false}), func(r row) bool { return r.n == 0 }},
		"invalid":     {c.Matching(Condition{Field: "none", Op: "exists"}), func(row) bool { return false }},
		"holding":     {c.Holding("red kite", false), func(r row) bool { return strings.Contains(r.note, "kite") }},
		"not holding": {c.Holding("red kite", true), func(r row) bool { return !strings.Contains(r.note, "kite") }},
		"no words":    {c.Holding("", false), func(row) bool { return false }},
	} {
		want := slices.Sorted(slices.Values(recordsWhere(rows, twin.holds)))
		if got := twin.matches.Block(2); got != c.bitsOf(want)[2] {
			t.Errorf("%s: a block that is asked for out of turn is %b", name, got)
		}
		for _, limit := range []int{0, 1, 70, len(rows), 3} {
			if got := twin.matches.First(limit); !slices.Equal(got, want[:min(limit, len(want))]) {
				t.Errorf("%s: the first %d are %v, of %v", name, limit, got, want)
			}
		}
	}
}

func TestRowOrderIsThatOfTheFiles(t *testing.T) {
	c, rows := randomRows()
	for least := range 7 {
		want := recordsWhere(rows, func(r row) bool { return r.n >= least })
		if got := c.InRowOrder(slices.Sorted(slices.Values(want))); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestPeriodsAgreeWithTheCalendar(t *testing.T) {
	c, rows := randomRows()
	for unit, nameOf := range map[string]func(time.Time) string{
		"day":     func(at time.Time) string { return at.Format(time.DateOnly) },
		"month":   func(at time.Time) string { return at.Format("2006-01") },
		"quarter": func(at time.Time) string { return fmt.Sprintf("%d-Q%d", at.Year(), (at.Month()-1)/3+1) },
		"year":    func(at time.Time) string { return at.Format("2006") },
	} {
		got, want := map[any]int{}, map[any]int{}
		for _, r := range rows {
			if r.at.IsZero() {
				want[nil]++
			} else {
				want[nameOf(r.at)]++
			}
		}
		result := testkit.Must(c.NewSession().Run(Aggregate, Args{Op: "group_by", By: "at", Unit: unit, K: maxGroups}))
		got[nil] = result.Missing
		for _, g := range result.Groups {
			got[g.Value] = g.Count
		}
		if !maps.Equal(got, want) {
			t.Errorf("by %s: got %v, want %v", unit, got, want)
		}
	}
}
