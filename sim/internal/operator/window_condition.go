package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/aggregate"
)

// windowCondition implements window.Condition for one instance of an expression window.
type windowCondition struct {
	*aggregateUpdater
	condition    *expr.Expr
	accumulators []aggregate.Accumulator
}

func newConditionAggregates(r *Runtime, w *plan.Window) aggregateUpdater {
	if w.Condition == nil {
		return aggregateUpdater{}
	}
	calls, isTumbling := listAggregateCalls(w.Condition), w.Properties.EmitsBatches
	usage := aggregate.Usage{HasResets: isTumbling, HasRemovals: !isTumbling, ExpectsRemovals: true}
	usage.HasUnmatchedRemovals = !isTumbling && (w.Condition.Traits != 0 || w.Condition.ContainsNode(readsBoundaryEvent) || slices.ContainsFunc(calls, aggregateCall.canSkipUpdate))
	return newAggregateUpdater(&r.Env, w.Aggregates, r.selectAggregateVariants(calls, usage))
}

func newWindowCondition(w *compiledWindow) *windowCondition {
	return &windowCondition{
		aggregateUpdater: &w.conditionAggregates, condition: w.Condition, accumulators: w.conditionAggregates.newAccumulators(true),
	}
}

func (c *windowCondition) Add(event window.Event) {
	c.bindEvents(event, event, event)
	c.addEvent(c.accumulators, &event)
}

func (c *windowCondition) Remove(event window.Event) {
	c.bindEvents(event, event, event)
	c.removeEvent(c.accumulators, &event)
}

func (c *windowCondition) Reset() { resetAccumulators(c.accumulators) }

func (*windowCondition) CommitUpdate() {}

func (c *windowCondition) IsTrue(current, first, last window.Event) bool {
	c.bindEvents(current, first, last)
	c.env.Accumulators = c.accumulators
	return c.condition.IsTrue(c.env)
}

func (c *windowCondition) bindEvents(current, first, last window.Event) {
	c.env.Input, c.env.First, c.env.Last = current.Row, first.Row, last.Row
	c.env.Time, c.env.FirstTime, c.env.LastTime = current.Time, first.Time, last.Time
}
