// Package javatext implements the methods of Java's String and Character that differ from Go's.
package javatext

import (
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// FoldRune maps r to the rune by which Java compares it when it ignores case.
func FoldRune(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// IsEqualIgnoringCase implements String.equalsIgnoreCase.
func IsEqualIgnoringCase(s, t string) bool {
	for _, r := range s {
		other, size := utf8.DecodeRuneInString(t)
		if size == 0 || FoldRune(r) != FoldRune(other) {
			return false
		}
		t = t[size:]
	}
	return t == ""
}

// IsASCII reports whether s has only ASCII characters.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] > unicode.MaxASCII {
			return false
		}
	}
	return true
}

// CountUnits returns the length of s in UTF-16 code units.
func CountUnits(s string) (count int) {
	for _, r := range s {
		count += utf16.RuneLen(r)
	}
	return count
}

// SliceUnits returns the UTF-16 code units of s from start up to end.
// Half of a surrogate pair becomes ?, as it does when Java encodes it.
func SliceUnits(s string, start, end int) string {
	if IsASCII(s) {
		return s[start:end]
	}
	units := utf16.Encode([]rune(s))
	isLowSurrogate := func(index int) bool { return index < len(units) && units[index]&0xFC00 == 0xDC00 }
	if start < end && isLowSurrogate(end) {
		units[end-1] = '?'
	}
	if isLowSurrogate(start) {
		units[start] = '?'
	}
	return string(utf16.Decode(units[start:end]))
}

// GetDigitValue implements Character.digit for a UTF-16 code unit in base 10.
func GetDigitValue(r rune) (digit rune, ok bool) {
	if r <= unicode.MaxASCII {
		return r - '0', '0' <= r && r <= '9'
	}
	for _, digits := range unicode.Nd.R16 {
		if rune(digits.Lo) <= r && r <= rune(digits.Hi) {
			return (r - rune(digits.Lo)) % 10, true
		}
	}
	return 0, false
}
