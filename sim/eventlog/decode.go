package eventlog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

// gridCellCount keeps the grid in the first-level cache.
const gridCellCount = 1024

// decoder converts blocks to rows. It is not safe for concurrent use.
type decoder struct {
	layout
	schema value.Attributes
	block  *block

	// grid contains the cells of the current records, width per record. The first record becomes the block's firstRow.
	grid     []cell
	width    int
	firstRow int
	// row is the block's row whose cell is being converted on the general path.
	row int

	unquoted    *unquotedSplitter // nil unless the log can have simple records
	timeParser  timeParser
	stringCache stringCache
	keys        keyCache
	dateParser  dateParser

	usages   firstUsages
	evidence evidenceSet
	// These flags describe the current block, so that a block without such bytes uses the fast paths.
	hasEscapes, hasByteOrderMark bool
}

func newDecoder(l *layout) *decoder {
	d := &decoder{layout: *l, schema: l.in.Stream.Attributes, timeParser: newTimeParser(l.in), width: len(l.columns) + 1}
	d.dateParser.timeParser, d.evidence = d.timeParser, l.in.getOptionEvidence()
	if l.dateColumn != noIndex {
		d.timeParser.maxPlainCount = -1
		d.width++
	}
	if l.hasTimestamps {
		d.width++
	}
	if l.dialect != nil {
		d.width = l.dialect.width
		// A repeated header would be accepted as a simple record if timeName started with a digit.
		if !l.dialect.isPadded && l.in.Escape != escapeBackslash && strings.IndexAny(l.timeName, "0123456789") != 0 {
			d.unquoted = &unquotedSplitter{separator: l.dialect.separator, width: d.width, timeColumn: l.timeColumn}
		}
	}
	d.grid = make([]cell, max(1, gridCellCount/d.width)*d.width)
	return d
}

func (d *decoder) decodeBlock(b *block) {
	b.resetRows()
	if b.times == nil { // growing incrementally would allocate several times as much
		rowCount := min(countLines(b.data), len(b.data)/d.width) * 9 / 8
		b.batch = batch{times: make([]int64, 0, rowCount), values: make([]value.Value, 0, rowCount*len(d.columns))}
		b.timeOffsets = make([]int32, 0, rowCount)
	}
	if d.dialect == nil {
		b.hasKey = slices.Grow(b.hasKey[:0], len(d.schema))[:len(d.schema)]
	}
	d.block, d.usages = b, firstUsages{}
	if d.dialect != nil {
		d.hasEscapes = d.mayHaveEscapes(b.data)
		// unquotedSplitter already rejects a byte order mark before the time, which must start with a digit.
		d.hasByteOrderMark = d.timeColumn > 0 && bytes.Contains(b.data, []byte(byteOrderMark))
	}
	for pos := 0; pos < len(b.data) && b.err == nil; {
		recordCount, next, f := d.fillGrid(pos)
		if earlier := d.addRows(recordCount); earlier != nil {
			f = earlier
		}
		if pos = next; f != nil {
			b.err = f.toSourceError(&b.textBlock)
		}
	}
	d.reportUsages()
}

// fillGrid splits the records from pos on into cells, until the grid is full or one is malformed.
func (d *decoder) fillGrid(pos int) (recordCount, next int, f *parseError) {
	data, free := d.block.data, d.grid
	split := d.splitCSV
	if d.dialect == nil {
		split = d.splitJSON
	}
	for pos < len(data) && len(free) > 0 && f == nil {
		if pos = skipByteOrderMarks(data, pos); isLineEnd(getByte(data, pos)) {
			pos++
			continue
		}
		var found int
		found, pos, f = split(pos, free)
		recordCount, free = recordCount+found, free[found*d.width:]
	}
	return recordCount, pos, f
}
