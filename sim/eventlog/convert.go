package eventlog

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/window/value"
)

// addRows converts the grid's records, and appends them to the block up to the first invalid cell.
// It converts one column at a time, so that the fast paths are tight loops.
func (d *decoder) addRows(recordCount int) *parseError {
	b, width := d.block, len(d.columns)
	d.firstRow = len(b.times)
	recordCount, f := d.addTimes(recordCount)
	if d.hasTimestamps {
		if validCount, earlier := d.addTimestamps(recordCount); earlier != nil {
			recordCount, f = validCount, earlier
		}
	}
	b.values = slices.Grow(b.values, recordCount*width)
	for i, cellIndex := range d.columns {
		col := column{data: b.data, cells: d.grid[max(cellIndex, 0):], cellStride: d.width, values: b.values[len(b.values):cap(b.values)], first: i, valueStride: width}
		if cellIndex != noIndex {
			if validCount, err := d.convertColumn(&col, recordCount, d.schema[i].Type); err != nil {
				recordCount, f = validCount, newCellError(col.getCell(validCount), d.schema[i].Name, err)
			}
		}
		if fallback, exists := d.in.Defaults[i]; exists && (cellIndex == noIndex || d.dialect == nil) {
			d.applyDefault(&col, recordCount, fallback)
		}
	}
	rowCount := d.firstRow + recordCount
	b.times, b.timeOffsets, b.values = b.times[:rowCount], b.timeOffsets[:rowCount], b.values[:rowCount*width]
	b.timestamps = b.timestamps[:min(rowCount, len(b.timestamps))]
	return f
}

// applyDefault sets the values of a CSV column that the header lacks, or of the JSON records that lack the key.
func (d *decoder) applyDefault(col *column, rowCount int, fallback Default) {
	for row := range rowCount {
		if fallback.IsNow {
			fallback.Value = value.OfLong(d.block.times[d.firstRow+row])
		}
		if col.getCell(row).quality == noMatch {
			col.setValue(row, fallback.Value)
		}
	}
}

func (d *decoder) addTimes(recordCount int) (validCount int, f *parseError) {
	b, rowCount := d.block, d.firstRow+recordCount
	b.times, b.timeOffsets = slices.Grow(b.times, recordCount)[:rowCount], slices.Grow(b.timeOffsets, recordCount)[:rowCount]
	for row := d.firstRow; row < rowCount; row++ {
		c := &d.grid[(row-d.firstRow)*d.width+d.timeColumn]
		at, isDigits := parseDigits(b.data[c.from:c.to])
		if !isDigits || !d.timeParser.isInstant(at) {
			d.row = row
			if at, f = d.parseInstant(d.grid[(row-d.firstRow)*d.width:]); f != nil {
				return row - d.firstRow, f
			}
		}
		b.times[row], b.timeOffsets[row] = at, c.from
	}
	return recordCount, nil
}

// column is a strided view of one attribute's cells in the grid, and of its output values.
type column struct {
	data               []byte
	cells              []cell
	cellStride         int
	values             []value.Value
	first, valueStride int
}

func (col *column) getCell(row int) cell            { return col.cells[row*col.cellStride] }
func (col *column) setValue(row int, v value.Value) { col.values[col.first+row*col.valueStride] = v }

// convertColumn alternates between the fast path for type t, for as many cells as it accepts, and the general path, for one cell.
func (d *decoder) convertColumn(col *column, rowCount int, t value.Type) (validCount int, err error) {
	for row := 0; ; row++ {
		switch t {
		case value.String:
			if !d.hasEscapes {
				row = d.stringCache.internColumn(col, row, rowCount)
			}
		case value.Double, value.Float:
			row = d.convertShortDecimals(col, row, rowCount, t)
		}
		if row == rowCount {
			return rowCount, nil
		}
		d.row = d.firstRow + row
		v, err := d.convertCell(col.getCell(row), t)
		if err != nil {
			return row, err
		}
		col.setValue(row, v)
	}
}

// parseInstant parses the time of a record, and its date if that is a separate column.
func (d *decoder) parseInstant(record []cell) (at int64, f *parseError) {
	c := record[d.timeColumn]
	text, err := d.readTimeText(c)
	switch {
	case err != nil:
	case d.dateColumn == noIndex:
		at, err = d.timeParser.bytesRead(text)
	default:
		at, err = d.timeParser.parseTimeOfDay(bytes.TrimSpace(text))
	}
	if err != nil {
		return 0, newCellError(c, d.timeName, err)
	}
	if d.dateColumn == noIndex {
		return at, nil
	}
	return d.addDate(record[d.dateColumn], at)
}

func (d *decoder) readTimeText(c cell) (text []byte, err error) {
	if text = d.block.data[c.from:c.to]; c.syntax >= doubledQuotes {
		text, err = c.unescapeText(d.block.data)
	}
	if err == nil && len(text) <= maxRelativeTimeLength && d.in.TimeUnit != "" && c.syntax != jsonLiteral {
		return d.normalizeTimeNumber(text, c)
	}
	return text, err
}

func (d *decoder) addDate(c cell, sinceMidnight int64) (at int64, f *parseError) {
	text, err := c.unescapeText(d.block.data)
	if err == nil {
		at, err = d.dateParser.parseMidnight(bytes.TrimSpace(text))
	}
	if at += sinceMidnight; err == nil {
		err = instant.CheckRange(at)
	}
	if err != nil {
		return 0, newCellError(c, d.dateName, err)
	}
	return at, nil
}

func (d *decoder) convertCell(c cell, t value.Type) (value.Value, error) {
	if c.from == c.to && c.syntax == plainText {
		return value.Value{}, nil
	}
	if t == value.Object && d.dialect == nil {
		return d.parseObject(c)
	}
	text, err := c.unescapeText(d.block.data)
	if err != nil {
		return value.Value{}, err
	}
	if d.hasEscapes && (t == value.String || t == value.Object) {
		return d.decodeString(text, c)
	}
	if d.hasEscapes && d.isNullMarker(text, c) {
		return value.Value{}, nil
	}
	return d.parseValue(text, c, t)
}

func (d *decoder) parseValue(text []byte, c cell, t value.Type) (value.Value, error) {
	switch t {
	case value.String, value.Object:
		return d.stringCache.internString(text)
	case value.Double, value.Float:
		return d.parseGeneralNumber(text, c, t)
	case value.Bool:
		return parseBool(text)
	default:
		return d.parseInteger(text, c, t)
	}
}

func (d *decoder) parseObject(c cell) (value.Value, error) {
	parsed, err := c.validateJSON(d.block.data)
	if err != nil {
		return value.Value{}, err
	}
	return value.DecodeJSON(parsed, value.Object)
}

func parseBool(text []byte) (value.Value, error) {
	switch text = bytes.TrimSpace(text); {
	case bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("t")) || string(text) == "1":
		return value.OfBool(true), nil
	case bytes.EqualFold(text, []byte("false")) || bytes.EqualFold(text, []byte("f")) || string(text) == "0":
		return value.OfBool(false), nil
	case isNull(text):
		return value.Value{}, nil
	default:
		return value.Value{}, fmt.Errorf("expected true or false, got %.60q", text)
	}
}

// isNull reports whether a trimmed cell of a non-string attribute represents null.
func isNull(text []byte) bool {
	return len(text) == 0 || bytes.EqualFold(text, []byte("null")) || string(text) == "NA" || string(text) == nullMarker
}
