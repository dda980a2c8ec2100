package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// maxListedPositions is the number of positions that a failure lists for one deviation.
const maxListedPositions = 5

// DescribeDifference returns the failure for a difference between the two semantics of s. Its position is that of the first cause.
func DescribeDifference(d *conformance.Difference, s *scenario.Scenario) Failure {
	f := Failure{Pos: s.Pos, Kind: differenceKind, Difference: d, Message: formatDifferenceMessage(d, s)}
	if d.Fault != nil {
		f.Pos = d.Fault.Pos
	}
	if d.Fault != nil && d.Stream != nil {
		f.Details = []string{"fault at " + d.Fault.Pos.String() + ": " + d.Fault.FormatMessage(s.FormatInstant(d.Fault.At))}
	}
	sites := d.ListSites()
	if len(sites) > 0 {
		f.Pos = sites[0].Pos
	}
	var quotedNames []string
	for _, cause := range d.ListDeviations() {
		f.Details, quotedNames = append(f.Details, describeDeviation(cause, sites)...), append(quotedNames, strconv.Quote(cause.Name))
	}
	if len(quotedNames) > 1 && len(d.Causes) == 1 {
		f.Details = append(f.Details, "These deviations cause the difference only in combination.")
	}
	if len(quotedNames) > 0 {
		advice := "To ignore the difference, set accept = [" + strings.Join(quotedNames, ", ") + "]."
		if d.Fault == nil { // a fault also fails under the siddhi semantics
			advice += ` To expect Siddhi's rows, set semantics = "siddhi".`
		}
		f.Details = append(f.Details, advice)
	}
	f.Message = source.EscapeUnprintable(f.Message)
	for i := range f.Details {
		f.Details[i] = source.EscapeUnprintable(f.Details[i])
	}
	return f
}

func formatDifferenceMessage(d *conformance.Difference, s *scenario.Scenario) string {
	at := s.FormatInstant(d.At)
	if d.Stream == nil {
		return "Siddhi differs: " + d.Fault.FormatMessage(at)
	}
	location := " on "
	if d.IsTableContent {
		location = " in the table "
	}
	format := "Siddhi differs at %s: documented %s, Siddhi %s"
	if d.IsOrderOnly {
		format = "Siddhi differs in order at %s: documented %s first, Siddhi %s first"
	}
	return fmt.Sprintf(format, at+location+d.Stream.Name, formatOptionalRow(d.Documented), formatOptionalRow(d.Siddhi))
}

func formatOptionalRow(row value.Row) string {
	if row == nil {
		return "no row"
	}
	return truncateForDisplay(row.String())
}

// describeDeviation returns the positions of d among sites, and its text from the registry.
func describeDeviation(d *deviation.Deviation, sites []semantics.Site) []string {
	var positions []string
	for _, site := range sites {
		if position := site.Pos.FileLine(); site.Deviation == d && !slices.Contains(positions, position) {
			positions = append(positions, position)
		}
	}
	if omittedCount := len(positions) - maxListedPositions; omittedCount > 0 {
		positions = append(positions[:maxListedPositions], fmt.Sprintf("and %d more", omittedCount))
	}
	return []string{
		"deviation: " + d.Name + ", at " + strings.Join(positions, ", "),
		formatSentence("Siddhi ", d.Siddhi), formatSentence("The documented semantics ", d.Documented), formatSentence("rewrite: ", d.Rewrite),
	}
}

func formatSentence(prefix, text string) string { return prefix + strings.TrimSuffix(text, ".") + "." }

// differenceMarker adds a difference to the rows of a timeline table.
type differenceMarker struct {
	*conformance.Difference
	columnIndex int
	// The pending flags are cleared when the row has been shown.
	isDocumentedPending, isSiddhiPending bool
}

func newDifferenceMarker(v *conformance.Verdict) differenceMarker {
	d := v.Difference
	if d == nil || !slices.Contains(v.Timeline.Columns, d.GetColumn()) {
		return differenceMarker{}
	}
	return differenceMarker{d, slices.Index(v.Timeline.Columns, d.GetColumn()), d.Documented != nil, d.Siddhi != nil && !d.IsOrderOnly}
}

// getCellLabel returns the label of the cell that has the documented row, and "" for any other.
func (m *differenceMarker) getCellLabel(at int64, cell conformance.Cell) string {
	if !m.isDocumentedPending || cell.Column != m.columnIndex || !m.IsDocumentedRow(m.GetColumn(), at, cell.Row) {
		return ""
	}
	if m.isDocumentedPending = false; m.IsOrderOnly {
		return "later in Siddhi"
	}
	return "not in Siddhi"
}
