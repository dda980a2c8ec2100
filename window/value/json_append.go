package value

import (
	"fmt"
	"math"
	"unicode/utf8"
)

// AppendJSON appends v as JSON.
func AppendJSON(dst []byte, v Value) []byte {
	switch t := v.Type(); {
	case t == String:
		return AppendJSONString(dst, v.Str())
	case t == Object && v.GetKeys() != nil:
		return AppendJSONObject(dst, v.GetKeys(), v.GetItems())
	case t == Object:
		return AppendJSONArray(dst, v.GetItems())
	case t.IsFloating() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return append(v.AppendText(append(dst, '"')), '"')
	default:
		return v.AppendText(dst)
	}
}

// AppendJSONArray appends a row as a JSON array.
func AppendJSONArray(dst []byte, row Row) []byte {
	dst = append(dst, '[')
	for i, v := range row {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSON(dst, v)
	}
	return append(dst, ']')
}

// AppendJSONObject appends a row as a JSON object, with a name for each value.
func AppendJSONObject(dst []byte, names []string, row Row) []byte {
	dst = append(dst, '{')
	for i, v := range row {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSON(append(AppendJSONString(dst, names[i]), ':'), v)
	}
	return append(dst, '}')
}

// AppendJSONString appends s as a JSON string. It escapes control characters and
// Unicode line separators, and writes invalid UTF-8 as U+FFFD.
func AppendJSONString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	copiedLength := 0
	for i, r := range s {
		if isUnescapedRune(r) {
			continue
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		dst = appendEscape(append(dst, s[copiedLength:i]...), r)
		copiedLength = i + size
	}
	return append(append(dst, s[copiedLength:]...), '"')
}

func isUnescapedRune(r rune) bool {
	if r < 0x7f {
		return r >= ' ' && r != '"' && r != '\\'
	}
	return r >= 0xa0 && r != '\u2028' && r != '\u2029' && r != utf8.RuneError
}

func appendEscape(dst []byte, r rune) []byte {
	switch r {
	case '"', '\\':
		return append(dst, '\\', byte(r))
	case '\n':
		return append(dst, `\n`...)
	case '\r':
		return append(dst, `\r`...)
	case '\t':
		return append(dst, `\t`...)
	default:
		return fmt.Appendf(dst, `\u%04x`, r)
	}
}
