package instant

import (
	"strings"
	"testing"

	"github.com/windowsim/windowsim/window"
)

func TestParse(t *testing.T) {
	const morning = 1767344410000 // 2026-01-02 09:00:10
	for text, expected := range map[string]int64{
		"0": 0, "-5": -5, " 32410000 ": 32410000,
		"9:00": 32400000, "09:00:10": 32410000, "9:00:10.5": 32410500, "9:00:10.001000000000": 32410001,
		"1970-01-02":                86400000,
		"2026-01-02T09:00:10":       morning,
		"2026-01-02 9:00:10":        morning,
		"2026-01-02t09:00:10z":      morning,
		"2026-01-02T14:30:10+05:30": morning,
		"2026-01-02T08:00-01:00":    morning - 10000,
		"0001-01-01":                window.MinInstant,
		"9999-12-31T23:59:59.999Z":  window.MaxInstant,
	} {
		if got, err := Parse(text); got != expected || err != nil {
			t.Errorf("%q: expected %d, got %d and %v", text, expected, got, err)
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, expected := range map[string]int64{
		"0": 0, "0s": 0, "5ms": 5, "1m30s": 90_000, " 1 min 30 sec ": 90_000, "2H": 7_200_000,
		"1d 1 millisecond": 86_400_001, "1 Week": 604_800_000,
	} {
		if got, err := ParseDuration(text); got != expected || err != nil {
			t.Errorf("%q: expected %d, got %d and %v", text, expected, got, err)
		}
		if got, err := ParseDuration(FormatDuration(expected)); got != expected || err != nil {
			t.Errorf("%q: expected %d, got %d and %v", FormatDuration(expected), expected, got, err)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for _, c := range []struct {
		parse    func(string) (int64, error)
		expected string
		inputs   []string
	}{
		{Parse, "; write it as", []string{"", "noon", "01/02/2026", "9:00 pm", "1.5", "2026-1-2", "2026-"}},
		{Parse, "out of range", []string{"24:00", "9:60", "9:00:60", "2026-02-30"}},
		{Parse, "finer than a millisecond", []string{"9:00:10.0001", "9:00:10.0000000000001"}},
		{Parse, "years 1 to 9999", []string{"0000-12-31", "9999-12-31T23:59:59-01:00", "253402300800000", "99999999999999999999"}},
		{ParseDuration, "invalid duration", []string{"", "5", "s", "1.5s", "-1s", "1 parsec", "1s 2", "1us"}},
		{ParseDuration, "years 1 to 9999", []string{"99999999999999999999ms", "9223372036854775807d", "9000 years 9000 years"}},
	} {
		for _, text := range c.inputs {
			if _, err := c.parse(text); err == nil || !strings.Contains(err.Error(), c.expected) {
				t.Errorf("%q: expected %q, got %v", text, c.expected, err)
			}
		}
	}
}

func TestModesDifferInSyntax(t *testing.T) {
	const expected = 1767344410000
	for text, isStrictSyntax := range map[string]bool{
		"2026-01-02T09:00:10Z": true, "2026-01-02 10:00:10+01:00": true, "2026-01-02t9:00:10": true,
		"2026-01-02 10:00:10+01": false, "2026/01/02 09:00:10 UTC": false, "2026-01-02T09:00:10.0009": false,
		"2 Jan 2026 9:00:10 am": false, "2.1.26 9:00:10": false, "20260102T090010Z": false,
	} {
		for _, mode := range []Mode{Strict, Lenient} {
			parser := Parser{Mode: mode, DateOrder: "dmy"}
			actual, err := parser.ParseDateTime([]byte(text))
			if isValid := isStrictSyntax || mode == Lenient; (err == nil) != isValid || isValid && actual != expected {
				t.Errorf("%q in mode %d: expected validity %t and %d, got %d and %v", text, mode, isValid, expected, actual, err)
			}
		}
	}
}

func TestDateStyleRoundTrip(t *testing.T) {
	for _, expected := range []string{"2026-01-02T09:00:10Z", "2026-01-02 09:00:10.500", "2026-01-02T09:00:10-05:30"} {
		at, err := Parse(expected)
		if actual := DetectDateStyle(expected).FormatInstant(at); actual != expected || err != nil {
			t.Errorf("expected %s, got %s and %v", expected, actual, err)
		}
	}
}
