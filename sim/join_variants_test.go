package sim_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/value"
)

var siddhiJoinOptions = sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi}}

func (r *testRun) assertRowsAfterException(t *testing.T, expectedMessage string, expected ...string) {
	t.Helper()
	assertError(t, r.Finish(30), expectedMessage)
	if !slices.Equal(r.rows, expected) {
		t.Errorf("rows: expected %q, got %q", expected, r.rows)
	}
}

func TestJoinMatchesEventsOnWhichSortHasThrown(t *testing.T) {
	r := startRun(t, "from S unidirectional join T#window.sort(3, v) select T.k insert into O", siddhiJoinOptions)
	r.sendRow(0, "T", "a", 2)
	r.sendRow(0, "T", "b", 1)
	r.sendRow(0, "T", "c", 3)
	_ = r.SendRow(1, r.app.FindStream("T"), value.Row{value.OfString("d"), {}})
	r.sendRow(2, "T", "e", 0)
	r.sendRow(3, "S", "a", 0)
	r.assertRowsAfterException(t, "SORT compared a null key", "3 ['b']", "3 ['a']", "3 ['c']", "3 ['d']", "3 ['e']")
}

func TestExceptionInJoinConditionLeavesAggregatesUnchanged(t *testing.T) {
	r := startRun(t, `from S#window.lengthBatch(2) insert into M;
		from M#window.length(9) join T#window.length(9) on math:parseLong(M.k) == T.v select count() as n insert into O`, siddhiJoinOptions)
	r.sendRow(0, "T", "a", 1)
	for at, k := range []string{"1", "x", "1", "2"} {
		r.sendRow(int64(at), "S", k, 0)
	}
	r.assertRowsAfterException(t, "math:parseLong", "3 [1]")
}

func TestSearchPrecedesExceptionInSelectStage(t *testing.T) {
	// The reset at 2 has a null for T.k, and throws. The event of T has been searched, so it never expires.
	r := startRun(t, `from S#window.lengthBatch(1) join T#window.expressionBatch('count() <= 1')
		select T.v, str:length(T.k) as n insert expired events into O`, siddhiJoinOptions)
	r.sendRow(1, "T", "a", 1)
	r.sendRow(2, "S", "a", 0)
	for v := range int64(3) {
		r.sendRow(3+v, "T", "a", 2+v)
	}
	r.assertRowsAfterException(t, "str:length", "5 [2, 1]")
}

// runRandomJoin returns the rows of a join of S with T in the given window, for a fixed pseudo-random input.
func runRandomJoin(t *testing.T, call, condition, kinds string, options sim.Options) []string {
	t.Helper()
	r := startRun(t, fmt.Sprintf(`from S#window.length(2) full outer join T#window.%s on %s
		select S.v as x, T.v as y, eventTimestamp() as t, count() as n insert %s events into O`, call, condition, kinds), options)
	random := rand.New(rand.NewPCG(1, 2))
	for at := range int64(200) {
		r.sendRow(at*50, []string{"S", "T"}[random.IntN(2)], fmt.Sprint(random.IntN(3)), random.Int64N(10))
	}
	if err := r.Finish(20_000); err != nil {
		t.Fatalf("%s: %v", call, err)
	}
	return r.rows
}

func TestJoinVariantsSupportIndexesAndCanBeDisabled(t *testing.T) {
	disabled := siddhiJoinOptions
	disabled.Semantics.IsDisabled = func(semantics.Site) bool { return true }
	const indexed, scanned = "S.k == T.k", "not (S.k != T.k)"
	for _, c := range []struct{ call, kinds string }{
		{"lengthBatch(3)", "current"}, {"timeBatch(400, true)", "all"}, {"batch()", "current"}, {"sort(150, v)", "all"},
		{"expressionBatch('count() < 4')", "all"}, {"session(200 millisec, k)", "all"}, {"cron('* * * * * ?')", "current"},
	} {
		siddhiRows, documentedRows := runRandomJoin(t, c.call, indexed, c.kinds, siddhiJoinOptions), runRandomJoin(t, c.call, indexed, c.kinds, sim.Options{})
		if slices.Equal(siddhiRows, documentedRows) {
			t.Errorf("%s: expected the two semantics to differ, got equal rows", c.call)
		}
		if got := runRandomJoin(t, c.call, scanned, c.kinds, siddhiJoinOptions); !slices.Equal(got, siddhiRows) {
			t.Errorf("%s without an index: expected %q, got %q", c.call, siddhiRows, got)
		}
		if got := runRandomJoin(t, c.call, indexed, c.kinds, disabled); !slices.Equal(got, documentedRows) {
			t.Errorf("%s with all variants disabled: expected %q, got %q", c.call, documentedRows, got)
		}
	}
}
