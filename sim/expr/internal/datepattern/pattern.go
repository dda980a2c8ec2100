// Package datepattern parses and formats dates in patterns such as yyyy-MM-dd'T'HH:mm, as the FastDateFormat
// of Apache Commons Lang 3.3.2 does in UTC and American English.
// Go's layouts cannot replace them, because they have no quoting and no lenient parsing.
package datepattern

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Letters contains the supported pattern letters.
const Letters = "GyMdDEwaHkKhmsSzZ"

// Pattern is a compiled pattern.
type Pattern struct {
	// HasISOOffset is true if the pattern has the field XXX, which FastDateFormat 3.3.2 rejects.
	HasISOOffset bool

	text   string
	tokens []token
}

// token is a repeated pattern letter, or literal text if letter is 0.
type token struct {
	letter byte
	text   string
}

// UnsupportedFieldError is a field specifier that is valid in production and not in [Letters].
type UnsupportedFieldError string

func (specifier UnsupportedFieldError) Error() string {
	return "date fields such as " + string(specifier) + " are not supported"
}

// InvalidFieldError is a field specifier that production rejects.
type InvalidFieldError string

func (specifier InvalidFieldError) Error() string {
	return fmt.Sprintf("%.20s is not a date field in production", string(specifier))
}

// Compile parses a pattern.
func Compile(text string) (*Pattern, error) {
	p := &Pattern{text: text}
	inQuotes := false
	for rest := text; rest != ""; {
		consumed := 1
		switch c := rest[0]; {
		case strings.HasPrefix(rest, "''"):
			p.tokens, consumed = append(p.tokens, token{text: "'"}), 2
		case c == '\'':
			inQuotes = !inQuotes
		case inQuotes || !isLetter(c):
			p.tokens = append(p.tokens, token{text: rest[:1]})
		default:
			consumed = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			switch {
			case rest[:consumed] == "XXX":
				p.HasISOOffset = true
			case c == 'F' || c == 'W':
				return nil, UnsupportedFieldError(rest[:1])
			case strings.IndexByte(Letters, c) < 0:
				return nil, InvalidFieldError(rest[:consumed])
			}
			p.tokens = append(p.tokens, token{c, rest[:consumed]})
		}
		rest = rest[consumed:]
	}
	switch {
	case inQuotes:
		return nil, errors.New("unterminated quote in the date pattern")
	case text == "":
		return nil, errors.New("the date pattern is empty")
	}
	return p, nil
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// fieldNames contains the forms of a field's names, longest first. Each is indexed by the field's value.
type fieldNames [2][]string

var (
	monthNames = fieldNames{
		{"", "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"},
		{"", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"},
	}
	weekdayNames = fieldNames{
		{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"},
		{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"},
	}
	halfDayNames = fieldNames{{"AM", "PM"}, {"a", "p"}}
	eraNames     = fieldNames{{"Before Christ", "Anno Domini"}, {"BC", "AD"}}
)

// getNames returns nil unless the token is a field with names.
func (t token) getNames() *fieldNames {
	switch {
	case t.letter == 'M' && len(t.text) >= 3:
		return &monthNames
	case t.letter == 'E':
		return &weekdayNames
	case t.letter == 'a':
		return &halfDayNames
	case t.letter == 'G':
		return &eraNames
	}
	return nil
}

func (t token) isZone() bool { return t.letter == 'z' || t.letter == 'Z' || t.letter == 'X' }

// String returns the source of the pattern.
func (p *Pattern) String() string { return p.text }

// Format formats epoch milliseconds in UTC.
func (p *Pattern) Format(calendar Calendar, instant int64) string {
	dateTime, text := calendar.SplitInstant(instant), make([]byte, 0, 64)
	for _, t := range p.tokens {
		switch width, names := len(t.text), t.getNames(); {
		case t.letter == 0:
			text = append(text, t.text...)
		case t.isZone():
			text = append(text, t.formatUTC()...)
		case names != nil && (t.letter == 'a' || width >= 4 && t.letter != 'G'):
			text = append(text, names[0][dateTime.GetField(t.letter)]...)
		case names != nil:
			text = append(text, names[1][dateTime.GetField(t.letter)]...)
		case t.text == "yy":
			text = appendPadded(text, dateTime.GetField('y')%100, 2)
		case t.letter == 'y':
			text = appendPadded(text, dateTime.GetField('y'), max(width, 4))
		default:
			text = appendPadded(text, dateTime.GetField(t.letter), width)
		}
	}
	return string(text)
}

func (t token) formatUTC() string {
	switch {
	case t.letter == 'X':
		return "Z"
	case t.text == "Z":
		return "+0000"
	case t.letter == 'Z':
		return "+00:00"
	case len(t.text) < 4:
		return "UTC"
	}
	return "Coordinated Universal Time"
}

func appendPadded(text []byte, n int64, width int) []byte {
	digits := strconv.AppendInt(make([]byte, 0, 20), n, 10)
	for range width - len(digits) {
		text = append(text, '0')
	}
	return append(text, digits...)
}
