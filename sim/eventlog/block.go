package eventlog

import (
	"bytes"

	"github.com/windowsim/windowsim/sim/source"
)

// A block of maxBlockSize and its rows fit in a core's cache. Logs that are read together divide that size.
const (
	maxBlockSize = 128 << 10
	minBlockSize = 8 << 10
)

// textBlock is a sequence of complete records of a log.
type textBlock struct {
	name        string
	data        []byte
	linesBefore int
	// columnsBefore counts the characters of the first line that precede data. Only multi-line JSON has any.
	columnsBefore int
}

// getPosition returns a position that has a copy of its line, and so remains valid after data is reused.
func (p *textBlock) getPosition(offset int) source.Pos {
	start := findLastLineStart(p.data[:offset])
	line := source.NewFile(p.name, string(p.data[start:findLineEnd(p.data, offset)]))
	line.LinesBefore = p.linesBefore + countLines(p.data[:start])
	if start == 0 {
		line.ColumnsBefore = p.columnsBefore
	}
	return line.GetPosition(offset - start)
}

// block is a textBlock and its decoded rows. Blocks are reused.
type block struct {
	textBlock
	// bytesRead is the number of file bytes that had been read when the block was split off.
	bytesRead int64
	decoded   chan struct{}

	batch
	// timeOffsets contains the offset of each row's time.
	timeOffsets []int32
	// err is the error that follows the rows.
	err error

	// The remaining fields can only be validated together with the preceding blocks.

	// usages contains the first cell of each usageKind.
	usages []usage
	// hasKey is true for each attribute for which some JSON object has a key.
	hasKey []bool
}

// resetRows removes the block's rows. Another core read them last: clearing them
// reacquires their cache lines in bulk, instead of with one stall per row.
func (b *block) resetRows() {
	clear(b.times)
	clear(b.values)
	clear(b.timeOffsets)
	b.batch = b.truncateAll()
	b.timeOffsets, b.usages, b.err = b.timeOffsets[:0], b.usages[:0], nil
	clear(b.hasKey)
}

// failAt truncates the block before row, and sets its error.
func (b *block) failAt(row int, err error) {
	if row <= len(b.times) {
		b.times, b.timestamps, b.err = b.times[:row], b.timestamps[:min(row, len(b.timestamps))], err
	}
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// findLineEnd returns the end of the line that contains offset.
func findLineEnd(data []byte, offset int) int { return findCellEnd(data, offset, '\n') }

// findLastLineStart returns the start of the last line, which may be empty.
func findLastLineStart(data []byte) int {
	i := len(data)
	for i > 0 && !isLineEnd(data[i-1]) {
		i--
	}
	return i
}

func countLines(data []byte) int {
	lfCount, crCount := bytes.Count(data, []byte("\n")), bytes.Count(data, []byte("\r"))
	if crCount == 0 {
		return lfCount
	}
	return lfCount + crCount - bytes.Count(data, []byte("\r\n"))
}
