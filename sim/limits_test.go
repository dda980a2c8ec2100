package sim_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func TestEventLimit(t *testing.T) {
	const join = "from S#window.timeBatch(5) join T#window.length(9) select T.v insert into O;"
	const sentPairedAndMade = 5 + 6 + 6
	for limit, expectsLimitError := range map[int64]bool{sentPairedAndMade: false, sentPairedAndMade - 1: true} {
		r := startRun(t, join, sim.Options{MaxEvents: limit})
		for at, stream := range []string{"T", "T", "S", "S", "S"} {
			r.sendRow(int64(at), stream, "a", 1)
		}
		if _, past := errors.AsType[*sim.EventLimitError](r.Drain()); past != expectsLimitError {
			t.Errorf("limit %d: got %v", limit, r.Drain())
		}
	}
}

func TestBufferedRowsCountAgainstLimit(t *testing.T) {
	r := startRun(t, "from S#window.timeBatch(1 min) select count() as n insert into O;", sim.Options{MaxEvents: 300})
	for at := range int64(300) {
		r.sendRow(at, "S", "a", 1)
	}
	r.assertRows(t, 300)
	r.sendRow(300, "S", "a", 1)
	assertError(t, r.AdvanceTo(300), "limit of 300")
}

func TestDepthLimit(t *testing.T) {
	var chain strings.Builder
	for i := range 4 {
		fmt.Fprintf(&chain, "from C%d insert into C%d;\n", i, i+1)
	}
	sixDeep := "from S insert into C0;\n" + chain.String() + "from C4 insert into O;"
	r := startRun(t, sixDeep, sim.Options{MaxDepth: 6})
	r.sendRow(1, "S", "a", 1)
	r.assertRows(t, 1, "1 ['a', 1]")

	r = startRun(t, sixDeep, sim.Options{MaxDepth: 5})
	r.sendRow(1, "S", "a", 1)
	assertError(t, r.Drain(), "app.sql:7:1: queries feed each other more than the limit of 5 deep")
}

func TestDepthErrorNamesCycle(t *testing.T) {
	for app, expected := range map[string]string{
		"from S insert into O;\nfrom S insert into T;\nfrom T insert into S;": "app.sql:3:1: queries feed each other more than the limit of 1000 deep in one instant: S -> T -> S",
		// An expired session keeps its timestamp, so this cycle passes through timers that are already due.
		"from S#window.session(5) insert expired events into S;\nfrom S insert into O;": ": S -> S",
	} {
		r := startRun(t, app, sim.Options{MaxEvents: input.Unlimited})
		r.sendRow(1, "S", "a", 1)
		assertError(t, r.Drain(), expected)
	}
}

func TestClockStaysWithinItsYears(t *testing.T) {
	const app = "from S#window.timeBatch(10) insert into O;"
	r := startRun(t, app, sim.Options{})
	r.sendRow(window.MaxInstant-10, "S", "a", 1)
	r.assertRows(t, window.MaxInstant, fmt.Sprint(window.MaxInstant, " ['a', 1]"))
	assertError(t, r.AdvanceTo(window.MaxInstant+1), "years 1 to 9999")

	r = startRun(t, "from S#window.timeBatch(9223372036854775807L) insert into O;", sim.Options{})
	r.sendRow(5, "S", "a", 1)
	assertError(t, r.Drain(), "app.sql:2:15: this waits for an instant past the limit of the year 9999")

	r = startRun(t, app, sim.Options{Start: 5})
	r.sendRow(4, "S", "a", 1)
	assertError(t, r.Drain(), "cannot go back")
}

func TestRowsOfWrongWidthAreRejected(t *testing.T) {
	r := startRun(t, "from S insert into O;", sim.Options{})
	assertError(t, r.SendRow(1, r.app.FindStream("S"), value.Row{{}}), "S has 2 attributes, got a row of 1")
}

func TestEndlessApps(t *testing.T) {
	for app, expected := range map[string]string{
		"from S select k, currentTimeMillis() as v output snapshot every 10 millisec insert into T; from T#window.timeBatch(25) insert into O;":            "this SNAPSHOT emits for ever",
		"from S output snapshot every 10 millisec insert into S; from S#window.timeBatch(25) insert into O;":                                               "never stops needs until",
		"from S output snapshot every 10 millisec insert into O;":                                                                                          "this SNAPSHOT emits for ever",
		"from S output snapshot every 10 millisec insert into T; from T#window.timeBatch(25) insert into O;":                                               "this SNAPSHOT emits for ever",
		"define trigger Beat at every 1 sec; from Beat insert into O;":                                                                                     "the trigger Beat emits for ever",
		"from S select k having currentTimeMillis() > 25 output snapshot every 10 millisec insert into O; from S#window.delay(40) select k insert into O;": "this SNAPSHOT emits for ever",
	} {
		r := startRun(t, app, sim.Options{MaxEvents: 100})
		r.sendRow(1, "S", "a", 1)
		assertError(t, r.Drain(), expected)
	}
}

func TestSnapshotsThatEnd(t *testing.T) {
	r := startRun(t, "from S#window.time(25) select k output snapshot every 10 millisec insert into O;", sim.Options{})
	r.sendRow(1, "S", "a", 1)
	r.assertRows(t, window.Never, "10 ['a']", "20 ['a']")

	r = startRun(t, `define window W (k string, v long) time(15); from S insert into W;
		from W select count() as n having n > 0 output snapshot every 10 millisec insert into O;`, sim.Options{})
	r.sendRow(1, "S", "a", 1)
	r.assertRows(t, window.Never, "10 [1]")

	r = startRun(t, `from S select k, v + 1L as v having v < 2 output snapshot every 10 millisec insert into S;
		from S#window.time(100) select v insert into O;`, sim.Options{})
	r.sendRow(0, "S", "a", 0)
	r.assertRows(t, window.Never, "0 [0]", "10 [1]")
}

// recordCounter counts trace records.
type recordCounter int

func (c *recordCounter) RecordTrace(*trace.Record) { *c++ }

func TestIdleTimeAddsNoSteps(t *testing.T) {
	const tenYears = 10 * 365 * 24 * 3600 * 1000
	for _, from := range []string{
		"S#window.timeBatch(1 millisec)", "S#window.timeBatch(1, true)", "S#window.cron('* * * * * ?')",
		"S#window.externalTimeBatch(v, 1000000, 0, 1)", "S#window.time(1)", "S#window.timeLength(1, 5)",
		"S#window.session(1)", "S#window.delay(1)",
		"S output every 1 millisec", "S output last every 1 millisec", "S output first every 1 millisec",
		"S#window.time(1) output snapshot every 1 millisec", "S having v > 5 output snapshot every 1 millisec",
	} {
		steps := func(gap int64) (count recordCounter) {
			r := startRun(t, "from "+from+" insert into O;", sim.Options{Tracer: &count})
			r.sendRow(0, "S", "a", 1)
			r.sendRow(gap, "S", "a", 1)
			if err := r.Drain(); err != nil {
				t.Fatal(err)
			}
			return count
		}
		if near, far := steps(2000), steps(tenYears); near != far || near == 0 {
			t.Errorf("%s takes %d steps over two seconds, and %d over ten years", from, near, far)
		}
	}
}
