package tomltree

import (
	"slices"
	"strings"
)

// listItem is a comma-separated element of an inline array or table.
type listItem struct {
	Node
	isRemoved bool
}

// listItems returns the elements in source order. Several elements with dotted keys can define one table.
func (e *Editor) listItems(list Node, isRemoved bool) []listItem {
	var all []listItem
	for child := range list.IterateChildren() {
		if child.GetForm() == Dotted {
			all = append(all, e.listItems(child, isRemoved || e.removed[child])...)
		} else {
			all = append(all, listItem{child, isRemoved || e.removed[child]})
		}
	}
	slices.SortFunc(all, func(a, b listItem) int { return a.getSpan().from - b.getSpan().from })
	return all
}

// editList edits an inline value. The result has a trailing comma only if the original did, or if its last line is new.
func (e *Editor) editList(list Node) {
	if list.GetKind() != Array && list.GetKind() != Table {
		return
	}
	items := e.listItems(list, false)
	lastKept := -1
	for i, it := range items {
		if !it.isRemoved {
			lastKept = i
			e.editList(it.Node)
		}
	}
	anchor, added := -1, e.prepended[list]
	flush := func() {
		if anchor < 0 {
			e.prependItems(list, items, added, lastKept >= 0)
		} else {
			e.insertAfterItem(items, anchor, added, anchor == lastKept)
		}
	}
	for i, it := range items {
		if it.isRemoved {
			e.removeItem(it.getEntrySpan(), i > lastKept)
		} else {
			flush()
			anchor, added = i, nil
		}
		added = append(added, e.insertedAfter[it.Node]...)
	}
	flush()
}

func (e *Editor) prependItems(list Node, items []listItem, texts []string, hasRetainedItems bool) {
	if len(texts) == 0 {
		return
	}
	open := list.getSpan().from + 1
	switch {
	case len(items) > 0 && e.hasOwnLine(items[0].getEntrySpan()):
		e.insertItemLines(open, items[0].GetIndent(), texts)
	case len(items) == 0 && (len(texts) > 1 || e.isLineEnd(e.skipComment(open))):
		e.insertItemLines(open, list.GetIndent()+"  ", texts)
	case hasRetainedItems:
		e.insertText(e.skipWhitespace(open), strings.Join(texts, ", ")+", ")
	default:
		e.insertText(open, strings.Join(texts, ", "))
	}
}

// insertAfterItem inserts texts after the retained element i, and adds or removes its comma.
func (e *Editor) insertAfterItem(items []listItem, i int, texts []string, isLastKept bool) {
	span := items[i].getEntrySpan()
	comma, hasComma := e.findCommaAfter(span.to)
	if len(texts) > 0 && e.hasOwnLine(span) {
		if !hasComma {
			e.insertText(span.to, ",")
			comma = span.to - 1
		}
		e.insertItemLines(comma+1, items[i].GetIndent(), texts)
		return
	}
	if len(texts) > 0 {
		e.insertText(span.to, ", "+strings.Join(texts, ", "))
	}
	if isLastKept && hasComma {
		if _, listEndsInComma := e.findCommaAfter(items[len(items)-1].getSpan().to); !listEndsInComma {
			e.replaceSpan(byteRange{comma, comma + 1}, "")
		}
	}
}

// insertItemLines inserts one line per element below the line of offset. The rest of that line moves down, unless it is a comment.
func (e *Editor) insertItemLines(offset int, indent string, texts []string) {
	lines := "\n" + indent + strings.Join(texts, ",\n"+indent) + ","
	if end := e.skipComment(offset); e.isLineEnd(end) {
		e.insertText(end, lines)
	} else {
		e.insertText(offset, lines+"\n"+strings.TrimSuffix(indent, "  "))
	}
}

// removeItem removes an element, its comma, and the whitespace that separates it from the retained elements.
func (e *Editor) removeItem(span byteRange, isAtEnd bool) {
	comments := e.formatComments(span)
	if comma, ok := e.findCommaAfter(span.to); ok && comma == e.skipWhitespace(span.to) {
		span.to = comma + 1
	} else if ok {
		e.replaceSpan(byteRange{comma, comma + 1}, "")
	}
	after := e.skipWhitespace(span.to)
	lineBreak, startsLine := e.findPrecedingLineBreak(span.from)
	switch {
	case comments != "":
		e.replaceSpan(byteRange{span.from, after}, comments)
	case startsLine && e.isLineEnd(after):
		e.replaceSpan(byteRange{lineBreak, after}, "")
	case !startsLine && (isAtEnd || e.isLineEnd(after)):
		e.replaceSpan(byteRange{e.findWhitespaceStart(span.from), span.to}, "")
	default:
		e.replaceSpan(byteRange{span.from, after}, "")
	}
}

// hasOwnLine reports whether an element shares its lines with nothing except its comma and a comment.
func (e *Editor) hasOwnLine(span byteRange) bool {
	end := span.to
	if comma, ok := e.findCommaAfter(end); ok {
		if comma != e.skipWhitespace(end) {
			return false
		}
		end = comma + 1
	}
	_, startsLine := e.findPrecedingLineBreak(span.from)
	return startsLine && e.isLineEnd(e.skipComment(end))
}

func (e *Editor) findCommaAfter(offset int) (at int, ok bool) {
	for offset = e.skipComment(offset); e.isLineEnd(offset); {
		offset = e.skipComment(offset + 1)
	}
	return offset, e.text[offset] == ','
}
