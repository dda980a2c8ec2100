package update

import (
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// streamComparison compares the expected and the emitted rows of one stream at one instant.
type streamComparison struct {
	stream    *plan.Stream
	at        int64
	tolerance float64
	anyOrder  bool

	expectations []*expectation // in file order
	actual       []value.Row
	// revised is true if a repeated expectation changed.
	revised bool
}

// reconcileRows sets the edit of each expected row, and returns the emitted rows that no expectation can include.
func (s *streamComparison) reconcileRows() (unmatchedRows []value.Row) {
	if s.anyOrder {
		return s.reconcileUnordered(s.expectations)
	}
	// A repeated expectation cannot grow at only one instant, so the adjacent unrepeated ones receive the additional rows.
	var unrepeated []*expectation
	rest := s.actual
	for _, e := range s.expectations {
		if !e.isRepeated() {
			unrepeated = append(unrepeated, e)
			continue
		}
		expected := listRetainedRows(e)
		if len(expected) == 0 {
			continue
		}
		before := s.countRowsBefore(expected[0], unrepeated, rest)
		s.reconcileOrdered(unrepeated, rest[:before])
		unrepeated, rest = nil, rest[before:]
		for _, r := range expected {
			var row value.Row
			if len(rest) > 0 {
				row, rest = rest[0], rest[1:]
			}
			if row == nil || !s.matchesRow(r, row) {
				s.reviseRepeatedRow(r, row)
			}
		}
	}
	return s.reconcileOrdered(unrepeated, rest)
}

// countRowsBefore returns the number of actual rows that belong to the unrepeated expectations before the row repeated.
func (s *streamComparison) countRowsBefore(repeated expectedRow, unrepeated []*expectation, actual []value.Row) int {
	expectedCount := min(len(listRetainedRows(unrepeated...)), len(actual))
	if len(unrepeated) == 0 || expectedCount < len(actual) && s.matchesRow(repeated, actual[expectedCount]) {
		return expectedCount
	}
	if found := slices.IndexFunc(actual, func(row value.Row) bool { return s.matchesRow(repeated, row) }); found >= 0 {
		return found
	}
	return expectedCount
}

func (s *streamComparison) matchesRow(r expectedRow, row value.Row) bool {
	return conformance.MatchRow(r.getEdited().ResolveNow(s.at), row, s.stream.Attributes, s.tolerance)
}

// reconcileOrdered retains a longest common subsequence of the rows, and edits the gaps in it.
func (s *streamComparison) reconcileOrdered(unrepeated []*expectation, actual []value.Row) (unmatchedRows []value.Row) {
	if len(unrepeated) == 0 {
		return actual
	}
	expected := listRetainedRows(unrepeated...)
	insertionPoint, from := &unrepeated[0].Prepended, rowMatch{}
	for _, retained := range append(s.alignRows(expected, actual), rowMatch{len(expected), len(actual)}) {
		extra := actual[from.actual:retained.actual]
		for _, r := range expected[from.expected:retained.expected] {
			if len(extra) > 0 {
				insertionPoint = &r.getEdit().InsertedAfter
			}
			extra = s.correctOrRemoveRow(r, extra)
		}
		*insertionPoint = append(*insertionPoint, extra...)
		if from = (rowMatch{retained.expected + 1, retained.actual + 1}); retained.expected < len(expected) {
			insertionPoint = &expected[retained.expected].getEdit().InsertedAfter
		}
	}
	return nil
}

func (s *streamComparison) reconcileUnordered(expectations []*expectation) (unmatchedRows []value.Row) {
	// Repeated rows are paired first, because removing one causes the most edits.
	unrepeated := slices.DeleteFunc(slices.Clone(expectations), (*expectation).isRepeated)
	repeated := slices.DeleteFunc(slices.Clone(expectations), func(e *expectation) bool { return !e.isRepeated() })
	mismatched, extra := s.findUnmatchedRows(listRetainedRows(append(repeated, unrepeated...)...))
	for _, r := range mismatched {
		switch {
		case !r.expectation.isRepeated():
			extra = s.correctOrRemoveRow(r, extra)
		case len(extra) > 0:
			s.reviseRepeatedRow(r, extra[0])
			extra = extra[1:]
		default:
			s.reviseRepeatedRow(r, nil)
		}
	}
	if len(unrepeated) == 0 {
		return extra
	}
	unrepeated[len(unrepeated)-1].appendRows(extra)
	return nil
}

// reconcileTable reconciles a table.Name entry. A repeated entry is rewritten at most once, and is then unrolled.
func (s *streamComparison) reconcileTable(e *expectation) {
	if e.isRepeated() {
		if mismatched, extra := s.findUnmatchedRows(listRetainedRows(newExpectation(e.step, e.GetResult(), true))); len(mismatched)+len(extra) == 0 {
			return
		}
		s.revised, e.Removed = true, s.at > e.step.At || e.IsChanged()
		e.resetEdits()
		if e.Removed {
			return
		}
	}
	mismatched, extra := s.findUnmatchedRows(listRetainedRows(e))
	for _, r := range mismatched {
		extra = s.correctOrRemoveRow(r, extra)
	}
	e.appendRows(extra)
}

// findUnmatchedRows pairs the rows in any order, and returns the unpaired rows of each side.
func (s *streamComparison) findUnmatchedRows(expected []expectedRow) (mismatched []expectedRow, extra []value.Row) {
	isPaired := make([]bool, len(s.actual))
	for i, partner := range s.pairRows(expected, s.actual) {
		if partner == conformance.Unpaired {
			mismatched = append(mismatched, expected[i])
		} else {
			isPaired[partner] = true
		}
	}
	for i, row := range s.actual {
		if !isPaired[i] {
			extra = append(extra, row)
		}
	}
	return mismatched, extra
}

func (s *streamComparison) pairRows(expected []expectedRow, actual []value.Row) []int {
	rows := make([]scenario.Row, len(expected))
	for i, r := range expected {
		rows[i] = r.getEdited().ResolveNow(s.at)
	}
	return conformance.PairRows(rows, actual, s.stream.Attributes, s.tolerance)
}

// correctOrRemoveRow corrects r to match extra[0], or removes it if extra is empty. It returns the rest of extra.
func (s *streamComparison) correctOrRemoveRow(r expectedRow, extra []value.Row) []value.Row {
	if len(extra) == 0 {
		r.getEdit().Removed = true
		return nil
	}
	r.getEdit().Replacement = s.correctRow(r.getOriginal(), extra[0])
	return extra[1:]
}

// reviseRepeatedRow edits a repeated row that mismatches at this instant. It is corrected at most once, for all its instants, and then removed.
func (s *streamComparison) reviseRepeatedRow(r expectedRow, actual value.Row) {
	s.revised = true
	if actual == nil || r.getEdit().IsReplaced() {
		*r.getEdit() = scenario.RowEdit{Removed: true}
	} else {
		r.getEdit().Replacement = s.correctRow(r.getOriginal(), actual)
	}
}

// correctRow replaces only the values that mismatch. Omitted attributes remain omitted.
func (s *streamComparison) correctRow(original scenario.Row, actual value.Row) scenario.Row {
	values, modifiers := slices.Clone(original.Values), make([]scenario.CellModifier, len(actual))
	expected := original.GetValuesAt(s.at)
	for i := range actual {
		cell := scenario.Row{Values: expected[i : i+1]}
		if original.OmitsAttribute(i) || conformance.MatchRow(cell, actual[i:i+1], s.stream.Attributes[i:i+1], s.tolerance) {
			modifiers[i] = original.GetModifier(i)
		} else {
			values[i] = actual[i]
		}
	}
	return scenario.NewRow(values, modifiers)
}
