package window

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// ParseCron reads a Quartz cron expression, in UTC: second, minute, hour, day of month, month,
// day of week (1 is Sunday), and optionally * for the year. One of the two day fields must be ?.
func ParseCron(text string) (Schedule, error) {
	fields := strings.Fields(text)
	if err := checkCronFields(fields); err != nil {
		return nil, err
	}
	var sets [len(cronFields)]uint64
	for i := range cronFields {
		var err error
		if sets[i], err = cronFields[i].parseValueSet(fields[i]); err != nil {
			return nil, fmt.Errorf("in the %s of the cron expression, %w", cronFields[i].name, err)
		}
	}
	// The library matches a day that is in either set, and numbers weekdays from 0.
	return &cronSchedule{cron.SpecSchedule{
		Second: sets[0], Minute: sets[1], Hour: sets[2], Dom: sets[3], Month: sets[4], Dow: sets[5] >> 1,
		Location: time.UTC,
	}}, nil
}

func checkCronFields(fields []string) error {
	const dayOfMonth, dayOfWeek, year = 3, 5, 6
	switch {
	case len(fields) < year || len(fields) > year+1:
		return fmt.Errorf("a cron expression has 6 fields (second, minute, hour, day of month, month, day of week), "+
			"as in '0 0/5 * * * ?', and maybe * for the year; got %d", len(fields))
	case len(fields) > year && fields[year] != "*":
		return fmt.Errorf("the year of a cron expression must be *, got %.20q", fields[year])
	case (fields[dayOfMonth] == "?") == (fields[dayOfWeek] == "?"):
		return errors.New("in a cron expression, exactly one of the day of month and the day of week must be ?, " +
			"as in '0 0 9 * * ?' or '0 0 9 ? * MON'")
	default:
		return nil
	}
}

// cronField is one field of a cron expression. The library's parser is not used,
// because it numbers weekdays differently and accepts expressions that Quartz rejects.
type cronField struct {
	name       string
	low, high  int
	valueNames []string // the names of the values from low on
	isDay      bool
}

var cronFields = [...]cronField{
	{name: "second", high: 59},
	{name: "minute", high: 59},
	{name: "hour", high: 23},
	{name: "day of month", low: 1, high: 31, isDay: true},
	{name: "month", low: 1, high: 12,
		valueNames: []string{"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"}},
	{name: "day of week", low: 1, high: 7, isDay: true,
		valueNames: []string{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"}},
}

// parseValueSet returns the values that text matches, as a bit set.
func (f *cronField) parseValueSet(text string) (set uint64, err error) {
	if f.isDay && text == "?" {
		return 0, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		span, stepText, hasStep := strings.Cut(item, "/")
		step := uint64(1)
		if hasStep {
			if step, err = f.parseStep(span, stepText); err != nil {
				return 0, err
			}
			span = cmp.Or(span, "*")
		}
		from, to, err := f.parseRange(span, hasStep && !startsWithName(span))
		if err != nil {
			return 0, err
		}
		for n := uint64(from); n <= uint64(to); n += step {
			set |= 1 << n
		}
	}
	return set, nil
}

func startsWithName(text string) bool { return text != "" && text[0] >= 'A' }

// parseStep returns the step with which Quartz iterates over span. Quartz ignores a step after a name,
// and limits it only where span is not a range. A step of 0 selects the first value, or all values of *.
func (f *cronField) parseStep(span, text string) (uint64, error) {
	step, err := strconv.ParseUint(text, 10, 31)
	switch {
	case err != nil:
		return 0, fmt.Errorf("expected an integer as the step, got %.20q", text)
	case startsWithName(span) || step == 0 && (span == "*" || span == ""):
		return 1, nil
	case step == 0:
		return uint64(f.high) + 1, nil
	case step > uint64(f.high) && !strings.Contains(span, "-"):
		return 0, fmt.Errorf("expected a step of at most %d, got %d", f.high, step)
	}
	return step, nil
}

// parseRange parses *, a or a-b. Before a step, a single value is a range to the field's maximum.
func (f *cronField) parseRange(text string, hasStep bool) (from, to int, err error) {
	if text == "*" {
		return f.low, f.high, nil
	}
	fromText, toText, isRange := strings.Cut(text, "-")
	if from, err = f.parseValue(fromText); err != nil {
		return 0, 0, err
	}
	switch {
	case isRange && f.valueNames != nil && startsWithName(fromText) != startsWithName(toText):
		return 0, 0, fmt.Errorf("expected a range of two names or of two numbers, got %.20q", text)
	case isRange:
		if to, err = f.parseValue(toText); err == nil && to < from {
			err = fmt.Errorf("the range %.20q wraps around; write %d-%d,%d-%d", text, from, f.high, f.low, to)
		}
		return from, to, err
	case hasStep:
		return from, f.high, nil
	default:
		return from, from, nil
	}
}

func (f *cronField) parseValue(text string) (int, error) {
	if i := slices.Index(f.valueNames, strings.ToUpper(text)); i >= 0 {
		return f.low + i, nil
	}
	if n, err := strconv.ParseUint(text, 10, 8); err == nil && int(n) >= f.low && int(n) <= f.high {
		return int(n), nil
	}
	expected := fmt.Sprintf("%d to %d", f.low, f.high)
	if f.valueNames != nil {
		expected += fmt.Sprintf(" or %s to %s", f.valueNames[0], f.valueNames[len(f.valueNames)-1])
	}
	if f.isDay && strings.ContainsAny(text, "LW#") {
		expected += " (L, W and # are not supported)"
	}
	return 0, fmt.Errorf("expected %s, got %.20q", expected, text)
}

type cronSchedule struct{ spec cron.SpecSchedule }

// gregorianCycleMillis is 400 years in milliseconds, after which dates and weekdays repeat.
const gregorianCycleMillis = 146097 * 24 * 60 * 60 * 1000

// Next searches in the cycle that starts at the epoch, because the library returns
// the zero time for "no match", which is also the first instant of the year 1.
func (s *cronSchedule) Next(t int64) int64 {
	from := time.UnixMilli(floorMod(t, gregorianCycleMillis)).UTC()
	next := s.spec.Next(from)
	if next.IsZero() {
		// The library searches five years, but 29 February can be eight years away.
		next = s.spec.Next(from.AddDate(4, 0, 0))
	}
	if next.IsZero() {
		return Never
	}
	return AddDuration(t, next.UnixMilli()-from.UnixMilli())
}
