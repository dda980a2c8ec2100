package expr

import (
	"errors"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr/internal/javaregex"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var regexLiteral = newLiteralParameter("regex").withRole(ArgumentRegex)

// regexFunctions defines the functions of the regex namespace.
var regexFunctions = []Function{
	{
		Name: "regex:matches", parameters: parameterList{regexLiteral, stringS},
		resultType: value.Bool, build: newRegexPredicateBuilder((*javaregex.Regex).MatchAll),
		doc: "whether `regex` matches all of `s`",
	},
	{
		Name: "regex:find", parameters: parameterList{regexLiteral, stringS.withRole(ArgumentSearchText)},
		resultType: value.Bool, build: newRegexPredicateBuilder((*javaregex.Regex).MatchSubstring),
		doc: "whether `regex` matches a substring of `s`",
	},
}

// TranslateRegex approximates a regular expression argument in the syntax of package regexp.
func TranslateRegex(pattern string) string { return javaregex.TranslateApproximately(pattern) }

// regexArgument is a compiled regular expression argument of a call.
type regexArgument struct {
	*javaregex.Regex
	call *callSite
}

// compileRegex compiles the literal argument i.
func (c *callSite) compileRegex(i int) (regexArgument, error) {
	re, err := javaregex.Compile(c.getStringLiteral(i))
	if _, ok := errors.AsType[javaregex.UnsupportedError](err); ok {
		return regexArgument{}, &source.UnsupportedError{
			Pos:     c.args[i].Syntax.GetStart(),
			Message: "regular expressions such as " + formatTruncated(c.args[i].Eval(nil)) + " are not supported",
			Fix:     err.Error(),
		}
	} else if err != nil {
		return regexArgument{}, c.newArgumentError(i, "Java rejects %s: %v", formatTruncated(c.args[i].Eval(nil)), err)
	}
	return regexArgument{re, c}, nil
}

// checkStepLimit ends the run if err, the error of a search in s, is not nil.
func (re regexArgument) checkStepLimit(env *Env, s string, err error) {
	if err != nil {
		env.raiseLimitError(re.call.syntax.Pos, "%s exceeds the limit of %d backtracking steps on %s",
			re.call.Name, javaregex.MaxSteps, formatTruncated(value.OfString(s)))
	}
}

func (re regexArgument) findMatches(env *Env, s string, maxCount int) [][]int {
	matches, err := re.FindMatches(s, maxCount)
	re.checkStepLimit(env, s, err)
	return matches
}

// newMatchFinder returns a function that finds all matches. It omits an empty match
// that is adjacent to the previous match, unless the variant is enabled.
func (re regexArgument) newMatchFinder() func(env *Env, s string) [][]int {
	if !re.CanMatchEmpty || !re.CanMatchText {
		return func(env *Env, s string) [][]int { return re.findMatches(env, s, -1) }
	}
	keepsAdjacent := re.call.addVariant(deviation.AdjacentEmptyMatch)
	return func(env *Env, s string) [][]int {
		matches, previousEnd := re.findMatches(env, s, -1), -1
		if keepsAdjacent.isEnabled(env) {
			return matches
		}
		return slices.DeleteFunc(matches, func(match []int) (isAdjacent bool) {
			isAdjacent, previousEnd = match[1] == previousEnd, match[1]
			return isAdjacent
		})
	}
}

func newRegexPredicateBuilder(predicate func(*javaregex.Regex, string) (bool, error)) builder {
	return func(c *callSite) (evaluator, error) {
		re, err := c.compileRegex(0)
		return c.newUnaryEvaluator(1, func(env *Env, s value.Value) value.Value {
			isMatch, err := predicate(re.Regex, s.Str())
			re.checkStepLimit(env, s.Str(), err)
			return value.OfBool(isMatch)
		}), err
	}
}

func buildRegexSubstring(c *callSite) (evaluator, error) {
	re, err := c.compileRegex(1)
	if err != nil {
		return nil, err
	}
	hasGroup := func(n value.Value) bool { return 0 <= n.Int() && n.Int() <= int64(re.GroupCount) }
	findGroup := func(env *Env, s, n value.Value) value.Value {
		switch matches := re.findMatches(env, s.Str(), 1); {
		case matches == nil:
			return value.OfString("")
		case !hasGroup(n):
			return c.raiseFault(env, 2, "expected a group number from 0 to %d, got %s (s is %s)", re.GroupCount, n, formatTruncated(s))
		default:
			return getCaptureGroup(s.Str(), matches[0], int(n.Int()))
		}
	}
	if len(c.args) == 2 {
		return c.newUnaryEvaluator(0, func(env *Env, s value.Value) value.Value { return findGroup(env, s, value.OfInt(0)) }), nil
	}
	if !c.isNonNullConstant(2) || !hasGroup(c.args[2].Eval(nil)) {
		c.traits |= CanFault
	}
	return c.newBinaryEvaluator(2, findGroup), nil
}

// getCaptureGroup returns null if group n did not participate in the match.
func getCaptureGroup(s string, match []int, n int) value.Value {
	if match[2*n] < 0 {
		return value.Value{}
	}
	return value.OfString(s[match[2*n]:match[2*n+1]])
}

func buildSplit(c *callSite) (evaluator, error) {
	re, err := c.compileRegex(1)
	if err != nil {
		return nil, err
	}
	findMatches := re.newMatchFinder()
	splitString := func(env *Env, s string) (fields []string) {
		from := 0
		for _, match := range findMatches(env, s) {
			if match[1] > 0 { // an empty match at the start makes no field
				fields, from = append(fields, s[from:match[0]]), match[1]
			}
		}
		return append(fields, s[from:])
	}
	if separator := re.Literal; separator != "" {
		splitString = func(_ *Env, s string) []string { return strings.Split(s, separator) }
	}
	return c.newBinaryEvaluator(2, func(env *Env, s, i value.Value) value.Value {
		fields := []string{""}
		if s.Str() != "" {
			fields = dropTrailingEmptyFields(splitString(env, s.Str()))
		}
		if i.Int() < 0 || i.Int() >= int64(len(fields)) {
			return c.raiseFault(env, 2, "expected a non-negative index below the field count %d, got %s (s is %s)", len(fields), i, formatTruncated(s))
		}
		return value.OfString(fields[i.Int()])
	}), nil
}

func dropTrailingEmptyFields(fields []string) []string {
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

func buildReplaceAll(c *callSite) (evaluator, error) {
	re, err := c.compileRegex(1)
	if err != nil {
		return nil, err
	}
	segments, err := c.parseReplacement(2, re.Regex)
	if err != nil {
		return nil, err
	}
	findMatches := re.newMatchFinder()
	return c.newUnaryEvaluator(0, func(env *Env, v value.Value) value.Value {
		s, buffer, from := v.Str(), make([]byte, 0, stackBufferBytes), 0
		matches := findMatches(env, s)
		if matches == nil {
			return v
		}
		for _, match := range matches {
			buffer, from = append(buffer, s[from:match[0]]...), match[1]
			for _, p := range segments {
				if p.number != literalSegment {
					p.text = getCaptureGroup(s, match, p.number).Str()
				}
				if buffer = append(buffer, p.text...); len(buffer) > maxStringBytes {
					return c.finishString(env, buffer)
				}
			}
		}
		return c.finishString(env, append(buffer, s[from:]...))
	}), nil
}
