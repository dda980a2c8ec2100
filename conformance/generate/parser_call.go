package generate

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window/value"
)

// parserCall is a call that parses a string argument as a date or a number.
type parserCall struct {
	call     *expr.Expr
	argIndex int
}

// mergeParser retains the date parser with the longest sample, because the others ignore trailing input.
// Of two number parsers it retains the integer parser, whose input the other also accepts.
func (class *equivalenceClass) mergeParser(other *parserCall) {
	switch {
	case other == nil:
	case class.parser == nil, !class.parser.parsesDate() && other.call.Type.IsInteger():
		class.parser = other
	case other.parsesDate() && len(other.formatSample(0)) > len(class.parser.formatSample(0)):
		class.parser = other
	}
}

func (p *parserCall) formatSample(at int64) string {
	text, _ := expr.FormatSampleArgument(p.call, p.argIndex, at)
	return text
}

func (p *parserCall) parsesDate() bool { return p.call.GetArgumentRole(p.argIndex).IsDate() }

// listStringsNear returns strings that the parser accepts, and whose value is equal or close to c.
func (p *parserCall) listStringsNear(c value.Value, isTypical bool) (values []value.Value) {
	switch {
	case c.Type() == value.String && p.acceptsString(c.Str()):
		return []value.Value{c}
	case c.Type().IsNumber() && !p.parsesDate():
		for _, near := range listNeighbours(expr.ConvertValue(c, p.call.Type), isTypical) {
			values = append(values, value.OfString(near.Text()))
		}
	}
	return values
}

// acceptsString is conservative: a date must have its digits and other characters at the same indexes as a sample.
func (p *parserCall) acceptsString(text string) bool {
	if !p.parsesDate() {
		_, err := strconv.ParseInt(text, 10, 32)
		return err == nil
	}
	zeroDigit := func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}
	return strings.Map(zeroDigit, text) == strings.Map(zeroDigit, p.formatSample(0))
}
