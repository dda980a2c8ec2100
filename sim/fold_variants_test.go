package sim_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func TestFoldingChangesNoRowUnderSiddhi(t *testing.T) {
	clauses := []string{
		"select k, avg(v * 0.1) as m, max(v * 0.1) as x group by k having m > 0.4",
		"select k, v, sum(v) as s, count() as n, eventTimestamp() as t group by k having s % 3 == 0 and v > 2",
		"select k, stdDev(v) as d, maxForever(v) as x group by k having d < 3 order by x desc limit 2",
		"select sum(v) as s, min(v) as x, k having s < 20",
		"select k, distinctCount(v) as n group by k, v having k is null",
		"select k, count() as n, sum(v) as s group by k having n <= 2",
		"select k, max(7L / v) as x, count() as n group by k having x != 7",
		"select k group by k having v > 5",
		"select k, sum(v) as s group by k having s % 3 != 0 output last every 3 events",
		"select k, sum(v / 10.0) as s, minForever(v) as x group by k",
	}
	for _, call := range []string{"timeBatch(400)", "timeBatch(7, 0)", "lengthBatch(9)"} {
		for _, clause := range clauses {
			query := fmt.Sprintf("from S#window.%s %s insert into O;", call, clause)
			assertFoldingChangesNoRow(t, query)
			assertFoldingChangesNoRow(t, "partition with (v % 2 of S) begin "+query+" end;")
		}
	}
}

func assertFoldingChangesNoRow(t *testing.T, app string) {
	t.Helper()
	siddhi := semantics.Options{Mode: semantics.Siddhi}
	folded, plain := startRun(t, app, sim.Options{Semantics: siddhi}), startRun(t, app, sim.Options{Semantics: siddhi, NoFold: true})
	keys := []value.Value{value.OfString("a"), value.OfString("b"), value.OfString("null"), {}}
	random := rand.New(rand.NewPCG(1, 2))
	for at := range int64(2003) {
		row := value.Row{keys[random.IntN(len(keys))], value.OfLong(random.Int64N(10))}
		for _, r := range []*testRun{folded, plain} {
			if err := r.SendRow(at, r.app.FindStream("S"), row); err != nil {
				t.Fatalf("%s: %v", app, err)
			}
		}
	}
	if foldedCount, plainCount := countWindowEvents(folded), countWindowEvents(plain); foldedCount > 0 || plainCount == 0 {
		t.Errorf("%s: expected retained events only with NoFold, got %d without it and %d with it", app, foldedCount, plainCount)
	}
	for _, r := range []*testRun{folded, plain} {
		if err := r.Finish(window.Never); err != nil {
			t.Fatalf("%s: %v", app, err)
		}
	}
	if len(plain.rows) == 0 || !slices.Equal(folded.rows, plain.rows) {
		t.Errorf("%s: expected %v, got %v", app, plain.rows, folded.rows)
	}
}

func countWindowEvents(r *testRun) (count int) {
	for _, retained := range r.ListRetainedEvents() {
		if !retained.IsRateLimiter {
			count += len(retained.Events)
		}
	}
	return count
}
