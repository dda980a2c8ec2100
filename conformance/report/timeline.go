package report

import (
	"cmp"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

func listHeaders(t conformance.Timeline) []string {
	titles := [...]string{conformance.Input: "Input to ", conformance.Output: "Output at ", conformance.Content: "Content of "}
	names := []string{"Time"}
	for _, column := range t.Columns {
		names = append(names, titles[column.Role]+source.EscapeUnprintable(column.Stream.Name))
	}
	return names
}

// newTimelineRowSource returns one table row per line. Only the first line of an instant shows the time.
// formatCell receives a cell's text and its failure label, which is empty if there is no failure.
func newTimelineRowSource(v *conformance.Verdict, formatCell func(text, label string) string) rowSource {
	return func(visit func([]string)) error {
		row, previous := make([]string, 1+len(v.Timeline.Columns)), window.Never
		startRow := func(at int64) {
			if clear(row); at != previous {
				row[0], previous = v.Scenario.FormatInstant(at), at
			}
		}
		marker := newDifferenceMarker(v)
		addSiddhiRow := func() {
			row[1+marker.columnIndex], marker.isSiddhiPending = formatCell(formatOptionalRow(marker.Siddhi), "only in Siddhi"), false
		}
		visitSiddhiRowBefore := func(at int64) {
			if marker.isSiddhiPending && marker.At < at {
				startRow(marker.At)
				addSiddhiRow()
				visit(row)
			}
		}
		defer visitSiddhiRowBefore(window.Never)
		return v.Timeline.VisitLines(func(line conformance.Line) {
			visitSiddhiRowBefore(line.At)
			startRow(line.At)
			for _, cell := range line.Cells {
				text, label := describeCell(v, cell)
				if cell.Lateness != 0 {
					text += " with timestamp " + v.Scenario.FormatInstant(line.At-cell.Lateness)
				}
				row[1+cell.Column] = formatCell(text, cmp.Or(label, marker.getCellLabel(line.At, cell)))
			}
			if marker.isSiddhiPending && line.At == marker.At && row[1+marker.columnIndex] == "" {
				addSiddhiRow()
			}
			visit(row)
			if line.OmittedCount > 0 {
				clear(row)
				row[0], row[1], previous = "…", "("+source.FormatCount(line.OmittedCount, "row")+")", window.Never
				visit(row)
			}
		})
	}
}

func describeCell(v *conformance.Verdict, cell conformance.Cell) (text, label string) {
	m := cell.Mismatch
	if cell.Row == nil {
		text = source.EscapeUnprintable(formatExpectedRow(m))
	} else {
		text = cell.Row.String()
	}
	if v.Outcome != conformance.Shown {
		text = truncateForDisplay(text)
	}
	switch {
	case m == nil && cell.ViolatesInvariant:
		return text, "violates an invariant"
	case m == nil:
		return text, ""
	case m.Kind == conformance.WrongTime && cell.Row == nil:
		return text, "not emitted here"
	case m.Kind == conformance.WrongTime:
		return text, "expected at " + v.Scenario.FormatInstant(m.At)
	}
	return text, m.Kind.String()
}

func formatOmittedLines(t conformance.Timeline) (string, bool) {
	n := t.CountOmittedLines()
	return source.FormatCount(n, "row") + " omitted; simulate show prints all rows", n > 0
}
