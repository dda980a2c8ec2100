package generate_test

import (
	"testing"

	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/value"
)

const patternStreams = "CREATE STREAM A (k string, v long); CREATE STREAM B (k string, v long); CREATE STREAM C (k string, v long);"

func TestTypicalTimelinesReachMatches(t *testing.T) {
	for _, queries := range []string{
		"INSERT INTO Out SELECT a.k FROM EVERY a=A -> B[k == a.k AND v > a.v * 100] WITHIN 1 sec;",
		"INSERT INTO Out SELECT a.k FROM a=A, B, C, B, A, C[v == a.v + 17];",
		"INSERT INTO Out SELECT a.k FROM EVERY a=A -> B[k == a.k]<30> -> C WITHIN 1 min;",
		"INSERT INTO Out SELECT a.k FROM EVERY a=A -> b=B[b[last] IS NULL OR v > b[last].v]<5> -> C[v < b[0].v] WITHIN 1 min;",
		"INSERT INTO Out SELECT a.k FROM a=A -> NOT A FOR 1 hour -> B[k == a.k] AND C[k == a.k];",
		"INSERT INTO Out SELECT b.k FROM NOT A FOR 1 day -> b=B;",
		"PARTITION WITH (v OF A, v OF B) BEGIN INSERT INTO Out SELECT a.k FROM a=A, B, A, B; END;",
		"INSERT INTO Mid SELECT v AS n, k FROM A[k == 'x']; INSERT INTO Out SELECT a.k FROM EVERY a=Mid, Mid[n == a.n + 3], Mid[n == a.n + 9];",
	} {
		app := loadApp(t, patternStreams+queries)
		generator, emittingCount := generate.New(app, generate.Options{TypicalValuesOnly: true}), 0
		for seed := range uint64(50) {
			hasEmitted := false
			run := sim.New(app, sim.Options{Watch: []*plan.Stream{app.FindStream("Out")}, Emit: func(int64, *plan.Stream, value.Row) { hasEmitted = true }})
			for _, send := range generator.GenerateTimeline(newRandomSource(seed), 0, generator.GetSuggestedEventCount()) {
				if err := run.Send(send); err != nil {
					t.Fatal(err)
				}
			}
			if hasEmitted {
				emittingCount++
			}
		}
		if emittingCount < 10 {
			t.Errorf("%s\nexpected a match in at least 10 of 50 timelines, got %d", queries, emittingCount)
		}
	}
}

func TestTimestampsTargetPatternDeadlines(t *testing.T) {
	const durationMillis = 60_000
	for _, pattern := range []string{"a=A -> B[k == a.k] WITHIN 1 min", "a=A -> NOT B[k == a.k] FOR 1 min"} {
		generator := generate.New(loadApp(t, patternStreams+"INSERT INTO Out SELECT a.k FROM EVERY "+pattern+";"), generate.Options{})
		countsByGap := map[int64]int{}
		for seed := range uint64(100) {
			sends := generator.GenerateTimeline(newRandomSource(seed), 0, 10)
			for i, later := range sends {
				for _, earlier := range sends[:i] {
					if earlier.Stream.Name == "A" && later.Stream.Name == "B" && value.Equal(earlier.Rows[0][0], later.Rows[0][0]) {
						countsByGap[later.At-earlier.At]++
					}
				}
			}
		}
		for gap := int64(durationMillis - 1); gap <= durationMillis+1; gap++ {
			if countsByGap[gap] < 15 {
				t.Errorf("%s: expected at least 15 pairs of events with one key and a gap of %d ms, got %d", pattern, gap, countsByGap[gap])
			}
		}
	}
}
