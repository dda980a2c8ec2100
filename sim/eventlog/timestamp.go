package eventlog

import (
	"bytes"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/source"
)

// findTimestampColumn sets timestampColumn. The time column as timestamp column is the same as none.
func (l *layout) findTimestampColumn(h *header) error {
	name := l.in.TimestampColumn
	if name == "" {
		return nil
	}
	columns, duplicate := h.matchColumns(indexNames(name), 1)
	switch l.timestampColumn = columns[0]; {
	case duplicate != noIndex:
		return h.newDuplicateColumnError(duplicate)
	case l.timestampColumn == noIndex:
		return source.Errorf(h.textBlock.getPosition(h.start), "no column is named %s", name).WithSuggestion(name, h.names).
			WithFix("name the column of event timestamps with %s", l.in.formatOptionName("--timestamp", "timestamp"))
	}
	l.hasTimestamps = l.timestampColumn != l.timeColumn
	return nil
}

// checkFirstTimestamp rejects a first timestamp that is ambiguous.
func (l *layout) checkFirstTimestamp(first *sampleRecord) error {
	if !l.hasTimestamps || l.timestampColumn >= len(first.values) {
		return nil
	}
	if err := l.in.checkFirstTime(first.values[l.timestampColumn]); err != nil {
		return newCellError(cell{from: int32(first.offsets[l.timestampColumn])}, l.in.TimestampColumn, err).toSourceError(first.textBlock)
	}
	return nil
}

// addTimestamps appends the timestamps of the grid's records, whose times are already in the block, up to the first invalid cell.
func (d *decoder) addTimestamps(recordCount int) (validCount int, f *parseError) {
	b := d.block
	for record := range recordCount {
		c := d.grid[record*d.width+d.timestampColumn]
		timestamp, isDigits := parseDigits(b.data[c.from:c.to])
		if !isDigits || !d.timeParser.isInstant(timestamp) {
			var err error
			d.row = d.firstRow + record
			if timestamp, err = d.parseTimestamp(c, b.times[d.row]); err != nil {
				return record, newCellError(c, d.in.TimestampColumn, err)
			}
		}
		b.timestamps = append(b.timestamps, timestamp)
	}
	return recordCount, nil
}

// parseTimestamp returns arrivalTime for a cell that is empty or null.
func (d *decoder) parseTimestamp(c cell, arrivalTime int64) (int64, error) {
	if isNull(bytes.TrimSpace(d.block.data[c.from:c.to])) {
		return arrivalTime, nil
	}
	text, err := d.readTimeText(c)
	if err != nil {
		return 0, err
	}
	timestamp, err := d.timeParser.bytesRead(text)
	hasDate := arrivalTime < -instant.MillisPerDay || arrivalTime >= 2*instant.MillisPerDay // an offset can move a time of day by up to a day
	if err == nil && hasDate && timestamp < 2*instant.MillisPerDay && getTimeOfDayPattern().Match(bytes.TrimSpace(text)) {
		return 0, source.Errorf(source.Pos{}, "expected a date and a time, as in the time column, got %.60q", text).
			WithFix("add the date, because a late event can belong to an earlier day")
	}
	return timestamp, err
}
