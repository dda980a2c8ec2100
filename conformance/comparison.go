package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/invariant"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// comparison compares an engine's rows with a scenario, one slot at a time. A slot is an instant,
// or the gap between two instants where a Markdown table has an out-of-order step.
type comparison struct {
	scenario  *scenario.Scenario
	job       Job
	maxEvents int64
	collector mismatchCollector
	timeline  *timelineRecorder // nil if no timeline is recorded
	monitor   *invariant.Monitor

	steps           *scenario.Cursor
	inspector       *tableInspector // nil if no step lists a table
	outOfOrderSteps []scenario.OutOfOrderStep
	inputs          inputCursor
	streams         []*streamComparison // indexed by stream ID; nil if the stream is not watched

	// The state of the open slot.
	slotEnd             int64      // inclusive
	nearestStepPos      source.Pos // the position of the latest step
	activeStreams       []*streamComparison
	slotOutOfOrderSteps []scenario.OutOfOrderStep
	tableExpectations   []tableExpectation
	rowArena            arena
	isHashOrdered       bool // the row order depends on a Java hash table, so it is not compared

	lastEmittedAt  int64       // the instant of the engine's last row
	firstLostEvent *expr.Fault // a fault after which the run continues
	err            error
	cancelEngine   context.CancelFunc
}

// newComparison returns a comparison that watches the job's streams and has no expectations.
func newComparison(v *Verdict, job Job, maxEvents int64) *comparison {
	s := v.Scenario
	c := &comparison{
		scenario: s, job: job, maxEvents: maxEvents, collector: newMismatchCollector(v), monitor: invariant.NewMonitor(nil),
		steps: new(scenario.Cursor), inputs: inputCursor{send: input.Send{At: window.Never}}, streams: make([]*streamComparison, len(s.App.Streams)),
		slotEnd: math.MinInt64, nearestStepPos: s.Pos, lastEmittedAt: job.Start,
	}
	for _, stream := range job.Watch {
		c.streams[stream.ID] = newStreamComparison(s, stream)
	}
	return c
}

// enableExpectations adds the scenario's expected rows, table contents and invariants.
func (c *comparison) enableExpectations() {
	s := c.scenario
	c.steps, c.outOfOrderSteps, c.monitor = s.NewCursor(), s.OutOfOrder, invariant.NewMonitor(s.Invariants)
	for _, stream := range s.Check {
		c.streams[stream.ID].isChecked = true
	}
	if len(s.Steps) > 0 {
		c.nearestStepPos = s.Steps[0].Pos
	}
	if hasTableSteps(s) {
		c.inspector = newTableInspector(c)
	}
}

func (c *comparison) runComparison(ctx context.Context, engine Engine) error {
	engineCtx, stop := context.WithCancel(ctx)
	defer stop()
	c.cancelEngine = stop
	if c.timeline != nil || len(c.scenario.Invariants) > 0 {
		defer c.startInputCursor()()
	}
	err := c.runEngine(engineCtx, engine)
	if fault, ok := errors.AsType[*expr.Fault](err); ok && fault != c.firstLostEvent {
		c.endAtFault(fault.At)
	} else if ok || err == nil {
		c.advanceTo(window.Never)
		c.collector.Invariants = c.monitor.FinishRun()
	}
	c.timeline.finishTimeline()
	return cmp.Or(ctx.Err(), c.err, err)
}

func (c *comparison) runEngine(ctx context.Context, engine Engine) error {
	job := c.job
	job.Sends = observeSends(job.Sends, func(_ input.Send, err error) { c.recordError(err) })
	job.Semantics.OnHashOrder = func(at int64) {
		c.advanceTo(at)
		c.isHashOrdered = true
	}
	job.OnLostEvent = func(fault *expr.Fault) {
		if !fault.IsUnavoidable() {
			c.firstLostEvent = cmp.Or(c.firstLostEvent, fault)
		}
	}
	if c.inspector == nil {
		return engine.Run(ctx, job, c.processEmission)
	}
	if engine, ok := engine.(TableEngine); ok {
		return engine.RunInspected(ctx, job, c.processEmission, c.inspector)
	}
	return fmt.Errorf("%w: the engine cannot inspect tables, which a table.Name step requires", ErrUnsupported)
}

// recordError stores the first error and cancels the engine. It ignores nil.
func (c *comparison) recordError(err error) {
	if c.err == nil && err != nil {
		c.err = err
		c.cancelEngine()
	}
}

// processEmission is the engine's emit callback.
func (c *comparison) processEmission(e Emission) {
	if e.Stream == nil || uint(e.Stream.ID) >= uint(len(c.streams)) || c.job.App.Streams[e.Stream.ID] != e.Stream {
		c.recordError(errors.New("the engine emitted a row on a stream that does not belong to the app"))
	}
	if c.err != nil || c.streams[e.Stream.ID] == nil {
		return
	}
	if c.recordError(c.validateEmission(e)); c.err != nil {
		return
	}
	c.collector.Emitted++
	c.lastEmittedAt = e.At
	c.advanceTo(e.At)
	sc := c.activateStream(c.streams[e.Stream.ID])
	if c.monitor.ObserveRow(e.At, e.Stream, e.Row) {
		sc.violationIndexes = append(sc.violationIndexes, len(sc.actual))
	}
	c.storeRow(sc, e.At, e.Row)
}

// validateEmission rejects a row that no correct engine can emit.
func (c *comparison) validateEmission(e Emission) error {
	var cause string
	switch {
	case c.collector.Emitted/2 > c.maxEvents: // a named window forwards each event twice
		return &sim.EventLimitError{Limit: c.maxEvents}
	case e.At < c.job.Start || e.At > min(c.job.Until, window.MaxInstant):
		cause = "outside start..until"
	case e.At < c.lastEmittedAt:
		cause = "after a row at " + c.scenario.FormatInstant(c.lastEmittedAt)
	case !matchesAttributes(e.Row, e.Stream.Attributes):
		cause = "which does not match the attributes " + e.Stream.Attributes.String()
	default:
		return nil
	}
	return fmt.Errorf("at %s the engine emitted %s on %s, %s", c.scenario.FormatInstant(e.At), e.Row, e.Stream.Name, cause)
}

func matchesAttributes(row value.Row, attrs value.Attributes) bool {
	return slices.EqualFunc(row, attrs, func(v value.Value, a value.Attribute) bool {
		return v.Type() == a.Type || v.IsNull() || a.Type == value.Object
	})
}

// storeRow copies a borrowed row until the slot closes. Beyond maxSlotSize,
// a stream that has far more rows than expected only counts them.
func (c *comparison) storeRow(sc *streamComparison, at int64, row value.Row) {
	if c.rowArena.size > maxSlotSize && len(sc.actual) > 2*len(sc.expected)+MaxMismatches && !c.timeline.isStreaming() {
		sc.omittedCount++
		return
	}
	sc.actual, sc.emittedAt = append(sc.actual, c.rowArena.copyRow(row)), append(sc.emittedAt, at)
}

func (c *comparison) activateStream(sc *streamComparison) *streamComparison {
	if !sc.isActive {
		sc.isActive, sc.pos, c.activeStreams = true, c.nearestStepPos, append(c.activeStreams, sc)
	}
	return sc
}

// advanceTo closes every slot before the instant at, and opens the slot that contains it.
func (c *comparison) advanceTo(at int64) {
	for c.slotEnd < at && c.err == nil {
		c.closeSlot()
		next := min(c.inputs.send.At, c.steps.GetNextInstant())
		if len(c.outOfOrderSteps) > 0 && c.outOfOrderSteps[0].After < min(next, at) {
			c.openGapSlot(next)
		} else {
			c.openSlot(min(next, at))
		}
	}
}

// endAtFault records the instant of a fault without comparing it, because its rows are incomplete.
func (c *comparison) endAtFault(at int64) {
	c.advanceTo(at)
	for _, sc := range c.activeStreams {
		sc.isChecked = false
	}
	c.tableExpectations, c.slotOutOfOrderSteps = nil, nil
	c.closeSlot()
}

func (c *comparison) openSlot(at int64) {
	c.slotEnd = at
	for step := range c.steps.IterateStepsAt(at) {
		c.nearestStepPos = step.Pos
		c.addStepExpectations(step, at)
		for _, rows := range step.Tables {
			c.tableExpectations = append(c.tableExpectations, tableExpectation{step.Pos, rows})
		}
		c.timeline.ensureLine(at)
	}
	for at != window.Never && c.inputs.send.At == at {
		for _, row := range c.inputs.send.Rows {
			c.timeline.recordInput(&c.inputs.send, row, c.monitor.ObserveRow(at, c.inputs.send.Stream, row))
		}
		c.recordError(c.inputs.readNextSend())
	}
}

// openGapSlot opens the slot of the out-of-order steps that lie between the same two instants.
func (c *comparison) openGapSlot(nextStep int64) {
	first, n := c.outOfOrderSteps[0], 0
	for n < len(c.outOfOrderSteps) && c.outOfOrderSteps[n].After == first.After {
		c.nearestStepPos = c.outOfOrderSteps[n].Step.Pos
		c.addStepExpectations(&c.outOfOrderSteps[n].Step, c.outOfOrderSteps[n].Step.At)
		n++
	}
	c.slotOutOfOrderSteps, c.outOfOrderSteps = c.outOfOrderSteps[:n], c.outOfOrderSteps[n:]
	c.slotEnd = min(first.Before, nextStep) - 1
}

func (c *comparison) addStepExpectations(step *scenario.Step, at int64) {
	for _, rows := range step.Expects {
		sc := c.streams[rows.Stream.ID]
		if sc == nil || !sc.isChecked {
			c.recordError(source.Errorf(rows.Pos, "%s is expected, but it is not checked", rows.Stream.Name))
			return
		}
		c.activateStream(sc).addExpectedRows(expectationOrigin{step.Pos, at}, rows.Rows)
	}
}

// closeSlot compares the rows of the open slot.
func (c *comparison) closeSlot() {
	if len(c.tableExpectations) > 0 {
		c.recordError(fmt.Errorf("the engine did not call Inspect at %s", c.scenario.FormatInstant(c.slotEnd)))
	}
	slices.SortFunc(c.activeStreams, func(a, b *streamComparison) int { return compareStreamIDs(a.stream, b.stream) })
	outOfOrderMismatch := c.collector.addOutOfOrderSteps(c.slotOutOfOrderSteps, c.activeStreams)
	for _, sc := range c.activeStreams {
		if sc.isChecked {
			sc.anyOrder = c.scenario.AnyOrder || c.isHashOrdered
			c.collector.compareRows(sc)
		}
		c.timeline.recordOutput(sc, outOfOrderMismatch)
		sc.clearSlot()
	}
	c.timeline.endSlot()
	c.activeStreams, c.slotOutOfOrderSteps, c.isHashOrdered = c.activeStreams[:0], nil, false
	c.rowArena.releaseRows()
}
