package eventlog

import (
	"strconv"
	"strings"
	"unsafe"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// classifySeparator classifies the point or comma at index in an unsigned number. In 1,234 it is ambiguous.
func classifySeparator(digits []byte, index int) usageKind {
	kind := decimalPoint
	if digits[index] == ',' {
		kind = decimalComma
	}
	if len(digits)-index == 4 && index >= 1 && index <= 3 && digits[0] != '0' && digits[index+1] <= '9' && digits[index+2] <= '9' {
		return kind.toAssumption()
	}
	return kind
}

// normalizeNumber returns a number with no thousands separators and a decimal point, and records which separator it uses.
func (d *decoder) normalizeNumber(original string, c cell, t value.Type) (string, error) {
	number := original
	if isFormattedNumber(number) {
		number = removeGrouping(strings.Replace(number, "\u2212", "-", 1))
	}
	unsigned := strings.TrimLeft(number, "+-")
	var kind usageKind
	switch index := strings.IndexAny(unsigned, ".,"); {
	case index >= 0:
		kind = classifySeparator(unsafe.Slice(unsafe.StringData(unsigned), len(unsigned)), index)
	case strings.Contains(original, "."): // 1.234.567
		kind = decimalComma
	case strings.Contains(original, ","):
		kind = decimalPoint
	default:
		return number, nil
	}
	number = strings.Replace(number, ",", ".", 1)
	if kind.isAssumption() {
		return d.resolveSeparator(original, number, kind, c, t)
	}
	if kind != d.evidence[decimalConvention].kind && d.in.DecimalSeparator != "" {
		return "", source.Errorf(source.Pos{}, "expected a number with the decimal separator %q, got %.60q", d.in.DecimalSeparator, original)
	}
	d.recordUsage(kind, c)
	return number, nil
}

// resolveSeparator normalizes an ambiguous number such as 1,234. original is the cell, and number the same with a point.
func (d *decoder) resolveSeparator(original, number string, kind usageKind, c cell, t value.Type) (string, error) {
	if _, err := strconv.ParseFloat(number, 64); err != nil {
		return number, nil //nolint:nilerr // the caller reports the syntax error
	}
	resolved, hasEvidence := d.resolveAssumption(kind, c)
	if resolved != kind {
		return strings.Replace(number, ".", "", 1), nil
	}
	isIntegerWithPoint := kind == assumedPoint && d.isImplied(kind) && strings.HasSuffix(number, ".000")
	if t.IsInteger() && !hasEvidence && !isIntegerWithPoint {
		return "", d.in.newAmbiguityError(kind, source.Pos{}, original)
	}
	return number, nil
}

// maxRelativeTimeLength is the maximum length of a time that is used to infer the decimal separator.
// A longer one is an epoch time, which programs write with a point in any locale.
const maxRelativeTimeLength = len("-99999.999")

// normalizeTimeNumber is normalizeNumber for a time cell, which may also be a date.
func (d *decoder) normalizeTimeNumber(text []byte, c cell) ([]byte, error) {
	digits, _ := cutMinus(text)
	if n, index := scanShortDecimal(digits); n < 0 || index == noIndex {
		return text, nil
	}
	number, err := d.normalizeNumber(string(text), c, value.Double)
	return []byte(number), err
}

// isFormattedNumber reports whether number has non-digits other than a minus sign and one point.
func isFormattedNumber(number string) bool {
	nonDigitCount := 0
	for i := range len(number) {
		if number[i]-'0' > 9 {
			nonDigitCount++
		}
	}
	if number[0] == '-' {
		nonDigitCount--
	}
	return nonDigitCount > 1 || nonDigitCount == 1 && strings.IndexByte(number, '.') < 0
}

// removeGrouping removes unambiguous thousands separators: those of 1,234.5 or 1 234, but not of 1,234.
func removeGrouping(number string) string {
	unsigned := strings.TrimLeft(number, "+-")
	rest := strings.TrimLeft(unsigned, "0123456789")
	if leadingDigitCount := len(unsigned) - len(rest); leadingDigitCount < 1 || leadingDigitCount > 3 || unsigned[0] == '0' {
		return number
	}
	for _, separator := range [...]string{",", ".", " ", "'", "\u00a0", "\u202f"} {
		tail, groups := rest, 0
		for strings.HasPrefix(tail, separator) && len(tail)-len(strings.TrimLeft(tail[len(separator):], "0123456789")) == len(separator)+3 {
			tail = tail[len(separator)+3:]
			groups++
		}
		hasFraction := strings.IndexAny(tail, ".,") == 0 && !strings.HasPrefix(tail, separator)
		if groups > 0 && hasFraction || tail == "" && (groups > 1 || groups == 1 && separator != "," && separator != ".") {
			return strings.Replace(number, separator, "", groups)
		}
	}
	return number
}
