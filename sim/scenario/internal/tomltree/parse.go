package tomltree

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/windowsim/windowsim/sim/source"
)

const defaultSegmentSize = 64 << 10

// Parse returns the root table of file. It only delimits numbers, dates and times:
// the caller validates their ranges.
func Parse(file *source.File) (Node, error) { return parseSegments(file, defaultSegmentSize) }

func parseSegments(file *source.File, segmentSize int) (Node, error) {
	b := treeBuilder{document: &document{file: file, decoded: map[uint32]string{}}}
	root := b.addRecord(record{kind: Table, form: Header})
	b.section = root
	for splitter := (segmentSplitter{file: file, segmentSize: segmentSize}); !splitter.isDone(); {
		var err error
		if b.segment, err = splitter.nextSegment(b.segment); err != nil {
			return Node{}, err
		}
		if err := b.readSegment(); err != nil {
			return Node{}, err
		}
	}
	b.restoreOrder()
	return Node{b.document, root}, nil
}

// treeBuilder converts the parser's statements to a document. Children are linked in reverse order until restoreOrder.
type treeBuilder struct {
	*document
	parser  unstable.Parser
	segment segment
	// section is the table of the most recent header.
	section *record
	// unclosed contains the arrays and tables that are open at the end of the previous segment, outermost first.
	unclosed []*record
	// indexes maps keys to records, for the tables that are too large for a linear search.
	indexes map[*record]map[string]*record
}

func (b *treeBuilder) readSegment() error {
	b.parser.Reset(b.segment.text)
	for b.parser.NextExpression() {
		var err error
		switch statement, resumed := b.parser.Expression(), b.unclosed; {
		case len(resumed) > 0:
			b.unclosed = nil
			_, err = b.readChildren(resumed[0], statement.Value(), b.segment.from, resumed[1:])
		case statement.Kind == unstable.KeyValue:
			_, err = b.readKeyValue(b.section, statement)
		default:
			err = b.readHeader(statement)
		}
		if err != nil {
			return err
		}
	}
	if parserError, ok := errors.AsType[*unstable.ParserError](b.parser.Error()); ok {
		return b.newSyntaxError(parserError)
	}
	return b.parser.Error()
}

// toFileOffset converts a segment offset to a file offset.
func (b *treeBuilder) toFileOffset(offset int) uint32 { return uint32(offset + b.segment.shift) }

func getEndOffset(n *unstable.Node) int { return int(n.Raw.Offset + n.Raw.Length) }

// readValue stores n, the first value after the offset after, in r, and returns its end offset.
func (b *treeBuilder) readValue(r *record, n *unstable.Node, after int) (end int, err error) {
	r.kind = convertKind(n.Kind)
	if r.kind == Array || r.kind == Table {
		start := b.findNextBracket(after)
		r.from = b.toFileOffset(start)
		return b.readChildren(r, n, start+1, nil)
	}
	r.from, r.to = b.toFileOffset(int(n.Raw.Offset)), b.toFileOffset(getEndOffset(n))
	raw := b.file.Text[r.from:r.to]
	switch {
	case r.kind == String && strings.Contains(raw, "\r"):
		b.decoded[r.from] = decodeWithLineFeeds(raw)
	case r.kind == String && raw[0] == '"' && strings.Contains(raw, `\`):
		b.decoded[r.from] = string(n.Data)
	case r.kind == Time && n.Kind != unstable.LocalTime && strings.IndexByte(raw, ':') == len("2006-01-02T9"):
		return 0, source.Errorf(b.file.GetPosition(int(r.from)), "invalid TOML: an hour needs two digits")
	}
	return getEndOffset(n), nil
}

func convertKind(kind unstable.Kind) Kind {
	switch kind {
	case unstable.InlineTable:
		return Table
	case unstable.Array:
		return Array
	case unstable.String:
		return String
	case unstable.Integer:
		return Integer
	case unstable.Float:
		return Float
	case unstable.Bool:
		return Bool
	default:
		return Time
	}
}

// readChildren adds the children of an inline array or table. If resumed is not empty, the first child continues resumed[0].
func (b *treeBuilder) readChildren(r *record, n *unstable.Node, after int, resumed []*record) (end int, err error) {
	for child := n.Child(); child != nil; child = child.Next() {
		switch {
		case len(resumed) > 0:
			inner := child
			if r.kind == Table {
				inner = child.Value()
			}
			after, err = b.readChildren(resumed[0], inner, after, resumed[1:])
			resumed = nil
		case r.kind == Table:
			after, err = b.readKeyValue(r, child)
		default:
			item := b.addChild(r, record{keyFrom: noKey})
			after, err = b.readValue(item, child, after)
			item.entryFrom = item.from
		}
		if err != nil {
			return 0, err
		}
	}
	end = b.findNextBracket(after) + 1
	r.to = b.toFileOffset(end)
	if end > b.segment.to {
		b.unclosed = slices.Insert(b.unclosed, 0, r)
	} else {
		delete(b.indexes, r)
	}
	return end, nil
}

// findNextBracket returns the offset of the next bracket, which the parser does not report.
func (b *treeBuilder) findNextBracket(offset int) int {
	for text := b.segment.text; ; offset++ {
		switch text[offset] {
		case '[', ']', '{', '}':
			return offset
		case '#':
			offset += bytes.IndexByte(text[offset:], '\n')
		}
	}
}

func (b *treeBuilder) addRecord(r record) *record {
	if b.recordCount%pageSize == 0 {
		b.pages, b.releasedCounts = append(b.pages, new([pageSize]record)), append(b.releasedCounts, 0)
	}
	stored := b.getRecord(b.recordCount)
	*stored = r
	b.recordCount++
	return stored
}

func (b *treeBuilder) addChild(parent *record, child record) *record {
	child.nextSibling, parent.firstChild = parent.firstChild, b.recordCount
	return b.addRecord(child)
}

// restoreOrder reverses every list of children.
func (b *treeBuilder) restoreOrder() {
	for id := range b.recordCount {
		parent := b.getRecord(id)
		var reversed uint32
		for id := parent.firstChild; id != 0; {
			child := b.getRecord(id)
			id, child.nextSibling, reversed = child.nextSibling, reversed, id
		}
		parent.firstChild = reversed
	}
}
