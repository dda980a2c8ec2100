package markdown

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// verbatimBlock is a block whose content is not Markdown: a code fence, a <pre> element or a comment.
type verbatimBlock struct {
	span
	isComment bool
	// fence is the opening run of backticks or tildes, indent its column, and info the text after it.
	fence, info string
	indent      int
	// terminator matches the end of a block that has no fence.
	terminator *regexp.Regexp
	lines      []text.Segment
	// isClosed is false if the block ends with its container or with the page.
	isClosed bool
	// hasOpeningFence is set if a content line is an opening fence as long as fence, so a closing fence is missing.
	hasOpeningFence bool
}

var (
	openingFencePattern = regexp.MustCompile("^(?:" + listMarkerSyntax + ")*(?:(`{3,})([^`]*)|(~{3,})((?s).*))$")
	// directivePattern matches the info strings of Docusaurus and MyST fences whose content is rendered as Markdown.
	directivePattern = regexp.MustCompile(`^(mdx-code-block|\{(admonition|attention|card|caution|danger|dropdown|error|hint|important|note|seealso|tab[\w-]*|tip|warning)\})`)

	delimitedBlockSyntaxes = []struct {
		opener, terminator *regexp.Regexp
		isComment          bool
	}{
		{regexp.MustCompile(`^<!--`), regexp.MustCompile(`--!?>`), true},
		{regexp.MustCompile(`^\{\s*/\*`), regexp.MustCompile(`\*/\s*\}`), true},
		{regexp.MustCompile(`(?i)^<pre[\s>]`), regexp.MustCompile(`(?i)</pre>`), false},
	}
)

// verbatimParser is the goldmark parser of verbatim blocks, at any indentation. It collects them in blocks.
type verbatimParser struct{ blocks []*verbatimBlock }

func (*verbatimParser) Trigger() []byte                             { return []byte("`~<{-+*0123456789") }
func (*verbatimParser) CanInterruptParagraph() bool                 { return true }
func (*verbatimParser) CanAcceptIndentedLine() bool                 { return true }
func (*verbatimParser) Close(ast.Node, text.Reader, parser.Context) {}

func (p *verbatimParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, segment, indent := peekUnindentedLine(reader)
	block := &verbatimBlock{span: span{segment.Stop - len(line), segment.Stop}}
	if match := openingFencePattern.FindSubmatch(line); match != nil {
		block.fence, block.info = string(match[1])+string(match[3]), strings.TrimSpace(string(match[2])+string(match[4]))
		block.indent = indent + bytes.Index(line, []byte(block.fence))
	} else {
		for _, syntax := range delimitedBlockSyntaxes {
			if syntax.opener.Match(line) {
				block.terminator, block.isComment = syntax.terminator, syntax.isComment
			}
		}
		if block.terminator == nil {
			return nil, parser.NoChildren
		}
		block.appendLine(line, segment, indent)
	}
	p.blocks = append(p.blocks, block)
	reader.AdvanceToEOL()
	return ast.NewCodeBlock(ast.CodeBlockKindFenced, text.Lines{}), parser.NoChildren
}

func (p *verbatimParser) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	block := p.blocks[len(p.blocks)-1]
	if block.isClosed {
		return parser.Close
	}
	block.appendLine(peekUnindentedLine(reader))
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

// peekUnindentedLine returns the current line without its indentation, its segment, and the indentation in columns.
func peekUnindentedLine(reader text.Reader) (line []byte, segment text.Segment, indent int) {
	line, segment = reader.PeekLine()
	indent, index := util.IndentWidth(line, reader.LineOffset())
	return line[index:], segment, indent
}

// appendLine extends the block by the result of peekUnindentedLine, and sets isClosed if that line ends the block.
func (b *verbatimBlock) appendLine(line []byte, segment text.Segment, indent int) {
	b.end = segment.Stop
	if b.terminator != nil {
		if match := b.terminator.FindIndex(line); match != nil {
			b.end, b.isClosed = segment.Stop-len(line)+match[1], true
		}
	} else if indent < b.indent+4 && bytes.HasPrefix(line, []byte(b.fence)) {
		if b.isClosed = util.IsBlank(bytes.TrimLeft(line, b.fence[:1])); b.isClosed {
			return
		}
		b.hasOpeningFence = true
	}
	// The indentation of the fence is not content.
	contentStart := segment.Stop - len(line) - max(indent-b.indent, 0)
	b.lines = append(b.lines, text.NewSegment(max(contentStart, segment.Start), b.end))
}

// getLanguage returns the first word of the info string in lower case: sql for `SQL title="x"` and for `{.sql}`.
func (b *verbatimBlock) getLanguage() string {
	language := strings.TrimLeft(b.info, "{. \t")
	if end := strings.IndexAny(language, " \t{}:,"); end >= 0 {
		language = language[:end]
	}
	return strings.ToLower(language)
}

// describeDefect explains why a table in the block may be meant as part of the page.
// It returns "" if the content is clearly an example or commented out.
func (b *verbatimBlock) describeDefect() string {
	switch {
	case b.isComment && !b.isClosed:
		return "a comment that is not closed"
	case !b.isClosed || b.hasOpeningFence:
		return "a code block that is not closed"
	case directivePattern.MatchString(b.info):
		return "a directive fence, whose content is not checked"
	}
	return ""
}

// maskBlocks returns page with the blocks replaced by spaces, so that all offsets stay valid.
// A code block leaves one character, because it ends a table and a comment does not.
func maskBlocks(page string, blocks []*verbatimBlock) string {
	masked := []byte(page)
	for _, block := range blocks {
		for offset := block.start; offset < block.end; offset++ {
			if masked[offset] != '\n' {
				masked[offset] = ' '
			}
		}
		if !block.isComment {
			masked[block.start] = '~'
		}
	}
	return string(masked)
}
