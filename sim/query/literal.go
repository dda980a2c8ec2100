package query

import (
	"math"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// equalFoldASCII compares a and b case-insensitively. The length comparison rejects non-ASCII characters such as the Kelvin sign.
func equalFoldASCII(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }

// ReadLiteral parses the string, signed number, true or false that starts at offset, and returns its end offset.
// An integer outside the int range is parsed as a long.
func ReadLiteral(text source.Excerpt, offset int) (literal *Literal, end int, err error) {
	defer recoverParseError(&err)
	p := &parser{scanner: scanner{expansion{Excerpt: text}}, widenInts: true}
	last := p.scanToken(offset)
	p.tokens = append(p.tokens, last)
	if p.isAt("-") || p.isAt("+") {
		last = p.scanToken(last.end)
		p.tokens = append(p.tokens, last)
	}
	p.tokens = append(p.tokens, token{endToken, last.end, last.end})
	if literal = p.parseLiteral(); literal == nil {
		p.raiseSyntaxError("a quoted string", "a number", "true", "false")
	}
	return literal, last.end, nil
}

// ParseDurationSetting parses the value of an annotation's setting, such as '1 min 30 sec', into milliseconds.
func ParseDurationSetting(setting Setting) (millis int64, ok bool) {
	literal := setting.Value
	if literal.Value.Type() == value.String {
		parsed, _ := ParseExpr(source.NewFile("", literal.Value.Str()).GetFullExcerpt())
		literal, _ = parsed.(*Literal)
	}
	if literal == nil || !literal.Duration {
		return 0, false
	}
	return literal.Value.Int(), true
}

// parseLiteral returns nil if the current token does not start a literal.
func (p *parser) parseLiteral() *Literal {
	switch t := p.peekToken(0); {
	case p.isAtDuration():
		return p.parseDuration()
	case t.isNumber():
		return p.parseNumber(p.getPosition(), "")
	case p.isAt("-") || p.isAt("+"):
		pos := p.getPosition()
		return p.parseNumber(pos, p.getLexeme(p.consumeToken()))
	case t.kind == stringToken:
		return p.parseString()
	case p.isAt("TRUE") || p.isAt("FALSE"):
		literal := &Literal{Pos: p.getPosition(), Value: value.OfBool(p.isAt("TRUE"))}
		p.consumeToken()
		return literal
	}
	return nil
}

func (p *parser) parseString() *Literal {
	t := p.peekToken(0)
	p.rejectUndefinedVariable(t.start, t.end)
	return p.parseUnusedString()
}

// parseUnusedString parses a string literal that may contain undefined variables.
func (p *parser) parseUnusedString() *Literal {
	pos := p.getPosition()
	t := p.expectKind(stringToken, "a quoted string")
	delimiterLength := len(getStringDelimiter(p.getLexeme(t)))
	contentStart, locate := t.start+delimiterLength, p.Locate
	content := p.Text[contentStart : t.end-delimiterLength]
	return &Literal{
		Pos:    pos,
		Value:  value.OfString(strings.ReplaceAll(content, "\r\n", "\n")),
		Quoted: source.Excerpt{Text: content, Locate: func(offset int) source.Pos { return locate(contentStart + offset) }},
	}
}

// parseNumber parses a number that starts at pos. The caller has consumed its sign, which may be empty.
func (p *parser) parseNumber(pos source.Pos, sign string) *Literal {
	t := p.peekToken(0)
	if !t.isNumber() {
		p.raiseSyntaxError("a number")
	}
	lexeme := sign + p.getLexeme(p.consumeToken())
	v, err := convertNumber(lexeme, t.kind)
	if err != nil {
		panic(newRangeError(pos, lexeme, v.Type()))
	}
	if t.kind == integerToken {
		if n := v.Int(); math.MinInt32 <= n && n <= math.MaxInt32 {
			v = value.OfInt(int32(n))
		} else if !p.widenInts {
			panic(newRangeError(pos, lexeme, value.Int).WithFix("write %sL for a long", truncateLexeme(lexeme)))
		}
	}
	return &Literal{Pos: pos, Value: v}
}

// convertNumber converts a numeric lexeme to a value. Every integer becomes a long.
func convertNumber(lexeme string, kind tokenKind) (value.Value, error) {
	digits := strings.TrimRight(lexeme, "lLfFdD")
	switch suffix := lexeme[len(digits):]; {
	case kind == integerToken || equalFoldASCII(suffix, "L"):
		n, err := strconv.ParseInt(digits, 10, 64)
		return value.OfLong(n), err
	case equalFoldASCII(suffix, "F"):
		f, err := strconv.ParseFloat(digits, 32)
		return value.OfFloat(float32(f)), err
	}
	f, err := strconv.ParseFloat(digits, 64)
	return value.OfDouble(f), err
}

func newRangeError(pos source.Pos, lexeme string, t value.Type) *source.Error {
	err := source.Errorf(pos, "%s is out of range for the type %s", truncateLexeme(lexeme), t)
	if t == value.Long || t == value.Float {
		return err.WithFix("write %sd for a double", truncateLexeme(strings.TrimRight(lexeme, "lLfF")))
	}
	return err
}

// parseCount parses an unsigned count of events or time units, which may exceed the int range.
func (p *parser) parseCount() int64 {
	pos := p.getPosition()
	lexeme := p.getLexeme(p.expectKind(integerToken, "an integer"))
	n, err := strconv.ParseInt(lexeme, 10, 64)
	if err != nil {
		panic(source.Errorf(pos, "%s is out of range for the type long", truncateLexeme(lexeme)))
	}
	return n
}

func (p *parser) isAtDuration() bool {
	if p.peekToken(0).kind != integerToken {
		return false
	}
	_, ok := instant.LookupUnitMillis(p.getLexeme(p.peekToken(1)))
	return ok
}

func (p *parser) parseDuration() *Literal {
	pos := p.getPosition()
	var totalMillis int64
	for hasNext := true; hasNext; hasNext = p.peekToken(0).kind == integerToken {
		n, unitMillis := p.parseCount(), p.parseUnit()
		if n > (math.MaxInt64-totalMillis)/unitMillis {
			panic(source.Errorf(pos, "the duration is out of range: its value in milliseconds overflows a long"))
		}
		totalMillis += n * unitMillis
	}
	return &Literal{Pos: pos, Value: value.OfLong(totalMillis), Duration: true}
}

func (p *parser) parseUnit() int64 {
	unitMillis, ok := instant.LookupUnitMillis(p.getLexeme(p.peekToken(0)))
	if !ok {
		p.raiseSyntaxError(expectedUnit)
	}
	p.consumeToken()
	return unitMillis
}
