package generate

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window/value"
)

// maxStringLength limits a string that is generated to match a call.
const maxStringLength = 1000

// generateMatchingString returns a string that satisfies the constant comparand or regular expression among args.
func generateMatchingString(call *expr.Expr, args []term) (string, bool) {
	i := slices.IndexFunc(args, func(arg term) bool { return arg.constant.Type() == value.String })
	if i < 0 {
		return "", false
	}
	switch text := args[i].constant.Str(); call.GetArgumentRole(i) {
	case expr.ArgumentComparand, expr.ArgumentSearchText:
		return text, true
	case expr.ArgumentRegex, expr.ArgumentSeparator:
		return generateRegexMatch(text), true
	default:
		return "", false
	}
}

func generateStringOfLength(n int) string { return strings.Repeat("abcdefghij", n/10+1)[:n] }

// generateRegexMatch returns a short string that pattern matches, unless pattern has anchors in unusual positions.
func generateRegexMatch(pattern string) string {
	parsed, err := syntax.Parse(expr.TranslateRegex(pattern), syntax.Perl)
	if err != nil {
		return ""
	}
	return string(appendMatch(nil, parsed))
}

func appendMatch(text []rune, re *syntax.Regexp) []rune {
	switch re.Op {
	case syntax.OpLiteral:
		return append(text, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(text, 'a')
	case syntax.OpCharClass:
		return append(text, pickReadableRune(re.Rune))
	case syntax.OpConcat:
		for _, child := range re.Sub {
			text = appendMatch(text, child)
		}
	case syntax.OpRepeat:
		for i := 0; i < re.Min && len(text) < maxStringLength; i++ {
			text = appendMatch(text, re.Sub[0])
		}
	case syntax.OpCapture, syntax.OpAlternate, syntax.OpPlus, syntax.OpStar:
		return appendMatch(text, re.Sub[0])
	}
	return text
}

// pickReadableRune prefers a readable rune of class, which consists of pairs of inclusive bounds.
func pickReadableRune(class []rune) rune {
	for _, r := range "a1A " {
		for i := 0; i < len(class); i += 2 {
			if class[i] <= r && r <= class[i+1] {
				return r
			}
		}
	}
	if len(class) == 0 {
		return unicode.ReplacementChar
	}
	return class[0]
}
