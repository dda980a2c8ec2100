package lint

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
)

// Counterexample is a timeline on which the two semantics differ.
type Counterexample struct {
	// Scenario expects the documented rows, so it fails on the real engine.
	Scenario *scenario.Scenario
	// Table shows the inputs and the rows of both semantics.
	Table string
}

// maxTableLineCount limits the lines of [Counterexample.Table].
const maxTableLineCount = 20

// The columns of the table, after the time.
const (
	inputColumn = iota
	documentedColumn
	siddhiColumn
	columnCount
)

// buildCounterexample checks all watched streams, but its table shows only shownStream, unless that is nil.
func (s *deviationSearch) buildCounterexample(t timeline, d *deviation.Deviation, shownStream *plan.Stream) *Counterexample {
	base, core, job := s.scenario, conformance.Core{MaxEvents: s.getEventLimit()}, s.newJob(t)
	sends := slices.DeleteFunc(slices.Clone(t.sends), func(send input.Send) bool { return send.At > t.until })
	documentedRows, _ := conformance.CollectEmissions(s.ctx, core, job) // hasDifference has checked that this run succeeds
	job.Semantics.Mode = semantics.Siddhi
	siddhiRows, siddhiErr := conformance.CollectEmissions(s.ctx, core, job)

	saved := &scenario.Scenario{
		Name: d.Name, Description: "Found by lint. The expected rows are the documented ones; Siddhi " + d.Siddhi + ".",
		AppText: base.AppText, App: base.App, Given: base.Given, Start: base.Start, Until: t.until, Notation: base.Notation, Dates: base.Dates,
		Check: s.watched, AnyOrder: base.AnyOrder, Tolerance: base.Tolerance,
		Steps: generate.AddExpectations(generate.ConvertToSteps(sends), documentedRows),
	}
	cellsByInstant := map[int64]*[columnCount][]string{}
	addCell := func(at int64, column int, text string) {
		if cellsByInstant[at] == nil {
			cellsByInstant[at] = new([columnCount][]string)
		}
		cellsByInstant[at][column] = append(cellsByInstant[at][column], source.EscapeUnprintable(text))
	}
	for _, send := range sends {
		for _, row := range send.Rows {
			addCell(send.At, inputColumn, send.Stream.Name+" "+row.String()+formatSendSuffix(saved, send))
		}
	}
	for column, rows := range map[int][]conformance.Emission{documentedColumn: documentedRows, siddhiColumn: siddhiRows} {
		for _, e := range rows {
			if shownStream == nil || e.Stream == shownStream {
				addCell(e.At, column, e.Stream.Name+" "+e.Row.String())
			}
		}
	}
	if fault, isFault := errors.AsType[*expr.Fault](siddhiErr); isFault {
		addCell(fault.At, siddhiColumn, effectLabels[fault.Effect])
	}
	return &Counterexample{Scenario: saved, Table: formatTable(saved, cellsByInstant)}
}

var effectLabels = map[expr.FaultEffect]string{expr.LosesEvent: "(exception)", expr.Hangs: "(hang)", expr.RejectsApp: "(does not load)"}

func formatSendSuffix(s *scenario.Scenario, send input.Send) (suffix string) {
	if send.Lateness != 0 {
		suffix = " with timestamp " + s.FormatInstant(send.GetTimestamp())
	}
	if send.Batch && len(send.Rows) > 1 {
		suffix += " (batch)"
	}
	return suffix
}

// formatTable omits lines from the middle of a long table, because a shrunk timeline differs near its end.
func formatTable(saved *scenario.Scenario, cellsByInstant map[int64]*[columnCount][]string) string {
	var lines [][]string
	for _, at := range slices.Sorted(maps.Keys(cellsByInstant)) {
		cells := cellsByInstant[at]
		for i := range max(len(cells[inputColumn]), len(cells[documentedColumn]), len(cells[siddhiColumn])) {
			line := make([]string, 1+columnCount)
			line[0] = saved.FormatInstant(at)
			for column, texts := range cells {
				if i < len(texts) {
					line[1+column] = texts[i]
				}
			}
			lines = append(lines, line)
		}
	}
	if omittedCount := len(lines) - maxTableLineCount; omittedCount > 1 {
		omission := []string{"…", source.FormatCount(omittedCount, "line") + " omitted", "", ""}
		lines = slices.Replace(lines, maxTableLineCount/2, maxTableLineCount/2+omittedCount, omission)
	}
	var table strings.Builder
	_ = report.WriteGrid(&table, []string{"Time", "Input", "Documented", "Siddhi"}, lines) // a strings.Builder does not fail
	return strings.TrimSuffix(table.String(), "\n")
}
