package datepattern

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/windowsim/windowsim/sim/expr/internal/javatext"
)

// firstTwoDigitYear starts the century of a two-digit year. Production starts it 80 years before its wall clock.
const firstTwoDigitYear = 1947

// parsedField is a field's value, and the 1-based index of the last token that set it, or 0.
type parsedField struct{ value, order int32 }

// parsedFields is indexed by pattern letter.
type parsedFields ['z' - 'A' + 1]parsedField

func (f *parsedFields) getValue(letter byte, fallback int64) int64 {
	if f.getOrder(letter) == 0 {
		return fallback
	}
	return int64(f[letter-'A'].value)
}

func (f *parsedFields) getOrder(letter byte) int32 { return f[letter-'A'].order }

// getPairOrder returns 0 unless both fields are set.
func (f *parsedFields) getPairOrder(a, b byte) int32 {
	if min(f.getOrder(a), f.getOrder(b)) == 0 {
		return 0
	}
	return max(f.getOrder(a), f.getOrder(b))
}

// Parse returns the epoch milliseconds of a date. It is lenient: input after the end of the pattern is ignored,
// absent fields default to those of the epoch, and a field that is out of range carries into the next larger one.
//
// With isStrict it follows FastDateFormat 3.3.2. Without, it also accepts names in any case, spaces before a number,
// and a short fixed-width number, and an hour above 23 carries too.
func (p *Pattern) Parse(calendar Calendar, text string, isStrict bool) (instant int64, ok bool) {
	var fields parsedFields
	var parsedZone zone
	for i, t := range p.tokens {
		var n int32
		switch names := t.getNames(); {
		case t.letter == 0:
			text, ok = strings.CutPrefix(text, t.text)
		case t.letter == 'X':
			parsedZone, text, ok = cutISOOffset(text)
		case t.isZone():
			parsedZone, text, ok = cutZone(text, p.getLiteral(i+1))
		case names != nil:
			n, text, ok = cutName(text, names, isStrict)
		default:
			n, text, ok = p.cutNumberField(i, text, isStrict)
		}
		if !ok {
			return 0, false
		}
		if letter, n := t.normalizeField(n, isStrict); letter != 0 {
			fields[letter-'A'] = parsedField{n, int32(i + 1)}
		}
	}
	carry, millis := divideFloor(fields.getTimeOfDay(), MillisPerDay)
	return parsedZone.convertToUTC(fields.countDays(calendar, carry)*MillisPerDay + millis), true
}

// getLiteral returns "" unless the token at index exists and is literal text.
func (p *Pattern) getLiteral(index int) string {
	if index == len(p.tokens) || p.tokens[index].letter != 0 {
		return ""
	}
	return p.tokens[index].text
}

// isNumeric reports whether the token starts with a digit, so that a number before it has a fixed width.
func (t token) isNumeric() bool {
	if t.letter == 0 {
		return '0' <= t.text[0] && t.text[0] <= '9'
	}
	return t.getNames() == nil && !t.isZone()
}

// normalizeField maps the four hour fields to H and K, and expands a two-digit year.
func (t token) normalizeField(n int32, isStrict bool) (letter byte, value int32) {
	switch {
	case t.letter == 'H' && isStrict:
		return 'H', n % 24
	case t.letter == 'k':
		return 'H', n
	case t.letter == 'h':
		return 'K', n % 12
	case t.letter == 'y' && len(t.text) <= 2 && n < 100:
		return 'y', firstTwoDigitYear + (n+100-firstTwoDigitYear%100)%100
	}
	return t.letter, n
}

// getTimeOfDay returns milliseconds. Of two fields that set the hour, the later one wins.
func (f *parsedFields) getTimeOfDay() int64 {
	hour := f.getValue('K', 0) + 12*f.getValue('a', 0)
	if f.getOrder('H') > f.getPairOrder('K', 'a') {
		hour = f.getValue('H', 0)
	}
	return ((hour*60+f.getValue('m', 0))*60+f.getValue('s', 0))*1000 + f.getValue('S', 0)
}

// countDays returns the days since the epoch, plus carry. Of several fields that set the day, the last one wins.
func (f *parsedFields) countDays(calendar Calendar, carry int64) int64 {
	year, month, weekday := f.getValue('y', 1970), f.getValue('M', 1), f.getValue('E', 0)
	if f.getValue('G', 1) == 0 {
		year = 1 - year
	}
	weekOrder := f.getPairOrder('w', 'E')
	switch {
	case f.getOrder('d') > max(f.getOrder('D'), weekOrder):
	case f.getOrder('D') > weekOrder:
		return calendar.countDays(year, 1, f.getValue('D', 1)+carry)
	case f.getOrder('w') > 0:
		first := calendar.countDays(year, 1, 1)
		return first - getWeekday(first) + 7*(f.getValue('w', 1)-1) + weekday + carry
	case f.getOrder('E') > 0:
		first := calendar.countDays(year, month, 1)
		return first + (weekday-getWeekday(first)+7)%7 + carry
	}
	return calendar.countDays(year, month, f.getValue('d', 1)+carry)
}

// cutNumberField consumes the number of the token at index.
func (p *Pattern) cutNumberField(index int, text string, isStrict bool) (n int32, rest string, ok bool) {
	width, hasFixedWidth := len(p.tokens[index].text), index+1 < len(p.tokens) && p.tokens[index+1].isNumeric()
	switch {
	case hasFixedWidth && isStrict:
		return cutNumber(text, width, width)
	case hasFixedWidth:
		return cutNumber(text, 1, width)
	case !isStrict:
		text = strings.TrimLeft(text, " ")
	}
	return cutNumber(text, 1, math.MaxInt)
}

// cutNumber consumes decimal digits of any script. It fails if the number exceeds 32 bits.
func cutNumber(text string, minDigitCount, maxDigitCount int) (n int32, rest string, ok bool) {
	var total int64
	digitCount := 0
	for ; digitCount < maxDigitCount && total <= math.MaxInt32; digitCount++ {
		r, size := utf8.DecodeRuneInString(text)
		digit, isDigit := javatext.GetDigitValue(r)
		if !isDigit {
			break
		}
		total, text = total*10+int64(digit), text[size:]
	}
	return int32(total), text, digitCount >= minDigitCount && total <= math.MaxInt32
}

func cutName(text string, names *fieldNames, isStrict bool) (index int32, rest string, ok bool) {
	for _, form := range names {
		for i, name := range form {
			if prefix := text[:min(len(name), len(text))]; name != "" && (prefix == name || !isStrict && strings.EqualFold(prefix, name)) {
				return int32(i), text[len(prefix):], true
			}
		}
	}
	return 0, text, false
}
