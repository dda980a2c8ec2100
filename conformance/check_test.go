package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

const (
	echoApp  = `app = "define stream S (k string, v double); from S select * insert into O;"` + "\n"
	tableApp = `app = "define stream S (k string, v double); define table T (k string, v double); from S insert into T;"` + "\n"
	batchApp = `app = "define stream S (k string, v float); from S#window.timeBatch(10 sec) select sum(v) as v insert into O;"` + "\n"
)

func loadScenario(t rapid.TB, text string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Read(source.NewFile("a.toml", text), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// formatTimeline puts step i on line i+2, if one line precedes the timeline.
func formatTimeline(steps ...string) string {
	return "timeline = [{" + strings.Join(steps, "},\n{") + "}]\n"
}

func summarizeVerdict(v *conformance.Verdict) string {
	parts := []string{v.Outcome.String()}
	for _, m := range v.Mismatches {
		parts = append(parts, fmt.Sprintf("%s %d/%d line %d", m.Kind, m.At, m.EmittedAt, m.Pos.Line()))
	}
	return strings.Join(parts, ", ")
}

func TestMismatchClassification(t *testing.T) {
	const two, anyOrder = `at = 1, send.S = [["a", 1], ["b", 2]]`, `order = "any"`
	for name, c := range map[string]struct{ text, expected string }{
		"all rows match": {echoApp + formatTimeline(two, `at = 1, expect.O = ["a", 1]`, `at = 1, expect.O = {k = "b"}`), "passed"},
		"missing":        {echoApp + formatTimeline(two, `at = 1, expect.O = [["a", 1], ["c", 3], ["b", 2]]`), "failed, missing 1/1 line 3"},
		"missing late":   {echoApp + formatTimeline(two, `at = 1, expect.O = [["a", 1], ["b", 2]]`, `at = 9, expect.O = ["c", 3]`), "failed, missing 9/9 line 4"},
		"unexpected":     {echoApp + formatTimeline(two, `at = 1, expect.O = ["b", 2]`), "failed, unexpected 1/1 line 3"},
		"after the last step": {
			batchApp + formatTimeline(`at = 0, send.S = ["a", 1]`, `at = 5, expect.O = []`), "failed, unexpected 10000/10000 line 3",
		},
		"wrong order": {echoApp + formatTimeline(two, `at = 1, expect.O = [["b", 2], ["a", 1]]`), "failed, wrong order 1/1 line 3"},
		"any order":   {echoApp + formatTimeline(two, `at = 1, expect.O = [["b", 2], ["a", 1]]`) + anyOrder, "passed"},
		"a partial row leaves the only match to another": {
			echoApp + formatTimeline(`at = 1, send.S = [["a", 1], ["a", 2]], expect.O = [{k = "a"}, {v = 1}]`) + anyOrder, "passed",
		},
		"a row counts once": {echoApp + formatTimeline(two, `at = 1, expect.O = [["a", 1], ["a", 1], ["b", 2]]`) + anyOrder, "failed, missing 1/1 line 3"},
		"a missing duplicate is not a wrong order": {
			echoApp + formatTimeline(`at = 1, send.S = [["b", 2], ["a", 1]], expect.O = [["a", 1], ["b", 2], ["a", 1]]`), "failed, missing 1/1 line 2",
		},
		"wrong field": {echoApp + formatTimeline(two, `at = 1, expect.O = ["a", 1]`, `at = 1, expect.O = ["b", 3]`), "failed, wrong field 1/1 line 4"},
		"nothing in common": {
			echoApp + formatTimeline(`at = 1, send.S = ["a", 1], expect.O = ["b", 2]`), "failed, missing 1/1 line 2, unexpected 1/1 line 2",
		},
		"too late": {echoApp + formatTimeline(`at = 1, send.S = ["a", 1]`, `at = 2, expect.O = ["a", 1]`), "failed, wrong time 2/1 line 3"},
		"all a step too early": {
			echoApp + formatTimeline(`at = 0, expect.O = ["a", 1]`, `at = 1, send.S = ["a", 1], expect.O = ["a", 2]`, `at = 2, send.S = ["a", 2]`),
			"failed, wrong time 0/1 line 2, wrong time 1/2 line 3",
		},
		"a table, in any order": {tableApp + formatTimeline(two+`, table.T = [["b", 2], ["a", 1]]`, `at = 5, table.T = [{k = "a"}, {k = "b"}]`), "passed"},
		"a table has no wrong fields": {
			tableApp + formatTimeline(two, `at = 5, table.T = [["a", 1], ["b", 3]]`), "failed, missing 5/5 line 3, unexpected 5/5 line 3",
		},
		"a table, at the end of the instant": {tableApp + formatTimeline(`at = 1, table.T = []`, `at = 1, send.S = ["a", 1]`), "failed, unexpected 1/1 line 2"},
		"an invariant holds":                 {echoApp + formatTimeline(two) + `invariant = [{holds = "sum(O.v) == sum(S.v) and count(S) == 2"}]`, "passed"},
		"an invariant is violated":           {echoApp + formatTimeline(two) + `invariant = [{each = "O", holds = "v < 2"}]`, "failed"},
		"an invariant covers no row":         {batchApp + formatTimeline(two) + "until = 5\n" + `invariant = [{each = "O", holds = "v > 0"}]`, "failed"},
	} {
		for _, detail := range []conformance.Detail{conformance.NoTimeline, conformance.CutTimeline} {
			v := conformance.Check(t.Context(), conformance.Core{}, loadScenario(t, c.text), conformance.Options{Timeline: detail})
			if actual := summarizeVerdict(v); actual != c.expected {
				t.Errorf("%s: expected %q, got %q (%v)", name, c.expected, actual, v.Err)
			}
		}
	}
}

func TestFloat32RoundingErrorSuggestsTolerance(t *testing.T) {
	for expected, tolerance := range map[string]float64{"21.3": 1e-7, "21.31": 0} {
		s := loadScenario(t, batchApp+formatTimeline(`at = 0, send.S = ["a", 21.3]`, "at = 10000, expect.O = ["+expected+"]"))
		v := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{})
		if s.Tolerance = v.Mismatches[0].Fields[0].Tolerance; s.Tolerance != tolerance {
			t.Errorf("%s: expected the tolerance %g, got %g", expected, tolerance, s.Tolerance)
		}
		if again := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{}); tolerance > 0 && again.Outcome != conformance.Passed {
			t.Errorf("expected a pass with the tolerance %g, got %s", tolerance, again.Outcome)
		}
	}
}

// silentEngine drops every event.
type silentEngine struct{}

func (silentEngine) Run(context.Context, conformance.Job, func(conformance.Emission)) error {
	return nil
}

func TestFaultFailsOnSilentEngine(t *testing.T) {
	const app = `app = "define stream S (k string); from S select str:upper(k) as k insert into O;"` + "\n"
	for _, until := range []string{"", "until = 5"} {
		s := loadScenario(t, app+formatTimeline(`at = 1, send.S = [{}], expect.O = []`)+until)
		if v := conformance.Check(t.Context(), silentEngine{}, s, conformance.Options{}); v.Outcome != conformance.Failed || v.Fault == nil {
			t.Errorf("with %q: expected a failure with a fault, got %s and the fault %v", until, v.Outcome, v.Fault)
		}
	}
}

func TestFaultFailsRegardlessOfExpectations(t *testing.T) {
	s := loadScenario(t, `app = "define stream S (k string); from S select str:upper(k) as k insert into O;"`+"\n"+
		formatTimeline(`at = 1, send.S = [["a"], [{}]], expect.O = [["A"], ["B"]]`, `at = 2, expect.O = ["C"]`))
	v := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{})
	if actual := summarizeVerdict(v); actual != "failed" || v.Fault == nil || v.Fault.At != 1 {
		t.Errorf("expected only a fault at 1, got %q and the fault %v", actual, v.Fault)
	}
}

// engineFunc is an engine that does not implement TableEngine.
type engineFunc func(conformance.Job, func(conformance.Emission)) error

func (f engineFunc) Run(_ context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	return f(job, emit)
}

func TestInvalidEngineOutputNeverPasses(t *testing.T) {
	s := loadScenario(t, echoApp+formatTimeline(`at = 1, send.S = ["a", 1], expect.O = ["a", 1]`, `at = 2, send.S = ["a", 1], expect.O = ["a", 1]`))
	out, validRow := s.Check[0], value.Row{value.OfString("a"), value.OfDouble(1)}
	for name, c := range map[string]struct {
		stream   *plan.Stream
		row      value.Row
		at       []int64
		err      error
		expected conformance.Outcome
	}{
		"correct rows":            {out, validRow, []int64{1, 2}, nil, conformance.Passed},
		"no rows":                 {out, validRow, nil, nil, conformance.Failed},
		"on unchecked streams":    {s.App.FindStream("S"), validRow, []int64{1, 2}, nil, conformance.Failed},
		"out of order":            {out, validRow, []int64{2, 1}, nil, conformance.Errored},
		"before the start":        {out, validRow, []int64{0, 1, 2}, nil, conformance.Errored},
		"after the end":           {out, validRow, []int64{1, 2, 3}, nil, conformance.Errored},
		"a long row":              {out, append(validRow[:2:2], validRow...), []int64{1, 2}, nil, conformance.Errored},
		"a wrong type":            {out, value.Row{validRow[0], value.OfInt(1)}, []int64{1, 2}, nil, conformance.Errored},
		"on no stream":            {nil, validRow, []int64{1, 2}, nil, conformance.Errored},
		"on a foreign stream":     {&plan.Stream{ID: -1}, validRow, []int64{1, 2}, nil, conformance.Errored},
		"too many rows":           {out, validRow, slices.Repeat([]int64{1}, 500), nil, conformance.Errored},
		"correct, then an error":  {out, validRow, []int64{1, 2}, errors.New("died"), conformance.Errored},
		"correct but unsupported": {out, validRow, []int64{1, 2}, conformance.ErrUnsupported, conformance.Skipped},
	} {
		engine := engineFunc(func(_ conformance.Job, emit func(conformance.Emission)) error {
			for _, at := range c.at {
				emit(conformance.Emission{At: at, Stream: c.stream, Row: c.row})
			}
			return c.err
		})
		if v := conformance.Check(t.Context(), engine, s, conformance.Options{MaxEvents: 100}); v.Outcome != c.expected {
			t.Errorf("%s: expected %s, got %s (%v)", name, c.expected, v.Outcome, v.Err)
		}
	}
}

func TestExternalEngineReceivesUntilAndSkipsTableSteps(t *testing.T) {
	var until int64
	engine := engineFunc(func(job conformance.Job, _ func(conformance.Emission)) error {
		until = job.Until
		return nil
	})
	conformance.Check(t.Context(), engine, loadScenario(t, batchApp+formatTimeline(`at = 0, send.S = ["a", 1], expect.O = []`)), conformance.Options{})
	if until != 30_000 {
		t.Errorf("expected until two periods after the row at 10000, got %d", until)
	}
	v := conformance.Check(t.Context(), engine, loadScenario(t, tableApp+formatTimeline(`at = 0, send.S = ["a", 1], table.T = []`)), conformance.Options{})
	if v.Outcome != conformance.Skipped {
		t.Errorf("table step: expected skipped, got %s", v.Outcome)
	}
}

func TestEventLimitBoundary(t *testing.T) {
	s := loadScenario(t, echoApp+formatTimeline(`at = 0, every = "1s", count = 5, send.S = ["a", 1], expect.O = ["a", 1]`))
	if v := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{MaxEvents: 10}); v.Outcome != conformance.Passed {
		t.Errorf("at the limit: expected passed, got %s (%v)", v.Outcome, v.Err)
	}
	v := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{MaxEvents: 9})
	if _, ok := errors.AsType[*sim.EventLimitError](v.Err); !ok || v.Outcome != conformance.Errored {
		t.Errorf("past the limit: expected an event limit error, got %s (%v)", v.Outcome, v.Err)
	}
}

func TestCanceledOrEmptyCheckDoesNotPass(t *testing.T) {
	s := loadScenario(t, batchApp+formatTimeline(`at = 0, send.S = ["a", 1], expect.O = []`)+"until = 1")
	canceledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	if v := conformance.Check(canceledCtx, conformance.Core{}, s, conformance.Options{}); !errors.Is(v.Err, context.Canceled) {
		t.Errorf("interrupted: expected context.Canceled, got %s (%v)", v.Outcome, v.Err)
	}
	s.Check, s.Steps[0].Expects = nil, nil
	if v := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{}); v.Outcome != conformance.Errored {
		t.Errorf("with nothing checked: expected error, got %s", v.Outcome)
	}
}

func TestMutatedExpectedRowFails(t *testing.T) {
	names, _ := fs.Glob(scenarios.FS, "*.toml")
	for _, name := range names {
		text, _ := scenarios.FS.ReadFile(name)
		rapid.Check(t, func(t *rapid.T) {
			s := loadScenario(t, string(text))
			steps := slices.DeleteFunc(slices.Clone(s.Steps), func(step scenario.Step) bool {
				return len(step.Expects) == 0 || len(step.Expects[0].Rows) == 0
			})
			if len(steps) == 0 {
				return
			}
			mutateExpectedRow(t, s, rapid.SampledFrom(steps).Draw(t, "step"))
			if v := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{}); v.Outcome != conformance.Failed {
				t.Fatalf("%s: expected failed, got %s (%v)", name, v.Outcome, v.Err)
			}
		})
	}
}

// mutateExpectedRow changes, drops, adds or moves one of a step's expected rows.
func mutateExpectedRow(t *rapid.T, s *scenario.Scenario, step scenario.Step) {
	list := &step.Expects[0]
	i := rapid.IntRange(0, len(list.Rows)-1).Draw(t, "row")
	row := list.Rows[i]
	switch mutation := rapid.SampledFrom([]string{"change", "drop", "add", "move"}).Draw(t, "how"); mutation {
	case "change":
		attr := rapid.IntRange(0, len(row.Values)-1).Filter(func(attr int) bool {
			return !row.OmitsAttribute(attr) && !row.GetModifier(attr).Now
		}).Draw(t, "attribute")
		if v := row.Values[attr]; v.Type() == value.Double {
			row.Values[attr] = value.OfDouble(v.Float() + 0.01)
		} else {
			row.Values[attr] = value.OfString(v.Text() + "x")
		}
	case "add":
		list.Rows = slices.Insert(list.Rows, i, row)
	default:
		list.Rows = slices.Delete(list.Rows, i, i+1)
		if mutation == "move" {
			at := step.At + rapid.SampledFrom([]int64{-1, 1}).Draw(t, "by")
			s.Steps = append(s.Steps, scenario.Step{At: at, Expects: []scenario.Rows{{Stream: list.Stream, Rows: []scenario.Row{row}}}})
			slices.SortStableFunc(s.Steps, func(a, b scenario.Step) int { return int(a.At - b.At) })
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	text, _ := scenarios.FS.ReadFile("temperature.toml")
	repeated := func(count int, expected string) string {
		return echoApp + formatTimeline(fmt.Sprintf(`at = 0, every = "1s", count = %d, send.S = ["a", 1], expect.O = %s`, count, expected))
	}
	for _, c := range []struct{ name, text string }{
		{"temperature", string(text)},
		{"passing/10000", repeated(10_000, `["a", 1]`)}, {"passing/100000", repeated(100_000, `["a", 1]`)},
		{"failing/10000", repeated(10_000, `["b", 2]`)}, {"failing/100000", repeated(100_000, `["b", 2]`)},
	} {
		s := loadScenario(b, c.text)
		for _, detail := range []conformance.Detail{conformance.NoTimeline, conformance.CutTimeline} {
			b.Run(fmt.Sprintf("%s/timeline=%v", c.name, detail != conformance.NoTimeline), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					conformance.Check(b.Context(), conformance.Core{}, s, conformance.Options{Timeline: detail})
				}
			})
		}
	}
}
