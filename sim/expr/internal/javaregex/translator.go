package javaregex

import (
	"fmt"
	"strings"
)

// featureSet records where a translation differs from its source.
type featureSet uint8

const (
	needsBacktracking featureSet = 1 << iota // no translation is exact
	hasLineAnchor                            // exact for a non-empty input without line terminators
	hasWordBoundary                          // exact for an input without combining marks
	hasEmptyIteration                        // exact on whether there is a match, but not on its bounds
)

// translator writes a syntax tree in the syntax of package regexp.
type translator struct {
	strings.Builder
	features featureSet
}

func (t *translator) writeNode(n *node) {
	switch n.kind {
	case setNode:
		t.writeSet(n.set)
	case sequenceNode:
		t.writeGroup("(?:", n.children, "")
	case alternationNode:
		t.writeGroup("(?:", n.children, "|")
	case captureNode:
		t.writeGroup("(", n.children, "")
	case repeatNode:
		t.writeRepeat(n)
	case assertionNode:
		t.writeAssertion(n)
	case atomicNode:
		t.writeGroup("(?:", n.children, "")
		t.features |= needsBacktracking
	default:
		t.features |= needsBacktracking
	}
}

func (t *translator) writeGroup(opening string, children []*node, separator string) {
	t.WriteString(opening)
	for i, child := range children {
		if i > 0 {
			t.WriteString(separator)
		}
		t.writeNode(child)
	}
	t.WriteByte(')')
}

func (t *translator) writeSet(set runeSet) {
	t.WriteByte('[')
	if len(set) == 0 {
		t.WriteByte('^')
		set = negateSet(nil)
	}
	for _, r := range set {
		fmt.Fprintf(t, `\x{%x}-\x{%x}`, r.low, r.high)
	}
	t.WriteByte(']')
}

func (t *translator) writeRepeat(n *node) {
	if n.children[0].minLength == 0 && n.maxCount > 1 {
		t.features |= hasEmptyIteration
	}
	t.writeGroup("(?:", n.children, "")
	switch {
	case n.minCount == 0 && n.maxCount == unbounded:
		t.WriteByte('*')
	case n.maxCount == unbounded:
		fmt.Fprintf(t, "{%d,}", n.minCount)
	default:
		fmt.Fprintf(t, "{%d,%d}", n.minCount, n.maxCount)
	}
	if n.isLazy {
		t.WriteByte('?')
	}
}

func (t *translator) writeAssertion(n *node) {
	translation := [...]struct {
		text     string
		features featureSet
	}{
		inputStart: {`\A`, 0}, lineStart: {`\A`, hasLineAnchor}, previousMatchEnd: {"", needsBacktracking},
		inputEnd: {`\z`, 0}, lineEnd: {`\z`, hasLineAnchor}, lastLineEnd: {`\z`, hasLineAnchor},
		wordBoundary: {`\b`, hasWordBoundary}, nonWordBoundary: {`\B`, hasWordBoundary},
	}[n.assertion]
	t.WriteString(translation.text)
	if t.features |= translation.features; translation.features == hasWordBoundary && n.flags&unicodeClasses != 0 {
		t.features |= needsBacktracking
	}
}
