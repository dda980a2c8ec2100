package tomltree

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/windowsim/windowsim/sim/source"
)

func (b *treeBuilder) newSyntaxError(parserError *unstable.ParserError) error {
	pos := b.file.GetPosition(int(b.toFileOffset(min(int(b.parser.Range(parserError.Highlight).Offset), b.segment.to))))
	before, after := b.file.Text[:pos.Offset], b.file.Text[pos.Offset:]
	message := parserError.Message
	if r, size := utf8.DecodeRuneInString(after); size > 1 { // the parser reports only the first byte
		message = fmt.Sprintf("unexpected character %#U", r)
	}
	return &source.Error{Pos: pos, Message: "invalid TOML: " + message, Fix: getSyntaxHint(before, after)}
}

// getSyntaxHint returns the fix for a common syntax error, from the source before and after its position, or "".
func getSyntaxHint(before, after string) string {
	switch r, size := utf8.DecodeRuneInString(after); {
	case strings.HasPrefix(after, "null"):
		return "write {} for null"
	case strings.HasPrefix(after, "NaN") || strings.HasPrefix(after, "Inf"):
		return "write nan, inf or -inf"
	case r == ':' && strings.TrimRight(before, "0123456789") != before:
		return `write a time as 09:00:10, or in quotes as "9:00:10"`
	case strings.ContainsRune("“”‘’", r):
		return `write straight quotes: " or '`
	case r == '\\':
		return `in double quotes a backslash is written \\; single-quoted strings have no escapes`
	case r == '\r' && !strings.HasPrefix(after, "\r\n"):
		return "save the file with LF or CRLF line endings"
	case r == utf8.RuneError && size == 1:
		return "save the file as UTF-8"
	case size > 1 && unicode.IsSpace(r):
		return "use an ASCII space"
	}
	return ""
}
