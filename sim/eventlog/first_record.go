package eventlog

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/windowsim/windowsim/sim/source"
)

// sampleRecord is a log's first record, with a value and its offset for each column.
type sampleRecord struct {
	textBlock *textBlock
	values    []string
	offsets   []int
}

func (s *sampleRecord) addValue(c cell) {
	s.values = append(s.values, strings.TrimSpace(string(s.textBlock.data[c.from:c.to])))
	s.offsets = append(s.offsets, int(c.from))
}

// inspectCSV completes the layout from the first record, which it leaves unread.
func (l *layout) inspectCSV(c *blockSplitter, h *header) error {
	for blankSize := 0; ; {
		p, err := c.readBlock(nil)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for start := 0; start < len(p.data); {
			start = skipByteOrderMarks(p.data, start)
			cells := make([]cell, l.dialect.width+1)
			count, end, f := l.dialect.splitRecord(p.data, start, cells)
			if f == nil && l.dialect.isIgnoredRecord(p.data[start:end]) {
				start = end + 1
				continue
			}
			c.unreadBlock(p, start)
			if f != nil || count < l.dialect.minCellCount || count > len(cells) {
				return nil // the decoder reports it
			}
			return l.inspectCells(&p, h, cells[:count])
		}
		if blankSize += len(p.data); blankSize > c.maxRecordSize {
			return newBlankLinesError(p.getPosition(0), c.maxRecordSize)
		}
	}
}

func (l *layout) inspectCells(p *textBlock, h *header, cells []cell) error {
	first := sampleRecord{textBlock: p}
	for _, c := range cells {
		first.addValue(c)
	}
	if l.hasRowName(cells, &first) {
		h.names, h.offsets = slices.Insert(h.names, 0, ""), slices.Insert(h.offsets, 0, h.start)
		for i, column := range l.columns {
			if column != noIndex {
				l.columns[i]++
			}
		}
		l.timeColumn++
		l.timestampColumn++
		l.dialect.minCellCount++
		l.dialect.width++
	}
	l.isPostgreSQL = getPostgreSQLTimePattern().MatchString(first.values[l.timeColumn])
	return l.inspectTime(h, &first, l.columns)
}

// getPostgreSQLTimePattern matches a timestamptz, whose offset has no minutes.
var getPostgreSQLTimePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?[+-]\d\d$`)
})

// hasRowName reports whether a record starts with a row number that has no header cell, as R's write.table writes it.
func (l *layout) hasRowName(cells []cell, first *sampleRecord) bool {
	rowNumber, isNumber := parseDigits([]byte(first.values[0]))
	return l.dialect.isHeaderQuoted && len(cells) == l.dialect.width+1 && cells[0].syntax == quotedText &&
		isNumber && (rowNumber == 1 || rowNumber < minEpochSeconds && first.values[len(cells)-1] != "")
}

// inspectTime finds the date column, and rejects a first time that is ambiguous.
// attributeColumns contains the index in h of each attribute.
func (l *layout) inspectTime(h *header, first *sampleRecord, attributeColumns []int) (err error) {
	switch l.in.DateColumn {
	case noDateColumn:
	case "":
		err = l.detectDateColumn(h, first, attributeColumns)
	default:
		if l.dateColumn = h.findColumn(l.in.DateColumn); l.dateColumn == noIndex {
			return source.Errorf(h.textBlock.getPosition(h.start), "no column is named %s", l.in.DateColumn).WithSuggestion(l.in.DateColumn, h.names)
		}
	}
	if err != nil {
		return err
	}
	if l.timeName = h.names[l.timeColumn]; l.dateColumn != noIndex {
		l.dateName = h.names[l.dateColumn]
	} else if err := l.in.checkFirstTime(first.values[l.timeColumn]); err != nil {
		return newCellError(cell{from: int32(first.offsets[l.timeColumn])}, l.timeName, err).toSourceError(first.textBlock)
	}
	return l.checkFirstTimestamp(first)
}

// maxInspectedColumns bounds the cells of the first record that are parsed as dates.
const maxInspectedColumns = 1024

// detectDateColumn pairs columns named date and time. It rejects any other pair of a date and a time of day.
func (l *layout) detectDateColumn(h *header, first *sampleRecord, attributeColumns []int) error {
	// findPartner skips an attribute, such as a birthday, unless its name contains keyword.
	findPairedColumn := func(class timeClass, keyword string) int {
		for column, text := range first.values[:min(len(first.values), len(h.names), maxInspectedColumns)] {
			isCandidate := !slices.Contains(attributeColumns, column) || strings.Contains(strings.ToLower(h.names[column]), keyword)
			if isCandidate && column != l.timeColumn && classifyTime(text) == class {
				return column
			}
		}
		return noIndex
	}
	dateColumn, timeColumn := h.findColumn("date"), l.timeColumn
	switch classifyTime(first.values[timeColumn]) {
	case smallNumber:
		if l.in.TimeUnit == "" && dateColumn != timeColumn && !slices.Contains(attributeColumns, dateColumn) {
			l.dateColumn = dateColumn
		}
		return nil
	case timeOfDay:
		if dateColumn != noIndex && dateColumn != timeColumn {
			l.dateColumn = dateColumn
			return nil
		}
		dateColumn = findPairedColumn(dateOnly, "date")
	case dateOnly:
		dateColumn, timeColumn = timeColumn, findPairedColumn(timeOfDay, "time")
		if timeColumn != noIndex && timeColumn == h.findColumn("time") {
			l.dateColumn, l.timeColumn = dateColumn, timeColumn
			return nil
		}
	default:
		return nil
	}
	if dateColumn == noIndex || timeColumn == noIndex {
		return nil
	}
	dateName, timeName := h.names[dateColumn], h.names[timeColumn]
	return source.Errorf(first.textBlock.getPosition(first.offsets[l.timeColumn]), "the time is ambiguous: %.60s contains a date and %.60s a time of day", dateName, timeName).
		WithFix("combine them with %s and %s, or read them separately with %s",
			l.in.formatOption("date", dateName), l.in.formatOption("time", timeName), l.in.formatOption("date", noDateColumn))
}

const byteOrderMark = "\ufeff"

// skipByteOrderMarks skips the marks that concatenated files leave at the start of a record.
func skipByteOrderMarks(data []byte, pos int) int {
	for pos < len(data) && data[pos] == byteOrderMark[0] && bytes.HasPrefix(data[pos:], []byte(byteOrderMark)) {
		pos += len(byteOrderMark)
	}
	return pos
}
