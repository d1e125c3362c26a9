package core_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func manyOrders(rows int) []core.Source {
	var table strings.Builder
	table.WriteString("id,date,customer,price,note\n")
	for i := range rows {
		fmt.Fprintf(&table, "ORD-%d,2024-03-%02d,Customer %d,%d.25,leave parcel %d at the door\n", i*7919%rows, 1+i%28, i%97, 10+i%89, i)
	}
	return []core.Source{source("orders.csv", table.String())}
}

// Allocations stand for work here, since they don't depend on the machine's speed.
func TestWorkBetweenReportsDoesNotGrowWithATable(t *testing.T) {
	longestStep := func(rows int) (most uint64) {
		options := core.BuildOptions{Sources: manyOrders(rows)}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		options.OnProgress = func(core.Progress) {
			before := stats.Mallocs
			runtime.ReadMemStats(&stats)
			most = max(most, stats.Mallocs-before)
		}
		testkit.Must(core.Build(t.Context(), options))
		options.OnProgress(core.Progress{})
		return most
	}
	if small, large := longestStep(5000), longestStep(20000); large > 2*small {
		t.Errorf("the longest step makes %d allocations for 5,000 rows, and %d for 20,000", small, large)
	}
}

func TestABuildStopsAtWhicheverReportCancelsIt(t *testing.T) {
	sources, reading := manyOrders(1500), 0
	for last := 1; ; last++ {
		ctx, cancel := context.WithCancel(t.Context())
		reports, stage := 0, ""
		_, err := core.Build(ctx, core.BuildOptions{Sources: sources, OnProgress: func(p core.Progress) {
			reports, stage = reports+1, p.Stage
			if reports == last {
				cancel()
			}
		}})
		cancel()
		if err == nil && reports < last {
			break
		}
		if !errors.Is(err, context.Canceled) || reports != last {
			t.Fatalf("cancelled at report %d, it made %d and returned %v", last, reports, err)
		}
		if stage == "reading" {
			reading++
		}
	}
	if reading < 5 {
		t.Errorf("reading the table could stop at only %d places", reading)
	}
}
