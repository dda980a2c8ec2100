package eventlog

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// unquotedSplitter is the fast path for simple CSV and TSV records: those with no quote and exactly width cells,
// of which the time starts with a digit. It first finds the delimiters of many records, a word at a time.
type unquotedSplitter struct {
	separator         byte
	width, timeColumn int
	delimiters        []int32
	// backoff is the number of records to leave to the general splitter, after one that was not simple.
	backoff int
}

// backoffRecordCount prevents repeated lookahead in a log with few simple records.
const backoffRecordCount = 64

// splitRecords fills grid with the simple records from pos on.
func (s *unquotedSplitter) splitRecords(data []byte, pos int, grid []cell) (recordCount, next int) {
	if s.backoff > 0 {
		s.backoff--
		return 0, pos
	}
	if s.delimiters == nil {
		s.delimiters = make([]int32, max(gridCellCount, s.width)+8)
	}
	lookahead := data[:min(len(data), pos+32*len(grid))]
	if quote := bytes.IndexByte(lookahead[pos:], '"'); quote >= 0 {
		lookahead = lookahead[:pos+quote]
	}
	delimiters := s.delimiters[:findDelimiters(lookahead, pos, s.separator, s.delimiters[:len(grid)+8])]
	recordCount, next = s.splitAtDelimiters(data, int32(pos), delimiters, grid)
	if recordCount < 4 && len(grid) >= 4*s.width {
		s.backoff = backoffRecordCount
	}
	return recordCount, next
}

// findDelimiters stores the offsets of separators and control characters, while delimiters has capacity for eight more.
func findDelimiters(data []byte, pos int, separator byte, delimiters []int32) (found int) {
	separators := lowBits * uint64(separator)
	for ; pos+8 <= len(data) && found+8 <= len(delimiters); pos += 8 {
		word := binary.LittleEndian.Uint64(data[pos : pos+8 : pos+8])
		for mask := ^(markBytesAbove(word, '\r') & markBytesAbove(word^separators, 0)) & highBits; mask != 0; mask &= mask - 1 {
			delimiters[found] = int32(pos + bits.TrailingZeros64(mask)>>3)
			found++
		}
	}
	return found
}

func (s *unquotedSplitter) splitAtDelimiters(data []byte, from int32, delimiters []int32, grid []cell) (recordCount, next int) {
	for width := s.width; len(delimiters) >= width && len(grid) >= width; {
		if delimiters[0] == from && isLineEnd(data[from]) { // an empty line, or the LF of a CRLF
			from, delimiters = from+1, delimiters[1:]
			continue
		}
		start, separators := from, 0
		for i, delimiter := range delimiters[:width] {
			grid[i], from = cell{from: from, to: delimiter}, delimiter+1
			if data[delimiter] == s.separator {
				separators++
			}
		}
		if separators != width-1 || !isLineEnd(data[from-1]) || data[grid[s.timeColumn].from]-'0' > 9 {
			return recordCount, int(start)
		}
		recordCount, delimiters, grid = recordCount+1, delimiters[width:], grid[width:]
	}
	return recordCount, int(from)
}
