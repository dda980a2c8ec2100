package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// compiledWindow holds what all instances of one window share.
type compiledWindow struct {
	*plan.Window
	runtime    *Runtime
	timerGroup *scheduler.Group
	timerClass scheduler.Class
	location   trace.Location

	repeatsBatches      bool
	isFolded            bool
	conditionAggregates aggregateUpdater
	variants            deviation.Set
	context             *window.Context
	markHashOrder       func()
	isTailFiltered      func() bool
	newCondition        func() window.Condition
	evaluateKey         func(*window.Event) value.Row
	recordAssignment    func(window.Assignment)
	sharedBoundary      window.Boundary
	sharedUniqueState   window.SharedUniqueState
	sharedTimeouts      window.TimeoutPhases
	// joinContent is set if a join searches the window.
	joinContent *compiledContent

	// assignments has one element per event of the arriving chunk, if the window reports them and they are needed.
	assignments []window.Assignment

	// finalKind is the kind after which a row can be reused, or 0 if rows are never reused.
	finalKind window.Kind
	freeRows  rowFreeList
	// activeCallCount is above 1 in a cycle, where an outer call may still forward a row that an inner call has finished with.
	activeCallCount int
}

func compileWindow(r *Runtime, spec *plan.Window, timerGroup *scheduler.Group, location trace.Location) *compiledWindow {
	c := &compiledWindow{
		Window: spec, runtime: r, timerGroup: timerGroup, location: location,
		conditionAggregates: newConditionAggregates(r, spec), finalKind: spec.Properties.GetFinalKind(),
		variants: r.selectVariants(spec.Syntax.Pos, spec.Properties.Deviations...),
	}
	c.newCondition = func() window.Condition { return newWindowCondition(c) }
	c.evaluateKey = newKeyEvaluator(&r.Env, spec.Keys)
	c.recordAssignment = func(assignment window.Assignment) {
		if r.isTracing() || c.joinContent.hasContent() {
			c.assignments = append(c.assignments, assignment)
		}
	}
	c.selectContextVariants()
	return c
}

// newKeyEvaluator returns the [window.Setup.EvaluateKey] of keys.
func newKeyEvaluator(env *expr.Env, keys []*expr.Expr) func(*window.Event) value.Row {
	values := make(value.Row, len(keys))
	return func(event *window.Event) value.Row {
		env.Input, env.Time = event.Row, event.Time
		for i, key := range keys {
			values[i] = key.Eval(env)
		}
		return values
	}
}

// windowOperator drives a window's state machine: it copies the rows, keeps the timer, and maintains the join content.
type windowOperator struct {
	*compiledWindow
	state   window.Window
	query   *queryInstance // nil for a named window
	next    Operator
	timer   scheduler.Timer
	content *windowContent
}

func newWindowFactory(compiled *compiledWindow) operatorFactory {
	return func(instance *queryInstance, next Operator) Operator { return compiled.newOperator(instance, next) }
}

func (o *windowOperator) buildSetup() window.Setup {
	c := o.compiledWindow
	setup := window.Setup{Fold: c.isFolded, Variants: c.variants, Context: c.context, MarkHashOrder: c.markHashOrder}
	setup.IsTailFiltered, setup.EvaluateKey = c.isTailFiltered, c.evaluateKey
	setup.RecordAssignment, setup.SharedTimeouts = c.recordAssignment, &c.sharedTimeouts
	if c.Condition != nil {
		setup.Condition = c.newCondition()
	}
	setup.TimerClock, setup.SharedBoundary = o.getTimerClock(), &c.sharedBoundary
	setup.SharedUniqueState, setup.Timer, setup.Content = &c.sharedUniqueState, o, o
	return setup
}

func (c *compiledWindow) newOperator(instance *queryInstance, next Operator) *windowOperator {
	o := &windowOperator{compiledWindow: c, query: instance, next: next}
	o.state = c.Type.New(&c.Args, o.buildSetup())
	if c.canThrow() {
		o.state = &throwingWindow{Window: o.state, operator: o}
	}
	o.timer = c.runtime.Timers.NewTimer(o, c.timerGroup, c.timerClass)
	if instance != nil {
		instance.inputOperators[c.location.InputIndex].window = o
		instance.timedOperators = append(instance.timedOperators, o)
	}
	return o
}

func (o *windowOperator) ProcessChunk(chunk []window.Event) {
	r := o.runtime
	copies, output := r.acquireBuffer(), r.acquireBuffer()
	for _, event := range chunk {
		event.Row = o.freeRows.cloneRow(event.Row)
		copies.Events = append(copies.Events, event)
		if o.joinContent.hasContent() && o.joinContent.addsOnArrival {
			o.getContent().rows.AddEvent(event)
		}
	}
	o.assignments = o.assignments[:0]
	o.state.Add(r.Env.Now, copies.Events, &output.Output)
	if r.isTracing() {
		o.recordEnteredEvents(copies.Events)
	}
	var unretainedRows []value.Row
	for i, assignment := range o.assignments {
		if assignment.Outcome == window.NotRetained && o.joinContent.hasContent() {
			unretainedRows = append(unretainedRows, copies.Events[i].Row)
		}
	}
	if len(output.Infrequent) > 0 && r.isTracing() {
		r.recordEachEvent(trace.Record{Kind: trace.InfrequentDropped, Location: o.getLocation()}, output.Infrequent)
	}
	if len(output.Duplicates) > 0 {
		o.processDuplicates(output.Duplicates)
	}
	r.releaseBuffer(copies)
	o.forwardOutput(output)
	for _, row := range unretainedRows {
		o.getContent().rows.RemoveRow(row)
	}
}

func (o *windowOperator) recordEnteredEvents(events []window.Event) {
	record := trace.Record{Kind: trace.WindowEntered, Location: o.getLocation(), Interval: o.getInterval()}
	for i := range events {
		if record.Event = events[i]; i < len(o.assignments) {
			record.Assignment = o.assignments[i]
		}
		o.runtime.recordTrace(record)
	}
}

func (o *windowOperator) FireTimer() {
	r := o.runtime
	if r.isTracing() {
		r.recordTrace(trace.Record{Kind: trace.WindowFired, Location: o.getLocation(), Interval: o.getInterval()})
	}
	if r.activeQueryID = noQuery; o.query != nil {
		r.activeQueryID = o.query.ID
	}
	output := r.acquireBuffer()
	o.state.Tick(r.Env.Now, &output.Output)
	o.forwardOutput(output)
}

// forwardOutput updates the timer and the join content, forwards each chunk, and releases output.
func (o *windowOperator) forwardOutput(output *buffer) {
	r := o.runtime
	r.setTimer(&o.timer, o.state.Deadline())
	if o.joinContent.hasContent() {
		o.joinContent.applyOutput(o.getContent(), &output.Output)
	}
	if len(output.Events) > 0 {
		o.forwardChunks(output)
	}
	if o.activeCallCount == 0 {
		for i := range output.Events {
			if event := &output.Events[i]; event.Kind == o.finalKind {
				o.freeRows.pushItem(event.Row)
			}
		}
	}
	r.releaseBuffer(output)
}

func (o *windowOperator) forwardChunks(output *buffer) {
	r := o.runtime
	o.activeCallCount++
	defer func() { o.activeCallCount-- }() // an exception can unwind this call
	if o.repeatsBatches {
		o.forwardRepeatedBatches(&output.Output)
		return
	}
	for chunk := range output.IterateChunks() {
		if r.IsStopped() {
			break
		}
		o.forwardChunk(chunk)
	}
}

func (o *windowOperator) forwardChunk(chunk []window.Event) {
	if r := o.runtime; r.isTracing() {
		r.recordEachEvent(trace.Record{Kind: trace.WindowEmitted, Location: o.getLocation()}, chunk)
	}
	o.next.ProcessChunk(chunk)
}

func (o *windowOperator) GetPosition() source.Pos { return o.Syntax.Pos }

func (o *windowOperator) getTimer() *scheduler.Timer { return &o.timer }

func (o *windowOperator) getRetainedEvents() trace.RetainedEvents {
	return trace.RetainedEvents{
		Location: o.getLocation(), Events: slices.Collect(o.state.IterateRetainedEvents()),
		Deadline: o.timer.Deadline, Interval: o.getInterval(),
	}
}

func (o *windowOperator) getLocation() trace.Location {
	if o.query == nil {
		return o.location
	}
	return o.query.getLocation(o.location.InputIndex)
}

func (o *windowOperator) getInterval() trace.Interval {
	if periodic, ok := o.state.(window.Periodic); ok {
		if from, to, isOpen := periodic.GetBatchInterval(); isOpen {
			return trace.Interval{From: from, To: to}
		}
	}
	return trace.Interval{}
}
