package javaregex

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// The expected values in this file are those of Java 25.
func TestFindMatches(t *testing.T) {
	for _, c := range []struct{ pattern, input, expected string }{
		{`\p{Punct}`, "$é+", "[[0 1] [3 4]]"},
		{`[a-z&&[^aeiou]]+`, "abcde", "[[1 4]]"},
		{`[^a[b]]`, "abc", "[[2 3]]"},
		{`[[:digit:]]`, "1d", "[[1 2]]"},
		{`[]a-]+`, "]-a", "[[0 3]]"},
		{`\s\h\R`, "\v\u00a0\r\n", "[[0 5]]"},
		{`k$`, "k\r\n", "[[0 1]]"},
		{`k$`, "k\n\n", "[]"},
		{`(?m)^`, "a\r\nb\n", "[[0 0] [3 3]]"},
		{`(?d).+`, "a\r\n", "[[0 2]]"},
		{`.+`, "a\rb\u2028", "[[0 1] [2 3]]"},
		{`(?i)[ké]`, "KÉ\u212a", "[[0 1]]"},
		{`(?iu)[ké]`, "KÉ\u212a", "[[0 1] [1 3] [3 6]]"},
		{`(?U)\w+\b`, "é!", "[[0 2]]"},
		{`e\b`, "e\u0301 e", "[[4 5]]"},
		{"(?x) a b # c\n d", "abd", "[[0 3]]"},
		{`\Q.*\E+\0141\u00e9\x{41}\cJ`, ".**aéA\n", "[[0 8]]"},
		{`\uD83D\uDE00`, "😀", "[[0 4]]"},
		{`a*`, "ab", "[[0 1] [1 1] [2 2]]"},
		{`(a|)*`, "a", "[[0 1 1 1] [1 1 1 1]]"},
		{`(?<=\d{1,2})x(?!y)`, "x1xy2x", "[[5 6]]"},
		{`(?i)(?<c>.)\k<c>\1`, "baAa", "[[1 4 1 2]]"},
		{`a++a|(?>b|bc)d`, "aa bcd", "[]"},
		{`\Ga`, "aaba", "[[0 1] [1 2]]"},
		{`a{1001}`, strings.Repeat("a", 1002), "[[0 1001]]"},
	} {
		re, err := Compile(c.pattern)
		if err != nil {
			t.Fatalf("%s: %v", c.pattern, err)
		}
		for _, engine := range []string{"default", "backtracking"} {
			matches, err := re.FindMatches(c.input, -1)
			if isFound, _ := re.MatchSubstring(c.input); fmt.Sprint(matches) != c.expected || isFound != (matches != nil) || err != nil {
				t.Errorf("%s in %q, %s engine: expected %s, got %v, %t, %v", c.pattern, c.input, engine, c.expected, matches, isFound, err)
			}
			re.unanchored = nil
		}
	}
}

func TestRejectedPatterns(t *testing.T) {
	for _, pattern := range strings.Fields(`{name} [[\]] a{,2} a{2,1} a** (a a) [] [b-a] \y \8\ [\b] \08 \x4 (?P<n>a) (?<n>a)(?<n>b) \k<n> \p{Greek} (?<=(a|b)*) (?<=\1)`) {
		if _, err := Compile(pattern); !errors.As(err, new(SyntaxError)) {
			t.Errorf("%s: expected a syntax error, got %v", pattern, err)
		}
	}
	for _, pattern := range []string{`\X`, `\N{DIGIT ONE}`, `\p{InGreek}`, `[a&&]`, `(?c)a`, strings.Repeat("(", maxDepth+1)} {
		if _, err := Compile(pattern); !errors.As(err, new(UnsupportedError)) {
			t.Errorf("%s: expected an unsupported construct, got %v", pattern, err)
		}
	}
}

func TestStepLimitAppliesOnlyToBacktracking(t *testing.T) {
	for pattern, expected := range map[string]error{`(a*)*b`: nil, `(a*)*\1b`: ErrStepLimit} {
		re, _ := Compile(pattern)
		if isMatch, err := re.MatchAll(strings.Repeat("a", 50)); isMatch || !errors.Is(err, expected) {
			t.Errorf("%s: expected false and %v, got %t and %v", pattern, expected, isMatch, err)
		}
	}
}
