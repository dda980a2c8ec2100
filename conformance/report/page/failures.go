package page

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/explain"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// addVerdict marks the mismatches. The explanation comes from the core, and the verdict can
// come from another engine. Where their emitted rows differ, the verdict takes precedence.
func (c *chart) addVerdict(v *conformance.Verdict, explanation *explain.Explanation, failures []report.Failure) {
	numbers := map[*conformance.Mismatch]int{}
	differenceNumber := 0
	for i, f := range failures {
		if d := f.Difference; d != nil && d.Stream != nil {
			if differenceNumber = i + 1; d.Siddhi != nil && !d.IsOrderOnly {
				c.addMark(d.Stream, mark{At: d.At, Kind: kindNames[explain.Emitted], Values: formatValues(d.Siddhi, nil), FailureNumber: i + 1},
					"Siddhi has this row, and the documented semantics does not.")
			}
		}
		if m := f.Mismatch; m != nil {
			numbers[m] = i + 1
			if m.Want.Values != nil && (m.Got == nil || m.At != m.EmittedAt) {
				c.addMark(m.Stream, mark{At: m.At, Kind: expectedKind, Values: formatValues(m.Want.GetValuesAt(m.At), m.Want.OmitsAttribute), FailureNumber: i + 1},
					"This row was expected here, and was not emitted.")
			}
		}
	}
	for _, line := range v.Timeline.Lines {
		for _, cell := range line.Cells {
			failure := 0
			if cell.Mismatch != nil {
				failure = cmp.Or(numbers[cell.Mismatch], -1)
			} else if differenceNumber > 0 && v.Difference.IsDocumentedRow(v.Timeline.Columns[cell.Column], line.At, cell.Row) {
				failure, differenceNumber = differenceNumber, 0
			}
			if isDrawn := explanation.OmittedCount == 0 || line.At < explanation.TruncatedAt; cell.Row != nil && (isDrawn || failure > 0) {
				c.addCell(v.Timeline.Columns[cell.Column], line.At, cell.Row, failure)
			}
		}
	}
	c.markUnmatchedAsDropped(v.Timeline.Columns, listTruncatedRanges(v.Timeline, explanation))
}

func (c *chart) addCell(column conformance.Column, at int64, row value.Row, failure int) {
	key := emissionKey{column.Stream, at, string(row.AppendKey(nil))}
	switch marks := c.unmatchedMarks[key]; {
	case column.Role == conformance.Content && failure != 0:
		c.addMark(column.Stream, mark{At: at, Kind: storedKind, Values: formatValues(row, nil), FailureNumber: failure}, "The table contains this row.")
	case column.Role != conformance.Output:
	case len(marks) > 0:
		c.Marks[marks[0]].FailureNumber, c.unmatchedMarks[key] = failure, marks[1:]
	default:
		c.addMark(column.Stream, mark{At: at, Kind: kindNames[explain.Emitted], Values: formatValues(row, nil), FailureNumber: failure},
			"This row was emitted, but the trace of the built-in core does not contain it.")
	}
}

func (c *chart) addMark(stream *plan.Stream, m mark, text string) {
	if lane, hasIndex := c.laneIndexes[laneKey{stream: stream}]; hasIndex {
		m.Lane, m.TextIndexes = lane, c.internTexts(text)
		c.Marks = append(c.Marks, m)
	}
}

// instantRange is a closed range of instants.
type instantRange struct{ from, to int64 }

// listTruncatedRanges returns the ranges in which the timeline or the explanation can be incomplete.
func listTruncatedRanges(timeline conformance.Timeline, explanation *explain.Explanation) (ranges []instantRange) {
	for i, line := range timeline.Lines {
		if line.OmittedCount > 0 {
			truncated := instantRange{line.At, window.Never}
			if i+1 < len(timeline.Lines) {
				truncated.to = timeline.Lines[i+1].At
			}
			ranges = append(ranges, truncated)
		}
	}
	if explanation.OmittedCount > 0 {
		ranges = append(ranges, instantRange{explanation.TruncatedAt, window.Never})
	}
	return ranges
}

// markUnmatchedAsDropped changes the marks of rows that the core emits and the timeline does not contain.
func (c *chart) markUnmatchedAsDropped(columns []conformance.Column, truncated []instantRange) {
	var unmatched []int
	for key, marks := range c.unmatchedMarks {
		isShown := key.stream.Kind != plan.NamedWindow && slices.Contains(columns, conformance.Column{Stream: key.stream, Role: conformance.Output})
		if isShown && !slices.ContainsFunc(truncated, func(s instantRange) bool { return s.from <= key.at && key.at <= s.to }) {
			unmatched = append(unmatched, marks...)
		}
	}
	for _, i := range unmatched {
		m := &c.Marks[i]
		m.Kind, m.TextIndexes[0] = kindNames[explain.Dropped], c.internTexts("The built-in core emits this row, and the engine under test did not.")[0]
	}
}
