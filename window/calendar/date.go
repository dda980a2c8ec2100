package calendar

import (
	"strings"
	"time"
)

// Range is a half-open range of times, in milliseconds since the epoch.
type Range struct{ From, To int64 }

// Contains reports whether t is in the range.
func (r Range) Contains(t int64) bool { return r.From <= t && t < r.To }

const (
	// datePattern has a 0 at each digit of a date with an offset.
	datePattern = "0000-00-00 00:00:00 +00:00"
	// wildcardSuffix replaces the fields of a date after its year.
	wildcardSuffix   = "-**-** **:**:**"
	maxOffsetMinutes = 18 * 60
)

// fieldEnds contains the index after each granularity's field in a date.
var fieldEnds = [GranularityCount]int{Year: 4, Month: 7, Day: 10, Hour: 13, Minute: 16, Second: 19}

// ParseDate parses yyyy-MM-dd HH:mm:ss with an optional offset such as " +05:30". It ignores surrounding white space.
func ParseDate(text string) (t int64, ok bool) {
	localTime, offsetMillis, ok := parseLocalTime(trimBlanks(text))
	return localTime - offsetMillis, ok
}

// ParsePeriod parses a date whose last 0 to 5 fields are **, and returns the second, minute, hour, day, month or year that it names.
func ParsePeriod(text string) (period Range, ok bool) {
	text = trimBlanks(text)
	end, g := fieldEnds[Second], Second
	if len(text) < end {
		return period, false
	}
	for g < Year && strings.HasSuffix(text[:end], getWildcardSuffix(g+1)) {
		g++
	}
	localTime, offsetMillis, ok := parseLocalTime(text[:fieldEnds[g]] + "0000-01-01 00:00:00"[fieldEnds[g]:] + text[end:])
	return Range{localTime - offsetMillis, g.Next(localTime) - offsetMillis}, ok
}

// FormatPeriod formats the bucket of g that contains t for [ParsePeriod]. For Second, the result is a date.
func FormatPeriod(g Granularity, t int64) string {
	return time.UnixMilli(t).UTC().Format(time.DateTime)[:fieldEnds[g]] + getWildcardSuffix(g)
}

func getWildcardSuffix(g Granularity) string { return wildcardSuffix[fieldEnds[g]-fieldEnds[Year]:] }

// trimBlanks removes what Java's String.trim removes.
func trimBlanks(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

// parseLocalTime returns the date as if it were in UTC, and its offset.
func parseLocalTime(text string) (localTime, offsetMillis int64, ok bool) {
	end := fieldEnds[Second]
	if len(text) != end && len(text) != len(datePattern) {
		return 0, 0, false
	}
	for i := range len(text) {
		if c, expected := text[i], datePattern[i]; c != expected && (expected != '0' || c < '0' || c > '9') && (expected != '+' || c != '-') {
			return 0, 0, false
		}
	}
	parsed, err := time.Parse(time.DateTime, text[:end])
	if err != nil || len(text) == end {
		return parsed.UnixMilli(), 0, err == nil
	}
	parseField := func(index int) int64 { return int64(text[index]-'0')*10 + int64(text[index+1]-'0') }
	hours, minutes := parseField(end+2), parseField(end+5)
	if offsetMillis = (hours*60 + minutes) * fixedMillis[Minute]; text[end+1] == '-' {
		offsetMillis = -offsetMillis
	}
	return parsed.UnixMilli(), offsetMillis, minutes < 60 && hours*60+minutes <= maxOffsetMinutes
}
