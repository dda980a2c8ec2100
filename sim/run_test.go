package sim_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func Example() {
	text := source.NewFile("app.sql", `
		CREATE STREAM Sales (amount double);
		INSERT INTO Takings SELECT sum(amount) AS total FROM Sales WINDOW TUMBLING_TIME(1 min, 0);`)
	app, err := plan.Load(text.GetFullExcerpt(), nil)
	if err != nil {
		panic(err)
	}
	run := sim.New(app, sim.Options{Watch: app.Requested, Emit: func(at int64, s *plan.Stream, row value.Row) {
		fmt.Println(at, s.Name, row)
	}})
	for _, at := range []int64{10_000, 20_000, 60_000} {
		if err := run.SendRow(at, app.FindStream("Sales"), value.Row{value.OfDouble(2.5)}); err != nil {
			panic(err)
		}
	}
	if err := run.Drain(); err != nil {
		panic(err)
	}
	// Output:
	// 60000 Takings [5.0]
	// 120000 Takings [2.5]
}

func TestCycleCanReenterWindow(t *testing.T) {
	r := startRun(t, `
		from S#window.length(1) select k, v insert expired events into T;
		from T[v > 0] select k, v - 1L as v insert into S;
		from T insert into O;`, sim.Options{})
	r.sendRow(1, "S", "a", 2)
	r.sendRow(2, "S", "b", 1)
	r.assertRows(t, window.Never, "2 ['b', 0]", "2 ['a', 1]", "2 ['b', 1]", "2 ['a', 2]")
}

func TestForeverSeesTheTimestampOfAnExpiry(t *testing.T) {
	r := startRun(t, "from S#window.timeBatch(10, 0) select maxForever(v * eventTimestamp()) as m insert into O;", sim.Options{})
	r.sendRow(1, "S", "a", 5)
	r.sendRow(11, "S", "a", 1)
	r.assertRows(t, window.Never, "10 [5]", "20 [100]")
}

func TestTheFirstFaultEndsTheRun(t *testing.T) {
	r := startRun(t, "from S select math:parseLong(k) as n insert into O;", sim.Options{})
	r.sendRow(1, "S", "7", 0)
	r.sendRow(2, "S", "x", 0)
	r.sendRow(3, "S", "8", 0)
	if fault, ok := errors.AsType[*expr.Fault](r.Drain()); !ok || fault.At != 2 || !slices.Equal(r.rows, []string{"1 [7]"}) {
		t.Errorf("got %v after %v", r.Drain(), r.rows)
	}
}

func TestStopTriggers(t *testing.T) {
	r := startRun(t, "define trigger Beat at every 10 millisec; from Beat insert into O;", sim.Options{})
	r.sendRow(20, "S", "a", 0)
	r.StopTriggers()
	r.assertRows(t, window.Never, "10 [10]", "20 [20]")
}

// Long sequences of rows are buffered before they are folded. Short timelines do not cover that path.
func TestFoldingChangesNoRowOfLongBatches(t *testing.T) {
	const app = `
		from T[v > 6] insert into S;
		from S[v > 0]#window.timeBatch(700) select k, v, sum(v) as s, eventTimestamp() as t group by k insert into O;
		from S#window.cron('* * * * * ?')[v < 9] select k, v, sum(v * 2) as s, count() as t insert into O;`
	folded, plain := startRun(t, app, sim.Options{}), startRun(t, app, sim.Options{NoFold: true})
	for at := range int64(5000) {
		for _, r := range []*testRun{folded, plain} {
			r.sendRow(at, []string{"S", "T"}[at%397/390], fmt.Sprint(at%7), at*at%11)
		}
	}
	if err := plain.Drain(); err != nil || len(plain.rows) < 50 {
		t.Fatalf("got %v and %d rows", err, len(plain.rows))
	}
	folded.assertRows(t, window.Never, plain.rows...)
}

func TestRowBatchEqualsSingleRows(t *testing.T) {
	const app = "from S#window.timeBatch(300) select k, v, count() as n, eventTimestamp() as t group by k insert into O;"
	for _, limit := range []int64{input.Unlimited, 700} {
		batched, single := startRun(t, app, sim.Options{MaxEvents: limit}), startRun(t, app, sim.Options{MaxEvents: limit})
		batch := input.RowBatch{Stream: batched.app.FindStream("S")}
		for i := range int64(2000) {
			single.sendRow(i/2, "S", fmt.Sprint(i%3), i)
			batch.Times = append(batch.Times, i/2)
			batch.Values = append(batch.Values, value.OfString(fmt.Sprint(i%3)), value.OfLong(i))
		}
		_ = batched.SendRowBatch(batch)
		if got, expected := fmt.Sprint(batched.Drain(), batched.rows), fmt.Sprint(single.Drain(), single.rows); got != expected || len(batched.rows) == 0 {
			t.Errorf("got  %s\nwant %s", got, expected)
		}
	}
}

// An index must change nothing, not even a fault. "false or c" means c, and hides its equalities.
func TestIndexesAgreeWithScans(t *testing.T) {
	conditions := []string{
		"X.k == k2", "v2 == X.v", "X.k == k2 and X.v == v2", "X.v > 0 and k2 == X.k", "X.v + 1 == v2 * 2",
		"X.v * 0.0 == v2 * 0f", "X.v == convert(v2, 'int')", "X.v / 2.0 == v2", "X.k == 'a'", "X.v == X.v",
		"str:upper(X.k) == str:upper(k2)", "not (k2 is null) and X.k == str:lower(k2)", "str:length(X.k) > 0 and X.v == v2",
	}
	const probes = "from T select k as k2, v as v2 insert into P;\n"
	const table, fill, dump = "define table X (k string, v long);\n", "from S insert into X;\n", "from P join X select X.k, X.v insert into O;"
	apps := []string{
		"from S#window.length(4) as X full outer join P#window.time(5) on %s insert all events into O;",
		"from S#window.sort(4, v, 'desc') as X join P on %s insert into O;",
		"from P left outer join S#window.delay(4) as X on %s insert into O;",
		"define window X (k string, v long) lengthBatch(3);\n" + fill + "from X join P#window.length(2) on %s insert all events into O;",
		table + fill + "from P[(%s) in X] insert into O;",
		table + fill + "from P delete X on %s;\n" + dump,
		table + fill + "from P update X set X.k = k2, X.v = X.v - v2 on %[1]s;\nfrom P join X on %[1]s insert into O;",
		"@PrimaryKey('k') " + table + fill + "from P update X set X.k = k2 on %s;\n" + dump,
	}
	keys := rapid.SampledFrom([]value.Value{value.OfString("a"), value.OfString("a"), value.OfString("A"), value.OfString("b"), {}})
	numbers := rapid.SampledFrom([]value.Value{value.OfLong(-1), value.OfLong(0), value.OfLong(1), value.OfLong(2), {}})
	for _, app := range apps {
		rapid.Check(t, func(t *rapid.T) {
			condition := rapid.SampledFrom(conditions).Draw(t, "condition")
			indexed := startRun(t, probes+fmt.Sprintf(app, "         "+condition), sim.Options{})
			scanned := startRun(t, probes+fmt.Sprintf(app, "false or "+condition), sim.Options{})
			for at := range rapid.Int64Range(5, 30).Draw(t, "events") {
				stream, row := rapid.SampledFrom([]string{"S", "T"}).Draw(t, "stream"), value.Row{keys.Draw(t, "k"), numbers.Draw(t, "v")}
				got, expected := indexed.SendRow(at, indexed.app.FindStream(stream), row), scanned.SendRow(at, scanned.app.FindStream(stream), row)
				if fmt.Sprint(got) != fmt.Sprint(expected) || !slices.Equal(indexed.rows, scanned.rows) {
					t.Fatalf("%s\ngot  %v, %v\nwant %v, %v", app, indexed.rows, got, scanned.rows, expected)
				}
			}
		})
	}
}
