package invariant

import (
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
)

// assertsEmptiness reports whether the condition would be false for any rows on a stream that had none.
func assertsEmptiness(c *checker, emptyStream *plan.Stream) bool {
	analysis := emptinessAnalysis{checker: c, emptyStream: emptyStream}
	return analysis.isAlways(c.Invariant.condition, false)
}

// emptinessAnalysis evaluates a condition over intervals, assuming that emptyStream had at least one row.
type emptinessAnalysis struct {
	*checker
	emptyStream *plan.Stream
}

// isAlways reports whether condition has the value result, whatever the assumed rows are.
func (a emptinessAnalysis) isAlways(condition *expr.Expr, result bool) bool {
	if condition.Opcode == expr.OpNot {
		return a.isAlways(condition.Args[0], !result)
	}
	if operator := condition.Opcode; operator.IsLogical() {
		left, right := a.isAlways(condition.Args[0], result), a.isAlways(condition.Args[1], result)
		if result == (operator == expr.OpAnd) {
			return left && right
		}
		return left || right
	}
	if !condition.ContainsNode(func(e *expr.Expr) bool { return a.findStream(e) == a.emptyStream }) {
		return condition.IsTrue(&a.env) == result
	}
	if condition.Opcode == expr.OpIsNull {
		return !result && condition.Args[0].IsAggregate() // max(O.x) IS NULL
	}
	return condition.Opcode.IsBinary() && a.isComparisonAlways(condition, result)
}

func (a emptinessAnalysis) isComparisonAlways(comparison *expr.Expr, result bool) bool {
	// Without rows on some output, count(O) < count(S) is no evidence, even if S had exactly one row.
	usesActualValues := comparison.ContainsNode(func(e *expr.Expr) bool { return a.hasRows(e) && a.findStream(e).IsOutput })
	left, right := a.getInterval(comparison.Args[0], usesActualValues), a.getInterval(comparison.Args[1], usesActualValues)
	operator := comparison.Opcode
	if operator == expr.OpGreater || operator == expr.OpGreaterEqual {
		left, right = right, left
	}
	switch operator {
	case expr.OpLess, expr.OpGreater:
		return result && left.max < right.min || !result && left.min >= right.max
	case expr.OpLessEqual, expr.OpGreaterEqual:
		return result && left.max <= right.min || !result && left.min > right.max
	default:
		return result == (operator == expr.OpNotEqual) && (left.max < right.min || left.min > right.max)
	}
}

// interval is a range of numbers that includes its bounds.
type interval struct{ min, max float64 }

func (a emptinessAnalysis) getInterval(e *expr.Expr, usesActualValues bool) interval {
	unbounded := interval{math.Inf(-1), math.Inf(1)}
	if e.Constant || usesActualValues && a.hasRows(e) {
		if v := e.Eval(&a.env); v.Type().IsNumber() {
			return interval{v.AsFloat64(), v.AsFloat64()}
		}
		return unbounded
	}
	if e.IsAggregate() && e.Aggregate.Function.IsCount() {
		if a.findStream(e) == a.emptyStream {
			return interval{1, math.Inf(1)}
		}
		return interval{0, math.Inf(1)}
	}
	if !e.Opcode.IsBinary() {
		return unbounded
	}
	left, right := a.getInterval(e.Args[0], usesActualValues), a.getInterval(e.Args[1], usesActualValues)
	switch operator := e.Opcode; {
	case operator == expr.OpAdd:
		return interval{left.min + right.min, left.max + right.max}
	case operator == expr.OpSubtract:
		return interval{left.min - right.max, left.max - right.min}
	case operator == expr.OpMultiply && left.min > 0 && right.min > 0:
		return interval{left.min * right.min, left.max * right.max}
	}
	return unbounded
}

// findStream returns the stream that e aggregates, or nil if e is not an aggregate.
func (a emptinessAnalysis) findStream(e *expr.Expr) *plan.Stream {
	if !e.IsAggregate() {
		return nil
	}
	return a.Invariant.aggregates[e.Aggregate.AccumulatorIndex].stream
}

// hasRows reports whether e aggregates a stream that had rows.
func (a emptinessAnalysis) hasRows(e *expr.Expr) bool {
	return e.IsAggregate() && a.rowCounts[slices.Index(a.Invariant.Streams, a.findStream(e))] > 0
}
