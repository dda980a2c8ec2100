package value

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// Text is v converted to a string, as convert(v, 'string') writes it.
func (v Value) Text() string {
	if v.Type() == String {
		return v.Str()
	}
	return string(v.AppendText(nil))
}

// AppendText appends [Value.Text] to dst. Null, lists and maps are written as by String.
func (v Value) AppendText(dst []byte) []byte {
	switch v.Type() {
	case Int, Long:
		return strconv.AppendInt(dst, v.Int(), 10)
	case Float:
		return appendFloat(dst, v.Float(), 32)
	case Double:
		return appendFloat(dst, v.Float(), 64)
	case Bool:
		return strconv.AppendBool(dst, v.Bool())
	case String:
		return append(dst, v.Str()...)
	case Object:
		return appendItems(dst, v.GetKeys(), v.GetItems())
	default:
		return append(dst, "null"...)
	}
}

// String formats v for display, on one line and with no control character: 'north', 21.0, null.
func (v Value) String() string { return string(v.appendLiteral(nil)) }

// String writes the row as reports do: ['1001', 21.0].
func (r Row) String() string { return string(appendItems(nil, nil, r)) }

func (v Value) appendLiteral(dst []byte) []byte {
	if v.Type() == String {
		return appendQuoted(dst, v.Str())
	}
	return v.AppendText(dst)
}

// appendQuoted uses single quotes if s needs no escape, and otherwise a Go string literal.
func appendQuoted(dst []byte, s string) []byte {
	needsEscape := func(r rune) bool { return r == '\'' || r == '\uFFFD' || !strconv.IsPrint(r) }
	if strings.ContainsFunc(s, needsEscape) {
		return strconv.AppendQuote(dst, s)
	}
	return append(append(append(dst, '\''), s...), '\'')
}

func appendItems(dst []byte, keys []string, items []Value) []byte {
	brackets := "[]"
	if keys != nil {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if keys != nil {
			dst = append(appendQuoted(dst, keys[i]), ": "...)
		}
		dst = item.appendLiteral(dst)
	}
	return append(dst, brackets[1])
}

// appendFloat writes the fewest digits that identify f, in Java's layout: 21.0, 1.5E-4.
func appendFloat(dst []byte, f float64, bitSize int) []byte {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		return ensureDecimalPoint(strconv.AppendFloat(dst, f, 'f', -1, bitSize), len(dst))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'E', -1, bitSize), "E")
	if !strings.Contains(digits, ".") { // Java writes the nearest two digits, which matters for a subnormal: 4.9E-324
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(f, 'E', 1, bitSize), "E")
	}
	power, _ := strconv.ParseInt(exponent, 10, 64)
	return strconv.AppendInt(append(append(dst, digits...), 'E'), power, 10)
}

func ensureDecimalPoint(dst []byte, numberStart int) []byte {
	if bytes.IndexByte(dst[numberStart:], '.') < 0 {
		return append(dst, ".0"...)
	}
	return dst
}
