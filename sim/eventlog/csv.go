package eventlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/windowsim/windowsim/sim/source"
)

// dialect is the syntax of a CSV or TSV file, as inferred from its header.
type dialect struct {
	separator byte
	// isPadded is true if the header has a space after each separator. Only then are string cells trimmed.
	isPadded bool
	// A record has at least minCellCount cells, and only empty cells after the first width.
	minCellCount, width int
	// header contains the column names, and title the lines above them. Concatenated files repeat both.
	header         []string
	title          map[string]bool
	isHeaderQuoted bool
	// escape is [Input.Escape].
	escape string
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// markBytesAbove sets the high bit of each byte that exceeds limit, which must be below 0x80.
func markBytesAbove(word, limit uint64) uint64 { return (word&^highBits + (0x7f-limit)*lowBits) | word }

// findCellEnd finds the next separator or line end, eight bytes at a time.
func findCellEnd(data []byte, pos int, separator byte) int {
	for ; pos+8 <= len(data); pos += 8 {
		word := binary.LittleEndian.Uint64(data[pos:])
		isOrdinary := markBytesAbove(word^lowBits*uint64(separator), 0) & markBytesAbove(word^lowBits*'\n', 0) & markBytesAbove(word^lowBits*'\r', 0)
		if delimiters := ^isOrdinary & highBits; delimiters != 0 {
			return pos + bits.TrailingZeros64(delimiters)/8
		}
	}
	for pos < len(data) && data[pos] != separator && !isLineEnd(data[pos]) {
		pos++
	}
	return pos
}

func skipSpaces(data []byte, pos int) int {
	for pos < len(data) && data[pos] == ' ' {
		pos++
	}
	return pos
}

func (d *dialect) hasQuoting() bool { return d.escape != escapeBackslash && d.escape != escapeNone }

// startsCell reports whether a quote opens a cell. Any other, as in 5" disk, is an ordinary character.
func (d *dialect) startsCell(data []byte, quote int) bool {
	for quote > 0 && data[quote-1] == ' ' {
		quote--
	}
	if quote == 0 || data[quote-1] == d.separator {
		return true
	}
	for bytes.HasSuffix(data[:quote], []byte(byteOrderMark)) {
		quote -= len(byteOrderMark)
	}
	return quote == 0 || isLineEnd(data[quote-1])
}

// splitRecord splits the record at pos. It stores the cells that fit in cells, and counts all through the last non-empty one.
func (d *dialect) splitRecord(data []byte, pos int, cells []cell) (count, end int, f *parseError) {
	for n := 0; ; n++ {
		var c cell
		if d.escape == escapeBackslash {
			end = findEscapedCellEnd(data, pos, d.separator)
			c = cell{from: int32(pos), to: int32(end)}
		} else if pos < len(data) && data[pos] > '"' && !d.isPadded {
			end = findCellEnd(data, pos, d.separator)
			c = cell{from: int32(pos), to: int32(end)}
		} else if c, end, f = d.scanGeneralCell(data, pos); f != nil {
			return count, end, f
		}
		if n < len(cells) {
			cells[n], count = c, n+1
		} else if c.to > c.from {
			count = n + 1
		}
		if end == len(data) || data[end] != d.separator {
			return count, end, nil
		}
		pos = end + 1
	}
}

// scanGeneralCell scans a cell that may be quoted or padded with spaces.
func (d *dialect) scanGeneralCell(data []byte, pos int) (c cell, end int, f *parseError) {
	first := skipSpaces(data, pos)
	if first < len(data) && data[first] == '"' && d.hasQuoting() {
		c, end, f = d.scanQuotedCell(data, first)
		// TSV is often written without quoting, so a cell may start with a literal quote.
		if f == nil || d.separator != '\t' || end == len(data) || end >= findCellEnd(data, pos, '\t') {
			return c, end, f
		}
	}
	end = findCellEnd(data, pos, d.separator)
	if d.isPadded {
		return cell{from: int32(first), to: int32(first + len(bytes.TrimRight(data[first:end], " ")))}, end, nil
	}
	return cell{from: int32(pos), to: int32(end)}, end, nil
}

const escapeNoneFix = `read quotes as ordinary characters with --escape none (escape = "none" in [[input]])`

func (d *dialect) scanQuotedCell(data []byte, open int) (c cell, end int, f *parseError) {
	closing := findNextQuote(data, open+1)
	c.syntax = quotedText
	for closing+1 < len(data) && data[closing+1] == '"' {
		c.syntax = doubledQuotes
		closing = findNextQuote(data, closing+2)
	}
	if closing == len(data) {
		return c, closing, &parseError{open, errors.New("the quote is not closed"), "the log may be truncated, or " + escapeNoneFix}
	}
	c.from, c.to = int32(open+1), int32(closing)
	if end = skipSpaces(data, closing+1); end < len(data) && data[end] != d.separator && !isLineEnd(data[end]) {
		return c, end, &parseError{open, errors.New("the quoted cell continues after its closing quote"), `write a quote inside a cell as "", or ` + escapeNoneFix}
	}
	return c, end, nil
}

// parseHeader parses a line as a header, and infers the dialect's remaining fields from it.
func (d *dialect) parseHeader(p *textBlock, start int) *header {
	h := &header{textBlock: p, start: start}
	size := 1 + bytes.Count(p.data[start:findLineEnd(p.data, start)], []byte{d.separator})
	cells := make([]cell, min(size, maxColumns))
	count, end, f := d.splitRecord(p.data, start, cells)
	if f == nil && count > len(cells) && count <= maxColumns { // a name has a line break
		cells = make([]cell, count)
		count, end, f = d.splitRecord(p.data, start, cells)
	}
	if h.end = end; f != nil || count > len(cells) {
		return h
	}
	for i, c := range cells[:count] {
		untrimmed := strings.ReplaceAll(string(p.data[c.from:c.to]), `""`, `"`)
		name := strings.TrimSpace(untrimmed)
		h.names, h.offsets = append(h.names, name), append(h.offsets, int(c.from))
		if name != "" {
			d.minCellCount = i + 1
		}
	}
	d.width, d.header, d.isHeaderQuoted = count, slices.Clone(h.names[:d.minCellCount]), cells[0].syntax != plainText
	d.isPadded = d.minCellCount > 1 && !slices.ContainsFunc(cells[:d.minCellCount-1], func(c cell) bool {
		return getByte(p.data, findCellEnd(p.data, int(c.to), d.separator)+1) != ' '
	})
	return h
}

// splitCSV stores the cells of one or more records in grid, or of none if the record at pos is not a row.
func (d *decoder) splitCSV(pos int, grid []cell) (recordCount, next int, f *parseError) {
	data := d.block.data
	if d.unquoted != nil && !d.hasByteOrderMark {
		if recordCount, next = d.unquoted.splitRecords(data, pos, grid); recordCount > 0 {
			return recordCount, next, nil
		}
	}
	count, end, f := d.dialect.splitRecord(data, pos, grid[:d.width])
	if f == nil {
		f = d.findStrayQuote(data, pos, end, false)
	}
	switch {
	case f != nil:
		return 0, end, f
	case d.dialect.isIgnoredRecord(data[pos:end]):
		return 0, end, nil
	case count < d.dialect.minCellCount || count > d.dialect.width:
		return 0, end, d.dialect.newCellCountError(pos, count)
	}
	return 1, end, nil
}

func (d *dialect) newCellCountError(pos, count int) *parseError {
	f := &parseError{offset: pos, err: fmt.Errorf("expected %s, as in the header, got %d", source.FormatCount(d.minCellCount, "cell"), count)}
	if count > d.width {
		f.fix = fmt.Sprintf("put quotes around a cell that contains %q", d.separator)
	}
	return f
}

// isIgnoredRecord reports whether a record has only empty cells, is the end marker of a COPY,
// or repeats the header or title, as in concatenated files.
func (d *dialect) isIgnoredRecord(record []byte) bool {
	if string(record) == `\.` || d.title != nil && d.title[string(bytes.TrimSpace(record))] {
		return true
	}
	for _, r := range string(record[:min(len(record), 8)]) { // the first bytes of most records prove that they are not empty
		if r != '"' && r != ' ' && r != '\t' && r < utf8.RuneSelf && byte(r) != d.separator {
			return d.isHeader(record)
		}
	}
	return d.isHeader(record) || len(bytes.Trim(record, "\" \t\u00a0"+string(d.separator))) == 0
}

// isHeader reports whether a record has the header's names, in any letter case and with any quoting.
func (d *dialect) isHeader(record []byte) bool {
	start := 0
	for start < len(record) && (record[start] == '"' || record[start] == ' ') {
		start++
	}
	if name := d.header[0]; name != "" && getByte(record, start)|0x20 != name[0]|0x20 {
		return false
	}
	var first [1]cell
	if _, _, f := d.splitRecord(record, 0, first[:]); f != nil || !isSameName(record, first[0], d.header[0]) {
		return false
	}
	cells := make([]cell, len(d.header))
	count, _, _ := d.splitRecord(record, 0, cells)
	return count == len(cells) && slices.EqualFunc(cells, d.header, func(c cell, name string) bool { return isSameName(record, c, name) })
}

func isSameName(record []byte, c cell, name string) bool {
	text, _ := c.unescapeText(record) // fails only for JSON
	return bytes.EqualFold(bytes.TrimSpace(text), []byte(name))
}
