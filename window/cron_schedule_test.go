package window

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const cronLayout = "2006-01-02 15:04:05.999"

func TestCronNext(t *testing.T) {
	for _, c := range []struct{ text, after, expected string }{
		{"* * * * * ?", "2026-01-01 00:00:00", "2026-01-01 00:00:01"},
		{"* * * * * ?", "2026-01-01 00:00:00.999", "2026-01-01 00:00:01"},
		{"* * * * * ?", "1969-12-31 23:59:58.5", "1969-12-31 23:59:59"},
		{"10/20 * * * * ? *", "2026-01-01 00:00:50", "2026-01-01 00:01:10"},
		{"5,20-40/10 * * * * ?", "2026-01-01 00:00:30", "2026-01-01 00:00:40"},
		{" 0\t0  9 ? * 1 ", "2026-01-01 00:00:00", "2026-01-04 09:00:00"},
		{"0 0 9 ? * 7", "2026-01-01 00:00:00", "2026-01-03 09:00:00"},
		{"0 0 9 ? * */3", "2026-01-04 09:00:00", "2026-01-07 09:00:00"},
		{"0 0 9 ? feb Mon-fri", "2026-01-01 00:00:00", "2026-02-02 09:00:00"},
		{"0 0 0 */10 * ?", "2026-01-21 00:00:00", "2026-01-31 00:00:00"},
		{"0 0 0 ? * MON/2", "2026-01-06 00:00:00", "2026-01-12 00:00:00"},
		{"0 0 0 1 JAN-JUN/3 ?", "2026-01-06 00:00:00", "2026-02-01 00:00:00"},
		{"5/0 /20 */0 * * ?", "2026-01-01 01:00:05", "2026-01-01 01:20:05"},
		{"0 10-50/90 * * * ?", "2026-01-01 00:10:00", "2026-01-01 01:10:00"},
		{"0 0 0 31 * ?", "2026-01-31 00:00:00", "2026-03-31 00:00:00"},
		{"0 0 0 29 2 ?", "2096-02-29 00:00:00", "2104-02-29 00:00:00"},
		{"0 0 0 1 1 ?", "0000-12-31 23:59:59.999", "0001-01-01 00:00:00"},
		{"0 0 0 1 1 ?", "9999-01-01 00:00:00", "10000-01-01 00:00:00"},
		{"0 0 0 30 2 ?", "2026-01-01 00:00:00", "never"},
	} {
		schedule, err := ParseCron(c.text)
		if err != nil {
			t.Fatalf("%q: %v", c.text, err)
		}
		after, err := time.Parse(cronLayout, c.after)
		if err != nil {
			t.Fatal(err)
		}
		got := "never"
		if next := schedule.Next(after.UnixMilli()); next != Never {
			got = time.UnixMilli(next).UTC().Format(cronLayout)
		}
		if got != c.expected {
			t.Errorf("%q after %s: got %s, expected %s", c.text, c.after, got, c.expected)
		}
	}
}

func TestCronNextMatchesDailyScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		month, day := rapid.IntRange(1, 12).Draw(t, "month"), rapid.IntRange(1, 29).Draw(t, "day")
		text := fmt.Sprintf("0 0 0 %d %d ?", day, month)
		dayMatches := func(d time.Time) bool { return d.Day() == day }
		if day <= 7 && rapid.Bool().Draw(t, "is a weekday") {
			text = fmt.Sprintf("0 0 0 ? %d %d", month, day)
			dayMatches = func(d time.Time) bool { return int(d.Weekday())+1 == day }
		}
		schedule, err := ParseCron(text)
		if err != nil {
			t.Fatal(err)
		}
		after := rapid.Int64Range(MinInstant, MaxInstant).Draw(t, "after")
		expected := time.UnixMilli(after).UTC().Truncate(24*time.Hour).AddDate(0, 0, 1)
		for int(expected.Month()) != month || !dayMatches(expected) {
			expected = expected.AddDate(0, 0, 1)
		}
		if got := schedule.Next(after); got != expected.UnixMilli() {
			t.Fatalf("%q: got %v, expected %v", text, time.UnixMilli(got).UTC(), expected)
		}
	})
}

func TestParseCronErrors(t *testing.T) {
	for text, expected := range map[string]string{
		"":                        "6 fields",
		"*/5 * * * *":             "got 5",
		"@hourly":                 "got 1",
		"0 0 0 * * ? * *":         "got 8",
		"0 0 0 * * ? 2026":        `year of a cron expression must be *, got "2026"`,
		"0 0 0 * * *":             "exactly one of",
		"0 0 0 ? * ?":             "exactly one of",
		"? 0 0 * * ?":             `second of the cron expression, expected 0 to 59, got "?"`,
		"0 60 0 * * ?":            `minute of the cron expression, expected 0 to 59, got "60"`,
		"0 0 24 * * ?":            "expected 0 to 23",
		"0 0 0 0 * ?":             "expected 1 to 31",
		"0 0 0 1 JANUARY ?":       "expected 1 to 12 or JAN to DEC",
		"0 0 0 ? * 0":             "expected 1 to 7 or SUN to SAT",
		"0 0 0 L * ?":             "L, W and # are not supported",
		"0 0 0 ? * 6#3":           "L, W and # are not supported",
		"0 0 22-2 * * ?":          "wraps around; write 22-23,0-2",
		"0 0 0 ? * FRI-MON":       "wraps around; write 6-7,1-2",
		"0 */60 * * * ?":          "expected a step of at most 59, got 60",
		"0 0 0 ? * 2/8":           "expected a step of at most 7, got 8",
		"0 0 0 ? * MON-6":         "two names or of two numbers",
		"*/-1 * * * * ?":          `step, got "-1"`,
		"1/2/3 * * * * ?":         `step, got "2/3"`,
		"1/99999999999 * * * * ?": `step, got "99999999999"`,
		"1,,2 * * * * ?":          `got ""`,
		"+1 * * * * ?":            `got "+1"`,
		"*-5 * * * * ?":           `got "*"`,
		"\x1b[0m * * * * ?":       `got "\x1b[0m"`,
	} {
		if _, err := ParseCron(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected an error with %q", text, err, expected)
		}
	}
}
