// Package javaregex implements the regular expressions of java.util.regex.
//
// An expression is translated to package regexp, which runs in linear time. A backtracking matcher with a step limit
// runs the expressions and inputs for which no translation is exact.
package javaregex

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"
)

// ErrStepLimit is the error of a search that needs more than [MaxSteps] steps.
var ErrStepLimit = errors.New("step limit exceeded")

// SyntaxError describes an expression that Java rejects.
type SyntaxError string

func (e SyntaxError) Error() string { return string(e) }

// UnsupportedError names a construct that Java may accept and this package does not implement.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) + " is not supported" }

// Regex is a compiled expression. It is safe for concurrent use.
type Regex struct {
	// GroupCount is the number of capture groups, and GroupNumbers maps their names to their numbers.
	GroupCount   int
	GroupNumbers map[string]int
	// CanMatchEmpty is false if no match is empty, and CanMatchText is false if every match is.
	CanMatchEmpty, CanMatchText bool
	// Literal is the only text that the expression matches, in any context, or "" if there is no such text.
	Literal string

	program  *program
	features featureSet
	// unanchored and anchored are nil if the expression has no translation.
	unanchored, anchored *regexp.Regexp
}

// Compile parses pattern. An error is a [SyntaxError] or an [UnsupportedError].
func Compile(pattern string) (*Regex, error) {
	p := newParser(pattern)
	root := p.parsePattern()
	if p.err != nil {
		return nil, p.err
	}
	re := &Regex{
		GroupCount: p.groupCount, GroupNumbers: p.groupNumbers, CanMatchEmpty: root.minLength == 0, CanMatchText: root.maxLength > 0,
		Literal: root.getLiteral(), program: compileProgram(root, p.groupCount),
	}
	var t translator
	t.writeNode(root)
	if re.features = t.features; re.features&needsBacktracking == 0 {
		// Package regexp rejects large repeat counts, which the backtracking matcher then runs.
		if re.anchored, _ = regexp.Compile(`\A(?:` + t.String() + `)\z`); re.anchored != nil {
			re.unanchored, _ = regexp.Compile(t.String())
		}
	}
	return re, nil
}

// TranslateApproximately returns pattern in the syntax of package regexp, without its lookarounds and backreferences.
// It returns "" for an invalid pattern.
func TranslateApproximately(pattern string) string {
	p, t := newParser(pattern), translator{}
	if root := p.parsePattern(); p.err == nil {
		t.writeNode(root)
	}
	return t.String()
}

// isTranslationExact reports whether the translation matches s if and only if Java does.
func (re *Regex) isTranslationExact(s string) bool {
	switch {
	case re.unanchored == nil:
		return false
	case re.features&hasLineAnchor != 0 && (s == "" || strings.ContainsFunc(s, isLineTerminator)):
		return false
	}
	return re.features&hasWordBoundary == 0 || !strings.ContainsFunc(s, isNonSpacingMark)
}

// MatchAll reports whether the expression matches all of s.
func (re *Regex) MatchAll(s string) (bool, error) {
	if re.isTranslationExact(s) {
		return re.anchored.MatchString(s), nil
	}
	m := newMatcher(re.program, s)
	_, ok := m.runProgram(0, 0, len(s))
	return ok && m.err == nil, m.err
}

// MatchSubstring reports whether the expression matches a substring of s.
func (re *Regex) MatchSubstring(s string) (bool, error) {
	if re.isTranslationExact(s) {
		return re.unanchored.MatchString(s), nil
	}
	matches, err := re.FindMatches(s, 1)
	return matches != nil, err
}

// FindMatches returns the first maxCount matches, or all if maxCount is negative, in the format of
// [regexp.Regexp.FindAllStringSubmatchIndex]. Unlike that method, it includes an empty match that is adjacent to the previous match.
func (re *Regex) FindMatches(s string, maxCount int) (matches [][]int, err error) {
	if re.isTranslationExact(s) && re.features&hasEmptyIteration == 0 && (maxCount == 1 || !re.CanMatchEmpty) {
		return re.unanchored.FindAllStringSubmatchIndex(s, maxCount), nil
	}
	m := newMatcher(re.program, s)
	for start := 0; start <= len(s) && len(matches) != maxCount; {
		end, ok := m.runProgram(0, start, anyEnd)
		if m.err != nil {
			return nil, m.err
		}
		if ok {
			matches = append(matches, m.takeMatch(start, end))
		}
		if ok && end > start {
			start = end
		} else {
			_, size := utf8.DecodeRuneInString(s[start:])
			start += max(size, 1)
		}
	}
	return matches, nil
}
