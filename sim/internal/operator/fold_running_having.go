package operator

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// runningHavingFold is the running-having variant of foldOperator. It tests HAVING after each event,
// and keeps the last row of each group that passed.
//
// Only the select items that HAVING reads are evaluated for each event. The others are evaluated when a group stops
// passing, before their aggregates receive the event that failed, or else when the batch closes.
type runningHavingFold struct {
	foldOperator
	*compiledRunningHaving
	// passedGroups is in the order in which the groups first passed.
	passedGroups []*group
}

type compiledRunningHaving struct {
	// tested is the part of the select list that HAVING reads, and deferred is the rest.
	tested, deferred selectListPart
	rowBuffer        value.Row
	sourceWidth      int
	// threshold is nil if HAVING has another form.
	threshold *havingThreshold
}

// selectListPart lists some select items, and the aggregate calls in them.
type selectListPart struct{ itemIndexes, callIndexes []int }

// havingState is the progress of a group in the open batch.
type havingState uint8

const (
	neverPassed havingState = iota
	lastEventPassed
	earlierEventPassed
)

func compileRunningHaving(q *plan.Query) *compiledRunningHaving {
	c := &compiledRunningHaving{rowBuffer: make(value.Row, len(q.Select)), sourceWidth: len(q.ListSourceAttributes()), threshold: findHavingThreshold(q)}
	isTested := make([]bool, len(q.Select))
	q.Having.VisitNodes(func(node *expr.Expr) {
		if node.Column != nil && node.Column.Slot == expr.Output {
			isTested[node.Column.Index] = true
		}
	})
	for i, item := range q.Select {
		part := &c.deferred
		if isTested[i] {
			part = &c.tested
		}
		part.itemIndexes = append(part.itemIndexes, i)
		for _, call := range listAggregateCalls(item) {
			part.callIndexes = append(part.callIndexes, call.AccumulatorIndex)
		}
	}
	return c
}

func (o *runningHavingFold) getInputOperator(*plan.Input) Operator { return o }

func (o *runningHavingFold) ProcessChunk(chunk []window.Event) {
	splitAtResets(chunk, o.testEvents, o.emitPassedRows)
}

func (o *runningHavingFold) testEvents(events []window.Event) {
	env, aggregates := &o.query.runtime.Env, &o.groups.aggregates
	items, having, row := o.query.Select, o.query.Having.Eval, o.rowBuffer
	env.Output = row
	eventGroups := o.activateGroups(events)
	if o.threshold != nil {
		o.testAgainstThreshold(events, eventGroups)
		return
	}
	for i, g := range eventGroups {
		event := &events[i]
		aggregates.addEventToCalls(g.accumulators, o.tested.callIndexes, event)
		env.Input, env.Time, env.Accumulators = event.Row, event.Time, g.accumulators
		for _, index := range o.tested.itemIndexes {
			row[index] = items[index].Eval(env)
		}
		if having(env).Bool() {
			o.storePassedEvent(g, event)
		} else if g.havingState == lastEventPassed {
			o.completeRow(g)
		}
		aggregates.addEventToCalls(g.accumulators, o.deferred.callIndexes, event)
	}
}

// appendPassedGroup records the first event of g that passes. The row of g.lastEvent is followed by the output row.
func (o *runningHavingFold) appendPassedGroup(g *group, event *window.Event) {
	o.passedGroups = append(o.passedGroups, g)
	g.lastEvent.Row = append(append(g.lastEvent.Row[:0], event.Row...), o.rowBuffer...)
}

func (o *runningHavingFold) storePassedEvent(g *group, event *window.Event) {
	if g.havingState == neverPassed {
		o.appendPassedGroup(g, event)
	}
	g.havingState = lastEventPassed
	g.storeLastEvent(event, o.varyingColumns)
	for _, index := range o.tested.itemIndexes {
		g.lastEvent.Row[o.sourceWidth+index] = o.rowBuffer[index]
	}
}

// completeRow evaluates the deferred items for the last event of g that passed.
func (o *runningHavingFold) completeRow(g *group) {
	env := &o.query.runtime.Env
	env.Input, env.Time, env.Accumulators = g.lastEvent.Row[:o.sourceWidth], g.lastEvent.Time, g.accumulators
	for _, index := range o.deferred.itemIndexes {
		g.lastEvent.Row[o.sourceWidth+index] = o.query.Select[index].Eval(env)
	}
	g.havingState = earlierEventPassed
}

func (o *runningHavingFold) emitPassedRows() {
	output := o.query.runtime.acquireBuffer()
	for _, g := range o.passedGroups {
		if g.havingState == lastEventPassed {
			o.completeRow(g)
		}
		candidate := o.allocateCandidate(g, output)
		copy(candidate.event.Row, g.lastEvent.Row[o.sourceWidth:])
		candidate.sourceRow, candidate.event.Time, candidate.event.Kind = g.lastEvent.Row[:o.sourceWidth], g.lastEvent.Time, window.Current
		g.havingState = neverPassed
	}
	o.passedGroups = o.passedGroups[:0]
	o.finishBatch(output)
}
