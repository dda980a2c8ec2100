package instant

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
)

// Mode selects the syntax that a [Parser] accepts.
type Mode uint8

const (
	// Strict is for scenarios and flags. It accepts an ISO 8601 date, time of day or both,
	// and rejects a fraction finer than a millisecond.
	Strict Mode = iota
	// Lenient is for logs. It also accepts other unambiguous formats, and truncates a fraction to milliseconds.
	Lenient
)

// maxLenientLength bounds the strings for which lenient mode tries every layout.
const maxLenientLength = 64

var (
	errSyntax    = errors.New("invalid date or time")
	errPrecision = errors.New("fraction finer than a millisecond")
)

// Parser parses dates and times. It caches the last date and layout, which consecutive log rows usually share,
// so it is not safe for concurrent use.
type Parser struct {
	Mode Mode
	// DateOrder is the field order of a date such as 01/02/2026 in lenient mode: dmy, mdy or ymd.
	// If it is empty, such a date is rejected.
	DateOrder string
	// AllowCompact makes lenient mode accept a string of digits, such as 20260102, as a date.
	AllowCompact bool

	cachedDate     string
	cachedMidnight int64
	layoutIndex    int
}

// ParseDateTime parses a date, a time of day on 1970-01-01, or both. It does not apply [CheckRange].
func (p *Parser) ParseDateTime(text []byte) (at int64, err error) {
	if p.Mode == Strict {
		dateTime := completeDateTime(string(bytes.ToUpper(text)))
		at, err = p.matchLayouts(dateTime, []string{deriveStrictLayout(dateTime)})
		if err == nil && isFinerThanMilliseconds(dateTime) {
			return 0, errPrecision
		}
		return at, err
	}
	if reordered, isYearLast := reorderDate(text, p.DateOrder); isYearLast {
		text = reordered
	} else if p.AllowCompact || bytes.IndexByte(text, 'T') == len("20260102") {
		if at, ok := p.ParseCompact(text); ok {
			return at, nil
		}
	}
	if len(text) > maxLenientLength || bytes.IndexAny(text, ":-/ ") <= 0 && bytes.Count(text, []byte(".")) != 2 {
		return 0, errSyntax
	}
	text = bytes.ToUpper(text)
	if at, ok := p.ParseISO(text); ok {
		return at, nil
	}
	return p.matchLayouts(string(text), getLenientLayouts())
}

// matchLayouts tries each layout, starting with the one that matched last. If none matches, it returns the last error.
func (p *Parser) matchLayouts(text string, layouts []string) (at int64, err error) {
	for range layouts {
		p.layoutIndex %= len(layouts)
		layout := layouts[p.layoutIndex]
		var parsed time.Time
		if parsed, err = time.ParseInLocation(layout, text, time.UTC); err == nil {
			if slices.Contains(timeLayouts[:], layout) {
				parsed = parsed.AddDate(1970, 0, 0)
			}
			return parsed.UnixMilli(), nil
		}
		p.layoutIndex++
	}
	return 0, err
}

// The unambiguous layouts of lenient mode.
var (
	dateLayouts = [...]string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2/Jan/2006",
		"2 January 2006", "Jan 2, 2006", "January 2, 2006", "Mon, 2 Jan 2006",
	}
	timeLayouts = [...]string{
		"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "15:04:05Z07:00", "15:04Z07:00", "15:04:05Z07", "15:04Z07",
		"15:04:05 -0700", "15:04:05 GMT",
	}
)

var getLenientLayouts = sync.OnceValue(func() []string {
	layouts := slices.Concat(dateLayouts[:], timeLayouts[:])
	for _, date := range dateLayouts {
		for _, timeOfDay := range timeLayouts {
			layouts = append(layouts, date+" "+timeOfDay, date+"T"+timeOfDay, date+":"+timeOfDay)
		}
	}
	return layouts
})

// completeDateTime adds the missing date or time of day, and the T between them.
func completeDateTime(text string) string {
	switch {
	case strings.IndexByte(text, '-') != len("2006"):
		return "1970-01-01T" + text
	case len(text) == dateLength:
		return text + "T00:00"
	default:
		return strings.Replace(text, " ", "T", 1)
	}
}

// deriveStrictLayout returns the only ISO 8601 layout that can match dateTime, so that its error is specific.
func deriveStrictLayout(dateTime string) string {
	_, timeOfDay, _ := strings.Cut(dateTime, "T")
	layout, zone := "2006-01-02T15:04", ""
	if i := strings.IndexAny(timeOfDay, "Z+-"); i >= 0 {
		timeOfDay, zone = timeOfDay[:i], "Z07:00"
	}
	if strings.Count(timeOfDay, ":") > 1 {
		layout += ":05"
	}
	return layout + zone
}

// isFinerThanMilliseconds inspects the string, because package time discards digits beyond nanoseconds.
func isFinerThanMilliseconds(dateTime string) bool {
	point := strings.IndexAny(dateTime, ".,")
	if point < 0 {
		return false
	}
	fraction, _ := cutPrefixFunc(dateTime[point+1:], isDigit)
	return len(strings.TrimRight(fraction, "0")) > 3
}
