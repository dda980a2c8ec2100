package eventlog

import (
	"bytes"
	"fmt"
)

// maxInspectedLines bounds the lines of one record that are parsed as records. The first few suffice to detect a stray quote.
const maxInspectedLines = 16

// findStrayQuote returns an error if a record spans several lines that each are a record by themselves.
func (l *layout) findStrayQuote(data []byte, start, end int, isHeader bool) *parseError {
	firstEnd := findLineEnd(data[:end], start)
	if firstEnd == end || l.in.Escape == escapeQuotes {
		return nil
	}
	lines := bytes.FieldsFuncSeq(data[firstEnd:end], func(r rune) bool { return r == '\n' || r == '\r' })
	lineCount, recordCount := 0, 0
	for line := range lines {
		if lineCount++; lineCount > maxInspectedLines {
			break
		}
		if cells := splitLine(line, l.dialect.separator); len(cells) >= l.dialect.minCellCount && l.hasTime(cells) {
			recordCount++
		}
	}
	if recordCount == 0 || recordCount == 1 && !isHeader && !l.hasTime(splitLine(data[start:firstEnd], l.dialect.separator)) {
		return nil
	}
	return &parseError{
		offset: start + findUnclosedQuote(data[start:firstEnd], l.dialect),
		err:    fmt.Errorf("the quote is ambiguous: it opens a cell of %d lines, but those lines look like records", 1+countLines(data[start:end])),
		fix: fmt.Sprintf("use %s if quotes are ordinary characters, or %s if the cell has line breaks",
			l.in.formatOption("escape", escapeNone), l.in.formatOption("escape", escapeQuotes)),
	}
}

func (l *layout) hasTime(cells []string) bool {
	return l.timeColumn < len(cells) && classifyTime(cells[l.timeColumn]) != notTime
}

func findUnclosedQuote(line []byte, d *dialect) int {
	if _, _, f := d.splitRecord(line, 0, nil); f != nil {
		return f.offset
	}
	return 0
}

// splitLine splits one line into trimmed cells, and removes a quote that is unmatched on that line.
func splitLine(line []byte, separator byte) (cells []string) {
	d := dialect{separator: separator}
	for pos := 0; pos <= len(line) && len(cells) < maxColumns; {
		c, end, f := d.scanGeneralCell(line, pos)
		if f != nil {
			end = findCellEnd(line, pos, separator)
			c = cell{from: int32(pos), to: int32(end)}
		}
		cells, pos = append(cells, string(bytes.Trim(line[c.from:c.to], "\" \ufeff"))), end+1
	}
	return cells
}
