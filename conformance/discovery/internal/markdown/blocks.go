package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/windowsim/windowsim/sim/source"
)

// maxNestingDepth limits the nesting of quotes and lists, since the parser visits every open container for each line.
const maxNestingDepth = 256

// span is the byte range [start, end) of the page.
type span struct{ start, end int }

func (s span) getOffset() int { return s.start }

// sectionTitle is a Markdown heading, which names the scenarios below it.
type sectionTitle struct {
	span
	text string
}

// parseBlocks returns the section titles and the verbatim blocks of file, in page order.
//
// It departs from CommonMark in two ways, because site generators render the content of admonitions, tabs and
// components as Markdown: indentation never starts a code block, and an HTML tag never suspends block parsing.
func parseBlocks(file *source.File) (titles []*sectionTitle, blocks []*verbatimBlock, err error) {
	reportOverflow := func(offset int) {
		if err == nil {
			err = source.Errorf(file.GetPosition(offset), "quotes and lists nest deeper than the limit of %d", maxNestingDepth)
		}
	}
	quoteParser := indentedQuoteParser{indentedParser{parser.NewBlockquoteParser()}}
	verbatim := &verbatimParser{}
	document := parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized[parser.BlockParser](depthLimitedParser{parser.NewListParser(), reportOverflow}, 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewATXHeadingParser(), 5),
		util.Prioritized[parser.BlockParser](depthLimitedParser{quoteParser, reportOverflow}, 6),
		util.Prioritized[parser.BlockParser](verbatim, 7),
		util.Prioritized[parser.BlockParser](indentedParser{parser.NewParagraphParser()}, 8),
	)).ParseStringSource(file.Text)
	if err != nil {
		return nil, nil, err
	}
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if node, ok := node.(*ast.Heading); ok && entering && len(node.Source()) > 0 {
			content := joinSegments(file, node.Source())
			// A table or a tag above a thematic break parses as a setext heading.
			if node.HeadingKind == ast.HeadingKindATX || !strings.ContainsAny(content.Text, "|<") {
				titles = append(titles, &sectionTitle{span{start: node.Source()[0].Start}, stripMarkup(content).Text})
			}
		}
		return ast.WalkContinue, nil
	})
	return titles, verbatim.blocks, err
}

// depthLimitedParser wraps the parser of a container. It opens none that is deeper than maxNestingDepth.
type depthLimitedParser struct {
	parser.BlockParser
	reportOverflow func(offset int)
}

func (p depthLimitedParser) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	_, segment := reader.PeekLine()
	node, state := p.BlockParser.Open(parent, reader, context)
	if node == nil {
		return nil, state
	}
	depth := 0
	for ancestor := parent; ancestor != nil; ancestor = ancestor.Parent() {
		if ancestor.Kind() != ast.KindList {
			depth++
		}
	}
	if depth > maxNestingDepth {
		p.reportOverflow(segment.Start)
		return nil, parser.NoChildren
	}
	return node, state
}

// joinSegments returns the text of a block without the markers of its containers.
func joinSegments(file *source.File, segments []text.Segment) source.Excerpt {
	var builder excerptBuilder
	for _, segment := range segments {
		builder.appendText(file.Text[segment.Start:segment.Stop], segment.Start)
	}
	return builder.buildExcerpt(file.GetPosition)
}

// indentedParser lets a block start at any indentation.
type indentedParser struct{ parser.BlockParser }

func (indentedParser) CanAcceptIndentedLine() bool { return true }

// indentedQuoteParser consumes the indentation before a quote marker, which the wrapped parser limits to 3 columns.
type indentedQuoteParser struct{ indentedParser }

func (p indentedQuoteParser) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	advanceToQuoteMarker(reader)
	return p.indentedParser.Open(parent, reader, context)
}

func (p indentedQuoteParser) Continue(node ast.Node, reader text.Reader, context parser.Context) parser.State {
	advanceToQuoteMarker(reader)
	return p.indentedParser.Continue(node, reader, context)
}

func advanceToQuoteMarker(reader text.Reader) {
	line, _ := reader.PeekLine()
	if index := util.TrimLeftSpaceLength(line); index > 0 && index < len(line) && line[index] == '>' {
		reader.Advance(index)
	}
}
