package javaregex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// assertion is a condition on a position. The first ones are in the order of assertionLetters.
type assertion uint8

const assertionLetters = "AzZbBG"

const (
	inputStart assertion = iota
	inputEnd
	lastLineEnd
	wordBoundary
	nonWordBoundary
	previousMatchEnd
	lineStart
	lineEnd
)

func isLineTerminator(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func (f flagSet) isLineTerminator(r rune) bool {
	return r == '\n' || f&unixLines == 0 && isLineTerminator(r)
}

func isNonSpacingMark(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.Mn, r) }

// testAssertion evaluates the assertion of in at the byte offset position.
func (m *matcher) testAssertion(in *instruction, position int) bool {
	before, after, flags := m.input[:position], m.input[position:], in.node.flags
	previous, previousSize := utf8.DecodeLastRuneInString(before)
	next, nextSize := utf8.DecodeRuneInString(after)
	isInsideCRLF := flags&unixLines == 0 && previous == '\r' && next == '\n'
	switch a := in.node.assertion; a {
	case inputStart:
		return before == ""
	case inputEnd:
		return after == ""
	case previousMatchEnd:
		return position == m.previousEnd
	case lineStart:
		return after != "" && (before == "" || flags.isLineTerminator(previous) && !isInsideCRLF)
	case lineEnd, lastLineEnd:
		isLastLine := len(after) == nextSize || flags&unixLines == 0 && after == "\r\n"
		return after == "" || flags.isLineTerminator(next) && !isInsideCRLF && (a == lineEnd || isLastLine)
	default:
		isBoundary := m.isWordRune(in.wordSet, previous, before[:position-previousSize]) != m.isWordRune(in.wordSet, next, before)
		return isBoundary == (a == wordBoundary)
	}
}

// isWordRune also accepts a mark that combines with a letter or digit in the text before r.
func (m *matcher) isWordRune(wordSet runeSet, r rune, before string) bool {
	if !isNonSpacingMark(r) {
		return wordSet.containsRune(r)
	}
	trimmed := strings.TrimRightFunc(before, isNonSpacingMark)
	m.remainingSteps -= len(before) - len(trimmed)
	base, _ := utf8.DecodeLastRuneInString(trimmed)
	return wordSet.containsRune(r) || unicode.IsLetter(base) || unicode.IsDigit(base)
}
