package query

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/windowsim/windowsim/sim/source"
)

type tokenKind uint8

const (
	endToken        tokenKind = iota
	identifierToken           // a name or a keyword
	backtickToken             // a quoted name, which is never a keyword
	stringToken
	integerToken // a number without a decimal point, exponent or suffix
	numberToken
	scriptToken
	symbolToken
)

// token is the source range [start, end), including any quotes.
type token struct {
	kind       tokenKind
	start, end int
}

func (t token) isNumber() bool { return t.kind == integerToken || t.kind == numberToken }

const (
	tripleQuote = `"""`
	curlyQuotes = "‘’‚‛“”„‟´"
)

// scanner splits the source into tokens. It panics with a *source.Error on an invalid token.
type scanner struct{ expansion }

// scanAll returns all tokens, followed by an endToken at the end offset of the last one.
func (s *scanner) scanAll() []token {
	tokens := make([]token, 0, len(s.Text)/4+1)
	end := 0
	for start := s.skipSpace(0); start < len(s.Text); start = s.skipSpace(end) {
		t := s.scanToken(start)
		tokens, end = append(tokens, t), t.end
	}
	return append(tokens, token{endToken, end, end})
}

// skipSpace returns the offset that follows any whitespace and comments at offset.
func (s *scanner) skipSpace(offset int) int {
	for offset < len(s.Text) {
		rest := s.Text[offset:]
		switch r, size := utf8.DecodeRuneInString(rest); {
		case unicode.IsSpace(r) || r == '\uFEFF':
			offset += size
		case strings.HasPrefix(rest, "--"):
			offset += measureLine(rest)
		case strings.HasPrefix(rest, "/*"):
			offset += measureBlockComment(rest)
		default:
			return offset
		}
	}
	return offset
}

func measureLine(text string) int {
	if length := strings.IndexAny(text, "\r\n"); length >= 0 {
		return length
	}
	return len(text)
}

func measureBlockComment(text string) int {
	_, after, _ := strings.Cut(text[len("/*"):], "*/")
	return len(text) - len(after)
}

// scanToken scans the token that begins at start.
func (s *scanner) scanToken(start int) token {
	switch c := s.getByte(start); {
	case start >= len(s.Text):
		return token{endToken, start, start}
	case isDigit(c) || c == '.' && isDigit(s.getByte(start+1)):
		return s.scanNumber(start)
	case isIdentifierByte(c):
		return token{identifierToken, start, s.skipWhile(start, isIdentifierByte)}
	case c == '\'' || c == '"':
		return token{stringToken, start, s.findStringEnd(start)}
	case c == '`':
		return token{backtickToken, start, s.findBacktickEnd(start)}
	case c == '{':
		return token{scriptToken, start, s.findScriptEnd(start)}
	case c > ' ' && c < unicode.MaxASCII:
		s.rejectUndefinedVariable(start, start+1)
		return token{symbolToken, start, start + measureSymbol(s.Text[start:])}
	}
	panic(s.newCharacterError(start))
}

// getByte returns 0 if offset is past the end of the source.
func (s *scanner) getByte(offset int) byte {
	if offset < len(s.Text) {
		return s.Text[offset]
	}
	return 0
}

func (s *scanner) skipWhile(offset int, matches func(byte) bool) int {
	for offset < len(s.Text) && matches(s.Text[offset]) {
		offset++
	}
	return offset
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isIdentifierByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || isDigit(c)
}

func measureSymbol(text string) int {
	if strings.HasPrefix(text, "...") {
		return 3
	}
	switch text[:min(2, len(text))] {
	case "==", "!=", "<=", ">=", "->", "&&", "||":
		return 2
	}
	return 1
}

func (s *scanner) scanNumber(start int) token {
	digitsEnd := s.skipWhile(start, isDigit)
	end := digitsEnd
	if s.getByte(end) == '.' {
		end = s.skipWhile(end+1, isDigit)
	}
	if c := s.getByte(end); c == 'e' || c == 'E' {
		exponent := end + 1
		if sign := s.getByte(exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if isDigit(s.getByte(exponent)) {
			end = s.skipWhile(exponent, isDigit)
		}
	}
	suffixes := "fFdD"
	if end == digitsEnd {
		suffixes = "fFdDlL"
	}
	if strings.IndexByte(suffixes, s.getByte(end)) >= 0 && !isIdentifierByte(s.getByte(end+1)) {
		end++
	}
	if end == digitsEnd {
		return token{integerToken, start, end}
	}
	return token{numberToken, start, end}
}

// getStringDelimiter returns the delimiter of the string literal that text starts with.
func getStringDelimiter(text string) string {
	if strings.HasPrefix(text, tripleQuote) {
		return tripleQuote
	}
	return text[:1]
}

func (s *scanner) findStringEnd(start int) int {
	delimiter := getStringDelimiter(s.Text[start:])
	content, _, isTerminated := strings.Cut(s.Text[start+len(delimiter):], delimiter)
	if delimiter != tripleQuote && measureLine(content) < len(content) {
		content, isTerminated = content[:measureLine(content)], false
	}
	if isTerminated {
		return start + len(content) + 2*len(delimiter)
	}
	err := source.Errorf(s.Locate(start), "unterminated string literal")
	switch {
	case delimiter == tripleQuote:
		panic(err.WithFix("end it with %s", delimiter))
	case strings.ContainsAny(content, curlyQuotes):
		panic(err.WithFix("end it with a straight %s, not a curly quote", delimiter))
	}
	panic(err.WithFix("end it with %s on the same line; a backslash is not an escape character", delimiter))
}

func (s *scanner) findBacktickEnd(start int) int {
	length := strings.IndexByte(s.Text[start+1:], '`')
	if length < 0 {
		panic(source.Errorf(s.Locate(start), "unterminated quoted name").WithFix("end it with `"))
	}
	if length == 0 {
		panic(source.Errorf(s.Locate(start), "empty quoted name").WithFix("write it between the backticks"))
	}
	end := start + length + 2
	s.rejectUndefinedVariable(start, end)
	return end
}

func (s *scanner) findScriptEnd(start int) int {
	depth := 0
	// After an unterminated quote, the rest of the line is not searched for that quote again, to avoid quadratic time.
	unterminatedUntil := map[byte]int{}
	for offset := start; offset < len(s.Text); {
		rest, length := s.Text[offset:], 1
		switch c := rest[0]; {
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return offset + 1
			}
		case strings.HasPrefix(rest, "//"):
			length = measureLine(rest)
		case strings.HasPrefix(rest, "/*"):
			length = measureBlockComment(rest)
		case (c == '\'' || c == '"') && offset >= unterminatedUntil[c]:
			if stringLength, isTerminated := measureScriptString(rest); isTerminated {
				length = stringLength
			} else {
				unterminatedUntil[c] = offset + stringLength
			}
		}
		offset += length
	}
	panic(source.Errorf(s.Locate(start), "unterminated script body").WithFix("end it with }"))
}

// measureScriptString returns the length of a script's string literal, or of the rest of the line if it is unterminated.
func measureScriptString(text string) (length int, isTerminated bool) {
	escaped := false
	for offset := 1; offset < len(text); offset++ {
		c := text[offset]
		if c == '\n' || c == '\r' {
			return offset, false
		}
		if c == text[0] && !escaped {
			return offset + 1, true
		}
		escaped = c == '\\' && !escaped
	}
	return len(text), false
}

func (s *scanner) newCharacterError(offset int) *source.Error {
	r, size := utf8.DecodeRuneInString(s.Text[offset:])
	pos := s.Locate(offset)
	switch {
	case r == utf8.RuneError && size == 1:
		return source.Errorf(pos, "byte 0x%X is not UTF-8", s.Text[offset]).WithFix("save the file as UTF-8")
	case strings.ContainsRune(curlyQuotes, r):
		return source.Errorf(pos, "%c is a curly quote", r).WithFix("write a straight quote: '")
	case unicode.IsLetter(r):
		return source.Errorf(pos, "an unquoted name cannot contain %c", r).WithFix("enclose the name in backticks: `…`")
	}
	return source.Errorf(pos, "unexpected character %#U", r)
}
