package tomltree

import (
	"cmp"
	"slices"
	"strings"
)

// Editor edits a document's source. It preserves all other text, and every comment.
// Inserted text must use LF, which is converted to the document's line ending.
type Editor struct {
	root    Node
	text    string
	splices []splice

	removed map[Node]bool
	// insertedAfter is the text to insert after a node, and prepended that before the first element of an array.
	insertedAfter, prepended map[Node][]string
}

// splice replaces a span with text.
type splice struct {
	byteRange
	text string
}

// NewEditor returns an Editor for the document of root.
func NewEditor(root Node) *Editor {
	return &Editor{
		root: root, text: root.document.file.Text,
		removed: map[Node]bool{}, insertedAfter: map[Node][]string{}, prepended: map[Node][]string{},
	}
}

// ReplaceValue replaces an inline value that contains no comments.
func (e *Editor) ReplaceValue(n Node, text string) { e.replaceSpan(n.getSpan(), text) }

// ClearValue replaces an inline value with an array that contains only the value's comments.
func (e *Editor) ClearValue(n Node) { e.ReplaceValue(n, "["+e.formatComments(n.getSpan())+"]") }

// WrapValue inserts text before and after an inline value.
func (e *Editor) WrapValue(n Node, before, after string) {
	e.insertText(n.getSpan().from, before)
	e.insertText(n.getSpan().to, after)
}

// RemoveNode removes a value with its key, or a table with all its headers.
func (e *Editor) RemoveNode(n Node) { e.removed[n] = true }

// InsertAfter inserts a sibling after n, even if n is removed: an array element, a key-value pair,
// or complete lines after a table with a header. If n is the root, the lines are appended to the document.
func (e *Editor) InsertAfter(n Node, text string) {
	e.insertedAfter[n] = append(e.insertedAfter[n], text)
}

// InsertFirst is like [Editor.InsertAfter], but inserts before the first element of array.
func (e *Editor) InsertFirst(array Node, text string) {
	e.prepended[array] = append(e.prepended[array], text)
}

// ApplyEdits returns the edited document. The Editor must not be used afterwards.
func (e *Editor) ApplyEdits() string {
	e.editNode(e.root, false)
	// An insertion precedes a removal at the same offset. Insertions at one offset keep their order.
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	newline := "\n"
	if line, _, _ := strings.Cut(e.text, "\n"); strings.HasSuffix(line, "\r") {
		newline = "\r\n"
	}
	var out strings.Builder
	copiedLength := 0
	for _, s := range e.splices {
		out.WriteString(e.text[copiedLength:max(copiedLength, s.from)])
		out.WriteString(strings.ReplaceAll(s.text, "\n", newline))
		copiedLength = max(copiedLength, s.to)
	}
	out.WriteString(e.text[copiedLength:])
	return out.String()
}

func (e *Editor) replaceSpan(span byteRange, text string) {
	e.splices = append(e.splices, splice{span, text})
}
func (e *Editor) insertText(at int, text string) { e.replaceSpan(byteRange{at, at}, text) }

// editNode generates the splices for a node outside any brackets, and for its descendants.
func (e *Editor) editNode(n Node, isRemoved bool) {
	isRemoved = isRemoved || e.removed[n]
	switch {
	case isRemoved && n.GetForm() == Inline:
		e.removeStatement(n.getEntrySpan(), false)
	case n.GetForm() == Inline:
		e.editList(n)
	case isRemoved && n.GetForm() == Header && n.GetKind() == Table:
		e.removeStatement(n.getSpan(), true)
	}
	if n.GetForm() != Inline {
		for _, text := range e.prepended[n] {
			e.insertLines(findLastStatementEnd(e.root, int(n.document.getRecord(n.record.firstChild).from)), text)
		}
		for child := range n.IterateChildren() {
			e.editNode(child, isRemoved)
		}
	}
	for _, text := range e.insertedAfter[n] {
		if n == e.root {
			e.insertLines(len(strings.TrimRight(e.text, " \t\r\n")), text)
		} else {
			e.insertLines(findLastStatementEnd(n, len(e.text)+1), text)
		}
	}
}

// findLastStatementEnd returns the end of the last statement in the subtree of n that starts before offset.
func findLastStatementEnd(n Node, offset int) (end int) {
	if n.getSpan().from < offset && (n.GetForm() == Inline || n.GetForm() == Header && n.GetKind() == Table) {
		end = n.getSpan().to
	}
	if n.GetForm() != Inline {
		for child := range n.IterateChildren() {
			end = max(end, findLastStatementEnd(child, offset))
		}
	}
	return end
}

// insertLines inserts text below the line that contains offset.
func (e *Editor) insertLines(offset int, text string) { e.insertText(e.findLineEnd(offset), "\n"+text) }

// removeStatement also removes the statement's lines, unless they have comments, and the empty line above a header.
func (e *Editor) removeStatement(span byteRange, isHeader bool) {
	comments, after := e.formatComments(span), e.skipWhitespace(span.to)
	switch {
	case !e.isLineEnd(after):
		e.replaceSpan(byteRange{span.from, after}, comments)
	case comments != "":
		e.replaceSpan(span, strings.TrimRight(comments, whitespace+"\n"))
	default:
		from, _ := e.findPrecedingLineBreak(span.from)
		if above, isEmpty := e.findPrecedingLineBreak(from); isEmpty && isHeader {
			from = above
		}
		e.replaceSpan(byteRange{from, after}, "")
	}
}
