package conformance

import (
	"iter"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// tableExpectation is the content that a step expects in a table.
type tableExpectation struct {
	step source.Pos
	scenario.Rows
}

func hasTableSteps(s *scenario.Scenario) bool {
	return s.NewFilteredCursor((*scenario.Step).ListsTables).GetNextInstant() != window.Never
}

// tableInspector compares the table.Name steps.
type tableInspector struct {
	*comparison
	tableSteps *scenario.Cursor
	// maxRowCount bounds the total rows read by inspections. They create no events, so the event limit does not apply.
	maxRowCount, rowCount int64
}

func newTableInspector(c *comparison) *tableInspector {
	return &tableInspector{
		comparison: c, tableSteps: c.scenario.NewFilteredCursor((*scenario.Step).ListsTables),
		maxRowCount: max(c.maxEvents, input.DefaultMaxEvents),
	}
}

func (in *tableInspector) Due() int64 { return in.tableSteps.GetNextInstant() }

func (in *tableInspector) Inspect(iterateRows func(*plan.Stream) iter.Seq[value.Row]) {
	at := in.tableSteps.SkipInstant()
	in.advanceTo(at)
	in.lastEmittedAt = max(in.lastEmittedAt, window.AddDuration(at, 1))
	for _, expectation := range in.tableExpectations {
		sc := newStreamComparison(in.scenario, expectation.Stream)
		sc.isTableContent, sc.anyOrder = true, true
		sc.addExpectedRows(expectationOrigin{expectation.step, at}, expectation.Rows.Rows)
		for row := range iterateRows(expectation.Stream) {
			if !matchesAttributes(row, sc.attrs) {
				in.recordError(source.Errorf(expectation.Pos, "the engine returned the row %s, which does not match the attributes %s", row, sc.attrs))
				return
			}
			in.storeRow(sc, at, row)
			in.rowCount++
		}
		in.collector.compareRows(sc)
		in.timeline.recordOutput(sc, nil)
	}
	in.tableExpectations = in.tableExpectations[:0]
	if in.rowCount > in.maxRowCount {
		in.recordError(&sim.EventLimitError{Limit: in.maxRowCount})
	}
}
