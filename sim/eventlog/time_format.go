package eventlog

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/source"
)

// Without a time unit, an integer is milliseconds unless it is in the range of epoch seconds or above maxEpochMilliseconds.
const (
	minEpochSeconds      = 1_000_000_000
	maxEpochSeconds      = 10_000_000_000
	maxEpochMilliseconds = 10_000_000_000_000 - 1 // in the year 2286
)

var getTimeOfDayPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{1,2}:\d\d`) })

// timeClass is the kind of time that a cell could be.
type timeClass uint8

const (
	notTime     timeClass = iota
	smallNumber           // below minEpochSeconds
	timeOfDay
	dateOnly
	fullInstant
)

func classifyTime(text string) timeClass {
	if !strings.ContainsAny(text, "0123456789") {
		return notTime
	}
	if number, isNumber := parseTimeNumber(text); isNumber && math.Abs(number) < minEpochSeconds {
		return smallNumber
	} else if isNumber {
		return fullInstant
	}
	if len(text)-len(removeDigits(text)) < len("900") { // fewer digits than 9:00; avoids trying every layout
		return notTime
	}
	parser := instant.Parser{Mode: instant.Lenient, DateOrder: "ymd", AllowCompact: true}
	if _, err := parser.ParseDateTime([]byte(text)); err != nil && !instant.NeedsDateOrder([]byte(text)) {
		return notTime
	}
	switch {
	case getTimeOfDayPattern().MatchString(text):
		return timeOfDay
	case strings.Contains(text, ":") || instant.HasCompactSyntax(text):
		return fullInstant
	default:
		return dateOnly
	}
}

func parseTimeNumber(text string) (number float64, isNumber bool) {
	number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// checkTimeNumber rejects a number that is unlikely to be milliseconds, unless the time unit is specified.
func (in *Input) checkTimeNumber(text string) error {
	if in.TimeUnit != "" {
		return nil
	}
	number, _ := parseTimeNumber(text)
	switch magnitude := math.Abs(number); {
	case magnitude > maxEpochMilliseconds && isCompactDate(text):
		return in.newCompactDateError(text)
	case magnitude >= 1e17:
		return in.newTimeUnitError(text, "nanoseconds")
	case magnitude > maxEpochMilliseconds:
		return in.newTimeUnitError(text, "microseconds")
	case magnitude >= minEpochSeconds && magnitude <= maxEpochSeconds:
		return in.newTimeUnitError(text, "seconds")
	case magnitude < minEpochSeconds && (number != math.Trunc(number) || strings.ContainsAny(text, ".,")):
		return in.newTimeUnitError(text, "seconds, or a spreadsheet's days")
	default:
		return nil
	}
}

// checkFirstTime rejects a log's first time if its digits are a valid date or time of day.
// It does not apply to later rows, because a count of milliseconds passes through such values.
func (in *Input) checkFirstTime(text string) error {
	_, isDigits := parseDigits([]byte(text))
	switch {
	case !isDigits || in.TimeUnit != "" || in.DateOrder == "ymd" && isCompactDate(text):
		return nil
	case isCompactDate(text):
		return in.newCompactDateError(text)
	case len(text) == len("260102090010") && isCompactDate("20"+text):
		return in.newTimeUnitError(text, "a date and time with a two-digit year")
	case len(text) == len("090010") && text[0] == '0' && isCompactDate("20000101"+text):
		return in.newTimeUnitError(text, "a time of day without colons")
	default:
		return nil
	}
}

func (in *Input) newTimeUnitError(text, likelyFormat string) error {
	return source.Errorf(source.Pos{}, "%.60s looks like %s, not milliseconds", text, likelyFormat).
		WithFix("specify its unit with %s: s, ms, us or ns", in.formatOptionName("--time-unit", "time_unit"))
}

func (in *Input) newCompactDateError(text string) error {
	return source.Errorf(source.Pos{}, "%.60s is ambiguous: it is either a date without separators or a number of time units", text).
		WithFix("use %s for a date, or %s for a number", in.formatOption("date_order", "ymd"), in.formatOptionName("--time-unit", "time_unit"))
}

func isCompactDate(text string) bool {
	_, isValid := (&instant.Parser{Mode: instant.Lenient}).ParseCompact([]byte(text))
	return isValid
}

// dateParser parses the cells of a date column, and caches the last one.
type dateParser struct {
	timeParser
	lastText     string
	lastMidnight int64
}

func (p *dateParser) parseMidnight(text []byte) (int64, error) {
	if len(text) == 0 {
		return 0, errors.New("the row has no date")
	}
	if string(text) == p.lastText {
		return p.lastMidnight, nil
	}
	at, isValid := p.ParseCompact(text)
	if !isValid {
		var err error
		at, err = p.ParseDateTime(text)
		isValid = err == nil
	}
	switch {
	case !isValid && p.in.DateOrder == "" && instant.NeedsDateOrder(text):
		return 0, p.in.newDateOrderError(text)
	case !isValid || at%instant.MillisPerDay != 0 || getTimeOfDayPattern().Match(text):
		return 0, source.Errorf(source.Pos{}, "expected a date, got %.60q", text).
			WithFix("write 2026-01-02, or use %s if the column is not the date of the time", p.in.formatOption("date", noDateColumn))
	}
	p.lastText, p.lastMidnight = string(text), at
	return at, nil
}

func (in *Input) newDateOrderError(text []byte) error {
	return source.Errorf(source.Pos{}, "%.60q is ambiguous: such dates start with the day in some locales and the month in others", text).
		WithFix("specify the order with %s: dmy, mdy or ymd", in.formatOptionName("--date-order", "date_order"))
}

// parseTimeOfDay parses the time cell of a log that has a date column, as milliseconds since midnight UTC.
func (c *timeParser) parseTimeOfDay(text []byte) (int64, error) {
	if len(text) == 0 || getTimeOfDayPattern().Match(text) || c.in.TimeUnit != "" && getDecimalPattern().Match(text) {
		return c.bytesRead(text)
	}
	if c.AllowCompact && len(text) == len("090010") {
		if at, isValid := c.ParseCompact(append([]byte("19700101"), text...)); isValid {
			return at, nil
		}
	}
	return 0, source.Errorf(source.Pos{}, "expected a time of day, because the log has a date column, got %.60q", text).
		WithFix("use %s to ignore the date, %s for a time such as 090010, or %s for a number", c.in.formatOption("date", noDateColumn),
			c.in.formatOption("date_order", "ymd"), c.in.formatOptionName("--time-unit", "time_unit"))
}
