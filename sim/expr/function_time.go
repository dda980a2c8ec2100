package expr

import (
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/expr/internal/datepattern"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var (
	dateMillis    = parameter{name: "ms", types: longType, role: ArgumentDate}
	dateString    = parameter{name: "s", types: stringType, role: ArgumentDate, newSampler: newDateSampler}
	unitName      = newLiteralParameter("unit")
	inputPattern  = newLiteralParameter("pattern").withFlags(optional)
	outputPattern = newLiteralParameter("to")
)

// timeFunctions defines the functions of the time namespace.
var timeFunctions = []Function{
	{
		Name: "time:currentDate", resultType: value.String, traits: ReadsClock, build: newCurrentTimeBuilder("yyyy-MM-dd"),
		doc: "the current time as `yyyy-MM-dd`",
	},
	{
		Name: "time:currentTime", resultType: value.String, traits: ReadsClock, build: newCurrentTimeBuilder("HH:mm:ss"),
		doc: "the current time as `HH:mm:ss`",
	},
	{
		Name:       "time:currentTimestamp",
		resultType: value.String, traits: ReadsClock, build: newCurrentTimeBuilder("yyyy-MM-dd HH:mm:ss"),
		doc: "the current time as `yyyy-MM-dd HH:mm:ss`",
	},
	{
		Name:       "time:timestampInMilliseconds",
		resultType: value.Long, resultRole: ResultTimestamp, traits: ReadsClock, build: buildCurrentTimeMillis,
		doc: "the current time in epoch milliseconds",
	},
	{
		Name: "time:timestampInMilliseconds", parameters: parameterList{dateString, inputPattern},
		resultType: value.Long, resultRole: ResultTimestamp, traits: CanFault, build: buildTimestampInMilliseconds,
		doc: "the date `s` in epoch milliseconds",
	},
	{
		Name: "time:dateFormat", parameters: parameterList{dateMillis, outputPattern},
		resultType: value.String, resultRole: ResultOpaque, traits: CanFault, build: buildDateFormat,
		doc: "the timestamp `ms` formatted with the pattern `to`",
	},
	{
		Name: "time:dateFormat", parameters: parameterList{dateString, outputPattern, inputPattern},
		resultType: value.String, resultRole: ResultOpaque, traits: CanFault, build: buildDateFormat,
		doc: "the date `s` formatted with the pattern `to`",
	},
	{
		Name: "time:date", parameters: parameterList{dateString, inputPattern},
		resultType: value.String, resultRole: ResultOpaque, traits: CanFault, build: buildDate,
		doc: "the date `s` as `yyyy-MM-dd`",
	},
	{
		Name: "time:dateAdd", parameters: parameterList{dateMillis, intN, unitName},
		resultType: value.String, traits: CanFault, build: newDateShiftBuilder(+1),
		doc: "`ms` plus `n` units, as a string of epoch milliseconds",
	},
	{
		Name: "time:dateAdd", parameters: parameterList{dateString, intN, unitName, inputPattern},
		resultType: value.String, traits: CanFault, build: newDateShiftBuilder(+1),
		doc: "`s` plus `n` units, in the same pattern",
	},
	{
		Name: "time:dateSub", parameters: parameterList{dateMillis, intN, unitName},
		resultType: value.String, traits: CanFault, build: newDateShiftBuilder(-1),
		doc: "`ms` minus `n` units, as a string of epoch milliseconds",
	},
	{
		Name: "time:dateSub", parameters: parameterList{dateString, intN, unitName, inputPattern},
		resultType: value.String, traits: CanFault, build: newDateShiftBuilder(-1),
		doc: "`s` minus `n` units, in the same pattern",
	},
	{
		Name: "time:extract", parameters: parameterList{dateMillis.withRole(ArgumentDateFields), unitName},
		resultType: value.Int, resultRole: ResultOpaque, traits: CanFault, build: newExtractBuilder(0, 1),
		doc: "the field `unit` of the timestamp `ms`. Days, months and quarters start at 1. A week starts on Sunday, and week 1 contains 1 January",
	},
	{
		Name: "time:extract", parameters: parameterList{unitName, dateString.withRole(ArgumentDateFields), inputPattern},
		resultType: value.Int, resultRole: ResultOpaque, traits: CanFault, build: newExtractBuilder(1, 0),
		doc: "the field `unit` of the date `s`",
	},
}

func newCurrentTimeBuilder(pattern string) builder {
	return func(*callSite) (evaluator, error) {
		p, err := datepattern.Compile(pattern)
		return func(env *Env) value.Value { return value.OfString(p.Format(datepattern.Gregorian, env.Now)) }, err
	}
}

func buildTimestampInMilliseconds(c *callSite) (evaluator, error) {
	eval, err := c.newDateEvaluator(0, nil, func(_ datepattern.Calendar, instant int64) value.Value { return value.OfLong(instant) })
	if len(c.args) > 1 || c.isNonNullConstant(0) {
		return eval, err
	}
	c.traits |= ReadsClock
	now, _ := buildCurrentTimeMillis(c)
	return c.addVariant(deviation.NullDateIsNow).newSelector(eval, newCoalesceEvaluator([]evaluator{eval, now})), err
}

func (c *callSite) newDateFormatter(to *datepattern.Pattern) (evaluator, error) {
	return c.newDateEvaluator(0, to, func(calendar datepattern.Calendar, instant int64) value.Value {
		return value.OfString(to.Format(calendar, instant))
	})
}

func buildDateFormat(c *callSite) (evaluator, error) {
	to, err := c.compileDatePattern(1)
	if err != nil {
		return nil, err
	}
	return c.newDateFormatter(to)
}

func buildDate(c *callSite) (evaluator, error) {
	if len(c.args) == 1 {
		c.addVariant(deviation.DateWithoutPattern).LoadError = "time:date: expected 2 arguments, got 1"
	}
	to, _ := datepattern.Compile("yyyy-MM-dd")
	return c.newDateFormatter(to)
}

// dateUnit is a number of milliseconds or of calendar months. letter is the pattern letter of its field.
type dateUnit struct {
	name           string
	letter         byte
	millis, months int64
}

var dateUnits = []dateUnit{
	{name: "SECOND", letter: 's', millis: 1000},
	{name: "MINUTE", letter: 'm', millis: 60_000},
	{name: "HOUR", letter: 'H', millis: 3_600_000},
	{name: "DAY", letter: 'd', millis: datepattern.MillisPerDay},
	{name: "WEEK", letter: 'w', millis: 7 * datepattern.MillisPerDay},
	{name: "MONTH", letter: 'M', months: 1},
	{name: "QUARTER", letter: 'M', months: 3},
	{name: "YEAR", letter: 'y', months: 12},
}

func (c *callSite) parseDateUnit(i int) (dateUnit, error) {
	var names []string
	for _, unit := range dateUnits {
		if strings.EqualFold(unit.name, c.getStringLiteral(i)) {
			return unit, nil
		}
		names = append(names, unit.name)
	}
	return dateUnit{}, c.newArgumentError(i, "unknown unit '%s'", c.getStringLiteral(i)).WithSuggestion(c.getStringLiteral(i), names).
		WithFix("expected one of %s", strings.Join(names, ", "))
}

func (u dateUnit) addUnits(calendar datepattern.Calendar, instant, count int64) int64 {
	if u.months == 0 {
		return instant + count*u.millis
	}
	return calendar.AddMonths(instant, count*u.months)
}

// wrapCount returns the unit and the count with which Siddhi adds count units, in 32-bit arithmetic.
func (u dateUnit) wrapCount(calendar datepattern.Calendar, instant, count int64) (dateUnit, int64) {
	var field int64 // the value that Siddhi adds count to
	switch dateTime := calendar.SplitInstant(instant); {
	case u.letter == 'M':
		u.months, count, field = 1, count*u.months, dateTime.GetField('M')-1
	case u.letter == 'y' && dateTime.GetField('G') == 0:
		field = 1 - dateTime.GetField('y')
	case u.letter == 'y':
		field = dateTime.GetField('y')
	}
	return u, int64(int32(field+count)) - field
}

func newDateShiftBuilder(direction int64) builder {
	return func(c *callSite) (evaluator, error) {
		unit, err := c.parseDateUnit(2)
		if err != nil {
			return nil, err
		}
		date, err := c.newDateArgument(0, nil)
		eval := date.newShiftEvaluator(unit, direction)
		if direction > 0 && date.pattern == nil && c.getStringLiteral(2) != unit.name {
			eval = c.addVariant(deviation.LowerCaseUnit).newSelector(eval, date.newShiftEvaluator(unit, 0))
		}
		return eval, err
	}
}

func (d *dateArgument) newShiftEvaluator(unit dateUnit, direction int64) evaluator {
	const maxMonthCount = 12 * 10_000 // a larger count leaves the range, and could overflow back into it
	return d.newBinaryEvaluator(1, func(env *Env, v, n value.Value) value.Value {
		instant, ok := d.decodeDate(env, v)
		if !ok {
			return value.Value{}
		}
		calendar, addedUnit, count := d.getCalendar(env), unit, direction*n.Int()
		if d.acceptsAnyYear.isEnabled(env) {
			addedUnit, count = unit.wrapCount(calendar, instant, count)
		} else if unit.months != 0 {
			count = max(-maxMonthCount, min(count, maxMonthCount))
		}
		switch instant = addedUnit.addUnits(calendar, instant, count); {
		case !d.isInYearRange(env, instant):
			return d.raiseFault(env, 1, "expected a result in the years 1 to 9999, got an offset of %s %s from %s", n, unit.name, formatTruncated(v))
		case d.pattern == nil:
			return value.OfString(strconv.FormatInt(instant, 10))
		}
		return value.OfString(d.pattern.Format(calendar, instant))
	})
}

func newExtractBuilder(dateArg, unitArg int) builder {
	return func(c *callSite) (evaluator, error) {
		unit, err := c.parseDateUnit(unitArg)
		if err != nil {
			return nil, err
		}
		return c.newDateEvaluator(dateArg, nil, func(calendar datepattern.Calendar, instant int64) value.Value {
			dateTime := calendar.SplitInstant(instant)
			field := dateTime.GetField(unit.letter)
			if unit.letter == 'M' {
				field = (field-1)/unit.months + 1
			}
			return value.OfInt(int32(field))
		})
	}
}
