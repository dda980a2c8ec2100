package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// runComparer is a [TableEngine] for one run. It emits the documented rows, and compares each with a Siddhi run that advances in lockstep.
type runComparer struct {
	*differenceSearch
	core              Core // runs the documented semantics
	isDisabled        func(semantics.Site) bool
	lastInstant       int64  // the last instant to compare
	stopDocumentedRun func() // called when the result is known
	siddhi            *siddhiRun
	lastSendAt        int64

	// The state of the open instant.
	at            int64
	queues        []rowQueues // two per stream ID: the emitted rows, and the table content
	activeIndexes []int       // into queues
	queuedCount   int
	rowArena      arena
	isHashOrdered bool
	endingFault   *expr.Fault

	// The result. lostEvents has the latest fault of each deviation, in time order.
	isFinished bool
	difference *Difference
	lostEvents []*expr.Fault
	err        error
}

// rowQueues has the rows of one stream in the open instant, after the prefix that is equal in both runs.
type rowQueues struct {
	isActive           bool
	documented, siddhi rowQueue
}

type rowQueue struct {
	rows []value.Row
	// omittedCount is the number of further rows, which exceed maxSlotSize.
	omittedCount int
}

func (s *differenceSearch) newRunComparer(core Core, isDisabled func(semantics.Site) bool) *runComparer {
	return &runComparer{
		differenceSearch: s, core: core, isDisabled: isDisabled, lastInstant: window.Never, stopDocumentedRun: func() {},
		lastSendAt: s.job.Start, at: s.job.Start, queues: make([]rowQueues, 2*len(s.job.App.Streams)),
	}
}

// Run implements [Engine].
func (c *runComparer) Run(ctx context.Context, job Job, emit func(Emission)) error {
	return c.RunInspected(ctx, job, emit, nil)
}

// RunInspected implements [TableEngine]. It returns the error of the documented run.
func (c *runComparer) RunInspected(ctx context.Context, job Job, emit func(Emission), inspector Inspector) error {
	c.siddhi = startSiddhiRun(ctx, c.job, c.DifferenceOptions, c.isDisabled)
	defer c.siddhi.stopRun()
	inspector, stopInspector := newTableReader(c.Tables, inspector, c.compareRow)
	defer stopInspector()
	job.Semantics = semantics.Options{Mode: semantics.Documented}
	job.Sends = observeSends(job.Sends, func(send input.Send, _ error) { c.lastSendAt = max(c.lastSendAt, send.At) })
	err := c.core.RunInspected(ctx, job, func(e Emission) {
		c.compareRow(runRecord{at: e.At, stream: e.Stream, row: e.Row})
		emit(e)
	}, inspector)
	if fault, ok := errors.AsType[*expr.Fault](err); ok {
		c.advanceTo(fault.At) // the rows of that instant are incomplete
	} else if err == nil {
		c.advanceTo(window.Never)
	}
	return err
}

func (c *runComparer) getLastActivity() int64 { return max(c.at, c.lastSendAt) }

func (c *runComparer) finishComparison(difference *Difference, err error) {
	c.isFinished, c.difference, c.err = true, difference, err
	c.stopDocumentedRun()
}

// compareRow receives a row of the documented run.
func (c *runComparer) compareRow(record runRecord) {
	if c.advanceTo(record.at); c.isFinished {
		return
	}
	queues := c.activateQueues(record)
	for len(queues.siddhi.rows) == 0 {
		if !c.readSiddhiRecord() {
			break
		}
	}
	rows := queues.siddhi.rows
	if len(queues.documented.rows)+queues.documented.omittedCount > 0 || len(rows) == 0 ||
		!c.newMatcher(record.stream).matchRow(scenario.Row{Values: record.row}, rows[0]) {
		c.enqueueRow(&queues.documented, record.row)
		return
	}
	if queues.siddhi.rows = rows[1:]; len(rows) == 1 {
		queues.siddhi.rows = rows[:0]
	}
	if c.queuedCount--; c.queuedCount == 0 {
		c.rowArena.releaseRows()
	}
}

func (c *runComparer) newMatcher(stream *plan.Stream) matcher {
	return matcher{stream.Attributes, c.Tolerance}
}

func (c *runComparer) activateQueues(record runRecord) *rowQueues {
	index := 2 * record.stream.ID
	if record.isTableContent {
		index++
	}
	queues := &c.queues[index]
	if !queues.isActive {
		queues.isActive, c.activeIndexes = true, append(c.activeIndexes, index)
	}
	return queues
}

func (c *runComparer) enqueueRow(queue *rowQueue, row value.Row) {
	if c.queuedCount++; c.rowArena.size > maxSlotSize {
		queue.omittedCount++
	} else {
		queue.rows = append(queue.rows, c.rowArena.copyRow(row))
	}
}

// readSiddhiRecord consumes the next record of the open instant, and reports whether there was one.
func (c *runComparer) readSiddhiRecord() bool {
	if c.siddhi.peekInstant() > c.at {
		return false
	}
	record := c.siddhi.pending[0]
	c.siddhi.pending = c.siddhi.pending[1:]
	switch fault := record.fault; {
	case record.stream != nil:
		c.enqueueRow(&c.activateQueues(record).siddhi, record.row)
	case fault == nil:
		c.isHashOrdered = true
	case fault.Effect == expr.LosesEvent:
		c.lostEvents = append(slices.DeleteFunc(c.lostEvents, func(f *expr.Fault) bool { return f.Deviation == fault.Deviation }), fault)
	default:
		c.endingFault = fault
	}
	return true
}

// advanceTo compares every instant before at, and opens at.
func (c *runComparer) advanceTo(at int64) {
	for c.at < at && !c.isFinished {
		for c.readSiddhiRecord() {
		}
		if c.closeInstant(); c.isFinished {
			return
		}
		if next := min(at, c.siddhi.peekInstant()); next > c.lastInstant || next == window.Never {
			c.finishComparison(nil, nil)
		} else {
			c.at = next
		}
	}
}

func (c *runComparer) closeInstant() {
	if c.endingFault != nil {
		c.finishComparison(&Difference{At: c.at, Fault: c.endingFault}, nil)
		return
	}
	if c.siddhi.err != nil && c.siddhi.peekInstant() == window.Never {
		c.finishComparison(nil, fmt.Errorf("under the siddhi semantics, %w", c.siddhi.err))
		return
	}
	slices.Sort(c.activeIndexes)
	for _, index := range c.activeIndexes {
		queues := &c.queues[index]
		if c.queuedCount > 0 && !c.isFinished {
			c.compareQueues(queues, c.job.App.Streams[index/2], index%2 == 1)
		}
		*queues = rowQueues{documented: rowQueue{rows: queues.documented.rows[:0]}, siddhi: rowQueue{rows: queues.siddhi.rows[:0]}}
	}
	c.activeIndexes, c.queuedCount, c.isHashOrdered = c.activeIndexes[:0], 0, false
	c.rowArena.releaseRows()
}

// compareQueues finishes the comparison if the remaining rows of a stream differ.
func (c *runComparer) compareQueues(queues *rowQueues, stream *plan.Stream, isTableContent bool) {
	documented, siddhi := queues.documented, queues.siddhi
	d := Difference{At: c.at, Stream: stream, IsTableContent: isTableContent}
	isOrdered := !c.AnyOrder && !c.isHashOrdered && !isTableContent
	if documented.omittedCount+siddhi.omittedCount > 0 && len(documented.rows)+documented.omittedCount == len(siddhi.rows)+siddhi.omittedCount &&
		(!isOrdered || len(documented.rows) == 0 || len(siddhi.rows) == 0) {
		c.finishComparison(nil, fmt.Errorf("%s has too many rows at one instant to compare the two semantics; set the key semantics", stream.Name))
		return
	}
	p := c.newMatcher(stream).pairRows(scenario.NewRows(stream, documented.rows).Rows, siddhi.rows)
	documentedIndex, siddhiIndex := slices.Index(p.actualByExpected, Unpaired), slices.Index(p.expectedByActual, Unpaired)
	if documentedIndex < 0 && siddhiIndex < 0 && documented.omittedCount+siddhi.omittedCount == 0 {
		if !isOrdered || len(documented.rows) == 0 {
			return
		}
		d.IsOrderOnly, documentedIndex, siddhiIndex = true, 0, 0
	}
	if documentedIndex >= 0 {
		d.Documented = slices.Clone(documented.rows[documentedIndex])
	}
	if siddhiIndex >= 0 {
		d.Siddhi = slices.Clone(siddhi.rows[siddhiIndex])
	}
	c.finishComparison(&d, nil)
}
