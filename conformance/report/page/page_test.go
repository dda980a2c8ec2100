package page

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

func checkOnEngine(t testing.TB, engine conformance.Engine, text string) *conformance.Verdict {
	t.Helper()
	s, err := scenario.Read(source.NewFile("test.toml", text), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return conformance.Check(t.Context(), engine, s, conformance.Options{Timeline: conformance.CutTimeline})
}

func checkOnCore(t testing.TB, text string) *conformance.Verdict {
	return checkOnEngine(t, conformance.Core{}, text)
}

// readTemperatureExample returns the example scenario, after replacing pairs of old and new strings.
func readTemperatureExample(t testing.TB, changes ...string) string {
	t.Helper()
	data, err := scenarios.FS.ReadFile("temperature.toml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(changes...).Replace(string(data))
}

// formatSlidingScenario returns a scenario with n events, in which each row aggregates up to 3,600 events.
func formatSlidingScenario(n int) string {
	return fmt.Sprintf(`
		app = """CREATE STREAM S (v long);
		INSERT INTO O SELECT count() AS n FROM S WINDOW SLIDING_TIME(1 hour);"""
		timeline = [{ at = 0, send.S = ["now"], every = "1s", count = %d }]
		invariant = [{ each = "O", holds = "n > 0" }]`, n)
}

func renderPage(t testing.TB, verdicts ...*conformance.Verdict) string {
	t.Helper()
	sections := make([]Section, len(verdicts))
	for i, v := range verdicts {
		var err error
		if sections[i], err = NewSection(t.Context(), v); err != nil {
			t.Fatal(err)
		}
	}
	var out bytes.Buffer
	if err := WriteSections(&out, sections...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// listLaneMarks lists a verdict's marks on one lane as "instant kind values failure".
func listLaneMarks(t *testing.T, v *conformance.Verdict, lane string) (marks []string) {
	c := buildSectionData(t.Context(), v).Chart
	for _, m := range c.Marks {
		if c.Lanes[m.Lane].Name == lane {
			marks = append(marks, fmt.Sprint(v.Scenario.FormatInstant(m.At), " ", m.Kind, " ", m.Values, " ", m.FailureNumber))
		}
	}
	return marks
}

func TestMismatchesAreMarked(t *testing.T) {
	v := checkOnCore(t, readTemperatureExample(t, "23.6, 27.0", "23.6, 26.0", "09:02:10", "09:02:05"))
	expected := []string{"9:01:10 emitted [23.6 27.0 5] 1", "9:02:10 emitted [21.0 21.0 1] 2", "9:02:05 expected [21.0 21.0 1] 2"}
	if actual := listLaneMarks(t, v, "OverallTemperatureStream"); !slices.Equal(actual, expected) {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}

// miscountingEngine emits a wrong value in the last attribute of the overall rows.
type miscountingEngine struct{}

func (miscountingEngine) Run(ctx context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	return conformance.Core{}.Run(ctx, job, func(e conformance.Emission) {
		if e.Row[2].Type() == value.Long && e.Row[2].Int() == 5 {
			e.Row = value.Row{e.Row[0], e.Row[1], value.OfLong(4)}
		}
		emit(e)
	})
}

func TestEngineRowsOverrideTrace(t *testing.T) {
	expected := []string{"9:01:10 dropped [23.6 27.0 5] 0", "9:02:10 emitted [21.0 21.0 1] 0", "9:01:10 emitted [23.6 27.0 4] 1"}
	if actual := listLaneMarks(t, checkOnEngine(t, miscountingEngine{}, readTemperatureExample(t)), "OverallTemperatureStream"); !slices.Equal(actual, expected) {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}

// rowDroppingEngine drops the row of one instant.
type rowDroppingEngine int64

func (f rowDroppingEngine) Run(ctx context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	return conformance.Core{}.Run(ctx, job, func(e conformance.Emission) {
		if e.At != int64(f) {
			emit(e)
		}
	})
}

func TestMissingRowInTruncatedTimelineIsDropped(t *testing.T) {
	v := checkOnEngine(t, rowDroppingEngine(500), `app = "CREATE STREAM S (v int); INSERT INTO O FROM S;"
		timeline = [{ at = 0, send.S = [1], expect.O = [1], every = "1ms", count = 1000 }]`)
	otherMarks := slices.DeleteFunc(listLaneMarks(t, v, "O"), func(mark string) bool { return strings.HasSuffix(mark, " emitted [1] 0") })
	if expected := []string{"500 dropped [1] 0", "500 expected [1] 1"}; !slices.Equal(otherMarks, expected) {
		t.Errorf("expected %q, got %q", expected, otherMarks)
	}
}

func TestPageIsSelfContainedAndDeterministic(t *testing.T) {
	verdicts := []*conformance.Verdict{checkOnEngine(t, miscountingEngine{}, readTemperatureExample(t)), conformance.NewLoadErrorVerdict("broken.toml", errors.New("no such file"))}
	text := renderPage(t, verdicts...)
	if reference := regexp.MustCompile(`https?:|src=|href="[^#]|url\(|@import`).FindString(text); reference != "" {
		t.Errorf("expected no external reference, got %s", reference)
	}
	for _, expected := range []string{"0 passed, 2 failed", "numberOfEvents: expected 5, got 4", "no such file"} {
		if !strings.Contains(text, expected) {
			t.Errorf("expected %q in the page", expected)
		}
	}
	if renderPage(t, verdicts...) != text {
		t.Error("expected identical output from a second rendering")
	}
}

func TestSizeIsLinearInASlidingWindow(t *testing.T) {
	small, large := len(renderPage(t, checkOnCore(t, formatSlidingScenario(300)))), len(renderPage(t, checkOnCore(t, formatSlidingScenario(3000))))
	if large > 11*small {
		t.Errorf("expected linear growth, got %d bytes for 300 events, and %d for 3,000", small, large)
	}
}

func TestLimitsAreReported(t *testing.T) {
	defer func(marks, lanes int) { maxMarkCount, maxLaneCount = marks, lanes }(maxMarkCount, maxLaneCount)
	v := checkOnCore(t, readTemperatureExample(t, "21.0, 21.0, 1]", "21.0, 21.0, 2]"))
	maxMarkCount, maxLaneCount = 13, 5
	if notes := buildSectionData(t.Context(), v).Notes; notes != nil {
		t.Errorf("at the limits: expected no notes, got %q", notes)
	}
	maxMarkCount, maxLaneCount = 12, 4
	data := buildSectionData(t.Context(), v)
	if len(data.Notes) != 2 || !strings.Contains(data.Notes[0], "stops at 9:02:10") || len(data.Chart.Lanes) != 4 {
		t.Errorf("past the limits: expected 4 lanes and 2 notes, got %d lanes, %q", len(data.Chart.Lanes), data.Notes)
	}
	if actual := listLaneMarks(t, v, "OverallTemperatureStream"); !slices.Contains(actual, "9:02:10 emitted [21.0 21.0 1] 1") {
		t.Errorf("expected a mark for the mismatch past the limit, got %q", actual)
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		v := checkOnCore(b, formatSlidingScenario(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				renderPage(b, v)
			}
		})
	}
}
