package javaregex

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// parseEscape parses what follows a backslash outside a character class.
func (p *parser) parseEscape() *node {
	r := p.readRaw()
	if index := strings.IndexRune(assertionLetters, r); index >= 0 {
		if r == 'b' && p.peekRaw(0) == '{' && p.peekRaw(1) == 'g' {
			p.setError(UnsupportedError(`\b{g}`))
		}
		return p.newAssertionNode(assertion(index))
	}
	switch {
	case '1' <= r && r <= '9':
		group := int(r - '0')
		for digit := getDigitValue(p.peekRune(), 10); digit >= 0 && group*10+digit <= p.groupCount; digit = getDigitValue(p.peekRune(), 10) {
			group = group*10 + digit
			p.readRune()
		}
		return newNode(node{kind: backreferenceNode, group: group, flags: p.flags})
	case r == 'k' && p.consumeRune('<'):
		name := p.parseGroupName()
		if p.groupNumbers[name] == 0 {
			p.setSyntaxError("unknown group name %s", name)
		}
		return newNode(node{kind: backreferenceNode, group: p.groupNumbers[name], flags: p.flags})
	case r == 'R':
		crlf := newParentNode(sequenceNode, newSetNode(parseRanges("\r\r")), newSetNode(parseRanges("\n\n")))
		lineBreak := newParentNode(alternationNode, crlf, newSetNode(parseRanges(verticalSpaceRanges)))
		lineBreak.hasChoice = false // as Java analyses it
		return lineBreak
	case r == 'X':
		p.setError(UnsupportedError(`\X`))
		return nil
	}
	if set, ok := p.parseSetEscape(r); ok {
		return newSetNode(set)
	}
	r = p.parseRuneEscape(r)
	return newSetNode(p.flags.newFoldedSet(r, r))
}

// parseSetEscape returns false, and consumes nothing, unless letter starts an escape such as \d or \p{L}.
func (p *parser) parseSetEscape(letter rune) (set runeSet, ok bool) {
	if !isASCIILetter(letter) {
		return nil, false
	}
	switch unicode.ToLower(letter) {
	case 'd':
		set, _ = p.flags.findProperty("Digit")
	case 's':
		set, _ = p.flags.findProperty("Space")
	case 'w':
		set = p.flags.getWordSet()
	case 'h':
		set = parseRanges(horizontalSpaceRanges)
	case 'v':
		set = parseRanges(verticalSpaceRanges)
	case 'p':
		set = p.parseProperty()
	default:
		return nil, false
	}
	if unicode.IsUpper(letter) {
		set = negateSet(set)
	}
	return set, true
}

func (p *parser) parseProperty() runeSet {
	name := []rune{p.readRune()}
	if name[0] == '{' {
		for name = nil; !p.consumeRune('}') && p.err == nil; name = append(name, p.readRune()) {
			if len(p.rest) == 0 {
				p.setSyntaxError(`unclosed \p{`)
			}
		}
	}
	set, err := p.flags.findProperty(string(name))
	if err != nil {
		p.setError(err)
	}
	return set
}

// parseRuneEscape parses an escape that denotes one character. letter is the rune after the backslash.
func (p *parser) parseRuneEscape(letter rune) rune {
	if index := strings.IndexRune("aefnrt", letter); index >= 0 {
		return rune("\a\x1b\f\n\r\t"[index])
	}
	switch {
	case letter == '0':
		maxDigitCount := 3
		if p.peekRune() > '3' {
			maxDigitCount = 2
		}
		return p.parseCodePoint(8, 1, maxDigitCount)
	case letter == 'x' && p.consumeRune('{'):
		r := p.parseCodePoint(16, 1, unbounded)
		if !p.consumeRune('}') {
			p.setSyntaxError(`unclosed \x{`)
		}
		return r
	case letter == 'x':
		return p.parseCodePoint(16, 2, 2)
	case letter == 'u':
		return p.parseUTF16Escape()
	case letter == 'c' && len(p.rest) > 0:
		return p.readRaw() ^ 0x40
	case letter == 'N' && p.peekRune() == '{':
		p.setError(UnsupportedError(`\N{name}`))
	case letter == endOfPattern:
		p.setSyntaxError(`expected a character after the final \`)
	case isASCIILetter(letter) || getDigitValue(letter, 10) >= 0:
		p.setSyntaxError(`invalid escape \%c`, letter)
	}
	return letter
}

func (p *parser) parseCodePoint(base, minDigitCount, maxDigitCount int) rune {
	n, digitCount := p.parseNumber(base, maxDigitCount)
	if digitCount < minDigitCount || n > unicode.MaxRune {
		p.setSyntaxError("expected a code point of at least %d digits in base %d", minDigitCount, base)
		return 0
	}
	return rune(n)
}

// parseUTF16Escape parses the digits of \uXXXX, and a second escape if the two form a surrogate pair.
func (p *parser) parseUTF16Escape() rune {
	r := p.parseCodePoint(16, 4, 4)
	if rest := p.rest; utf16.IsSurrogate(r) && p.peekRaw(0) == '\\' && p.peekRaw(1) == 'u' {
		p.rest = rest[2:]
		if pair := utf16.DecodeRune(r, p.parseCodePoint(16, 4, 4)); pair != unicode.ReplacementChar || p.err != nil {
			return pair
		}
		p.rest = rest
	}
	return r
}
