package instant

import (
	"strconv"
	"strings"
	"time"

	"github.com/windowsim/windowsim/window"
)

// Notation is a syntax for instants.
type Notation uint8

// The notations.
const (
	Milliseconds Notation = iota // 32410000
	TimeOfDay                    // 9:00:10
	DateTime                     // 2026-01-02T09:00:10Z
)

// DetectNotation returns the notation of the instant in text.
func DetectNotation(text string) Notation {
	_, isRelative := CutRelativePrefix(text)
	switch {
	case strings.LastIndexByte(strings.TrimSpace(text), '-') > 0:
		return DateTime
	case isRelative || strings.Contains(text, ":"):
		return TimeOfDay
	default:
		return Milliseconds
	}
}

// FormatInstant formats an instant for a report, in a syntax that [Parse] accepts.
// TimeOfDay falls back to DateTime for an instant that is not on 1970-01-01.
func (n Notation) FormatInstant(at int64) string {
	if n.omitsDate(at) {
		return strings.TrimPrefix(n.FormatTOML(at), "0")
	}
	return n.FormatTOML(at)
}

// FormatTOML formats an instant as a TOML value.
func (n Notation) FormatTOML(at int64) string { return formatInstant(at, n, DateStyle{}) }

func (n Notation) omitsDate(at int64) bool { return n == TimeOfDay && at >= 0 && at < MillisPerDay }

// DateStyle is a variant of the DateTime notation. The zero DateStyle is 2026-01-02T09:00:10Z.
type DateStyle struct {
	// separator is between the date and the time of day. It is empty only in the zero DateStyle.
	separator string
	// zone is the suffix, which may be empty, and offsetMillis its offset from UTC.
	zone         string
	offsetMillis int64
}

// DetectDateStyle returns the separator and zone of the instant in text.
func DetectDateStyle(text string) DateStyle {
	text = strings.TrimSpace(text)
	if DetectNotation(text) != DateTime || len(text) <= dateLength {
		return DateStyle{}
	}
	style, timeOfDay := DateStyle{separator: "T"}, text[dateLength:]
	if timeOfDay[0] == ' ' {
		style.separator = " "
	}
	if i := strings.IndexAny(timeOfDay, "Zz+-"); i >= 0 {
		midnight, err := Parse("00:00" + timeOfDay[i:])
		if err != nil {
			return DateStyle{}
		}
		style.zone, style.offsetMillis = timeOfDay[i:], -midnight
	}
	return style
}

// FormatInstant formats an instant in a syntax that both TOML and [Parse] accept.
func (d DateStyle) FormatInstant(at int64) string { return formatInstant(at, DateTime, d) }

// formatInstant falls back to milliseconds if at is out of range, and to UTC if its local time is.
func formatInstant(at int64, notation Notation, style DateStyle) string {
	if notation == Milliseconds || !window.IsInstant(at) {
		return strconv.FormatInt(at, 10)
	}
	if style.separator == "" || !window.IsInstant(at+style.offsetMillis) {
		style = DateStyle{separator: "T", zone: "Z"}
	}
	layout := time.TimeOnly
	if at%1000 != 0 {
		layout += ".000"
	}
	localTime := time.UnixMilli(at + style.offsetMillis).UTC()
	if notation.omitsDate(at) {
		return localTime.Format(layout)
	}
	return localTime.Format(time.DateOnly+style.separator+layout) + style.zone
}
