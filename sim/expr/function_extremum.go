package expr

import (
	"math"
	"slices"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// newExtremumBuilder builds maximum for the direction +1, and minimum for -1.
func newExtremumBuilder(direction int) builder {
	return func(c *callSite) (evaluator, error) {
		args := listEvaluators(c.args)
		documented := func(env *Env) (extremum value.Value) {
			for _, arg := range args {
				if v := arg(env); extremum.IsNull() || !v.IsNull() && value.Compare(v, extremum) == direction {
					extremum = v
				}
			}
			return extremum
		}
		// A double represents every int, so one constant that replaces the initial value makes the variant exact.
		replacesInitialValue := func(arg *Expr) bool {
			return arg.Constant && arg.Eval(nil).Type() == value.Int && (direction < 0 || arg.Eval(nil).Int() >= 0)
		}
		if len(args) == 1 || slices.ContainsFunc(c.args, replacesInitialValue) {
			return documented, nil
		}
		return c.addVariant(deviation.NegativeMaximum).newSelector(documented, newDoubleExtremum(args, direction, c.resultType)), nil
	}
}

// newDoubleExtremum compares the arguments as doubles, starting from Java's Double.MIN_VALUE or Double.MAX_VALUE.
func newDoubleExtremum(args []evaluator, direction int, resultType value.Type) evaluator {
	initial, replacingOrder := math.SmallestNonzeroFloat64, greater
	if direction < 0 {
		initial, replacingOrder = math.MaxFloat64, less
	}
	return func(env *Env) value.Value {
		extremum := initial
		for _, arg := range args {
			if v := arg(env); !v.IsNull() && compareOrdered(v.AsFloat64(), extremum) == replacingOrder {
				extremum = v.AsFloat64()
			}
		}
		return convertNumber(value.OfDouble(extremum), resultType)
	}
}
