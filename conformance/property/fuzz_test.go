package property

import (
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

func readScenario(t testing.TB, text string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Read(source.NewFile("test.toml", text), scenario.Options{NoAssertions: true})
	if err != nil {
		t.Fatal(err)
	}
	s.DefaultSemantics = semantics.Documented // so that a difference between the semantics does not end a search
	return s
}

func formatApp(statements string) string { return "app = '''\n" + statements + "\n'''\n" }

func formatRowInvariant(stream, condition string) string {
	return "[[invariant]]\neach = '" + stream + "'\nholds = \"" + condition + "\"\n"
}

func formatFinalInvariant(condition string) string {
	return "[[invariant]]\nholds = \"" + condition + "\"\n"
}

// The invariant of each scenario is violated only by an event exactly on a window boundary.
var boundaryScenarios = map[string]string{
	"from the epoch": "start = 09:00:10\n" + formatApp(`CREATE STREAM S (v int);
		INSERT INTO Out SELECT currentTimeMillis() - eventTimestamp() AS waited FROM S WINDOW TUMBLING_TIME(30 sec, 0);`) +
		formatRowInvariant("Out", "waited < 30000"),
	"with a phase, among other windows": formatApp(`CREATE STREAM S (k string, v int);
		INSERT INTO Hourly SELECT count() AS n FROM S WINDOW TUMBLING_TIME(1 hour);
		INSERT INTO Recent SELECT count() AS n FROM S WINDOW SLIDING_TIME(7 sec);
		INSERT INTO Out SELECT k, min(eventTimestamp()) AS first FROM S[v > 100] WINDOW TUMBLING_TIME(1 min, 12345) GROUP BY k;`) +
		formatRowInvariant("Out", "first % 60000 != 12345") + formatFinalInvariant("count(Hourly) <= count(Recent)"),
	"from the first event": formatApp(`CREATE STREAM S (v int);
		INSERT INTO Out SELECT min(eventTimestamp()) AS first, minForever(eventTimestamp()) AS origin FROM S WINDOW TUMBLING_TIME(1 min);`) +
		formatRowInvariant("Out", "first == origin or (first - origin) % 60000 != 0"),
	"of an external time": formatApp(`CREATE STREAM S (t long);
		INSERT INTO Out SELECT min(t) AS first FROM S WINDOW TUMBLING_EXTERNAL_TIME(t, 1 hour, 777);`) +
		formatRowInvariant("Out", "first < 10000 or first % 3600000 != 777"),
	"of a schedule": "start = 2026-01-02T03:04:05Z\n" + formatApp(`CREATE STREAM S (v int);
		INSERT INTO Out SELECT currentTimeMillis() - eventTimestamp() AS waited FROM S WINDOW CRON('0 0/5 * * * ?');`) +
		formatRowInvariant("Out", "waited < 300000"),
}

func TestFuzzFindsAndShrinksBoundaryFailure(t *testing.T) {
	for name, text := range boundaryScenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, found := readScenario(t, text), 0
			for seed := range uint64(100) {
				result := FuzzScenario(t.Context(), conformance.Core{}, s, Options{Seed: seed})
				if result.Counterexample != nil && countEvents(result.Counterexample) <= 3 {
					found++
				}
			}
			if found < 99 {
				t.Errorf("expected a counterexample of at most 3 events for 99 of 100 seeds, got %d", found)
			}
		})
	}
}

func TestFuzzFindsAndSaves(t *testing.T) {
	for _, c := range []struct {
		name, text      string
		events          int
		expectedMessage string
	}{
		{"a constant behind arithmetic and a filter", formatApp(`CREATE STREAM S (k string, v int);
			INSERT INTO Mid SELECT k, v FROM S[k == 'north']; INSERT INTO Out SELECT v * 2 + 10 == 86428 AS hit FROM Mid;`) +
			formatRowInvariant("Out", "not hit"), 1, "hit is true"},
		{"a constant of the invariant", formatApp("CREATE STREAM S (v long); INSERT INTO Out FROM S;") +
			formatRowInvariant("Out", "v != 987654321"), 1, "v is 987654321"},
		{"a value of the timeline", formatApp("CREATE STREAM S (k string); INSERT INTO Out SELECT str:replaceAll(k, 'r', '') AS k FROM S;") +
			"timeline = [{ at = 0, send.S = ['rarer'] }]\n" + formatRowInvariant("Out", "str:concat(k, '!') != 'ae!'"), 1, "k is 'ae'"},
		{"a batch, as in the timeline", formatApp("CREATE STREAM S (v int); INSERT INTO Out SELECT sum(v) AS v FROM S;") +
			"timeline = [{ at = 0, batch = true, send.S = [1] }]\n" + formatFinalInvariant("count(Out) == count(S)"), 2, "count(Out) is 1"},
		{"a long count", formatApp("CREATE STREAM S (v int); INSERT INTO Out SELECT count() AS n FROM S WINDOW TUMBLING_LENGTH(100);") +
			formatFinalInvariant("count(Out) == 0"), 100, "count(Out) is 1"},
		{"a join that matches twice", formatApp(`CREATE STREAM A (id long); CREATE STREAM B (id long);
			INSERT INTO Out SELECT A.id FROM A JOIN B WINDOW SLIDING_TIME(1 min) ON A.id == B.id;`) +
			formatFinalInvariant("count(Out) <= count(A)"), 3, "count(Out) is 2"},
		{"a fault", formatApp("CREATE STREAM S (k string); INSERT INTO Out SELECT str:upper(k) AS k FROM S;") +
			formatFinalInvariant("count(Out) == count(S)") + "[domain]\nS.k = ['a', {}]\n", 1, "str:upper argument s: expected non-null, got null"},
		{"a fault beside the invariants", "check = ['Loud']\n" + formatApp(`CREATE STREAM S (k string);
			INSERT INTO Out FROM S; INSERT INTO Loud SELECT str:split(k, ',', 1) AS k FROM S;`) +
			formatFinalInvariant("count(Out) == count(S)"), 1, "str:split"},
		{"an object of the domain", formatApp("CREATE STREAM S (o object); INSERT INTO Out SELECT cast(o, 'string') AS s FROM S;") +
			formatFinalInvariant("count(Out) == count(S)") + "[domain]\nS.o = ['text', [1, 2]]\n", 1, "cast"},
		{"an idle gap with a trigger", formatApp(`CREATE STREAM S (v int); CREATE TRIGGER Beat WITH (interval = 10 sec);
			INSERT INTO Out SELECT v FROM Beat UNIDIRECTIONAL LEFT OUTER JOIN S WINDOW SLIDING_TIME(15 sec);`) +
			formatRowInvariant("Out", "not (v is null)"), 1, "v is null"},
		{"a snapshot", formatApp("CREATE STREAM S (v int); INSERT INTO Out SELECT v FROM S OUTPUT SNAPSHOT EVERY 1 sec;") +
			formatFinalInvariant("count(Out) <= count(S)"), 1, "count(S) is 1"},
		{"a key that the timeline's table lacks", formatApp(`CREATE STREAM S (k string); CREATE TABLE T (k string, price int);
			INSERT INTO Out SELECT price FROM S JOIN T ON S.k == T.k;`) +
			"timeline = [{ at = 0, send.T = [['x', 1], ['y', 2]] }]\n" + formatFinalInvariant("count(Out) == count(S)"), 3, "count(Out) is 0"},
		{"an upsert", formatApp(`CREATE STREAM S (k string, v int); @PrimaryKey('k') CREATE TABLE T (k string, v int);
			UPDATE OR INSERT INTO T SET T.v = T.v + v ON T.k == k SELECT k, v FROM S;`) +
			formatRowInvariant("T", "v <= 5") + "[domain]\nS.v = { min = 0, max = 5 }\n", 2, "v is "},
		{"a given stream", "given = ['Mid']\nvars = { n = 2 }\n" + formatApp(`CREATE STREAM S (v int); CREATE STREAM Mid (v int);
			INSERT INTO Mid FROM S[v > 0]; INSERT INTO Out SELECT v * ${n} AS v FROM Mid;`) + formatRowInvariant("Out", "v > 0"), 1, "v is 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			saved := roundTripCounterexample(t, FuzzScenario(t.Context(), conformance.Core{}, readScenario(t, c.text), Options{Seed: 1}))
			failures := report.ListFailures(conformance.Check(t.Context(), conformance.Core{}, saved, conformance.Options{Semantics: semantics.Documented}))
			if len(failures) != 1 || !strings.Contains(failures[0].Message, c.expectedMessage) || countEvents(saved) != c.events {
				t.Errorf("expected one failure with %q from %d events, got %v\n%s", c.expectedMessage, c.events, failures, saved.Pos.File.Text)
			}
		})
	}
}

func TestFuzzFindsFailuresThatNeedTargetedTimelines(t *testing.T) {
	const span = "max(eventTimestamp()) - min(eventTimestamp()) AS span"
	for name, c := range map[string]struct {
		query, condition string
		events           int
	}{
		"an instant":               {"SELECT eventTimestamp() AS at FROM S", "max(Out.at) != 123456", 1},
		"a remainder of a time":    {"SELECT eventTimestamp() AS at FROM S", "max(Out.at) % 7777777 != 55555", 1},
		"an idle gap":              {"SELECT " + span + " FROM S WINDOW SLIDING_LENGTH(2)", "max(Out.span) < 30 days", 2},
		"late in the day":          {"SELECT time:extract(eventTimestamp(), 'HOUR') AS h FROM S", "max(Out.h) < 23", 1},
		"late in the year":         {"SELECT time:extract('MONTH', k, 'yyyy-MM-dd') AS m FROM S", "max(Out.m) < 12", 1},
		"a burst":                  {"SELECT count() AS n FROM S WINDOW SLIDING_TIME(1)", "max(Out.n) <= 30", 31},
		"a session with no end":    {"SELECT " + span + " FROM S WINDOW SESSION(1 min)", "max(Out.span) < 20 min", 22},
		"a hot key":                {"SELECT count() AS n FROM S WINDOW TUMBLING_TIME(1 sec) GROUP BY k", "max(Out.n) <= 100", 101},
		"many keys":                {"SELECT distinctCount(k) AS n FROM S", "max(Out.n) <= 10", 11},
		"between two constants":    {"FROM S[d <= 99.99 or d >= 100]", "count(Out) == count(S)", 1},
		"a long string":            {"FROM S[str:length(k) <= 12]", "count(Out) == count(S)", 1},
		"a string in another case": {"FROM S[k == 'error' or str:lower(k) != 'error']", "count(Out) == count(S)", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := readScenario(t, formatApp("CREATE STREAM S (k string, d double); INSERT INTO Out "+c.query)+formatFinalInvariant(c.condition))
			if saved := roundTripCounterexample(t, FuzzScenario(t.Context(), conformance.Core{}, s, Options{Seed: 1})); countEvents(saved) != c.events {
				t.Errorf("expected %d events, got %d\n%s", c.events, countEvents(saved), saved.Pos.File.Text)
			}
		})
	}
}

func TestFrequentTicksReduceCheckCount(t *testing.T) {
	s := readScenario(t, formatApp(`CREATE STREAM S (v int); INSERT INTO Out FROM S WINDOW TUMBLING_TIME(30 days);
		INSERT INTO Board FROM S[v > 5] WINDOW SLIDING_TIME(1 sec) OUTPUT SNAPSHOT EVERY 1 sec;`)+formatFinalInvariant("count(Out) == count(S) and count(Board) >= 0"))
	result := FuzzScenario(t.Context(), conformance.Core{}, s, Options{})
	if result.Outcome != conformance.Passed || result.Checks != minCheckCount || len(result.Notes) != 1 {
		t.Errorf("expected a pass with one note about the limit, got %+v", result)
	}
	if result = FuzzScenario(t.Context(), conformance.Core{}, s, Options{Checks: 12}); result.Checks != 12 || result.Notes != nil {
		t.Errorf("expected 12 checks and no notes, got %+v", result)
	}
}

func TestJoinFanOutReducesTimelineLength(t *testing.T) {
	s := readScenario(t, formatApp(`CREATE STREAM S (v int);
		INSERT INTO Out SELECT a.v FROM S WINDOW SLIDING_LENGTH(500) AS a JOIN S WINDOW SLIDING_LENGTH(500) AS b;`)+formatFinalInvariant("count(Out) > 0"))
	result := FuzzScenario(t.Context(), conformance.Core{}, s, Options{Checks: 20, MaxEvents: 10_000})
	if result.Outcome != conformance.Passed || len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "limited to") {
		t.Errorf("expected a pass with one note about the limit, got %+v", result)
	}
}

func TestFuzzPassesValidInvariants(t *testing.T) {
	for name, text := range map[string]string{
		"generated strings are parsable": formatApp(`CREATE STREAM S (day string, n string, x string);
			INSERT INTO Mid SELECT str:trim(day) AS day, n, x FROM S;
			INSERT INTO Out SELECT time:date(day, 'dd MMM yyyy') AS day, math:parseInt(n) AS n, math:parseDouble(x) AS x FROM Mid HAVING x > 2.5;`) +
			formatRowInvariant("Out", "x > 2.5"),
		"values are within the domain": formatApp("CREATE STREAM S (a int, b float, c long, k string); INSERT INTO Out FROM S[a != 99 and k != 'z'];") +
			formatRowInvariant("Out", "a >= 3 and a <= 7 and b >= 0.001 and b <= 0.0021 and c < 0 and k == 'x'") +
			"[domain]\nS.a = { min = 3, max = 7 }\nS.b = { min = 0.001, max = 0.002 }\nS.c = { min = -9223372036854775808, max = -1 }\nS.k = ['x']\n",
		"no null is generated by default": formatApp("CREATE STREAM S (k string); INSERT INTO Out SELECT str:upper(k) AS k FROM S;") +
			formatFinalInvariant("count(Out) == count(S)"),
		"expect and until are not used": "until = 5\ntimeline = [{ at = 0, send.S = [1], expect.Out = [2] }]\n" +
			formatApp("CREATE STREAM S (v int); INSERT INTO Out FROM S WINDOW TUMBLING_TIME(1 day);") + formatFinalInvariant("count(Out) == count(S)"),
		"windows drain before a non-terminating app stops": formatApp(`CREATE STREAM S (v int); CREATE TRIGGER Beat WITH (interval = 1 min);
			INSERT INTO Mid FROM S WINDOW TUMBLING_TIME(5 min); INSERT INTO Out FROM Mid WINDOW DELAY(7 min);`) +
			formatFinalInvariant("count(Out) == count(S) and count(Beat) > 0"),
		"a cycle through a window is bounded": "timeline = [{ at = 0, send.S = [1] }]\n" +
			formatApp("CREATE STREAM S (v int); INSERT INTO S FROM S WINDOW DELAY(1 sec);") + formatFinalInvariant("count(S) > 0"),
		"only a trigger": formatApp("CREATE TRIGGER Beat WITH (interval = 1 min); INSERT INTO Out FROM Beat;") +
			formatRowInvariant("Out", "triggered_time % 60000 == 0"),
		"the maximum instant": "start = 9999-12-31T23:00:00Z\n" +
			formatApp("CREATE STREAM S (v int); INSERT INTO Out FROM S WINDOW SLIDING_TIME(1 min);") + formatFinalInvariant("count(Out) == count(S)"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := FuzzScenario(t.Context(), conformance.Core{}, readScenario(t, text), Options{Seed: 1, Checks: 200, MaxEvents: 100_000})
			if result.Outcome != conformance.Passed || result.Checks != 200 {
				t.Errorf("expected a pass after 200 timelines, got %s after %d timelines: %s %v", result.Outcome, result.Checks, result.Reason, result.Err)
			}
		})
	}
}

func TestInvariantWithoutRowsFails(t *testing.T) {
	s := readScenario(t, formatApp("CREATE STREAM S (v int); INSERT INTO Out FROM S[v > 5];")+formatRowInvariant("Out", "v > 5")+"[domain]\nS.v = [1, 2]\n")
	if result := FuzzScenario(t.Context(), conformance.Core{}, s, Options{}); result.Outcome != conformance.Failed || !strings.Contains(result.Reason, "saw no row of Out") {
		t.Errorf("expected a failure for a vacuous check, got %s: %s", result.Outcome, result.Reason)
	}
}

func TestComparisonWithoutRowsFails(t *testing.T) {
	s := readScenario(t, formatApp("CREATE STREAM S (v int); INSERT INTO Out FROM S[v > 5];")+"[domain]\nS.v = [1, 2]\n")
	emptyEngine := engineFunc(func(conformance.Job, func(conformance.Emission)) error { return nil })
	if result := FuzzScenario(t.Context(), emptyEngine, s, Options{}); result.Outcome != conformance.Failed || !strings.Contains(result.Reason, "nothing was compared") {
		t.Errorf("expected a failure for a vacuous check, got %s: %s", result.Outcome, result.Reason)
	}
}

func loadTemperatureScenario(t testing.TB, invariant string) *scenario.Scenario {
	t.Helper()
	file, err := source.ReadFile("../../scenarios/temperature.toml", source.MaxFileSize)
	if err != nil {
		t.Fatal(err)
	}
	return readScenario(t, file.Text+invariant)
}

func TestFuzzComparesEngineWithCore(t *testing.T) {
	s := loadTemperatureScenario(t, "")
	if result := FuzzScenario(t.Context(), newMutantEngine(noMutation), s, Options{Checks: 100}); result.Outcome != conformance.Passed {
		t.Errorf("expected a pass without a mutation, got %s: %s %v", result.Outcome, result.Reason, result.Err)
	}
	saved := roundTripCounterexample(t, FuzzScenario(t.Context(), newMutantEngine(keepsBoundary), s, Options{}))
	onEngine := conformance.Check(t.Context(), newMutantEngine(keepsBoundary), saved, conformance.Options{})
	onCore := conformance.Check(t.Context(), conformance.Core{}, saved, conformance.Options{})
	if onEngine.Outcome != conformance.Failed || onCore.Outcome != conformance.Passed || countEvents(saved) > 2 {
		t.Errorf("expected at most 2 events that fail only on the engine, got %s on the engine and %s on the core\n%s", onEngine.Outcome, onCore.Outcome, saved.Pos.File.Text)
	}
}

func BenchmarkFuzz(b *testing.B) {
	s := loadTemperatureScenario(b, formatFinalInvariant("sum(OverallTemperatureStream.numberOfEvents) == count(TemperatureStream)"))
	b.ReportAllocs()
	b.ResetTimer()
	if result := FuzzScenario(b.Context(), conformance.Core{}, s, Options{Checks: b.N, fixedEventCount: 20}); result.Outcome != conformance.Passed {
		b.Fatal(result.Reason, result.Err)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "timelines/s")
}
