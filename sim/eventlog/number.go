package eventlog

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/windowsim/windowsim/window/value"
)

// parseDigits parses a string of 1 to 19 decimal digits.
func parseDigits(text []byte) (n int64, ok bool) {
	if len(text) == 0 || len(text) > 19 {
		return 0, false
	}
	if len(text) > 8 && len(text) <= 16 { // the length of an epoch time
		head := binary.LittleEndian.Uint64(text) ^ '0'*lowBits
		tail := binary.LittleEndian.Uint64(text[len(text)-8:]) ^ '0'*lowBits
		const aboveNine = (0x80 - 10) * lowBits
		n = combineDigits(head<<(8*(16-len(text))&63))*1e8 + combineDigits(tail)
		return n, (head|(head+aboveNine)|tail|(tail+aboveNine))&highBits == 0
	}
	for _, c := range text {
		if c -= '0'; c > 9 {
			return 0, false
		}
		n = n*10 + int64(c)
	}
	return n, n >= 0
}

// combineDigits converts eight digits, one per byte, to an integer: first to four pairs, then to two groups of four.
func combineDigits(word uint64) int64 {
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64(uint32(word*10000 + word>>32))
}

func cutMinus(text []byte) (rest []byte, isNegative bool) {
	if len(text) > 0 && text[0] == '-' {
		return text[1:], true
	}
	return text, false
}

func (d *decoder) parseInteger(text []byte, c cell, t value.Type) (value.Value, error) {
	digits, isNegative := cutMinus(text)
	n, ok := parseDigits(digits)
	if isNegative {
		n = -n
	}
	switch {
	case ok && t == value.Long:
		return value.OfLong(n), nil
	case ok && n == int64(int32(n)):
		return value.OfInt(int32(n)), nil
	}
	if t == value.Long {
		if at, ok := d.timeParser.ParseISO(text); ok {
			return value.OfLong(at), nil
		}
	}
	return d.parseGeneralNumber(text, c, t)
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// convertShortDecimals converts a column's cells from row on, and returns the first row that is not a short decimal.
// Each needs one division, which rounds correctly because both operands are exact.
func (d *decoder) convertShortDecimals(col *column, row, rowCount int, t value.Type) int {
	for ; row < rowCount; row++ {
		c := col.getCell(row)
		digits, isNegative := cutMinus(col.data[c.from:c.to])
		n, separatorIndex := scanShortDecimal(digits)
		if n < 0 {
			return row
		}
		fractionLength := 0
		if separatorIndex != noIndex {
			fractionLength = len(digits) - separatorIndex - 1
			if c.syntax != jsonLiteral && !d.usages.hasEarlier(classifySeparator(digits, separatorIndex), c) {
				return row
			}
		}
		f := float64(n)
		if isNegative {
			f = -f
		}
		switch {
		case t == value.Double:
			col.setValue(row, value.OfDouble(f/powersOfTen[fractionLength]))
		case n < 1<<24 && fractionLength <= 10:
			col.setValue(row, value.OfFloat(float32(f)/float32(powersOfTen[fractionLength])))
		default:
			return row
		}
	}
	return row
}

// scanShortDecimal returns a short number's digits as an integer, and the index of its decimal separator. For other text n is -1.
func scanShortDecimal(text []byte) (n int64, separatorIndex int) {
	if uint(len(text)-1) >= uint(len(powersOfTen)-1) {
		return -1, 0
	}
	separatorIndex = noIndex
	for i, b := range text {
		switch {
		case b-'0' <= 9:
			n = n*10 + int64(b-'0')
		case b|2 == '.' && separatorIndex < 0 && i > 0: // a point or a comma
			separatorIndex = i
		default:
			return -1, 0
		}
	}
	return n, separatorIndex
}

// parseGeneralNumber parses long decimals, exponents, and locale-formatted numbers such as " 1.234,5".
func (d *decoder) parseGeneralNumber(text []byte, c cell, t value.Type) (value.Value, error) {
	if text = bytes.TrimSpace(text); isNull(text) {
		return value.Value{}, nil
	}
	number := unsafe.String(&text[0], len(text)) // it is not retained, and a copy would allocate for each row
	if c.syntax == jsonLiteral {
		return value.ParseNumber(number, t)
	}
	normalized, err := d.normalizeNumber(number, c, t)
	if err != nil {
		return value.Value{}, err
	}
	v, err := value.ParseNumber(normalized, t)
	if err != nil && normalized != number {
		if _, originalErr := value.ParseNumber(string(text), t); originalErr != nil { // to quote the original cell
			return value.Value{}, originalErr
		}
	}
	return v, err
}
