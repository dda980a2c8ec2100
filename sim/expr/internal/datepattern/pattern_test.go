package datepattern

import (
	"testing"
	"time"
)

func mustCompile(t *testing.T, text string) *Pattern {
	t.Helper()
	p, err := Compile(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

func TestFormat(t *testing.T) {
	instant := time.Date(33, time.September, 4, 5, 6, 7, 8e6, time.UTC)
	for pattern, expected := range map[string]string{
		"yyyy-MM-dd'T'HH:mm:ss.SSSZZ":   "0033-09-04T05:06:07.008+00:00",
		"yy MMMM EEE EEEE D w hh a z G": "33 September Sun Sunday 247 37 05 AM UTC AD",
		"d/M H:m:s MMM Z":               "4/9 5:6:7 Sep +0000",
		"H 'o''clock' '' 年":             "5 o'clock ' 年",
	} {
		if got := mustCompile(t, pattern).Format(Gregorian, instant.UnixMilli()); got != expected {
			t.Errorf("%s: expected %s, got %s", pattern, expected, got)
		}
	}
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ pattern, text, expected string }{
		{"yyyyMMddHH", "202402291 and more", "2024-02-29 01:00:00"},
		{"yyyy-MM-dd", "2023-14-0", "2024-01-31 00:00:00"},
		{"ss.SSS", "1.5", "1970-01-01 00:00:01.005"},
		{"SSS", "999999999", "1970-01-12 13:46:39.999"},
		{"d MMM yyyy", "3 September 24", "0024-09-03 00:00:00"},
		{"MMMd", "May5", "1970-05-05 00:00:00"},
		{"HH:mmZ", "10:00-0130", "1970-01-01 11:30:00"},
		{"HH:mmZ", "10:00+05:30", "1970-01-01 04:30:00"},
		{"HH:mm z", "24:00 UTC", "1970-01-01 00:00:00"},
		{"yyyy-MM HH z", "2024-07 10 PST", "2024-07-01 17:00:00"},
		{"EEE d/M/yy h a", "Mon 2/1/99 12 PM", "1999-01-02 12:00:00"},
		{"yy D", "24 60", "2024-02-29 00:00:00"},
		{"yyyy w EEE", "2025 1 Mon", "2024-12-30 00:00:00"},
		{"Z", "+2400", "1970-01-01 00:00:00"},
		{"MMM", "january", ""},
		{"MMM d", "Jan  2", ""},
		{"yyyyMM", "202", ""},
		{"SSS", "2147483648", ""},
		{"yyyyMM", " 202401", ""},
		{"yyyy-MM", "2024/01", ""},
		{"yyyy", "-1", ""},
		{"MMM", "Se", ""},
		{"Z", "Z", ""},
	} {
		got := ""
		if instant, ok := mustCompile(t, c.pattern).Parse(Gregorian, c.text, true); ok {
			got = time.UnixMilli(instant).UTC().Format("2006-01-02 15:04:05.999")
		}
		if got != c.expected {
			t.Errorf("%q as %s: expected %q, got %q", c.text, c.pattern, c.expected, got)
		}
	}
}

func TestParseWithoutStrictness(t *testing.T) {
	const text = "JANUARY  1 24:00+05:30"
	expected := time.Date(1970, time.January, 1, 18, 30, 0, 0, time.UTC).UnixMilli()
	if got, ok := mustCompile(t, "MMM d HH:mmXXX").Parse(Gregorian, text, false); !ok || got != expected {
		t.Errorf("%s: expected %d, got %d, %t", text, expected, got, ok)
	}
}

func TestRejectedPatterns(t *testing.T) {
	for _, pattern := range []string{"X", "YYYY", "u", "W", "", "yyyy-MM-ddTHH", "'open"} {
		if _, err := Compile(pattern); err == nil {
			t.Errorf("%s: expected an error, got nil", pattern)
		}
	}
}

func TestCalendarsRoundTrip(t *testing.T) {
	for _, calendar := range []Calendar{Gregorian, Hybrid} {
		for days := int64(-800_000); days < 30_000; days += 11 {
			if got := calendar.countDays(calendar.getDate(days)); got != days {
				t.Fatalf("calendar %d: expected day %d, got %d", calendar, days, got)
			}
		}
	}
}
