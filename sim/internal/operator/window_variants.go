package operator

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// selectContextVariants selects the window's variants that depend on how the worker uses it.
func (c *compiledWindow) selectContextVariants() {
	r, pos := c.runtime, c.Syntax.Pos
	if r.config.Semantics.Mode != semantics.Siddhi {
		return
	}
	c.context, c.markHashOrder = c.buildContext(), r.markHashOrder
	if c.Type.FindRejection != nil {
		if rejection := c.Type.FindRejection(&c.Args, c.context); rejection != nil && r.selectVariant(rejection.Deviation, pos) {
			r.rejectApp(rejection.Deviation, pos, rejection.Message)
			return
		}
	}
	if c.Type.ListDeviations != nil {
		for _, d := range c.Type.ListDeviations(&c.Args, c.context) {
			if r.selectVariant(d, pos) {
				c.variants.Insert(d)
			}
		}
	}
	c.repeatsBatches = c.variants.Contains(deviation.RepeatedBatch)
	if d := c.Properties.RetainsExpiredUnder; d != nil && c.variants.Contains(d) {
		c.finalKind = 0
	}
	if c.Condition != nil {
		c.selectConditionVariants()
	}
}

func (c *compiledWindow) buildContext() *window.Context {
	context := &window.Context{ConditionHasAggregates: len(c.Aggregates) > 0, ReadsTimestamp: true}
	context.DiscardsEmptyState = c.discardsEmptyState()
	context.ReceivesOldTimestamps, context.StartTime = c.receivesOldTimestamps(), c.runtime.Env.Now
	if playback := c.runtime.playback; playback != nil {
		context.IsPlayback, context.HasHeartbeat = true, playback.HasHeartbeat
	}
	stream := c.location.Stream
	if q := c.location.Query; q != nil {
		stream = q.Inputs[c.location.InputIndex].Stream
		context.SelectedColumns = listSelectedColumns(q, len(stream.Attributes))
		context.ReadsTimestamp = isTimestampObserved(&compiledQuery{Query: q, Select: q.Select, runtime: c.runtime})
		context.IsPartitioned, context.IsJoined, context.OutputsExpired = q.Partition != nil, q.GetJoin() != nil, q.EventKinds != window.Current
	} else {
		context.IsNamed, context.OutputsExpired = true, stream.OutputKinds != window.Current
	}
	for _, attribute := range stream.Attributes {
		context.AttributeTypes = append(context.AttributeTypes, attribute.Type)
	}
	if len(c.Keys) > 0 {
		context.IsAttributeRead = markReadAttributes(c.location.Query, len(stream.Attributes))
	}
	for _, key := range c.Keys {
		context.KeyTypes = append(context.KeyTypes, key.Type)
	}
	context.ConstantTypes = make([]value.Type, len(c.Syntax.Args))
	for i, argument := range c.Syntax.Args {
		if literal, ok := argument.(*query.Literal); ok {
			context.ConstantTypes[i] = literal.Value.Type()
		}
	}
	return context
}

// listSelectedColumns returns [window.Context.SelectedColumns] for an input with attributeCount attributes.
func listSelectedColumns(q *plan.Query, attributeCount int) (columns []int) {
	copiesRow := len(q.Select) == attributeCount
	for i, item := range q.Select {
		column := window.ComputedColumn
		if item.Opcode == expr.OpColumn && item.Column.Slot == expr.Input {
			column = item.Column.Index
		}
		columns, copiesRow = append(columns, column), copiesRow && column == i
	}
	if copiesRow {
		return nil
	}
	return columns
}

// canThrow reports whether the window can throw after it has changed its state.
func (c *compiledWindow) canThrow() bool {
	return c.variants.Contains(deviation.NullCrash) || c.variants.Contains(deviation.PreEpochBatch) ||
		c.context != nil && (c.Condition != nil || len(c.Keys) > 0)
}

// throwingWindow wraps a window that can throw. The window keeps the changes that preceded the exception,
// so the operator's timer, join content and folded aggregates must follow them, although the output is lost.
type throwingWindow struct {
	window.Window
	operator *windowOperator
}

func (w *throwingWindow) Add(now int64, chunk []window.Event, out *window.Output) {
	hasReturned := false
	defer w.applyLostOutput(out, &hasReturned)
	w.Window.Add(now, chunk, out)
	hasReturned = true
}

func (w *throwingWindow) Tick(now int64, out *window.Output) {
	hasReturned := false
	defer w.applyLostOutput(out, &hasReturned)
	w.Window.Tick(now, out)
	hasReturned = true
}

func (w *throwingWindow) applyLostOutput(out *window.Output, hasReturned *bool) {
	if *hasReturned {
		return
	}
	o := w.operator
	if interruptible, ok := w.Window.(window.Interruptible); ok {
		interruptible.CompleteOutput(out)
	}
	o.runtime.setTimer(&o.timer, w.Deadline())
	if o.joinContent.hasContent() {
		o.joinContent.applyOutput(o.getContent(), out)
	}
	if o.isFolded && len(out.Events) > 0 {
		o.query.isFoldOutputLost = true
		o.next.ProcessChunk(out.Events)
		o.query.isFoldOutputLost = false
	}
}

func (w *throwingWindow) GetBatchInterval() (from, to int64, ok bool) {
	if periodic, isPeriodic := w.Window.(window.Periodic); isPeriodic {
		return periodic.GetBatchInterval()
	}
	return 0, 0, false
}
