package markdown

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/windowsim/windowsim/sim/source"
)

// excerptBuilder concatenates strings and records the source offset of each.
type excerptBuilder struct {
	text                       strings.Builder
	textOffsets, sourceOffsets []int
}

func (b *excerptBuilder) appendText(text string, sourceOffset int) {
	if last := len(b.textOffsets) - 1; last < 0 || sourceOffset-b.sourceOffsets[last] != b.text.Len()-b.textOffsets[last] {
		b.textOffsets, b.sourceOffsets = append(b.textOffsets, b.text.Len()), append(b.sourceOffsets, sourceOffset)
	}
	b.text.WriteString(text)
}

func (b *excerptBuilder) buildExcerpt(locate func(sourceOffset int) source.Pos) source.Excerpt {
	return source.Excerpt{Text: b.text.String(), Locate: func(offset int) source.Pos {
		next, _ := slices.BinarySearch(b.textOffsets, offset+1)
		if next == 0 {
			return locate(0)
		}
		return locate(b.sourceOffsets[next-1] + offset - b.textOffsets[next-1])
	}}
}

// No pattern reads past the next occurrence of its first character, so matching at every offset takes linear time.
var (
	// formattingTagPattern omits tags that change the meaning of their content, such as <del> and <sup>.
	formattingTagPattern = regexp.MustCompile(`(?i)^</?(?:(br|p|div)|a|abbr|b|code|em|font|i|kbd|mark|nobr|samp|small|span|strong|tt|u|var|wbr)(?:[\s/][^<>]*)?>`)
	inlineCommentPattern = regexp.MustCompile(`^(?:<!--[^<]*?-->|\{\s*/\*[^{]*?\*/\s*\})`)
	entityPattern        = regexp.MustCompile(`^&#?\w+;`)
)

var (
	emphasisPattern = regexp.MustCompile(`\*.+\*|(?:^|\W)_.+_(?:\W|$)`)
	// linkPattern matches a footnote reference, or an inline or reference link with its text as group 1.
	linkPattern = regexp.MustCompile(`\[\^[^\[\]]*\]|\[([^\[\]]*)\](?:\([^()\[]*\)|\[[^\[\]]*\])`)
)

// stripMarkup removes inline Markdown, formatting tags and surrounding space from cell. String literals are unchanged.
func stripMarkup(cell source.Excerpt) source.Excerpt {
	var builder excerptBuilder
	builder.text.Grow(len(cell.Text))
	hasEmphasis := strings.ContainsAny(cell.Text, "*_") && emphasisPattern.MatchString(cell.Text)
	quote, inRow, inCodeSpan := "", false, false
	for offset := 0; offset < len(cell.Text); {
		rest := cell.Text[offset:]
		length, replacement := 1, rest[:1]
		switch {
		case strings.HasPrefix(rest, `\|`):
			length, replacement = 2, "|"
		case quote != "":
			if strings.HasPrefix(rest, quote) {
				length, replacement, quote = len(quote), quote, ""
			}
		case inRow && strings.HasPrefix(rest, `"""`):
			length, replacement, quote = 3, `"""`, `"""`
		case inRow && (rest[0] == '\'' || rest[0] == '"'): // outside a row it may be an apostrophe
			quote = replacement
		case rest[0] == '`':
			replacement, inCodeSpan = "", !inCodeSpan
		case hasEmphasis && !inCodeSpan && (rest[0] == '*' || rest[0] == '_'):
			length = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			replacement = ""
			if offset > 0 && length < len(rest) && isAlphanumeric(cell.Text[offset-1]) && isAlphanumeric(rest[length]) {
				replacement = rest[:length]
			}
		default:
			length, replacement = decodeMarkup(rest)
			inRow = inRow || replacement == "["
		}
		builder.appendText(replacement, offset)
		offset += length
	}
	return trimExcerpt(builder.buildExcerpt(cell.Locate))
}

// decodeMarkup returns the length and the replacement of the escape, tag, comment, entity or character that starts text.
func decodeMarkup(text string) (length int, replacement string) {
	if text[0] == '\\' && len(text) > 1 && strings.ContainsAny(text[1:2], `[]_#-+.`) {
		return 2, text[1:2]
	}
	length, replacement = decodeHTML(text)
	if character, _ := utf8.DecodeRuneInString(replacement); character >= utf8.RuneSelf && isInvisible(character) {
		if unicode.IsSpace(character) {
			return length, " "
		}
		return length, ""
	}
	return length, replacement
}

// decodeHTML returns the length and the replacement of the tag, comment, entity or character that starts text.
func decodeHTML(text string) (length int, replacement string) {
	switch text[0] {
	case '<', '{':
		if match := formattingTagPattern.FindStringSubmatch(text); match != nil {
			if match[1] != "" {
				return len(match[0]), " "
			}
			return len(match[0]), ""
		}
		if comment := inlineCommentPattern.FindString(text); comment != "" {
			return len(comment), " "
		}
	case '&':
		if entity := entityPattern.FindString(text); entity != "" {
			return len(entity), html.UnescapeString(entity)
		}
	}
	_, length = utf8.DecodeRuneInString(text)
	return length, text[:length]
}

func trimExcerpt(excerpt source.Excerpt) source.Excerpt {
	text := strings.TrimSpace(excerpt.Text)
	start := len(excerpt.Text) - len(strings.TrimLeftFunc(excerpt.Text, unicode.IsSpace))
	return source.Excerpt{Text: text, Locate: func(offset int) source.Pos { return excerpt.Locate(start + offset) }}
}

// isInvisible reports whether character is white space or a format character, such as a zero-width space.
func isInvisible(character rune) bool {
	return unicode.IsSpace(character) || character >= utf8.RuneSelf && unicode.Is(unicode.Cf, character)
}

func isAlphanumeric(character byte) bool {
	return unicode.IsLetter(rune(character)) || unicode.IsDigit(rune(character))
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
