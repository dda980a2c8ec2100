// Package instant parses and formats the instants and durations in scenarios, flags and logs.
// An instant is milliseconds since the Unix epoch, and does not depend on the local time zone.
//
// The API of this package is not stable.
package instant

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/windowsim/windowsim/window"
)

const dateLength = len(time.DateOnly)

// Parse parses milliseconds (32410000) or, in [Strict] mode, a time of day on 1970-01-01 (9:00, 9:00:10.5),
// a date, or a date and a time with an optional offset (2026-01-02T09:00:10+01:00).
func Parse(text string) (int64, error) {
	text = strings.TrimSpace(text)
	if at, err := strconv.ParseInt(text, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return at, CheckRange(at)
	}
	parser := Parser{Mode: Strict}
	at, err := parser.ParseDateTime([]byte(text))
	if detail, ok := errors.AsType[*time.ParseError](err); ok && strings.HasSuffix(detail.Message, "out of range") {
		return 0, fmt.Errorf("invalid instant %.60q%s", text, detail.Message)
	}
	switch {
	case errors.Is(err, errPrecision):
		return 0, fmt.Errorf("%.60s is finer than a millisecond", text)
	case err != nil:
		return 0, fmt.Errorf("invalid instant %.60q; write it as 9:00:10, 2026-01-02T09:00:10Z or milliseconds since 1970", text)
	default:
		return at, CheckRange(at)
	}
}

// ParseAt parses a step's instant. A relative one, such as "+5s", is added to previous.
func ParseAt(text string, previous int64) (int64, error) {
	duration, isRelative := CutRelativePrefix(text)
	if !isRelative {
		return Parse(text)
	}
	millis, err := ParseDuration(duration)
	return previous + millis, cmp.Or(err, CheckRange(previous+millis))
}

// ParseTimestamp parses an event's timestamp. A relative one, such as "+5s" or "-5s", counts from arrivalTime.
func ParseTimestamp(text string, arrivalTime int64) (int64, error) {
	duration, isNegative := strings.CutPrefix(strings.TrimSpace(text), "-")
	if !isNegative || strings.TrimLeftFunc(duration, isDigit) == "" {
		return ParseAt(text, arrivalTime)
	}
	millis, err := ParseDuration(duration)
	return arrivalTime - millis, cmp.Or(err, CheckRange(arrivalTime-millis))
}

// CutRelativePrefix returns the duration of a relative instant such as "+5s".
func CutRelativePrefix(text string) (duration string, isRelative bool) {
	return strings.CutPrefix(strings.TrimSpace(text), "+")
}

// CheckRange returns an error if at is outside the clock's range.
func CheckRange(at int64) error {
	if !window.IsInstant(at) {
		return errors.New("the instant is outside the limit of the years 1 to 9999")
	}
	return nil
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// cutPrefixFunc splits text after the longest prefix whose runes all satisfy predicate.
func cutPrefixFunc(text string, predicate func(rune) bool) (prefix, rest string) {
	rest = strings.TrimLeftFunc(text, predicate)
	return text[:len(text)-len(rest)], rest
}
