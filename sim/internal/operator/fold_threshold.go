package operator

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// havingThreshold describes the most common HAVING: an aggregate compared with a constant.
// It decides the results that are strictly below or above the constant without evaluating the expression.
type havingThreshold struct {
	itemIndex, callIndex     int
	constant                 float64
	passesBelow, passesAbove bool
}

// findHavingThreshold returns nil if the HAVING of q has another form.
func findHavingThreshold(q *plan.Query) *havingThreshold {
	having := q.Having
	if !having.Opcode.IsComparison() {
		return nil
	}
	column, constant := having.Args[0].Column, having.Args[1]
	if column == nil || column.Slot != expr.Output || !q.Select[column.Index].IsAggregate() || !constant.Constant {
		return nil
	}
	// A comparison of floats can make two values equal that differ as doubles.
	limit := constant.Eval(nil)
	if !limit.Type().IsNumber() || max(column.Type, constant.Type) == value.Float {
		return nil
	}
	opcode := having.Opcode
	return &havingThreshold{
		itemIndex: column.Index, callIndex: q.Select[column.Index].Aggregate.AccumulatorIndex, constant: limit.AsFloat64(),
		passesBelow: opcode == expr.OpLess || opcode == expr.OpLessEqual || opcode == expr.OpNotEqual,
		passesAbove: opcode == expr.OpGreater || opcode == expr.OpGreaterEqual || opcode == expr.OpNotEqual,
	}
}

// testAgainstThreshold is the fast path of testEvents for a havingThreshold.
func (o *runningHavingFold) testAgainstThreshold(events []window.Event, eventGroups []*group) {
	t, aggregates := o.threshold, &o.groups.aggregates
	results := aggregates.evaluateArgumentsOfCall(t.callIndex, events)
	replaceWithRunningResults(eventGroups, t.callIndex, results)
	for i, g := range eventGroups {
		event, result := &events[i], results[i]
		isPassed := t.passesBelow
		switch number := result.AsFloat64(); {
		case number > t.constant && !result.IsNull():
			isPassed = t.passesAbove
		case number < t.constant && !result.IsNull():
		default:
			o.rowBuffer[t.itemIndex] = result
			isPassed = o.query.Having.IsTrue(&o.query.runtime.Env)
		}
		if isPassed {
			if g.havingState == neverPassed {
				o.appendPassedGroup(g, event)
			}
			g.storeLastEvent(event, o.varyingColumns)
			g.havingState, g.lastEvent.Row[o.sourceWidth+t.itemIndex] = lastEventPassed, result
		} else if g.havingState == lastEventPassed {
			o.completeRow(g)
		}
		aggregates.addEventToCalls(g.accumulators, o.deferred.callIndexes, event)
	}
}

// replaceWithRunningResults adds each value to one call of its group, and replaces it with the call's result.
//
//go:noinline
func replaceWithRunningResults(groups []*group, callIndex int, values []value.Value) {
	for i, v := range values[:len(groups)] {
		accumulator := groups[i].accumulators[callIndex]
		accumulator.Add(v)
		values[i] = accumulator.GetResult()
	}
}
