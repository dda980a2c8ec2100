package expr

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/windowsim/windowsim/sim/expr/internal/javamath"
	"github.com/windowsim/windowsim/window/value"
)

var doubleX = numberX.withCoercion(coerceToDouble)

// mathFunctions defines the functions of the math namespace.
var mathFunctions = []Function{
	{
		Name: "math:abs", parameters: parameterList{doubleX}, resultType: value.Double, build: newMathBuilder(math.Abs),
		doc: "the absolute value of `x`",
	},
	{
		Name: "math:floor", parameters: parameterList{doubleX},
		resultType: value.Double, build: newMathBuilder(math.Floor),
		doc: "`x` rounded down",
	},
	{
		Name: "math:ceil", parameters: parameterList{{name: "x", types: floatType | doubleType}},
		resultType: value.Double, build: newMathBuilder(math.Ceil),
		doc: "`x` rounded up",
	},
	{
		Name: "math:round", parameters: parameterList{{name: "x", types: floatType}},
		resultType: value.Int, build: buildRound,
		doc: "the nearest `int`. Ties round up, so -2.5 becomes -2",
	},
	{
		Name: "math:round", parameters: parameterList{{name: "x", types: doubleType}},
		resultType: value.Long, build: buildRound,
		doc: "the nearest `long`. Ties round up",
	},
	{
		Name: "math:sqrt", parameters: parameterList{doubleX}, resultType: value.Double, build: newMathBuilder(math.Sqrt),
		doc: "the square root of `x`",
	},
	{
		Name: "math:power", parameters: parameterList{doubleX, {name: "y", types: numberTypes, coerce: coerceToDouble}},
		resultType: value.Double, build: buildPower,
		doc: "`x` to the power of `y`",
	},
	defineParseFunction("math:parseInt", value.Int),
	defineParseFunction("math:parseLong", value.Long),
	defineParseFunction("math:parseFloat", value.Float),
	defineParseFunction("math:parseDouble", value.Double),
	{
		Name: "math:rand", resultType: value.Double, traits: HasCallState, build: buildRand,
		doc: "a pseudorandom number, at least 0 and less than 1. The sequence is the same in every run",
	},
}

func newMathBuilder(f func(float64) float64) builder {
	return func(c *callSite) (evaluator, error) {
		return c.newUnaryEvaluator(0, func(_ *Env, x value.Value) value.Value { return value.OfDouble(f(x.AsFloat64())) }), nil
	}
}

func buildPower(c *callSite) (evaluator, error) {
	return c.newBinaryEvaluator(1, func(_ *Env, x, y value.Value) value.Value {
		return value.OfDouble(javamath.ComputePower(x.AsFloat64(), y.AsFloat64()))
	}), nil
}

func buildRound(c *callSite) (evaluator, error) {
	return c.newUnaryEvaluator(0, func(_ *Env, x value.Value) value.Value {
		// Adding 0.5 first would round 0.49999999999999994 up.
		rounded := math.Floor(x.Float())
		if x.Float()-rounded >= 0.5 {
			rounded++
		}
		return truncateToInteger(rounded, c.resultType)
	}), nil
}

func defineParseFunction(name string, resultType value.Type) Function {
	return Function{
		Name: name, parameters: parameterList{{name: "s", types: stringType, newSampler: newNumberSampler}},
		resultType: resultType, resultRole: ResultConversion, traits: CanFault, build: buildParseNumber,
		doc: "`s` parsed as by `convert`, except that an invalid number is a fault",
	}
}

func buildParseNumber(c *callSite) (evaluator, error) {
	parse := c.newNumberParser()
	return c.newUnaryEvaluator(0, func(env *Env, s value.Value) value.Value {
		n := parse(env, s)
		if n.IsNull() {
			return c.raiseFault(env, 0, "expected a valid %s, got %s", c.resultType, formatTruncated(s))
		}
		return n
	}), nil
}

// newNumberSampler returns nil unless the call parses a string as a number.
// The sample of a long is the instant, because most longs are timestamps. Other samples are small numbers.
func newNumberSampler(c *callSite) sampler {
	if c.args[0].Type != value.String || !c.resultType.IsNumber() {
		return nil
	}
	return func(instant int64) string {
		if c.resultType == value.Long {
			return strconv.FormatInt(instant, 10)
		}
		return convertNumber(value.OfLong(1+int64(uint64(instant)%97)), c.resultType).Text()
	}
}

func buildRand(c *callSite) (evaluator, error) {
	newGenerator := func() *rand.Rand { return rand.New(rand.NewPCG(uint64(c.syntax.Serial), 0)) }
	return func(env *Env) value.Value { return value.OfDouble(env.getCallState(c.syntax, newGenerator).Float64()) }, nil
}
