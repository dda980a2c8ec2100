package update

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// editCollector processes one run, instant by instant, and populates an editPlan.
type editCollector struct {
	*editPlan
	steps, tableSteps *scenario.Cursor
	// revised is true once a repeated expectation has changed, which invalidates the rest of the plan.
	revised bool
	// remainingBytes is the file size limit minus the minimum size of the new steps and buffered rows.
	remainingBytes int
	// maxSteps limits the new steps that are retained before they are known to fit, because they use ten
	// times the memory of their text. Beyond it they are only measured, and droppedSteps is set.
	maxSteps     int
	droppedSteps bool

	// State of the current instant.
	at                int64
	comparisons       []streamComparison // by stream ID
	activeComparisons []*streamComparison
	tableExpectations []*expectation
	unrolled          []scenario.Rows
}

// collectEdits runs the scenario once.
func (u updater) collectEdits(ctx context.Context, p *editPlan, maxSteps int) (*editCollector, error) {
	s := p.scenario
	c := &editCollector{
		editPlan: p, steps: s.NewCursor(), tableSteps: s.NewFilteredCursor((*scenario.Step).ListsTables),
		remainingBytes: u.maxSize, maxSteps: maxSteps, at: math.MinInt64, comparisons: make([]streamComparison, len(s.App.Streams)),
	}
	job := conformance.NewJob(s)
	job.Watch, job.Semantics = s.Check, s.SelectSemantics(u.Semantics)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err := conformance.Core{MaxEvents: u.MaxEvents}.RunInspected(ctx, job, func(e conformance.Emission) {
		if c.processEmission(e); c.remainingBytes < 0 {
			stop(u.newSizeLimitError(s))
		}
	}, c)
	c.advanceTo(window.Never)
	return c, cmp.Or(context.Cause(ctx), err)
}

// getMinRowSize returns the minimum size, in bytes, of a row in a list, such as "[1, 2],".
func getMinRowSize(row value.Row) int { return 3*len(row) + 1 }

func (c *editCollector) processEmission(e conformance.Emission) {
	c.advanceTo(e.At)
	comparison := c.getComparison(e.Stream)
	comparison.actual = append(comparison.actual, slices.Clone(e.Row))
	c.remainingBytes -= getMinRowSize(e.Row)
}

func (c *editCollector) getComparison(stream *plan.Stream) *streamComparison {
	s := &c.comparisons[stream.ID]
	if s.stream == nil {
		*s = c.newComparison(stream)
		c.activeComparisons = append(c.activeComparisons, s)
	}
	return s
}

func (c *editCollector) newComparison(stream *plan.Stream) streamComparison {
	return streamComparison{stream: stream, at: c.at, tolerance: c.scenario.Tolerance, anyOrder: c.scenario.AnyOrder}
}

// advanceTo ends every instant before at, and begins at.
func (c *editCollector) advanceTo(at int64) {
	for c.at < at {
		c.endInstant()
		c.beginInstant(min(at, c.steps.GetNextInstant()))
	}
}

func (c *editCollector) beginInstant(at int64) {
	c.at = at
	for step := range c.steps.IterateStepsAt(at) {
		for _, e := range c.expectations[step] {
			if !e.isRepeated() {
				e.resetEdits()
			}
			if e.IsTable {
				c.tableExpectations = append(c.tableExpectations, e)
			} else {
				comparison := c.getComparison(e.Original.Stream)
				comparison.expectations = append(comparison.expectations, e)
			}
		}
	}
}

func (c *editCollector) endInstant() {
	slices.SortFunc(c.activeComparisons, func(a, b *streamComparison) int { return a.stream.ID - b.stream.ID })
	step := scenario.Step{At: c.at, Tables: c.unrolled}
	for _, s := range c.activeComparisons {
		unmatchedRows := s.reconcileRows()
		c.revised = c.revised || s.revised
		c.recordFirstOccurrences(s.expectations...)
		if len(unmatchedRows) > 0 {
			c.recordAddedRows(c.at, s.stream, unmatchedRows)
			step.Expects = append(step.Expects, scenario.NewRows(s.stream, unmatchedRows))
		}
		for _, row := range s.actual {
			c.remainingBytes += getMinRowSize(row)
		}
		*s = streamComparison{}
	}
	c.addStep(step)
	c.activeComparisons, c.tableExpectations, c.unrolled = c.activeComparisons[:0], c.tableExpectations[:0], nil
}

// recordFirstOccurrences records each expectation once, at its first instant.
func (c *editCollector) recordFirstOccurrences(expectations ...*expectation) {
	for _, e := range expectations {
		if e.step.At == c.at {
			c.recordExpectation(e)
		}
	}
}

// Due implements [conformance.Inspector].
func (c *editCollector) Due() int64 { return c.tableSteps.GetNextInstant() }

// Inspect implements [conformance.Inspector].
func (c *editCollector) Inspect(iterateRows func(*plan.Stream) iter.Seq[value.Row]) {
	c.advanceTo(c.tableSteps.SkipInstant())
	for _, e := range c.tableExpectations {
		s := c.newComparison(e.Original.Stream)
		for row := range iterateRows(e.Original.Stream) {
			s.actual = append(s.actual, slices.Clone(row))
		}
		if !e.Removed {
			s.reconcileTable(e)
			c.revised = c.revised || s.revised
		}
		c.recordFirstOccurrences(e)
		if e.Removed && !slices.ContainsFunc(c.unrolled, func(r scenario.Rows) bool { return r.Stream == e.Original.Stream }) {
			c.recordAddedRows(c.at, e.Original.Stream, s.actual)
			c.unrolled = append(c.unrolled, scenario.NewRows(e.Original.Stream, s.actual))
		}
	}
}
