package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// selectConditionVariants selects how the instances of an expression window create their conditions.
func (c *compiledWindow) selectConditionVariants() {
	r, pos := c.runtime, c.Syntax.Pos
	selectIf := func(applies bool, d *deviation.Deviation) bool { return applies && r.selectVariant(d, pos) }
	variants := conditionVariants{
		hasNoTimestamp: selectIf(c.Condition.ContainsNode(isOwnTimestamp), deviation.ConditionTimestamp),
		aggregatesBoundaries: selectIf(slices.ContainsFunc(c.Aggregates, func(call *expr.Aggregate) bool {
			return call.Arg != nil && call.Arg.ContainsNode(readsBoundaryEvent)
		}), deviation.BoundaryAggregate),
		crashesOnNull: selectIf(canBeNull(c.Condition), deviation.NullCrash),
	}
	if variants != (conditionVariants{}) || c.conditionAggregates.variants.enabled.Contains(deviation.SkippedAggregate) {
		c.newCondition = func() window.Condition { return newInlineCondition(c, variants) }
	}
	if selectIf(c.context.IsPartitioned && len(c.Aggregates) > 0, deviation.SharedPartitionCondition) {
		shared := c.newCondition()
		c.newCondition = func() window.Condition { return shared }
	}
}

func isTimestampCall(e *expr.Expr) bool { return e.Traits&expr.ReadsTimestamp != 0 && len(e.Args) == 0 }

func isOwnTimestamp(e *expr.Expr) bool { return isTimestampCall(e) && !readsBoundaryEvent(e) }

// readsBoundaryEvent reports whether e is an attribute or the timestamp of first or last.
func readsBoundaryEvent(e *expr.Expr) bool {
	if call, isCall := e.Syntax.(*query.Call); isCall {
		return isTimestampCall(e) && len(call.Args) > 0
	}
	return e.Column != nil && (e.Column.Slot == expr.First || e.Column.Slot == expr.Last)
}

type conditionVariants struct{ hasNoTimestamp, aggregatesBoundaries, crashesOnNull bool }

// missingTimestamp is the timestamp of the event on which Siddhi evaluates a condition.
const missingTimestamp = -1

// inlineCondition is the variant of windowCondition that updates each aggregate when the condition reads it.
// It implements condition-timestamp, boundary-aggregate, and the parts of skipped-aggregate and null-crash in conditions.
type inlineCondition struct {
	*windowCondition
	inlineAggregates
	conditionVariants
	// update is the event that the next evaluation applies to the aggregates, according to its kind.
	update window.Event
	// at, first and last are the arguments of the most recent IsTrue.
	at, first, last window.Event
	// isUsed is, per call, whether an event has updated it since its last reset.
	isUsed []bool
}

func newInlineCondition(w *compiledWindow, variants conditionVariants) *inlineCondition {
	c := &inlineCondition{windowCondition: newWindowCondition(w), conditionVariants: variants, isUsed: make([]bool, len(w.Aggregates))}
	c.inlineAggregates = newInlineAggregates(c, w.conditionAggregates.variants.isSkippable)
	return c
}

func (c *inlineCondition) Add(event window.Event) { c.setUpdate(event, window.Current) }

func (c *inlineCondition) Remove(event window.Event) { c.setUpdate(event, window.Expired) }

func (c *inlineCondition) setUpdate(event window.Event, kind window.Kind) {
	c.update, c.update.Kind = event, kind
	if c.hasNoTimestamp {
		c.update.Time = missingTimestamp
	}
}

func (c *inlineCondition) Reset() {
	c.update.Kind = window.Reset
	c.evaluateCondition()
}

func (c *inlineCondition) CommitUpdate() {
	if c.update.Kind == window.Expired { // the window is empty
		c.last.Time = c.env.Now
		c.at, c.first = c.last, c.last
	}
	c.evaluateCondition()
}

func (c *inlineCondition) IsTrue(at, first, last window.Event) bool {
	c.at, c.first, c.last = at, first, last
	result := c.evaluateCondition()
	if result.IsNull() && c.crashesOnNull {
		deviation.NullCrash.ThrowException("the condition of a window is null")
	}
	return result.Bool()
}

func (c *inlineCondition) evaluateCondition() value.Value {
	if c.hasNoTimestamp {
		c.at.Time = missingTimestamp
	}
	c.bindEvents(c.at, c.first, c.last)
	c.beginEvent(c.env)
	result := c.condition.Eval(c.env)
	c.finishEvent()
	return result
}

func (c *inlineCondition) updateCall(index int) (result value.Value) {
	accumulator := c.accumulators[index]
	if c.update.Kind == window.Reset {
		if c.isUsed[index] {
			result = getResetResult(c.aggregateUpdater.calls[index], accumulator)
		}
		c.isUsed[index] = false
		accumulator.Reset()
		return result
	}
	if !c.aggregatesBoundaries {
		c.bindEvents(c.update, c.update, c.update)
	}
	c.isUsed[index], result = true, c.applyEventToCall(accumulator, index, &c.update)
	c.bindEvents(c.at, c.first, c.last)
	return result
}
