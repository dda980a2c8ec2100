package javaregex

import "math"

// unbounded is the maximum count of * and +, and the maximum length of what they repeat.
const unbounded = math.MaxInt32

type nodeKind uint8

const (
	sequenceNode nodeKind = iota
	alternationNode
	setNode
	captureNode
	repeatNode
	assertionNode
	atomicNode
	lookaheadNode
	lookbehindNode
	backreferenceNode
)

// node is a node of the syntax tree.
type node struct {
	kind     nodeKind
	children []*node
	set      runeSet
	// group is the number of a capture or of a backreference's target.
	group              int
	minCount, maxCount int
	assertion          assertion
	flags              flagSet
	isLazy, isNegated  bool

	// minLength and maxLength bound the number of code points in a match.
	minLength, maxLength int
	// isUnmeasurable is true if Java rejects the node in a lookbehind.
	isUnmeasurable bool
	// mustBeFirst is true if Java rejects the node in a lookbehind after any text, because its length overflows.
	mustBeFirst bool
	hasChoice   bool
}

// newNode computes the derived fields of n from its children.
func newNode(n node) *node {
	saturate := func(length int64) int { return int(min(length, unbounded)) }
	switch n.kind {
	case assertionNode, lookaheadNode, lookbehindNode:
		return &n
	case setNode:
		n.minLength, n.maxLength = 1, 1
	case backreferenceNode:
		n.maxLength, n.isUnmeasurable = unbounded, true
	case alternationNode:
		n.minLength, n.hasChoice = unbounded, true
	}
	for _, child := range n.children {
		n.isUnmeasurable, n.hasChoice = n.isUnmeasurable || child.isUnmeasurable, n.hasChoice || child.hasChoice
		n.mustBeFirst = n.mustBeFirst || child.mustBeFirst
		switch n.kind {
		case alternationNode:
			n.minLength, n.maxLength = min(n.minLength, child.minLength), max(n.maxLength, child.maxLength)
		case repeatNode:
			n.minLength, n.maxLength = saturate(int64(child.minLength)*int64(n.minCount)), saturate(int64(child.maxLength)*int64(n.maxCount))
			n.isUnmeasurable = n.isUnmeasurable || n.maxCount > 1 && child.hasChoice || n.maxCount == unbounded && child.maxLength > 1
			n.mustBeFirst = n.mustBeFirst || n.maxLength == unbounded && (n.isLazy || child.kind != setNode)
			n.hasChoice = n.hasChoice || n.minCount != n.maxCount
		default:
			n.isUnmeasurable = n.isUnmeasurable || child.mustBeFirst && n.maxLength > 0
			n.minLength, n.maxLength = saturate(int64(n.minLength)+int64(child.minLength)), saturate(int64(n.maxLength)+int64(child.maxLength))
		}
	}
	return &n
}

func newSetNode(set runeSet) *node { return newNode(node{kind: setNode, set: set}) }

func newParentNode(kind nodeKind, children ...*node) *node {
	return newNode(node{kind: kind, children: children})
}

// getLiteral returns "" unless n is a sequence of single runes.
func (n *node) getLiteral() string {
	var literal []rune
	for _, child := range n.children {
		if len(child.set) != 1 || child.set[0].low != child.set[0].high {
			return ""
		}
		literal = append(literal, child.set[0].low)
	}
	return string(literal)
}

// flagSet has one bit for each letter of flagLetters.
type flagSet uint8

const flagLetters = "imsduxUc"

const (
	ignoresCase flagSet = 1 << iota
	multiline
	dotAll
	unixLines
	unicodeCase
	comments
	unicodeClasses
	canonicalEquivalence
)
