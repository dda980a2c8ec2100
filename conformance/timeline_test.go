package conformance_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/windowsim/windowsim/conformance"
)

func checkWithTimeline(t *testing.T, text string) *conformance.Verdict {
	t.Helper()
	return conformance.Check(t.Context(), conformance.Core{}, loadScenario(t, text), conformance.Options{Timeline: conformance.CutTimeline})
}

func formatRepeatedStep(count int, expected string) string {
	return fmt.Sprintf(`at = 0, every = "1ms", count = %d, send.S = ["a", 1], expect.O = %s`, count, expected)
}

func TestOnlyLongTimelineIsTruncated(t *testing.T) {
	for count, expected := range map[int]int{200: 200, 201: 20, 5000: 20} {
		actual := checkWithTimeline(t, echoApp+formatTimeline(formatRepeatedStep(count, `["a", 1]`))).Timeline
		if len(actual.Lines) != expected || actual.CountTruncatedLines() != int64(count-expected) || actual.Lines[expected-1].At != int64(count-1) {
			t.Errorf("of %d lines: expected %d including the last, got %d and %d truncated", count, expected, len(actual.Lines), actual.CountTruncatedLines())
		}
	}
}

func TestTruncationRetainsLinesAroundFailures(t *testing.T) {
	v := checkWithTimeline(t, echoApp+formatTimeline(formatRepeatedStep(9000, `["a", 1]`), `at = 1000, expect.O = ["b", 2]`, `at = 7000, send.S = ["c", 3], expect.O = ["c", 3]`)+
		`invariant = [{each = "O", holds = "v < 3"}]`)
	var middle []int64
	for _, line := range v.Timeline.Lines[10 : len(v.Timeline.Lines)-10] {
		middle = append(middle, line.At)
	}
	if expected := []int64{999, 1000, 1000, 1001, 1002, 6999, 7000, 7000, 7001, 7002}; !slices.Equal(middle, expected) {
		t.Errorf("expected lines at %v, got %v", expected, middle)
	}
}

func TestVerdictLimitsStoredMismatches(t *testing.T) {
	const fanOut = `app = "define stream S (k string, v double); from S#window.timeBatch(1 hour) select * insert into O;"` + "\n"
	for name, text := range map[string]string{
		"one in each instant": echoApp + formatTimeline(formatRepeatedStep(300_000, `[]`)),
		"all in one instant":  fanOut + formatTimeline(formatRepeatedStep(300_000, `[]`)),
	} {
		v := checkWithTimeline(t, text)
		if len(v.Mismatches) != 100 || v.MoreMismatches != 299_900 || len(v.Timeline.Lines) > 200 {
			t.Errorf("%s: expected 100 mismatches and 299900 more in at most 200 lines, got %d mismatches and %d more, in %d lines", name, len(v.Mismatches), v.MoreMismatches, len(v.Timeline.Lines))
		}
	}
}

func TestRetainedLinesOwnTheirRows(t *testing.T) {
	v := checkWithTimeline(t, `app = "define stream S (n long); from S select n + 1 as n insert into O;"`+"\n"+
		formatTimeline(`at = 0, every = "1ms", count = 3000, send.S = ["now"]`)+`invariant = [{each = "O", holds = "n != 1500"}]`)
	for _, line := range v.Timeline.Lines {
		if len(line.Cells) != 2 || line.Cells[0].Row[0].Int() != line.At || line.Cells[1].Row[0].Int() != line.At+1 {
			t.Errorf("at %d: expected the rows of that instant, got %v", line.At, line.Cells)
		}
	}
	if len(v.Timeline.Lines) != 25 {
		t.Errorf("expected the first and last 10 lines and 5 more, got %d lines", len(v.Timeline.Lines))
	}
}

func TestShowScenarioVisitsEveryLine(t *testing.T) {
	v := conformance.ShowScenario(t.Context(), loadScenario(t, echoApp+formatTimeline(formatRepeatedStep(3000, `["b", 2]`))), conformance.Options{})
	lines := int64(0)
	err := v.Timeline.VisitLines(func(line conformance.Line) {
		if line.At != lines || len(line.Cells) != 2 || line.OmittedCount > 0 {
			t.Errorf("line %d: expected two cells at that instant, got %v", lines, line)
		}
		lines++
	})
	if actual := summarizeVerdict(v); actual != "shown" || lines != 3000 || err != nil {
		t.Errorf("expected shown with 3000 lines, got %q with %d lines, and %v", actual, lines, err)
	}
}
