package expr

import (
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

func buildCast(c *callSite) (evaluator, error) {
	if err := c.bindResultType(); err != nil {
		return nil, err
	}
	to := c.resultType
	isAssignable := func(t value.Type) bool { return t == to || t == value.Int && to == value.Long }
	newEvaluator := func(coerce coercion) evaluator {
		return c.newUnaryEvaluator(0, func(env *Env, a value.Value) value.Value {
			if isAssignable(a.Type()) {
				return ConvertValue(a, to)
			}
			if coerced := coerce(a); !coerced.IsNull() {
				return coerced
			}
			return c.raiseFault(env, 0, "expected %s, got %s %s (use convert to change the type)", to, a.Type(), formatTruncated(a))
		})
	}
	if !isAssignable(c.args[0].Type) {
		c.traits |= CanFault
		if to != value.Bool { // Siddhi checks the result of every bool function
			c.newUncheckedCast = newEvaluator
		}
	}
	return newEvaluator(func(value.Value) value.Value { return value.Value{} }), nil
}

// coercion is how a consumer in Siddhi reads a value whose type is not the declared one. It returns null if the consumer throws.
type coercion func(value.Value) value.Value

func coerceToScalar(v value.Value) value.Value {
	if v.Type() == value.Object {
		return value.Value{}
	}
	return v
}

func coerceToString(v value.Value) value.Value { return ConvertValue(coerceToScalar(v), value.String) }

func coerceToDouble(v value.Value) value.Value { return newNumberCoercion(value.Double)(v) }

func newNumberCoercion(t value.Type) coercion {
	return func(v value.Value) value.Value {
		if !v.Type().IsNumber() {
			return value.Value{}
		}
		return convertNumber(v, t)
	}
}

// applyCoercion returns e, or, if e is a cast that can fault, a copy whose variant applies coerce instead.
// Siddhi's cast checks nothing, so a value of the wrong type throws only in a consumer that needs the declared type.
func applyCoercion(e *Expr, coerce coercion) *Expr {
	if e.newUncheckedCast == nil || e.Constant || coerce == nil {
		return e
	}
	v, cast := &Variant{Deviation: deviation.UncheckedCast, Pos: e.Syntax.GetStart()}, *e
	cast.Variants, cast.Eval = []*Variant{v}, v.newSelector(e.Eval, e.newUncheckedCast(coerce))
	return &cast
}

// coerceResult is [applyCoercion] for the root of an expression. A row holds only values of the declared types,
// so the variant passes only a number that the declared type can represent.
func coerceResult(root *Expr) *Expr {
	if !root.Type.IsNumber() {
		return root
	}
	return applyCoercion(root, func(v value.Value) value.Value {
		if converted := newNumberCoercion(root.Type)(v); value.Equal(convertNumber(converted, v.Type()), v) {
			return converted
		}
		return value.Value{}
	})
}
