package javaregex

import (
	"fmt"
	"strings"
)

const endOfPattern rune = -1

const maxDepth = 200

// parser is a recursive descent parser. After an error, it reads only endOfPattern.
type parser struct {
	rest         []rune
	flags        flagSet
	depth        int
	groupCount   int
	groupNumbers map[string]int
	err          error
}

// newParser replaces each character between \Q and \E with an escape sequence.
func newParser(pattern string) *parser {
	var unquoted strings.Builder
	for {
		before, after, found := strings.Cut(pattern, `\`)
		unquoted.WriteString(before)
		switch {
		case !found:
			return &parser{rest: []rune(unquoted.String()), groupNumbers: map[string]int{}}
		case strings.HasPrefix(after, "Q"):
			var quoted string
			quoted, pattern, _ = strings.Cut(after[1:], `\E`)
			for _, r := range quoted {
				fmt.Fprintf(&unquoted, `\x{%x}`, r)
			}
		default:
			size := min(1, len(after))
			unquoted.WriteString(`\` + after[:size])
			pattern = after[size:]
		}
	}
}

func (p *parser) setError(err error) {
	if p.err == nil {
		p.err, p.rest = err, nil
	}
}

func (p *parser) setSyntaxError(format string, args ...any) {
	p.setError(SyntaxError(fmt.Sprintf(format, args...)))
}

// peekRaw returns the rune at offset, without skipping comments.
func (p *parser) peekRaw(offset int) rune {
	if offset >= len(p.rest) {
		return endOfPattern
	}
	return p.rest[offset]
}

func (p *parser) readRaw() rune {
	r := p.peekRaw(0)
	p.rest = p.rest[min(1, len(p.rest)):]
	return r
}

// peekRune returns the next rune. Under the x flag, it first skips whitespace and comments.
func (p *parser) peekRune() rune {
	for inComment := false; p.flags&comments != 0 && len(p.rest) > 0; p.readRaw() {
		r := p.rest[0]
		inComment = r == '#' || inComment && !p.flags.isLineTerminator(r)
		if !inComment && r != ' ' && (r < '\t' || r > '\r') {
			break
		}
	}
	return p.peekRaw(0)
}

func (p *parser) readRune() rune {
	p.peekRune()
	return p.readRaw()
}

func (p *parser) consumeRune(expected rune) bool {
	return p.peekRune() == expected && p.readRaw() == expected
}

// enterNesting must be followed by a decrement of depth.
func (p *parser) enterNesting() {
	if p.depth++; p.depth > maxDepth {
		p.setError(UnsupportedError(fmt.Sprintf("nesting deeper than %d levels", maxDepth)))
	}
}

func (p *parser) parsePattern() *node {
	root := p.parseAlternation()
	if len(p.rest) > 0 {
		p.setSyntaxError("unmatched )")
	}
	return root
}

func (p *parser) parseAlternation() *node {
	branches := []*node{p.parseSequence()}
	for p.consumeRune('|') {
		branches = append(branches, p.parseSequence())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return newParentNode(alternationNode, branches...)
}

func (p *parser) parseSequence() *node {
	var items []*node
	for r := p.peekRune(); r != endOfPattern && r != '|' && r != ')'; r = p.peekRune() {
		if atom := p.parseAtom(); atom != nil {
			items = append(items, p.parseQuantifier(atom))
		}
	}
	return newParentNode(sequenceNode, items...)
}

// parseAtom returns nil for a group that only sets flags, and after an error.
func (p *parser) parseAtom() *node {
	if p.peekRune() == '{' { // Java applies the quantifier to the empty string
		return newParentNode(sequenceNode)
	}
	switch r := p.readRune(); r {
	case '(':
		return p.parseGroup()
	case '[':
		return newSetNode(p.parseClass())
	case '\\':
		return p.parseEscape()
	case '^':
		return p.newAssertionNode(lineStart)
	case '$':
		return p.newAssertionNode(lineEnd)
	case '.':
		return newSetNode(p.flags.getDotSet())
	case '?', '*', '+':
		p.setSyntaxError(`%c has nothing to repeat; for the character, write \%[1]c`, r)
		return nil
	default:
		return newSetNode(p.flags.newFoldedSet(r, r))
	}
}

func (p *parser) newAssertionNode(a assertion) *node {
	if a == lineStart && p.flags&multiline == 0 {
		a = inputStart
	} else if a == lineEnd && p.flags&multiline == 0 {
		a = lastLineEnd
	}
	return newNode(node{kind: assertionNode, assertion: a, flags: p.flags})
}

func (p *parser) parseQuantifier(atom *node) *node {
	repeat := node{kind: repeatNode, children: []*node{atom}, maxCount: unbounded}
	switch {
	case p.consumeRune('?'):
		repeat.maxCount = 1
	case p.consumeRune('+'):
		repeat.minCount = 1
	case p.consumeRune('{'):
		repeat.minCount, repeat.maxCount = p.parseCounts()
	case !p.consumeRune('*'):
		return atom
	}
	if atom.kind == alternationNode { // Java does not backtrack into a repeated \R
		repeat.children[0] = newParentNode(atomicNode, atom)
	}
	if repeat.isLazy = p.consumeRune('?'); !repeat.isLazy && p.consumeRune('+') {
		repeat.children[0] = newParentNode(atomicNode, atom) // a possessive quantifier does not backtrack into an iteration either
		return newParentNode(atomicNode, newNode(repeat))
	}
	return newNode(repeat)
}

func (p *parser) parseCounts() (minCount, maxCount int) {
	if getDigitValue(p.peekRaw(0), 10) < 0 {
		p.setSyntaxError(`expected a repeat count after {; for the character, write \{`)
	}
	minCount, _ = p.parseNumber(10, unbounded)
	maxCount = minCount
	if p.consumeRune(',') {
		var digitCount int
		if maxCount, digitCount = p.parseNumber(10, unbounded); digitCount == 0 {
			maxCount = unbounded
		}
	}
	if !p.consumeRune('}') || maxCount < minCount {
		p.setSyntaxError("expected {n}, {n,} or {n,m} with n at most m")
	}
	return minCount, maxCount
}

func (p *parser) parseNumber(base, maxDigitCount int) (n, digitCount int) {
	for ; digitCount < maxDigitCount && getDigitValue(p.peekRune(), base) >= 0; digitCount++ {
		next := int64(n)*int64(base) + int64(getDigitValue(p.readRune(), base))
		if n = int(next); next > unbounded {
			p.setSyntaxError("a number exceeds %d", unbounded)
		}
	}
	return n, digitCount
}

// getDigitValue returns -1 if r is not a digit in base.
func getDigitValue(r rune, base int) int {
	return max(strings.IndexRune("0123456789abcdef"[:base], r), strings.IndexRune("0123456789ABCDEF"[:base], r))
}

func (p *parser) parseGroup() *node {
	outerFlags, group := p.flags, node{kind: captureNode}
	if p.consumeRune('?') {
		switch {
		case p.consumeRune('>'):
			group.kind = atomicNode
		case p.peekRune() == '=' || p.peekRune() == '!':
			group.kind, group.isNegated = lookaheadNode, p.readRune() == '!'
		case !p.consumeRune('<'):
			if group.kind = sequenceNode; !p.parseFlags() {
				return nil
			}
		case strings.ContainsRune("=!", p.peekRune()): // after the <
			group.kind, group.isNegated = lookbehindNode, p.readRune() == '!'
		default:
			name := p.parseGroupName()
			if p.groupNumbers[name] != 0 {
				p.setSyntaxError("duplicate group name %s", name)
			}
			p.groupNumbers[name] = p.groupCount + 1
		}
	}
	if group.kind == captureNode {
		p.groupCount++
		group.group = p.groupCount
	}
	p.enterNesting()
	group.children = []*node{p.parseAlternation()}
	p.depth--
	if !p.consumeRune(')') {
		p.setSyntaxError("unclosed (")
	}
	if group.kind == lookbehindNode && group.children[0].isUnmeasurable {
		p.setSyntaxError("a lookbehind has no maximum length")
	}
	p.flags = outerFlags
	return newNode(group)
}

// parseFlags parses the rest of (?flags) or (?flags:, and reports whether a group body follows.
func (p *parser) parseFlags() (hasBody bool) {
	for isClearing := false; ; {
		r := p.readRune()
		index := strings.IndexRune(flagLetters, r)
		switch {
		case r == ')' || r == ':':
			if p.flags&canonicalEquivalence != 0 {
				p.setError(UnsupportedError("the flag c"))
			}
			return r == ':'
		case r == '-' && !isClearing:
			isClearing = true
			continue
		case index < 0:
			p.setSyntaxError("expected :, =, !, >, < or a flag (i, m, s, d, u, x, U) after (?")
			return false
		}
		changed := flagSet(1) << index
		if changed == unicodeClasses {
			changed |= unicodeCase
		}
		if p.flags |= changed; isClearing {
			p.flags &^= changed
		}
	}
}

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// parseGroupName parses the rest of <name>.
func (p *parser) parseGroupName() string {
	var name []rune
	for isASCIILetter(p.peekRune()) || name != nil && getDigitValue(p.peekRune(), 10) >= 0 {
		name = append(name, p.readRune())
	}
	if name == nil || !p.consumeRune('>') {
		p.setSyntaxError("expected a group name of ASCII letters and digits, and then >")
	}
	return string(name)
}
