package tomltree

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/windowsim/windowsim/sim/source"
)

// getOpeningQuotes returns the one or three quotes that open the string at the start of text.
func getOpeningQuotes(text string) string {
	if strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, `'''`) {
		return text[:3]
	}
	return text[:1]
}

// stripQuotes returns the undecoded content of a string literal, and its offset in raw.
func stripQuotes(raw string) (content string, offset int) {
	quotes := len(getOpeningQuotes(raw))
	content = raw[quotes : len(raw)-quotes]
	content = strings.TrimPrefix(strings.TrimPrefix(content, "\r"), "\n")
	return content, len(raw) - quotes - len(content)
}

// decodeWithLineFeeds decodes a valid string literal with CRLF replaced by LF, so that line endings do not affect its value.
func decodeWithLineFeeds(raw string) string {
	var parser unstable.Parser
	parser.Reset([]byte(placeholderKey + strings.ReplaceAll(raw, "\r\n", "\n")))
	parser.NextExpression()
	return string(parser.Expression().Value().Data)
}

// offsetMapping maps an offset in a string's content to a file offset. Their difference is constant until the next mapping.
type offsetMapping struct{ content, file int }

// GetExcerpt returns the content of a String, with offsets that map to file positions across escapes and line endings.
func (n Node) GetExcerpt() source.Excerpt {
	file, text := n.document.file, n.GetText()
	literal, start := stripQuotes(n.GetRawText())
	start += int(n.record.from)
	if literal == text {
		return file.GetExcerpt(start, start+len(text))
	}
	hasEscapes := n.GetRawText()[0] == '"'
	mappings := []offsetMapping{{0, start}}
	for rawOffset, decodedOffset := 0, 0; rawOffset < len(literal); {
		switch {
		case literal[rawOffset] == '\r':
			rawOffset++
		case literal[rawOffset] == '\\' && hasEscapes:
			length, producesRune := measureEscape(literal[rawOffset:])
			rawOffset += length
			if producesRune {
				_, size := utf8.DecodeRuneInString(text[decodedOffset:])
				decodedOffset += size
			}
		default:
			rawOffset, decodedOffset = rawOffset+1, decodedOffset+1
			continue
		}
		mappings = append(mappings, offsetMapping{decodedOffset, start + rawOffset})
	}
	return source.Excerpt{Text: text, Locate: func(offset int) source.Pos {
		mapping := mappings[sort.Search(len(mappings), func(i int) bool { return mappings[i].content > offset })-1]
		return file.GetPosition(mapping.file + offset - mapping.content)
	}}
}

// measureEscape returns the length of the valid escape at the start of text. A line continuation produces no rune.
func measureEscape(text string) (length int, producesRune bool) {
	switch text[1] {
	case ' ', '\t', '\r', '\n':
		return len(text) - len(strings.TrimLeft(text[1:], " \t\r\n")), false
	case 'x':
		return len(`\xFF`), true
	case 'u':
		return len(`\uFFFF`), true
	case 'U':
		return len(`\U0010FFFF`), true
	default:
		return len(`\n`), true
	}
}
