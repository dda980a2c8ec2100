package conformance

import (
	"cmp"
	"maps"
	"slices"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// The truncation of a long timeline, in lines.
const (
	maxUntruncatedLineCount = 200
	edgeLineCount           = 10
	contextLineCount        = 2
)

// timelineRecorder arranges rows as a timeline. A nil recorder does nothing.
type timelineRecorder struct {
	verdict *Verdict
	// visitLine, if set, receives every line, and no line is retained.
	visitLine func(Line)
	columns   map[Column]int
	lines     []Line
	// The first ownedLineCount lines survived a truncation and own their rows. The other lines' rows are in rowArena.
	ownedLineCount int
	rowArena       arena

	// The state of the open slot.
	pendingCells  []pendingCell
	slotStartSize int     // rowArena.size when the slot opened
	omittedCounts []int64 // for each column, the number of rows beyond maxSlotSize, which have no cell
	lineCounts    []int   // for each column, the number of lines used in the current instant
}

// pendingCell is a cell that is not assigned to a line yet. With Column noColumn, it only creates a line.
type pendingCell struct {
	at int64
	Cell
}

const noColumn = -1

func newTimelineRecorder(v *Verdict, job Job) *timelineRecorder {
	r := &timelineRecorder{verdict: v, columns: map[Column]int{}}
	for _, stream := range v.Scenario.Check {
		r.getColumnIndex(stream, Output)
	}
	// A stream that only an invariant reads can be an input, which emits nothing.
	for _, stream := range job.Watch {
		if len(job.App.ListWriters(stream)) > 0 {
			r.getColumnIndex(stream, Output)
		}
	}
	return r
}

// newStreamingRecorder returns a recorder for a second run, whose columns are known.
func newStreamingRecorder(s *scenario.Scenario, columns []Column, visit func(Line)) *timelineRecorder {
	r := &timelineRecorder{verdict: &Verdict{Scenario: s}, visitLine: visit, columns: map[Column]int{}}
	for _, column := range columns {
		r.getColumnIndex(column.Stream, column.Role)
	}
	return r
}

func (r *timelineRecorder) isStreaming() bool { return r != nil && r.visitLine != nil }

// getColumnIndex assigns indexes in order of first use. finishTimeline sorts the columns.
func (r *timelineRecorder) getColumnIndex(stream *plan.Stream, role Role) int {
	index, known := r.columns[Column{stream, role}]
	if !known {
		index, r.lineCounts, r.omittedCounts = len(r.lineCounts), append(r.lineCounts, 0), append(r.omittedCounts, 0)
		r.columns[Column{stream, role}] = index
	}
	return index
}

// ensureLine creates a line for a step's instant, even if it has no rows.
func (r *timelineRecorder) ensureLine(at int64) {
	if r != nil && len(r.pendingCells) == 0 {
		r.pendingCells = append(r.pendingCells, pendingCell{at, Cell{Column: noColumn}})
	}
}

func (r *timelineRecorder) recordInput(send *input.Send, row value.Row, violatesInvariant bool) {
	if r == nil {
		return
	}
	column := r.getColumnIndex(send.Stream, Input)
	if r.rowArena.size-r.slotStartSize > maxSlotSize && !r.isStreaming() {
		r.omittedCounts[column]++
		return
	}
	cell := Cell{Column: column, Row: r.rowArena.copyRow(row), Lateness: send.Lateness, ViolatesInvariant: violatesInvariant}
	r.pendingCells = append(r.pendingCells, pendingCell{send.At, cell})
}

// recordOutput records the rows of a compared stream. A row without its own mismatch uses fallback, which can be nil.
func (r *timelineRecorder) recordOutput(sc *streamComparison, fallback *Mismatch) {
	if r == nil {
		return
	}
	role := Output
	if sc.isTableContent {
		role = Content
	}
	column := r.getColumnIndex(sc.stream, role)
	for i, row := range sc.actual {
		cell := Cell{Column: column, Row: r.rowArena.copyRow(row), Mismatch: fallback, ViolatesInvariant: slices.Contains(sc.violationIndexes, i)}
		if len(sc.actualMismatches) > 0 && sc.actualMismatches[i] != nil {
			cell.Mismatch = sc.actualMismatches[i]
		}
		r.pendingCells = append(r.pendingCells, pendingCell{sc.emittedAt[i], cell})
	}
	for _, m := range sc.absentMismatches {
		r.pendingCells = append(r.pendingCells, pendingCell{m.At, Cell{Column: column, Mismatch: m}})
	}
	r.omittedCounts[column] += sc.omittedCount
}

func (r *timelineRecorder) endSlot() {
	if r == nil || len(r.pendingCells) == 0 {
		return
	}
	r.assignLines()
	if r.isStreaming() {
		for _, line := range r.lines {
			r.visitLine(line)
		}
		r.lines = r.lines[:0]
		r.rowArena.releaseRows()
	} else if len(r.lines) > 2*r.ownedLineCount+maxUntruncatedLineCount {
		r.truncateLines()
	}
	clear(r.omittedCounts)
	r.pendingCells, r.slotStartSize = r.pendingCells[:0], r.rowArena.size
}

// assignLines appends each pending cell to the first line of its instant in which its column is empty.
func (r *timelineRecorder) assignLines() {
	slices.SortStableFunc(r.pendingCells, func(a, b pendingCell) int { return cmp.Compare(a.at, b.at) })
	first := len(r.lines)
	for i, e := range r.pendingCells {
		if i == 0 || e.at != r.pendingCells[i-1].at {
			clear(r.lineCounts)
			first = len(r.lines)
			r.addLine(e.at)
		}
		if e.Column == noColumn {
			continue
		}
		lineIndex := first + r.lineCounts[e.Column]
		if lineIndex == len(r.lines) {
			r.addLine(e.at)
		}
		r.lines[lineIndex].Cells = append(r.lines[lineIndex].Cells, e.Cell)
		r.lineCounts[e.Column]++
	}
	last := &r.lines[len(r.lines)-1]
	for column, rows := range r.omittedCounts {
		last.OmittedCount = max(last.OmittedCount, int64(first+r.lineCounts[column]-len(r.lines))+rows)
	}
}

// addLine reuses the cell slice of a truncated line, so that a long run rarely allocates.
func (r *timelineRecorder) addLine(at int64) {
	r.lines = slices.Grow(r.lines, 1)[:len(r.lines)+1]
	line := &r.lines[len(r.lines)-1]
	*line = Line{At: at, Cells: line.Cells[:0]}
}

// truncateLines retains the first and last lines, and the lines around failures.
func (r *timelineRecorder) truncateLines() {
	retainedCount := 0
	for i, nearFailure := range r.markFailureContext() {
		if !nearFailure && i >= edgeLineCount && i < len(r.lines)-edgeLineCount {
			r.lines[retainedCount-1].OmittedCount += 1 + r.lines[i].OmittedCount
			continue
		}
		if cells := r.lines[i].Cells; i >= r.ownedLineCount {
			for j := range cells {
				cells[j].Row = slices.Clone(cells[j].Row)
			}
		}
		r.lines[retainedCount], r.lines[i] = r.lines[i], r.lines[retainedCount]
		retainedCount++
	}
	r.lines, r.ownedLineCount = r.lines[:retainedCount], retainedCount
	r.rowArena.releaseRows()
}

// markFailureContext marks the lines around an invariant violation, and around the first two cells of each mismatch in the verdict.
func (r *timelineRecorder) markFailureContext() []bool {
	remainingCells := map[*Mismatch]int{}
	for _, m := range r.verdict.Mismatches {
		remainingCells[m] = 2
	}
	near := make([]bool, len(r.lines))
	for i, line := range r.lines {
		for _, cell := range line.Cells {
			if cell.ViolatesInvariant || remainingCells[cell.Mismatch] > 0 {
				remainingCells[cell.Mismatch]--
				for j := max(0, i-contextLineCount); j < min(len(near), i+contextLineCount+1); j++ {
					near[j] = true
				}
			}
		}
	}
	return near
}

func (r *timelineRecorder) finishTimeline() {
	if r == nil {
		return
	}
	if int64(len(r.lines))+(Timeline{Lines: r.lines}).CountTruncatedLines() > maxUntruncatedLineCount {
		r.truncateLines()
	}
	columns := slices.SortedFunc(maps.Keys(r.columns), func(a, b Column) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), compareStreamIDs(a.Stream, b.Stream))
	})
	sortedIndexes := make([]int, len(columns))
	for i, column := range columns {
		sortedIndexes[r.columns[column]] = i
	}
	for _, line := range r.lines {
		for i := range line.Cells {
			line.Cells[i].Column = sortedIndexes[line.Cells[i].Column]
		}
	}
	r.verdict.Timeline = Timeline{Columns: columns, Lines: r.lines}
}
