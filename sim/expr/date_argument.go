package expr

import (
	"errors"
	"strings"

	"github.com/windowsim/windowsim/sim/expr/internal/datepattern"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

const defaultDatePattern = "yyyy-MM-dd HH:mm:ss.SSS"

// compileDatePattern compiles the literal argument i, or defaultDatePattern if it is omitted.
func (c *callSite) compileDatePattern(i int) (*datepattern.Pattern, error) {
	if i >= len(c.args) {
		return datepattern.Compile(defaultDatePattern)
	}
	p, err := datepattern.Compile(c.getStringLiteral(i))
	if err == nil {
		return p, nil
	}
	fix := "the fields are " + strings.Join(strings.Split(datepattern.Letters, ""), " ") + `; quote other letters, as in "yyyy-MM-dd'T'HH"`
	if _, ok := errors.AsType[datepattern.UnsupportedFieldError](err); ok {
		return nil, &source.UnsupportedError{Pos: c.args[i].Syntax.GetStart(), Message: err.Error(), Fix: fix}
	}
	if _, ok := errors.AsType[datepattern.InvalidFieldError](err); ok {
		return nil, c.newArgumentError(i, "%v", err).WithFix("%s", fix)
	}
	return nil, c.newArgumentError(i, "%v", err)
}

// dateArgument decodes a date argument, which is epoch milliseconds or a string in a pattern.
type dateArgument struct {
	*callSite
	index   int
	pattern *datepattern.Pattern // nil for milliseconds

	usesJulianCalendar, acceptsAnyYear, parsesStrictly *Variant
	// rejectsISOOffset is nil unless a pattern of the call has XXX.
	rejectsISOOffset *Variant
}

// newDateArgument returns the decoder of argument i. For a string, the last parameter is its pattern.
// output is the call's output pattern, or nil.
func (c *callSite) newDateArgument(i int, output *datepattern.Pattern) (d *dateArgument, err error) {
	d = &dateArgument{
		callSite: c, index: i,
		usesJulianCalendar: c.addVariant(deviation.JulianCalendar), acceptsAnyYear: c.addVariant(deviation.UnboundedYear),
	}
	if c.args[i].Type != value.Long {
		d.parsesStrictly = c.addVariant(deviation.StrictDateParsing)
		d.pattern, err = c.compileDatePattern(len(c.parameters) - 1)
	}
	if d.pattern != nil && d.pattern.HasISOOffset || output != nil && output.HasISOOffset {
		d.rejectsISOOffset = c.addVariant(deviation.ISOOffsetPattern)
	}
	return d, err
}

func (d *dateArgument) getCalendar(env *Env) datepattern.Calendar {
	if d.usesJulianCalendar.isEnabled(env) {
		return datepattern.Hybrid
	}
	return datepattern.Gregorian
}

func (d *dateArgument) isInYearRange(env *Env, instant int64) bool {
	return window.MinInstant <= instant && instant <= window.MaxInstant || d.acceptsAnyYear.isEnabled(env)
}

// decodeDate returns epoch milliseconds, or false after a fault.
func (d *dateArgument) decodeDate(env *Env, v value.Value) (instant int64, ok bool) {
	if d.rejectsISOOffset.isEnabled(env) {
		env.raiseFault(d.syntax.Pos, "%s: XXX is not a date field", d.Name)
		return 0, false
	}
	if d.pattern == nil {
		instant = v.Int()
	} else if instant, ok = d.pattern.Parse(d.getCalendar(env), v.Str(), d.parsesStrictly.isEnabled(env)); !ok {
		d.raiseFault(env, d.index, "expected a date in the pattern %s, got %s", formatTruncated(value.OfString(d.pattern.String())), formatTruncated(v))
		return 0, false
	}
	if !d.isInYearRange(env, instant) {
		d.raiseFault(env, d.index, "expected a date in the years 1 to 9999, got %s", formatTruncated(v))
		return 0, false
	}
	return instant, true
}

// newDateSampler formats an instant in the call's input pattern.
func newDateSampler(c *callSite) sampler {
	pattern, _ := c.compileDatePattern(len(c.parameters) - 1) // the builder has validated it
	return func(instant int64) string { return pattern.Format(datepattern.Gregorian, instant) }
}

// newDateEvaluator applies f to the date in argument i.
func (c *callSite) newDateEvaluator(i int, output *datepattern.Pattern, f func(calendar datepattern.Calendar, instant int64) value.Value) (evaluator, error) {
	date, err := c.newDateArgument(i, output)
	return c.newUnaryEvaluator(i, func(env *Env, v value.Value) value.Value {
		if instant, ok := date.decodeDate(env, v); ok {
			return f(date.getCalendar(env), instant)
		}
		return value.Value{}
	}), err
}
