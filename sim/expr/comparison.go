package expr

import (
	"cmp"
	"math"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// orderingSet is a set of comparison results. An operator is represented by the set for which it is true.
type orderingSet uint8

const (
	less orderingSet = 1 << iota
	equal
	greater
	unordered // a null or a NaN
)

// getAcceptedOrderings returns the empty set if op is not a comparison.
func getAcceptedOrderings(op query.Operator) orderingSet {
	switch op {
	case query.Equal:
		return equal
	case query.NotEqual:
		return less | greater | unordered
	case query.Less:
		return less
	case query.LessEqual:
		return less | equal
	case query.Greater:
		return greater
	case query.GreaterEqual:
		return greater | equal
	default:
		return 0
	}
}

func compareOrdered[T cmp.Ordered](a, b T) orderingSet {
	switch {
	case a == b:
		return equal
	case a < b:
		return less
	case a > b:
		return greater
	}
	return unordered
}

func (c compiler) compileComparison(syntax *query.Binary, accepted orderingSet, left, right *Expr) (*Expr, error) {
	if err := checkComparable(syntax, left.Type, right.Type); err != nil {
		return nil, err
	}
	t := max(left.Type, right.Type)
	l, r := PromoteType(left, t).Eval, PromoteType(right, t).Eval
	eval := newExactComparison(accepted, t, l, r)
	if c.Lenient && accepted != less && accepted != greater {
		eval = newLenientComparison(accepted, c.Tolerance, l, r, appendTermAggregates(nil, left, right))
	}
	var variants []*Variant
	if isEquality := syntax.Op == query.Equal || syntax.Op == query.NotEqual; isEquality && t == value.Float && (isRoundedLong(left) || isRoundedLong(right)) {
		variants = []*Variant{{Deviation: deviation.LongFloatEquality, Pos: syntax.OpPos}}
		eval = variants[0].newSelector(eval,
			newExactComparison(accepted, value.Double, PromoteType(left, value.Double).Eval, PromoteType(right, value.Double).Eval))
	}
	eval, variants = addMistypedVariant(eval, variants, syntax.OpPos, left, right)
	return newVariantNode(Opcode(syntax.Op), value.Bool, 0, eval, variants, left, right), nil
}

// isRoundedLong reports whether e is a long that promotion to float can round.
func isRoundedLong(e *Expr) bool {
	return e.Type == value.Long && (!e.Constant || float64(float32(e.Eval(nil).Int())) != float64(e.Eval(nil).Int()))
}

const unboxFix = "cast the object first, as in cast(a, 'string')"

func checkComparable(syntax *query.Binary, left, right value.Type) error {
	var err *source.Error
	switch {
	case left.IsNumber() && right.IsNumber():
		return nil
	case syntax.Op != query.Equal && syntax.Op != query.NotEqual:
		err = source.Errorf(syntax.OpPos, "%s: expected two numbers, got %s and %s", syntax.Op, left, right)
	case left == right && left != value.Object:
		return nil
	default:
		err = source.Errorf(syntax.OpPos, "%s: expected two numbers, two strings or two bools, got %s and %s", syntax.Op, left, right)
	}
	switch {
	case left == value.Object || right == value.Object:
		return err.WithFix(unboxFix)
	case left == value.String && right.IsNumber() || left.IsNumber() && right == value.String:
		return err.WithFix("to parse a string as a number, write convert(a, 'double')")
	}
	return err
}

func newExactComparison(accepted orderingSet, t value.Type, left, right evaluator) evaluator {
	nullResult := value.OfBool(accepted&unordered != 0)
	switch t {
	case value.Float, value.Double:
		return func(env *Env) value.Value {
			a, b := left(env), right(env)
			if a.IsNull() || b.IsNull() {
				return nullResult
			}
			return value.OfBool(accepted&compareOrdered(a.Float(), b.Float()) != 0)
		}
	case value.String:
		isEqualOperator := accepted == equal
		return func(env *Env) value.Value {
			a, b := left(env), right(env)
			if a.IsNull() || b.IsNull() {
				return nullResult
			}
			return value.OfBool((a.Str() == b.Str()) == isEqualOperator)
		}
	default:
		return func(env *Env) value.Value {
			a, b := left(env), right(env)
			if a.IsNull() || b.IsNull() {
				return nullResult
			}
			return value.OfBool(accepted&compareOrdered(a.Int(), b.Int()) != 0)
		}
	}
}

// newLenientComparison implements comparisons in invariants. Integers are compared exactly,
// because a tolerance would hide a difference of one row or one second.
//
// Each value that enters a sum may itself be rounded. Where large values cancel, those errors
// exceed any tolerance relative to the result, so one rounding error per value is also allowed.
func newLenientComparison(accepted orderingSet, tolerance float64, left, right evaluator, terms []*Aggregate) evaluator {
	roundingError := min(tolerance, 0x1p-52)
	getMargin := func(env *Env) (margin float64) {
		for _, term := range terms {
			margin += float64(roundingError * env.Magnitudes[term.AccumulatorIndex])
		}
		return margin
	}
	compare := func(env *Env, a, b value.Value) orderingSet {
		switch {
		case a.IsNull() != b.IsNull():
			return unordered
		case !a.Type().IsFloating():
			return compareOrdered(value.Compare(a, b), 0)
		case value.IsWithinTolerance(a.Float(), b.Float(), tolerance) || math.Abs(a.Float()-b.Float()) < getMargin(env):
			return equal
		}
		return compareOrdered(a.Float(), b.Float())
	}
	return func(env *Env) value.Value { return value.OfBool(accepted&compare(env, left(env), right(env)) != 0) }
}

// appendTermAggregates appends the aggregates that the operands add or subtract.
func appendTermAggregates(terms []*Aggregate, operands ...*Expr) []*Aggregate {
	for _, operand := range operands {
		if operand.IsAggregate() {
			terms = append(terms, operand.Aggregate)
		} else if operand.Opcode == OpAdd || operand.Opcode == OpSubtract {
			terms = appendTermAggregates(terms, operand.Args...)
		}
	}
	return terms
}
