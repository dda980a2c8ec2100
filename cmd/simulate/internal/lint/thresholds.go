package lint

import (
	"fmt"
	"math"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window/value"
)

// thresholdDetector finds the comparisons in HAVING whose result depends on floating-point rounding.
type thresholdDetector struct {
	findingCounter[*expr.Expr] // keyed by comparison
	*appAnalysis
	// env is a copy of the run's environment, so that a fault in an operand does not end the run.
	env expr.Env
}

func (t *thresholdDetector) visitExpression(record *trace.Record, e *expr.Expr) {
	if e.Opcode == expr.OpIn {
		return
	}
	if e.Opcode.IsComparison() && e.Traits&(expr.HasCallState|expr.ReadsTable) == 0 &&
		(e.Args[0].Type.IsFloating() || e.Args[1].Type.IsFloating()) {
		t.checkComparison(record, e)
	}
	for _, arg := range e.Args {
		t.visitExpression(record, arg)
	}
}

func (t *thresholdDetector) checkComparison(record *trace.Record, e *expr.Expr) {
	t.env = *record.Env
	left, right := e.Args[0].Eval(&t.env), e.Args[1].Eval(&t.env)
	if left.IsNull() || right.IsNull() {
		return
	}
	a, b := left.AsFloat64(), right.AsFloat64()
	if math.IsNaN(a-b) || !value.IsWithinTolerance(a, b, t.scenario.Tolerance) || a == b && !t.mayBeRounded(record.Query, e) {
		return
	}
	t.addFinding(e, func() Finding {
		return Finding{
			Name: nearThreshold, Pos: e.Syntax.GetStart(),
			Message: fmt.Sprintf("at %s, %s compares %s with %s, within the tolerance; "+
				"production rounds differently and may get the opposite result",
				t.scenario.FormatInstant(record.At), query.FormatExpr(e.Syntax), left, right),
			Fix: "increase the distance between the threshold and the inputs, or compute with integers",
		}
	})
}

// mayBeRounded reports whether the app may have computed a float in e. A value copied from an input is equal on all engines.
func (t *thresholdDetector) mayBeRounded(q *plan.Query, e *expr.Expr) bool {
	return e.ContainsNode(func(e *expr.Expr) bool {
		if c := e.Column; c != nil {
			if c.Slot == expr.Output {
				return t.mayBeRounded(q, q.Select[c.Index])
			}
			in, _ := q.LocateColumn(c.Index)
			return c.Type.IsFloating() && in.Stream.IsWritten
		}
		isExtremum := e.IsAggregate() && e.Aggregate.Function.IsExtremum
		return e.Type.IsFloating() && !e.Constant && !isExtremum
	})
}
