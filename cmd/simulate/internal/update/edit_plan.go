package update

import (
	"context"
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// editPlan is the set of edits to a scenario.
type editPlan struct {
	Summary
	scenario *scenario.Scenario
	// expectations contains the expect.Name and table.Name entries of each step.
	expectations map[*scenario.Step][]*expectation
	// hasRepeats is true if the file repeats a step. Only then may new steps repeat.
	hasRepeats bool
	// newSteps is in time order. Each follows every existing step that starts no later.
	newSteps []scenario.Step
}

// expectation is an expect.Name or a table.Name entry, with its edit.
// Removed is set if a repeated table.Name is unrolled into one new step per instant.
type expectation struct {
	scenario.EntryEdit
	step *scenario.Step
}

// stepMemoryBytes is the approximate memory, in bytes, of a small new step in an editPlan.
const stepMemoryBytes = 300

// planEdits runs the scenario until the edits are stable. One run suffices, unless a repeated expectation
// mismatches at some instant: it is then revised, and compared again from its first instant.
func (u updater) planEdits(ctx context.Context, s *scenario.Scenario) (*editPlan, error) {
	p := &editPlan{scenario: s, expectations: map[*scenario.Step][]*expectation{}}
	for i := range s.Steps {
		step := &s.Steps[i]
		p.hasRepeats = p.hasRepeats || step.Count > 1
		for j, rows := range slices.Concat(step.Expects, step.Tables) {
			p.expectations[step] = append(p.expectations[step], newExpectation(step, rows, j >= len(step.Expects)))
		}
	}
	for maxSteps := u.maxSize / stepMemoryBytes; ; {
		p.Summary, p.newSteps = Summary{}, nil
		switch collector, err := u.collectEdits(ctx, p, maxSteps); {
		case err != nil || !collector.revised && !collector.droppedSteps:
			return p, err
		case !collector.revised:
			maxSteps = math.MaxInt
		}
	}
}

// applyEdits returns the edited text of the scenario file.
func (p *editPlan) applyEdits() (string, error) {
	p.choosePlaceholders()
	p.addEmptyExpectations()
	edits := scenario.Edits{Entries: make(map[*scenario.Step][]*scenario.EntryEdit, len(p.expectations)), NewSteps: p.newSteps}
	for step, expectations := range p.expectations {
		for _, e := range expectations {
			edits.Entries[step] = append(edits.Entries[step], &e.EntryEdit)
		}
	}
	return scenario.ApplyEdits(p.scenario, edits)
}

func newExpectation(step *scenario.Step, rows scenario.Rows, isTable bool) *expectation {
	return &expectation{EntryEdit: scenario.NewEntryEdit(rows, isTable), step: step}
}

func (e *expectation) isRepeated() bool { return e.step.Count > 1 }

func (e *expectation) resetEdits() {
	clear(e.RowEdits)
	e.Prepended = nil
}

// appendRows inserts rows after the last retained row of e.
func (e *expectation) appendRows(rows []value.Row) {
	insertionPoint := &e.Prepended
	if retained := listRetainedRows(e); len(retained) > 0 {
		insertionPoint = &retained[len(retained)-1].getEdit().InsertedAfter
	}
	*insertionPoint = append(*insertionPoint, rows...)
}

// expectedRow identifies one original row of an expectation.
type expectedRow struct {
	expectation *expectation
	index       int
}

func (r expectedRow) getEdit() *scenario.RowEdit { return &r.expectation.RowEdits[r.index] }
func (r expectedRow) getOriginal() scenario.Row  { return r.expectation.Original.Rows[r.index] }
func (r expectedRow) getEdited() scenario.Row    { return r.expectation.GetEditedRow(r.index) }

// listRetainedRows returns the rows of expectations that are not removed.
func listRetainedRows(expectations ...*expectation) []expectedRow {
	var expected []expectedRow
	for _, e := range expectations {
		for i := range e.RowEdits {
			if !e.RowEdits[i].Removed {
				expected = append(expected, expectedRow{e, i})
			}
		}
	}
	return expected
}

// recordExpectation adds the row edits of e to the summary.
func (p *editPlan) recordExpectation(e *expectation) {
	at, stream := e.step.At, e.Original.Stream
	p.recordAddedRows(at, stream, e.Prepended)
	for i, edit := range e.RowEdits {
		switch {
		case edit.Removed || e.Removed:
			p.recordChange(Change{At: at, Stream: stream, Old: e.Original.Rows[i]})
		case edit.IsReplaced():
			p.recordChange(Change{At: at, Stream: stream, Old: e.Original.Rows[i], New: edit.Replacement})
		}
		p.recordAddedRows(at, stream, edit.InsertedAfter)
	}
}

func (p *editPlan) recordAddedRows(at int64, stream *plan.Stream, rows []value.Row) {
	for _, row := range rows {
		p.recordChange(Change{At: at, Stream: stream, New: scenario.Row{Values: row}})
	}
}
