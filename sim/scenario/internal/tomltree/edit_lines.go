package tomltree

import "strings"

const whitespace = " \t"

// GetIndent returns the whitespace before a node's key or header, or "" if the node does not start its line.
func (n Node) GetIndent() string {
	before := n.document.file.Text[:n.record.entryFrom]
	line := strings.TrimRight(before, whitespace)
	if !strings.HasSuffix(line, "\n") {
		return ""
	}
	return before[len(line):]
}

// HasComments reports whether an inline value contains a comment.
func (n Node) HasComments() bool { return len(extractComments(n.GetRawText())) > 0 }

func extractComments(value string) []string {
	var found []string
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '"', '\'':
			i = findStringEnd(value, i) - 1
		case '#':
			comment, _, _ := strings.Cut(value[i:], "\n")
			found = append(found, strings.TrimSuffix(comment, "\r"))
			i += len(comment)
		}
	}
	return found
}

// formatComments returns the comments in span, each with a line break, as the replacement for span.
func (e *Editor) formatComments(span byteRange) string {
	found := extractComments(e.text[span.from:span.to])
	if len(found) == 0 {
		return ""
	}
	newline := "\n"
	if _, startsLine := e.findPrecedingLineBreak(span.from); startsLine {
		newline += e.text[e.findWhitespaceStart(span.from):span.from]
	}
	return strings.Join(found, newline) + newline
}

func (e *Editor) skipWhitespace(offset int) int {
	return len(e.text) - len(strings.TrimLeft(e.text[offset:], whitespace))
}

func (e *Editor) findWhitespaceStart(offset int) int {
	return len(strings.TrimRight(e.text[:offset], whitespace))
}

// skipComment returns the offset after any whitespace and comment at offset.
func (e *Editor) skipComment(offset int) int {
	if offset = e.skipWhitespace(offset); strings.HasPrefix(e.text[offset:], "#") {
		return e.findLineEnd(offset)
	}
	return offset
}

func (e *Editor) findLineEnd(offset int) int {
	if length := strings.IndexAny(e.text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(e.text)
}

func (e *Editor) isLineEnd(offset int) bool {
	return offset == len(e.text) || e.text[offset] == '\n' || e.text[offset] == '\r'
}

// findPrecedingLineBreak returns the end of the previous line, if only whitespace separates it from offset.
func (e *Editor) findPrecedingLineBreak(offset int) (at int, startsLine bool) {
	above, startsLine := strings.CutSuffix(e.text[:e.findWhitespaceStart(offset)], "\n")
	if !startsLine {
		return offset, false
	}
	return len(strings.TrimSuffix(above, "\r")), true
}
