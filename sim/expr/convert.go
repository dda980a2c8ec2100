package expr

import (
	"math"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// PromoteType converts e to the numeric type t, as an operator does with its operands.
func PromoteType(e *Expr, t value.Type) *Expr {
	if e.Type == t {
		return e
	}
	eval := e.Eval
	return newNode(OpConvert, t, 0, func(env *Env) value.Value { return convertNumber(eval(env), t) }, e)
}

// ConvertForAssignment converts e to t, the type of the attribute that the SET at pos assigns.
// A number that an integer attribute cannot represent exactly is a fault.
func ConvertForAssignment(e *Expr, t value.Type, pos source.Pos) (*Expr, error) {
	switch {
	case e.Type == t:
		return e, nil
	case !e.Type.IsNumber() || !t.IsNumber():
		return nil, source.Errorf(pos, "SET: expected %s, got %s", t, e.Type).
			WithFix("the attribute and the value must have the same type, or both be numbers")
	case t.IsFloating() || e.Type == value.Int:
		return PromoteType(e, t), nil
	}
	eval := e.Eval
	return newNode(OpConvert, t, CanFault, func(env *Env) value.Value {
		v := eval(env)
		converted := convertNumber(v, t)
		if !v.IsNull() && !isExactConversion(converted.Int(), v) {
			return env.raiseFault(pos, "SET: expected a value that type %s can represent exactly, got %s", t, v)
		}
		return converted
	}, e), nil
}

func isExactConversion(n int64, v value.Value) bool {
	if v.Type().IsInteger() {
		return n == v.Int()
	}
	// math.MaxInt64 rounds up to 2^63, and would compare equal to it.
	return float64(n) == v.Float() && n != math.MaxInt64
}

// ConvertValue implements convert(v, t) for a scalar. A string that is not a number of type t converts to null.
func ConvertValue(v value.Value, t value.Type) value.Value {
	from := v.Type()
	switch {
	case t == value.Bool:
		return value.OfBool(convertToBool(v))
	case from == t || from == value.Null || t == value.Object:
		return v
	case t == value.String:
		return value.OfString(v.Text())
	case from == value.String:
		return parseNumber(v.Str(), t)
	}
	return convertNumber(v, t)
}

func convertToBool(v value.Value) bool {
	switch v.Type() {
	case value.String:
		return strings.EqualFold(v.Str(), "true")
	case value.Float, value.Double:
		return v.Float() == 1
	default:
		return v.Int() == 1
	}
}

// convertNumber converts a number, a bool or null to the numeric type t.
func convertNumber(v value.Value, t value.Type) value.Value {
	switch floating := v.Type().IsFloating(); {
	case v.IsNull():
		return v
	case floating && t.IsFloating():
		return newFloatingValue(v.Float(), t)
	case floating:
		return truncateToInteger(v.Float(), t)
	case t == value.Double:
		return value.OfDouble(float64(v.Int()))
	case t == value.Float:
		return value.OfFloat(float32(v.Int())) // converting through float64 would round a long twice
	}
	return newIntegerValue(v.Int(), t)
}

func newIntegerValue(n int64, t value.Type) value.Value {
	if t == value.Int {
		return value.OfInt(int32(n))
	}
	return value.OfLong(n)
}

func newFloatingValue(f float64, t value.Type) value.Value {
	if t == value.Float {
		return value.OfFloat(float32(f))
	}
	return value.OfDouble(f)
}

// truncateToInteger rounds toward zero and saturates at the limits of t, where Go's conversion depends on the processor.
func truncateToInteger(f float64, t value.Type) value.Value {
	maxValue := int64(math.MaxInt64)
	if t == value.Int {
		maxValue = math.MaxInt32
	}
	switch minValue := -maxValue - 1; {
	case math.IsNaN(f):
		return newIntegerValue(0, t)
	case f >= float64(maxValue):
		return newIntegerValue(maxValue, t)
	case f <= float64(minValue):
		return newIntegerValue(minValue, t)
	}
	return newIntegerValue(int64(f), t)
}

func trimWhitespace(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
}
