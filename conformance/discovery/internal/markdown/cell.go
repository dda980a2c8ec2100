package markdown

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// noEventsPrefix starts a cell that explains in prose why there are no rows.
const noEventsPrefix = "No events"

func isBlank(cell source.Excerpt) bool { return cell.Text == "" || cell.Text == "-" }

// cellReader reads rows such as ['east', 1], ['west', 2].
type cellReader struct {
	cell   source.Excerpt
	offset int
	column
}

func parseCell(cell source.Excerpt, c column) (scenario.Rows, error) {
	rows := scenario.Rows{Pos: cell.Locate(0), Stream: c.stream}
	if isBlank(cell) {
		return rows, nil
	}
	if hasPrefixFold(cell.Text, noEventsPrefix) {
		return rows, rejectRowInProse(cell)
	}
	r := &cellReader{cell: cell, column: c}
	for r.skipSpace(); r.offset < len(cell.Text); r.acceptToken(",") {
		row, err := r.readRow()
		if err != nil {
			return rows, err
		}
		rows.Rows = append(rows.Rows, row)
	}
	return rows, nil
}

// rejectRowInProse rejects a "No events" cell with a square bracket that is not part of a link or a footnote reference.
func rejectRowInProse(cell source.Excerpt) error {
	prose := linkPattern.ReplaceAllStringFunc(cell.Text, func(link string) string {
		if rowLiteralPattern.MatchString(link) {
			return link
		}
		return strings.Repeat(" ", len(link))
	})
	if offset := strings.IndexByte(strings.ReplaceAll(prose, "[]", "  "), '['); offset >= 0 {
		return source.Errorf(cell.Locate(offset), "the cell starts with %q but contains a row", noEventsPrefix).
			WithFix("write either rows or an explanation without square brackets")
	}
	return nil
}

func (r *cellReader) skipSpace() {
	r.offset = len(r.cell.Text) - len(strings.TrimLeftFunc(r.cell.Text[r.offset:], unicode.IsSpace))
}

func (r *cellReader) acceptToken(token string) bool {
	r.skipSpace()
	if !hasPrefixFold(r.cell.Text[r.offset:], token) {
		return false
	}
	r.offset += len(token)
	r.skipSpace()
	return true
}

func (r *cellReader) newError(format string, args ...any) *source.Error {
	return source.Errorf(r.cell.Locate(r.offset), format, args...)
}

// cellLiteral is a value with its offset and source text in the cell.
type cellLiteral struct {
	offset int
	text   string
	value  value.Value
}

func (r *cellReader) readRow() (scenario.Row, error) {
	start := r.offset
	if !r.acceptToken("[") {
		return scenario.Row{}, r.newError("expected a row of %s in square brackets", r.stream.Name).
			WithFix(`write rows as ['text', 1.5]; for none, leave the cell empty, write - or start it with "No events"`)
	}
	var values []cellLiteral
	for more := !r.acceptToken("]"); more; more = !r.acceptToken("]") {
		if len(values) > 0 && !r.acceptToken(",") {
			return scenario.Row{}, r.newError("expected a comma or ]")
		}
		valueStart := r.offset
		v, err := r.readValue()
		if err != nil {
			return scenario.Row{}, err
		}
		values = append(values, cellLiteral{offset: valueStart, text: strings.TrimSpace(r.cell.Text[valueStart:r.offset]), value: v})
	}
	if len(values) != len(r.stream.Attributes) {
		return scenario.Row{}, scenario.NewRowLengthError(r.cell.Locate(start), r.stream, len(values))
	}
	return r.convertRow(values)
}

func (r *cellReader) readValue() (value.Value, error) {
	switch {
	case r.acceptToken("null"):
		return value.Value{}, nil
	case r.acceptToken("NaN"):
		return value.OfDouble(math.NaN()), nil
	case r.acceptToken("Infinity"), r.acceptToken("+Infinity"):
		return value.OfDouble(math.Inf(1)), nil
	case r.acceptToken("-Infinity"):
		return value.OfDouble(math.Inf(-1)), nil
	}
	literal, end, err := query.ReadLiteral(r.cell, r.offset)
	if err != nil {
		return value.Value{}, err
	}
	r.offset = end
	return literal.Value, nil
}

// convertRow converts each value to the type of its attribute. A rounded expected number stays a double and gets a margin.
func (r *cellReader) convertRow(values []cellLiteral) (scenario.Row, error) {
	row, marks := make(value.Row, len(values)), make([]scenario.CellModifier, len(values))
	for i, attribute := range r.stream.Attributes {
		literal := values[i]
		converted, err := scenario.CoerceValue(literal.value, attribute.Type)
		if err != nil {
			return scenario.Row{}, source.Errorf(r.cell.Locate(literal.offset), "%s.%s: %v", r.stream.Name, attribute.Name, err)
		}
		row[i] = converted
		if r.role != outputRole || !attribute.Type.IsFloating() {
			continue
		}
		if number, margin := parseRounded(literal.text); margin > 0 {
			row[i], marks[i].RoundingMargin = value.OfDouble(number), margin
		}
	}
	return scenario.NewRow(row, marks), nil
}

// parseRounded returns the number in text and half a unit of its last digit, or a margin of 0 if the number is exact.
// It is exact unless its last digit is a fractional digit. 1.7672256E12 is how Java prints the integer 1767225600000,
// so a margin of 50,000 would accept a wrong value.
func parseRounded(text string) (number, margin float64) {
	text = strings.TrimRight(strings.ToLower(text), "fd")
	mantissa, exponentText, _ := strings.Cut(text, "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	exponent, _ := strconv.Atoi(exponentText)
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || fraction == "" || exponent >= len(fraction) {
		return 0, 0
	}
	return number, math.Pow10(exponent-len(fraction)) / 2
}
