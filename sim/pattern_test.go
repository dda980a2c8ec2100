package sim_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func TestPatternEntryLimitNamesLargestQuery(t *testing.T) {
	r := startRun(t, `from every a=T -> S[v < 0] select a.k insert into O;
		@info(name = 'open') from every a=S -> T[k == a.k] select a.k insert into O`, sim.Options{})
	for i := range int64(1_000_000) {
		r.sendRow(i, "S", "a", i)
	}
	assertError(t, r.Drain(), "exceed the limit of 1000000; query open has")
}

func TestDrainEndsAfterLastAbsence(t *testing.T) {
	r := startRun(t, "from every (a=S and not T for 10 millisec) -> not T for 20 millisec select a.k insert into O", sim.Options{})
	r.sendRow(1, "S", "a", 1)
	r.assertRows(t, window.Never, "30 ['a']")
}

func TestDrainEndsWhileAbsenceRepeatsWithoutRows(t *testing.T) {
	r := startRun(t, "from every not T for 10 millisec -> a=S select a.k insert into O", sim.Options{})
	r.sendRow(15, "S", "a", 1)
	r.assertRows(t, window.Never, "15 ['a']")
}

func TestDrainReportsEndlessAbsence(t *testing.T) {
	err := startRun(t, "from every not S for 10 millisec select 1 as n insert into O", sim.Options{}).Drain()
	if _, isEndless := errors.AsType[*sim.EndlessError](err); !isEndless {
		t.Errorf("expected an EndlessError, got %v", err)
	}
}

// The repeated deadline of the violated match has the phase 2, so it discards the match of the key a and not that of b.
func TestIdleAbsenceKeepsPhaseAndFiresNoTimers(t *testing.T) {
	r := startRun(t, `partition with (k of S, k of T) begin
		from every a=S, not T[v > 0] for 10 millisec select a.k insert into O; end`,
		sim.Options{MaxEvents: 100, Semantics: semantics.Options{Mode: semantics.Siddhi}})
	for _, key := range []string{"a", "b"} {
		r.sendRow(2, "S", key, 1)
		r.sendRow(2, "T", key, 1)
	}
	r.sendRow(1_000_005, "S", "a", 1)
	r.sendRow(1_000_005, "S", "b", 1)
	r.sendRow(1_000_011, "T", "b", 0)
	r.sendRow(1_000_013, "T", "a", 0)
	r.assertRows(t, 2_000_000, "1000015 ['b']")
}

func TestTimestampOfMissingEvent(t *testing.T) {
	const query = "from a=S or b=T select eventTimestamp(b) as time insert into O"
	r := startRun(t, query, sim.Options{})
	r.sendRow(1, "S", "a", 1)
	r.assertRows(t, 10, "1 [null]")
	r = startRun(t, query, sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi}})
	r.sendRow(1, "S", "a", 1)
	assertError(t, r.Finish(10), "eventTimestamp got an operand without an event")
}

// startKeyedPattern returns a function that sends one event, after which openCount matches are open.
// Each event opens a match, and each match times out.
func startKeyedPattern(t failureReporter, pattern string, openCount int, options sim.Options) (sendEvent func()) {
	app := loadApp(t, sharedDefinitions+fmt.Sprintf("from "+pattern+" select a.k insert into O", openCount), "O")
	keys := make([]value.Value, openCount+1)
	for i := range keys {
		keys[i] = value.OfString(strconv.Itoa(i))
	}
	run, stream, row, now := sim.New(app, options), app.FindStream("S"), value.Row{{}, value.OfLong(1)}, 0
	sendEvent = func() {
		now++
		row[0] = keys[now%len(keys)]
		if err := run.SendRow(int64(now), stream, row); err != nil {
			t.Fatalf("%v", err)
		}
	}
	for range 2 * openCount {
		sendEvent()
	}
	return sendEvent
}

var keyedPatterns = []struct{ name, pattern string }{
	{"within", "every a=S -> S[k == a.k and v > a.v] within %d millisec"},
	{"staged", "every a=S -> T[k == a.k] within %d millisec"},
	{"absence", "every a=S -> not S[k == a.k] for %d millisec"},
}

func TestKeyedPatternTestsFewMatchesAndAllocatesNothing(t *testing.T) {
	const openCount = 2000
	for _, c := range keyedPatterns {
		// A scan would exceed MaxEvents, which counts each test of a match.
		sendEvent := startKeyedPattern(t, c.pattern, openCount, sim.Options{MaxEvents: 20 * openCount})
		if allocationCount := testing.AllocsPerRun(openCount, sendEvent); allocationCount != 0 {
			t.Errorf("%s: expected 0 allocations per event, got %v", c.name, allocationCount)
		}
	}
}

func BenchmarkKeyedPattern(b *testing.B) {
	for _, c := range keyedPatterns {
		for _, openCount := range []int{1000, 499_000} {
			b.Run(fmt.Sprintf("%s/open=%d", c.name, openCount), func(b *testing.B) {
				sendEvent := startKeyedPattern(b, c.pattern, openCount, sim.Options{MaxEvents: 1 << 62})
				for b.Loop() {
					sendEvent()
				}
			})
		}
	}
}

func TestSiddhiEmitsRepeatedCompletionOnce(t *testing.T) {
	r := startRun(t, "from every a=T+, not T[v < 0] for 2 millisec and S select a[0].k insert into O",
		sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi}})
	r.sendRow(1, "T", "a", 1)
	r.sendRow(1, "T", "b", 1)
	r.sendRow(1, "T", "c", 1)
	r.sendRow(5, "S", "d", 1)
	r.assertRows(t, 10, "5 ['a']")
}

// BenchmarkFraudPattern opens a match for 3 events in 1000, and looks up each event among about 180 open matches.
func BenchmarkFraudPattern(b *testing.B) {
	app := loadApp(b, sharedDefinitions+"from every a=S[v < 3] -> S[k == a.k and v > 500] within 1 min select a.k insert into O", "O")
	run, stream, random := sim.New(app, sim.Options{MaxEvents: 1 << 62}), app.FindStream("S"), rand.New(rand.NewPCG(1, 0))
	rows := make([]value.Row, 1<<16)
	for i := range rows {
		rows[i] = value.Row{value.OfString(strconv.Itoa(random.IntN(100_000))), value.OfLong(random.Int64N(1000))}
	}
	for now := 0; b.Loop(); now++ {
		if err := run.SendRow(int64(now), stream, rows[now%len(rows)]); err != nil {
			b.Fatal(err)
		}
	}
}

func TestSiddhiRejectsAbsenceInFirstStepAndFinalParentheses(t *testing.T) {
	const app = "from every not S for 4 millisec, a=S, (not S for 10 millisec, b=T) select a.k insert into O"
	r := startRun(t, app, sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi}})
	assertError(t, r.Finish(100), "cannot end with parentheses that contain an absence")
	startRun(t, app, sim.Options{}).assertRows(t, 100)
}
