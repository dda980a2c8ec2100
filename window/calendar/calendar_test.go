package calendar_test

import (
	"testing"
	"time"

	"github.com/windowsim/windowsim/window/calendar"
)

func parseInstant(t *testing.T, text string) int64 {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.UnixMilli()
}

func TestParsePeriod(t *testing.T) {
	for text, bounds := range map[string][2]string{
		" 2024-02-29 05:29:00 +05:30\t": {"2024-02-28T23:59:00Z", "2024-02-28T23:59:01Z"},
		"2024-02-29 23:59:**":           {"2024-02-29T23:59:00Z", "2024-03-01T00:00:00Z"},
		"1969-12-31 23:**:**":           {"1969-12-31T23:00:00Z", "1970-01-01T00:00:00Z"},
		"2024-02-29 **:**:** -11:00":    {"2024-02-29T11:00:00Z", "2024-03-01T11:00:00Z"},
		"2024-03-** **:**:** +05:30":    {"2024-02-29T18:30:00Z", "2024-03-31T18:30:00Z"},
		"2024-**-** **:**:**":           {"2024-01-01T00:00:00Z", "2025-01-01T00:00:00Z"},
	} {
		expected := calendar.Range{From: parseInstant(t, bounds[0]), To: parseInstant(t, bounds[1])}
		if got, ok := calendar.ParsePeriod(text); !ok || got != expected {
			t.Errorf("%q: expected %v, got %v, %t", text, expected, got, ok)
		}
	}
}

func TestInvalidDatesAreRejected(t *testing.T) {
	for _, text := range []string{
		"", "2023-02-29 00:00:00", "2024-01-01T00:00:00", "2024-01-01  1:00:00", "2024-01-01 00:00:00 +05:60", "2024-01-01 00:00:00 +18:01",
		"2024-01-01 00:00:00 Z", "****-**-** **:**:**", "2024-**-01 **:**:**", "2024-01-01 00:**:00", "2024-01-01 00:00:0*",
	} {
		if _, isPeriod := calendar.ParsePeriod(text); isPeriod {
			t.Errorf("ParsePeriod(%q): expected a rejection, got a period", text)
		}
		if _, isDate := calendar.ParseDate(text); isDate {
			t.Errorf("ParseDate(%q): expected a rejection, got a date", text)
		}
	}
}

func TestBucketContainsTime(t *testing.T) {
	for g := range calendar.GranularityCount {
		for _, at := range []int64{-calendar.MaxTime, -1, 0, 1709251199999, 1709251200000, calendar.MaxTime} {
			if start, end := g.Truncate(at), g.Next(at); start > at || end <= at || g.Truncate(end-1) != start || g.Truncate(end) != end {
				t.Errorf("%s of %d: expected the bucket that contains it, got %d to %d", g, at, start, end)
			}
		}
	}
}
