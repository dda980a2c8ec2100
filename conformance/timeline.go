package conformance

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/value"
)

// Detail selects how much of a timeline is recorded.
type Detail uint8

// The levels of detail.
const (
	NoTimeline  Detail = iota
	CutTimeline        // all lines of a short timeline; the ends and the lines around mismatches of a long one
)

// Timeline is a table of the rows that were sent and emitted.
type Timeline struct {
	Columns []Column
	// Lines are in time order. An instant has as many lines as the maximum row count of its columns.
	Lines []Line

	// replay runs the scenario again to produce all lines, which can be too many to store.
	replay func(visit func(Line)) error
}

// VisitLines calls visit for each line to display: every line of a verdict from [ShowScenario],
// and otherwise Lines. A line is valid only during the call.
func (t Timeline) VisitLines(visit func(Line)) error {
	if t.replay != nil {
		return t.replay(visit)
	}
	for _, line := range t.Lines {
		visit(line)
	}
	return nil
}

// CountTruncatedLines counts the lines that were removed from Lines.
func (t Timeline) CountTruncatedLines() (lines int64) {
	for _, line := range t.Lines {
		lines += line.OmittedCount
	}
	return lines
}

// CountOmittedLines counts the lines that [Timeline.VisitLines] does not visit.
func (t Timeline) CountOmittedLines() int64 {
	if t.replay != nil {
		return 0
	}
	return t.CountTruncatedLines()
}

// Column is one stream in one role.
type Column struct {
	Stream *plan.Stream
	Role   Role
}

// Role selects the rows of a stream that a column shows.
type Role uint8

// The roles.
const (
	Input   Role = iota // the rows that the timeline sends
	Output              // the rows that are emitted
	Content             // the rows of a table at a table.Name step
)

// Line has at most one row for each column.
type Line struct {
	At    int64
	Cells []Cell
	// OmittedCount is the number of truncated lines that follow this one.
	OmittedCount int64
}

// Cell is one row in a timeline.
type Cell struct {
	// Column is an index into the timeline's Columns.
	Column int
	// Row is nil for an expected row that was not emitted, which is in Mismatch.Want.
	Row      value.Row
	Mismatch *Mismatch
	// Lateness is that of a sent row: the line's instant minus the row's timestamp.
	Lateness int64
	// ViolatesInvariant marks the first row that violates an invariant.
	ViolatesInvariant bool
}
