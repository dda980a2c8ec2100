package generate_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func loadApp(t *testing.T, text string) *plan.App {
	t.Helper()
	app, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

func newRandomSource(seed uint64) generate.RandomSource { return rand.New(rand.NewPCG(seed, 0)).IntN }

func TestTypicalTimelinesProduceOutput(t *testing.T) {
	const streams = "CREATE STREAM S (k string, v int, d double, t long); CREATE STREAM U (key string); CREATE TABLE T (name string);"
	for _, queries := range []string{
		"INSERT INTO Out FROM S[k == 'north' and v > 5000 and v < 5003 and d <= -273.15];",
		"INSERT INTO Out FROM S[k == context:getVar('region', 'eu-west') and v == 60 * 60 * 24];",
		"INSERT INTO Out FROM S[(d - 32) / 1.8 > 900];",
		"INSERT INTO Out FROM S[regex:matches('[A-Z]{3}-\\d+(x|y)', k)];",
		"INSERT INTO Out FROM S[str:contains(str:lower(k), 'error')];",
		"INSERT INTO Out SELECT str:split(k, '\\|', 2) AS third FROM S;",
		"INSERT INTO Out SELECT str:substr(k, 12, 4) AS part FROM S;",
		"INSERT INTO Out SELECT time:extract('HOUR', k, 'dd/MM/yyyy HH') AS hour FROM S;",
		"INSERT INTO Out FROM S[math:parseLong(k) > 70000];",
		"INSERT INTO Out FROM S[math:parseDouble(k) > 0.25 and math:parseDouble(k) < 0.5];",
		"INSERT INTO Out FROM S[str:split(k, ' ', 0) == 'GET' and math:parseInt(str:split(k, ' ', 2)) >= 500];",
		"INSERT INTO Out FROM S[math:parseInt(str:split(str:split(k, '&', 1), '=', 1)) == 77];",
		"INSERT INTO Out FROM S[str:substr(k, 0, 2) == 'DE' and math:parseInt(str:substr(k, 2, 4)) > 90];",
		"INSERT INTO Out SELECT str:split(k, '/', 2) AS a, str:split(k, '\\?', 1) AS b, str:substr(k, 0, 5) AS c FROM S;",
		"INSERT INTO Out FROM S[str:contains(k, '/login') and str:contains(k, 'https://')];",
		"INSERT INTO Out FROM S[time:extract('HOUR', k, 'dd/MM/yyyy HH') >= 18];",
		"INSERT INTO Out SELECT time:date(k, 'dd.MM.yyyy') AS day FROM S[k == '01.03.2024'];",
		"INSERT INTO Mid SELECT k, avg(d) AS mean FROM S WINDOW TUMBLING_TIME(1 min) GROUP BY k; INSERT INTO Out FROM Mid[mean > 5000];",
		"INSERT INTO Out SELECT count() AS n FROM S WINDOW TUMBLING_EXTERNAL_TIME(t, 1 day);",
		"INSERT INTO Out SELECT count() AS n FROM S WINDOW TUMBLING_LENGTH(60);",
		"INSERT INTO Out SELECT count() AS n FROM S WINDOW SLIDING_TIME(1 sec) HAVING n > 30;",
		"INSERT INTO Out SELECT k FROM S JOIN U WINDOW SLIDING_TIME(1 min) ON k == key;",
		"INSERT INTO Out SELECT k FROM S[(T.name == k) IN T];",
		"CREATE AGGREGATION A SELECT count() AS n FROM S AGGREGATE BY k EVERY min ... year; INSERT INTO Out SELECT n FROM U JOIN A WITHIN '2017-06-** **:**:**' PER key;",
		"CREATE AGGREGATION A SELECT count() AS n FROM S AGGREGATE BY t EVERY hour; INSERT INTO Out SELECT n FROM U JOIN A WITHIN key PER 'hour';",
		"CREATE STREAM R (low long, high string); CREATE AGGREGATION A SELECT count() AS n FROM S AGGREGATE EVERY month; INSERT INTO Out SELECT n FROM R JOIN A WITHIN low, high PER 'month';",
		"CREATE AGGREGATION A SELECT count() AS n FROM S AGGREGATE EVERY day; INSERT INTO Out SELECT n FROM S JOIN A WITHIN '2017-06-** **:**:**' PER 'day';",
		"PARTITION WITH (v > 7000 AS 'high' OF S) BEGIN INSERT INTO Out FROM S; END;",
	} {
		app := loadApp(t, streams+queries)
		generator, emittingCount := generate.New(app, generate.Options{TypicalValuesOnly: true}), 0
		for seed := range uint64(50) {
			emitted := false
			run := sim.New(app, sim.Options{Watch: app.Requested, Emit: func(int64, *plan.Stream, value.Row) { emitted = true }})
			for _, send := range generator.GenerateTimeline(newRandomSource(seed), 0, max(8, generator.GetSuggestedEventCount())) {
				_ = run.Send(send) // a fault leaves emitted false
			}
			if run.Drain() == nil && emitted {
				emittingCount++
			}
		}
		if emittingCount < 5 {
			t.Errorf("%s\nexpected output in at least 5 of 50 timelines, got %d", queries, emittingCount)
		}
	}
}

func TestTimestampsTargetBoundariesUnlessTypical(t *testing.T) {
	const period, phase = 60_000, 123
	app := loadApp(t, "CREATE STREAM S (v int); INSERT INTO Out FROM S WINDOW TUMBLING_TIME(1 min, 123);")
	countTimestampKinds := func(isTypical bool) map[string]int {
		generator, seen := generate.New(app, generate.Options{TypicalValuesOnly: isTypical}), map[string]int{}
		for seed := range uint64(100) {
			before := int64(phase)
			for _, send := range generator.GenerateTimeline(newRandomSource(seed), phase, 20) {
				seen[map[int64]string{0: "on", 1: "after", period - 1: "before"}[(send.At-phase)%period]]++
				switch gap := send.At - before; {
				case gap < 0:
					t.Fatalf("expected a timestamp of at least %d, got %d", before, send.At)
				case gap == 0:
					seen["burst"]++
				case gap > 50*period:
					seen["idle"]++
				}
				before = send.At
			}
		}
		return seen
	}
	edgeCases, isTypical := countTimestampKinds(false), countTimestampKinds(true)
	for _, kind := range []string{"on", "after", "before", "burst", "idle"} {
		if edgeCases[kind] < 5 || isTypical[kind] > 0 {
			t.Errorf("%s: expected at least 5 edge-case and 0 typical events of 2,000, got %d and %d", kind, edgeCases[kind], isTypical[kind])
		}
	}
}

func TestLastInstantIsFiniteOnlyIfAppIsNeverIdle(t *testing.T) {
	for queries, expected := range map[string]int64{
		"INSERT INTO Out FROM S WINDOW TUMBLING_TIME(10);":                        window.Never,
		"CREATE TRIGGER Go AT 'start'; INSERT INTO Out FROM Go;":                  window.Never,
		"CREATE TRIGGER Go AT EVERY 1 sec; INSERT INTO Out FROM Go;":              2005,
		"INSERT INTO Out FROM S WINDOW DELAY(10) OUTPUT SNAPSHOT EVERY 1 second;": 2025,
	} {
		if got := generate.New(loadApp(t, "CREATE STREAM S (v int);"+queries), generate.Options{}).GetLastInstant(5, nil); got != expected {
			t.Errorf("%s: expected %d, got %d", queries, expected, got)
		}
	}
}

func TestQuiescentInstantFollowsLongestPath(t *testing.T) {
	for queries, expected := range map[string]int64{
		"INSERT INTO A FROM S WINDOW DELAY(10); INSERT INTO B FROM S WINDOW DELAY(7);": 20,
		"INSERT INTO A FROM S WINDOW DELAY(10); INSERT INTO B FROM A WINDOW DELAY(7);": 34,
		`CREATE STREAM A (v int); CREATE TABLE T (v int); INSERT INTO T FROM A;
		INSERT INTO A FROM S[NOT ((T.v == v) IN T)] WINDOW DELAY(10); INSERT INTO B FROM S[(T.v == v) IN T] WINDOW DELAY(7);`: 34,
	} {
		if got := generate.New(loadApp(t, "CREATE STREAM S (v int);"+queries), generate.Options{}).GetQuiescentInstant(0, nil); got != expected {
			t.Errorf("%s: expected %d, got %d", queries, expected, got)
		}
	}
}

func TestShrinkReturnsMinimalFailingTimeline(t *testing.T) {
	generator := generate.New(loadApp(t, "CREATE STREAM S (k string, d double); INSERT INTO Out FROM S WINDOW SLIDING_TIME(1 sec);"), generate.Options{})
	// Fails for two events of one key, at least a second apart, of which the later has d > 10.
	fails := func(sends []input.Send) bool {
		return slices.ContainsFunc(sends, func(late input.Send) bool {
			return late.Rows[0][1].Float() > 10 && slices.ContainsFunc(sends, func(early input.Send) bool {
				return late.At-early.At >= 1000 && value.Equal(early.Rows[0][0], late.Rows[0][0])
			})
		})
	}
	shrunkCount := 0
	for seed := range uint64(30) {
		timeline := generator.GenerateTimeline(newRandomSource(seed), 500, 40)
		if !fails(timeline) {
			continue
		}
		shrunkCount++
		got := generator.ShrinkTimeline(500, timeline, fails)
		if len(got) != 2 || got[0].At != 500 || got[1].At != 1500 || got[0].Rows[0].String() != "['a', 0.0]" || got[1].Rows[0][1].Float() > 12 {
			t.Errorf("seed %d: expected 2 minimal events, got %v", seed, got)
		}
	}
	if shrunkCount == 0 {
		t.Error("expected a failing timeline, got none")
	}
}
