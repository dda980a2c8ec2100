package source

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Error reports invalid input at a source position.
type Error struct {
	Pos     Pos
	Message string
	// Fix is an optional suggested correction. It may span several lines.
	Fix string
}

// Errorf returns an Error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// WithFix sets Fix and returns e.
func (e *Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

// WithSuggestion appends the entry of knownNames that is nearest to name, if any is similar, and returns e.
func (e *Error) WithSuggestion(name string, knownNames []string) *Error {
	if suggestion, ok := FindNearestName(name, knownNames); ok {
		e.Message += "; did you mean " + suggestion + "?"
	}
	return e
}

// Error returns a single line: file:line:column: message; fix.
func (e *Error) Error() string {
	if e.Fix == "" {
		return e.formatSummary()
	}
	return e.formatSummary() + "; " + EscapeUnprintable(strings.ReplaceAll(e.Fix, "\n", " "))
}

func (e *Error) formatSummary() string {
	if e.Pos.File == nil {
		return EscapeUnprintable(e.Message)
	}
	return e.Pos.String() + ": " + EscapeUnprintable(e.Message)
}

// FormatError formats any error for a terminal, without a trailing newline.
// An [Error] is followed by its source line, a caret and its fix.
func FormatError(err error) string {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var parts []string
		for _, wrapped := range joined.Unwrap() {
			parts = append(parts, FormatError(wrapped))
		}
		return strings.Join(parts, "\n")
	}
	sourceError, ok := errors.AsType[*Error](err)
	if !ok {
		return escapeAndIndent(err.Error())
	}
	text := sourceError.formatSummary() + sourceError.Pos.formatSnippet()
	if sourceError.Fix != "" {
		text += "\n  " + escapeAndIndent(sourceError.Fix)
	}
	return text
}

func escapeAndIndent(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = EscapeUnprintable(line)
	}
	return strings.Join(lines, "\n  ")
}

// snippetContextBytes is the maximum number of bytes shown on each side of a position.
const snippetContextBytes = 100

// formatSnippet returns the position's line with a caret under it. The "|" prefix prevents
// user input from starting a line, where a CI system could interpret it as a command.
func (p Pos) formatSnippet() string {
	if p.File == nil {
		return ""
	}
	_, start := p.File.findLine(p.Offset)
	before := p.File.Text[start:p.Offset]
	after, _, _ := strings.Cut(p.File.Text[p.Offset:], "\n")
	if len(before) > snippetContextBytes {
		before = "…" + strings.ToValidUTF8(before[len(before)-snippetContextBytes:], "")
	}
	after = TruncateText(after, snippetContextBytes)
	if strings.TrimSpace(before+after) == "" {
		return ""
	}
	sanitize := func(s string) string {
		return EscapeUnprintable(strings.ReplaceAll(strings.TrimSuffix(s, "\r"), "\t", " "))
	}
	before = sanitize(before)
	return "\n  | " + before + sanitize(after) + "\n  | " + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

// EscapeUnprintable escapes the characters that a terminal would interpret or hide: newlines, control characters and invalid bytes.
func EscapeUnprintable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// TruncateText truncates text to at most maxBytes at a character boundary, and appends an ellipsis if it was longer.
func TruncateText(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
