package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// foldOperator replaces the select stage behind a tumbling window that retains nothing. It adds each event to its
// aggregates on arrival, and keeps only the last event of each group, so memory follows groups instead of events.
type foldOperator struct {
	selector
	*compiledFold
	next Operator
}

// compiledFold holds buffers that all instances can share, because a folded query is on no cycle.
type compiledFold struct {
	// varyingColumns lists the attributes that are read outside aggregates and can differ within a group.
	varyingColumns []int
	eventGroups    []*group
	// previousGroups holds the groups of the last batch.
	previousGroups []*group
}

// canFold reports whether folding changes no row of q.
func canFold(q *compiledQuery) bool {
	stream, isStream := q.Source.(*plan.StreamSource)
	if r := q.runtime; !isStream || stream.Input.GetStreamFunction() != nil || r.config.NoFold || r.isTracing() {
		return false
	}
	// An expired event has a new timestamp, which maxForever and minForever would retain.
	readsTimestamp := func(call *expr.Aggregate) bool { return call.Arg != nil && call.Arg.Traits&expr.ReadsTimestamp != 0 }
	w := stream.Input.GetWindow()
	return w != nil && w.Properties.SupportsFold && q.IsGrouped() && q.EventKinds == window.Current && !q.IsSnapshot() &&
		getTraitsAfterWindow(q.Query)&nonRepeatableTraits == 0 && !slices.ContainsFunc(q.Aggregates, readsTimestamp) &&
		!q.runtime.app.IsDownstreamOfCycle(q.Query) && q.selectVariants.allowsFold(w)
}

func newFoldFactory(q *compiledQuery) sourceFactory {
	var columns []int
	constantColumns := q.selectVariants.listConstantColumns(q.Query)
	for _, item := range q.Select {
		columns = appendVaryingColumns(columns, item, constantColumns)
	}
	if q.Having != nil {
		columns = appendVaryingColumns(columns, q.Having, constantColumns)
	}
	slices.Sort(columns)
	compiled, newSelector := &compiledFold{varyingColumns: slices.Compact(columns)}, newSelectorFactory(q, false)
	if q.selectVariants.enabled.Contains(deviation.RunningHaving) {
		compiledHaving := compileRunningHaving(q.Query)
		return func(instance *queryInstance, next Operator) sourceOperator {
			return &runningHavingFold{selector: newSelector(instance), compiledFold: compiled, next: next, compiledRunningHaving: compiledHaving}
		}
	}
	return func(instance *queryInstance, next Operator) sourceOperator {
		return &foldOperator{selector: newSelector(instance), compiledFold: compiled, next: next}
	}
}

func appendVaryingColumns(columns []int, e *expr.Expr, constantColumns []int) []int {
	if column := e.Column; column != nil && column.Slot == expr.Input && !slices.Contains(constantColumns, column.Index) {
		columns = append(columns, column.Index)
	}
	if !e.IsAggregate() {
		for _, argument := range e.Args {
			columns = appendVaryingColumns(columns, argument, constantColumns)
		}
	}
	return columns
}

func (o *foldOperator) getInputOperator(*plan.Input) Operator { return o }

// ProcessChunk receives events as they enter their batch, and a reset when the batch closes.
func (o *foldOperator) ProcessChunk(chunk []window.Event) {
	splitAtResets(chunk, o.accumulateEvents, o.emitBatch)
}

// splitAtResets passes each run of events to processEvents, and calls closeBatch at each reset between them.
func splitAtResets(chunk []window.Event, processEvents func([]window.Event), closeBatch func()) {
	start := 0
	for i := range chunk {
		if chunk[i].Kind == window.Reset {
			processEvents(chunk[start:i])
			closeBatch()
			start = i + 1
		}
	}
	processEvents(chunk[start:])
}

// accumulateEvents updates one aggregate at a time, which is faster than one event at a time.
func (o *foldOperator) accumulateEvents(events []window.Event) {
	if len(events) == 0 {
		return
	}
	groups, columns := &o.groups, o.varyingColumns
	if len(groups.keyColumns) == 0 {
		g := groups.activateGroup(nil)
		g.storeLastEvent(&events[len(events)-1], columns)
		for callIndex, accumulator := range g.accumulators {
			addValues(accumulator, groups.aggregates.evaluateArguments(callIndex, events))
		}
		return
	}
	eventGroups := o.activateGroups(events)
	for i, g := range eventGroups {
		g.storeLastEvent(&events[i], columns)
	}
	for callIndex := range groups.aggregates.calls {
		addValuesToGroups(eventGroups, callIndex, groups.aggregates.evaluateArguments(callIndex, events))
	}
}

// activateGroups returns the group of each event, valid until the next call.
func (o *foldOperator) activateGroups(events []window.Event) []*group {
	groups, eventGroups := &o.groups, slices.Grow(o.eventGroups[:0], len(events))[:len(events)]
	o.eventGroups = eventGroups
	for i := range events {
		row := events[i].Row
		g, found := groups.byKey.Get(groups.getKeyValues(row))
		if !found || g.activeIndex < 0 {
			g = groups.activateGroup(row)
		}
		eventGroups[i] = g
	}
	return eventGroups
}

// Go spills all live variables around a call, so these two loops are fastest in functions that have few.

//go:noinline
func addValues(accumulator aggregate.Accumulator, values []value.Value) {
	for _, v := range values {
		accumulator.Add(v)
	}
}

//go:noinline
func addValuesToGroups(groups []*group, callIndex int, values []value.Value) {
	for i, v := range values[:len(groups)] {
		groups[i].accumulators[callIndex].Add(v)
	}
}

func (g *group) storeLastEvent(event *window.Event, varyingColumns []int) {
	if len(g.lastEvent.Row) == 0 {
		g.lastEvent.Row, g.lastEvent.Kind = append(g.lastEvent.Row, event.Row...), event.Kind
	}
	for _, column := range varyingColumns {
		g.lastEvent.Row[column] = event.Row[column]
	}
	g.lastEvent.Time = event.Time
}

func (o *foldOperator) emitBatch() {
	output := o.query.runtime.acquireBuffer()
	for _, g := range o.groups.active {
		o.appendCandidate(&g.lastEvent, g, output)
		g.lastEvent.Row = g.lastEvent.Row[:0]
	}
	o.finishBatch(output)
}

// finishBatch resets the groups, and forwards the rows of the candidates in output.
func (o *foldOperator) finishBatch(output *buffer) {
	o.finishCandidates(output)
	if o.query.partition == nil {
		o.resetGroupsLazily()
	} else {
		o.resetGroups() // partition instances use less memory if they share their free groups
	}
	if o.query.isFoldOutputLost {
		output.Clear()
	}
	o.query.runtime.forwardBuffer(output, o.next)
}

// resetGroupsLazily resets the groups, but keeps each in the table for one more batch, because most keys recur.
func (o *foldOperator) resetGroupsLazily() {
	groups := &o.groups
	for _, g := range o.previousGroups {
		if g.activeIndex < 0 {
			groups.releaseIfUnused(g)
		}
	}
	for _, g := range groups.active {
		g.resetState()
	}
	o.previousGroups, groups.active, groups.single = groups.active, o.previousGroups[:0], nil
}
