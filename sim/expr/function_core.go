package expr

import (
	"fmt"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var (
	anyA     = parameter{name: "a", types: allTypes}
	scalarA  = parameter{name: "a", types: scalarTypes}
	scalarB  = parameter{name: "b", types: scalarTypes}
	typeName = newLiteralParameter("type")
)

// coreFunctions defines the functions without a namespace.
var coreFunctions = []Function{
	{
		Name: "ifThenElse", parameters: parameterList{{name: "c", types: boolType}, anyA.withFlags(sameType | conditional), {name: "b", types: allTypes, flags: sameType | conditional}},
		build: buildIfThenElse,
		doc:   "`a` if `c` is true, otherwise `b`. Only the selected branch is evaluated",
	},
	{
		Name: "coalesce", parameters: parameterList{anyA.withFlags(sameType | variadic)},
		nullability: NullIfAllArgumentsAreNull, build: buildCoalesce,
		doc: "the first non-null argument",
	},
	{
		Name: "default", parameters: parameterList{scalarA.withFlags(sameType), scalarB.withFlags(sameType)},
		nullability: NullIfAllArgumentsAreNull, build: buildDefault,
		doc: "`a`, or `b` if `a` is null",
	},
	{
		Name: "maximum", parameters: parameterList{numberX.withFlags(sameType | variadic)}, build: newExtremumBuilder(+1),
		doc: "the largest non-null argument",
	},
	{
		Name: "minimum", parameters: parameterList{numberX.withFlags(sameType | variadic)}, build: newExtremumBuilder(-1),
		doc: "the smallest non-null argument",
	},
	{
		Name: "convert", parameters: parameterList{{name: "a", types: allTypes, newSampler: newNumberSampler}, typeName},
		resultRole: ResultConversion, build: buildConvert,
		doc: "`a` converted to `type`: see [Conversions](#conversions)",
	},
	{
		Name: "cast", parameters: parameterList{anyA, typeName}, resultRole: ResultConversion, build: buildCast,
		doc: "`a`, which must already have that type. An `int` is accepted as a `long`; any other mismatch is a fault",
	},
	defineInstanceOf("instanceOfString", value.String),
	defineInstanceOf("instanceOfInteger", value.Int),
	defineInstanceOf("instanceOfLong", value.Long),
	defineInstanceOf("instanceOfFloat", value.Float),
	defineInstanceOf("instanceOfDouble", value.Double),
	defineInstanceOf("instanceOfBoolean", value.Bool),
	{
		Name:       "eventTimestamp",
		resultType: value.Long, resultRole: ResultTimestamp, traits: ReadsTimestamp, build: buildEventTimestamp,
		doc: "the event's timestamp, which is earlier than the clock if a batch window has delayed the event",
	},
	{
		Name:       "currentTimeMillis",
		resultType: value.Long, resultRole: ResultTimestamp, traits: ReadsClock, build: buildCurrentTimeMillis,
		doc: "the current time in epoch milliseconds",
	},
	{
		Name: "UUID", resultType: value.String, traits: HasCallState, build: buildUUID,
		doc: "a new identifier at each evaluation. The sequence is the same in every run",
	},
}

func buildIfThenElse(c *callSite) (evaluator, error) {
	condition, then, otherwise := c.args[0].Eval, c.args[1].Eval, c.args[2].Eval
	return c.coerceNullToFalse(func(env *Env) value.Value {
		if condition(env).Bool() {
			return then(env)
		}
		return otherwise(env)
	}), nil
}

func (c *callSite) coerceNullToFalse(eval evaluator) evaluator {
	if c.resultType != value.Bool {
		return eval
	}
	return func(env *Env) value.Value { return value.OfBool(eval(env).Bool()) }
}

func buildCoalesce(c *callSite) (evaluator, error) {
	return c.coerceNullToFalse(newCoalesceEvaluator(listEvaluators(c.args))), nil
}

func buildDefault(c *callSite) (evaluator, error) {
	if c.args[1].Opcode != OpLiteral {
		c.addVariant(deviation.ComputedDefault).LoadError = "default argument b: expected a literal, got an expression"
	}
	return buildCoalesce(c)
}

// newCoalesceEvaluator evaluates all args, because a later one may fault or have call state.
func newCoalesceEvaluator(args []evaluator) evaluator {
	return func(env *Env) (first value.Value) {
		for _, arg := range args {
			if v := arg(env); first.IsNull() {
				first = v
			}
		}
		return first
	}
}

// bindResultType sets the result type to the one that the second argument names.
func (c *callSite) bindResultType() error {
	t, ok := value.ParseType(c.getStringLiteral(1))
	if !ok || t == value.Object {
		return c.newArgumentError(1, "expected int, long, float, double, bool or string, got '%s'", c.getStringLiteral(1))
	}
	c.resultType = t
	return nil
}

func buildConvert(c *callSite) (evaluator, error) {
	if err := c.bindResultType(); err != nil {
		return nil, err
	}
	from, to := c.args[0].Type, c.resultType
	switch {
	case from == value.Object && to != value.String:
		return nil, source.Errorf(c.syntax.Pos, "convert argument type: expected string for an object, got %s", to).
			WithFix("write cast(a, '%s')", to)
	case from == value.Object:
		c.traits |= CanFault
	case from == value.String && to.IsNumber():
		c.nullability = MayBeNull
		return c.newUnaryEvaluator(0, c.newNumberParser()), nil
	}
	if to == value.String {
		c.args[0] = applyCoercion(c.args[0], coerceToScalar)
	}
	return c.newUnaryEvaluator(0, func(env *Env, a value.Value) value.Value {
		if a.Type() == value.Object {
			return c.raiseFault(env, 0, "expected a scalar, got %s", formatTruncated(a))
		}
		return ConvertValue(a, to)
	}), nil
}

func defineInstanceOf(name string, t value.Type) Function {
	return Function{
		Name: name, parameters: parameterList{anyA.withCoercion(coerceToScalar)}, resultType: value.Bool,
		build: func(c *callSite) (evaluator, error) {
			arg := c.args[0].Eval
			return func(env *Env) value.Value { return value.OfBool(arg(env).Type() == t) }, nil
		},
		doc: "whether `a` has type `" + t.String() + "`",
	}
}

func buildEventTimestamp(*callSite) (evaluator, error) {
	return func(env *Env) value.Value { return value.OfLong(env.Time) }, nil
}

func buildCurrentTimeMillis(*callSite) (evaluator, error) {
	return func(env *Env) value.Value { return value.OfLong(env.Now) }, nil
}

func buildUUID(c *callSite) (evaluator, error) {
	prefix := fmt.Sprintf("%08x-0000-4000-8000-", c.syntax.Serial)
	return func(env *Env) value.Value {
		count := env.getCallState(c.syntax, func() *uint64 { return new(uint64) })
		*count++
		return value.OfString(fmt.Sprintf("%s%012x", prefix, *count))
	}, nil
}
