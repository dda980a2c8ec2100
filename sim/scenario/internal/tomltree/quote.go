package tomltree

import (
	"fmt"
	"strconv"
	"strings"
)

// QuoteString formats text as a single-line string, with control and invisible characters escaped.
func QuoteString(text string) string { return `"` + escapeString(text) + `"` }

// QuoteKey formats key, without quotes if possible.
func QuoteKey(key string) string {
	const unquotedKeyCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if key != "" && strings.Trim(key, unquotedKeyCharacters) == "" {
		return key
	}
	return QuoteString(key)
}

// QuoteLines formats text as a multi-line string: a literal string if possible.
func QuoteLines(text string) string {
	needsEscape := func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsGraphic(r) }
	if !strings.Contains(text, "'''") && !strings.ContainsFunc(text, needsEscape) {
		return "'''\n" + text + "'''"
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = escapeString(line)
	}
	return `"""` + "\n" + strings.Join(lines, "\n") + `"""`
}

func escapeString(text string) string {
	const special, letters = "\"\\\n\r\t", `"\nrt`
	var out strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune(special, r); {
		case i >= 0:
			out.Write([]byte{'\\', letters[i]})
		case strconv.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xFFFF:
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			fmt.Fprintf(&out, `\U%08X`, r)
		}
	}
	return out.String()
}
