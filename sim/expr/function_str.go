package expr

import (
	"strings"

	"github.com/windowsim/windowsim/sim/expr/internal/javatext"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var (
	nonNullS     = stringS.withFlags(nonNull)
	printedS     = nonNullS.withCoercion(coerceToString)
	segmentIndex = parameter{name: "i", types: intType, flags: nonNull, role: ArgumentSegmentIndex}
)

// strFunctions defines the functions of the str namespace.
var strFunctions = []Function{
	{
		Name: "str:concat", parameters: parameterList{scalarA.withCoercion(coerceToScalar), scalarB.withCoercion(coerceToScalar).withFlags(variadic)},
		resultType: value.String, resultRole: ResultOpaque, build: buildConcat,
		doc: "the arguments converted to strings and concatenated. Nulls are omitted",
	},
	{
		Name: "str:fillTemplate", parameters: parameterList{newLiteralParameter("text"), scalarA.withCoercion(coerceToScalar).withFlags(variadic)},
		resultType: value.String, resultRole: ResultOpaque, build: buildFillTemplate,
		doc: "`text` with `{{1}}` replaced by `a`, `{{2}}` by the next argument, and so on. `text` is split at every `{{` and `}}`, and each second field must be an argument's number, with optional spaces. For a null argument, that field is inserted",
	},
	{
		Name: "str:length", parameters: parameterList{printedS},
		resultType: value.Int, resultRole: ResultLength, build: buildLength,
		doc: "the number of code points in `s`",
	},
	{
		Name: "str:lower", parameters: parameterList{printedS},
		resultType: value.String, build: newCaseBuilder(strings.ToLower, javatext.ConvertToLower),
		doc: "`s` in lower case",
	},
	{
		Name: "str:upper", parameters: parameterList{printedS},
		resultType: value.String, build: newCaseBuilder(strings.ToUpper, javatext.ConvertToUpper),
		doc: "`s` in upper case",
	},
	{
		Name: "str:trim", parameters: parameterList{printedS},
		resultType: value.String, build: buildTrim,
		doc: "`s` without leading and trailing spaces and control characters (U+0000 to U+0020)",
	},
	{
		Name: "str:contains", parameters: parameterList{stringS.withRole(ArgumentSearchText), stringT.withRole(ArgumentSearchText).withFlags(nonNull)},
		resultType: value.Bool, build: buildContains,
		doc: "whether `t` is a substring of `s`",
	},
	{
		Name: "str:equalsIgnoreCase", parameters: parameterList{nonNullS.withRole(ArgumentComparand), stringT.withRole(ArgumentComparand)},
		resultType: value.Bool, build: buildEqualsIgnoreCase,
		doc: "whether `s` equals `t`, ignoring case",
	},
	{
		Name: "str:substr", parameters: parameterList{nonNullS, segmentIndex, intN.withRole(ArgumentSegmentLength).withFlags(nonNull | optional)},
		resultType: value.String, traits: CanFault, build: buildSubstring,
		doc: "`n` code points from the zero-based index `i`, or the rest of `s` if `n` is omitted. A range outside `s` is a fault",
	},
	{
		Name: "str:substr", parameters: parameterList{nonNullS, regexLiteral, intN.withFlags(nonNull | optional)},
		resultType: value.String, build: buildRegexSubstring,
		doc: "the first match, or its capture group `n`; `''` if there is no match. A group that did not participate is null, and a nonexistent group is a fault",
	},
	{
		Name: "str:split", parameters: parameterList{nonNullS, regexLiteral.withRole(ArgumentSeparator), segmentIndex},
		resultType: value.String, traits: CanFault, build: buildSplit,
		doc: "the field at the zero-based index `i`, after splitting `s` at each match. Trailing empty fields are dropped. An index out of range is a fault",
	},
	{
		Name: "str:replaceAll", parameters: parameterList{nonNullS, regexLiteral, newLiteralParameter("text")},
		resultType: value.String, build: buildReplaceAll,
		doc: "`s` with each match replaced by `text`, in which `$1` or `${name}` inserts a capture group and `\\$` is a dollar sign",
	},
}

// maxStringBytes limits the size of a string that a function builds.
// Without it, a query cycle that doubles a string would exhaust memory in a few dozen iterations.
var maxStringBytes = 4 << 20

// stackBufferBytes is the initial capacity of a buffer for building a string, which stays on the stack.
const stackBufferBytes = 128

// finishString returns buffer as a string value, or records an error if it exceeds maxStringBytes.
func (c *callSite) finishString(env *Env, buffer []byte) value.Value {
	if len(buffer) <= maxStringBytes {
		return value.OfString(string(buffer))
	}
	env.raiseLimitError(c.syntax.Pos, "%s result exceeds the string size limit of %s", c.Name, source.FormatByteSize(maxStringBytes))
	return value.Value{}
}

func buildConcat(c *callSite) (evaluator, error) {
	args := listEvaluators(c.args)
	return func(env *Env) value.Value {
		buffer := make([]byte, 0, stackBufferBytes)
		for _, arg := range args {
			if v := arg(env); !v.IsNull() && len(buffer) <= maxStringBytes {
				buffer = v.AppendText(buffer)
			}
		}
		return c.finishString(env, buffer)
	}, nil
}

func buildFillTemplate(c *callSite) (evaluator, error) {
	segments, err := c.parseTemplate()
	if err != nil {
		return nil, err
	}
	args := listEvaluators(c.args)
	return func(env *Env) value.Value {
		values := make([]value.Value, 0, 8)
		for _, arg := range args {
			values = append(values, arg(env))
		}
		buffer := make([]byte, 0, stackBufferBytes)
		for _, p := range segments {
			if len(buffer) > maxStringBytes {
				break
			}
			if p.number == literalSegment || values[p.number].IsNull() {
				buffer = append(buffer, p.text...)
			} else {
				buffer = values[p.number].AppendText(buffer)
			}
		}
		return c.finishString(env, buffer)
	}, nil
}

func (c *callSite) newStringMapper(f func(string) string) evaluator {
	return c.newUnaryEvaluator(0, func(_ *Env, s value.Value) value.Value { return value.OfString(f(s.Str())) })
}

func buildTrim(c *callSite) (evaluator, error) { return c.newStringMapper(trimWhitespace), nil }

func newCaseBuilder(mapRunes, mapWithSpecialCasing func(string) string) builder {
	return func(c *callSite) (evaluator, error) {
		return c.addVariant(deviation.SpecialCasing).newSelector(c.newStringMapper(mapRunes), c.newStringMapper(mapWithSpecialCasing)), nil
	}
}

func (c *callSite) newStringPredicate(predicate func(s, t string) bool) evaluator {
	return c.newBinaryEvaluator(1, func(_ *Env, s, t value.Value) value.Value { return value.OfBool(predicate(s.Str(), t.Str())) })
}

func buildContains(c *callSite) (evaluator, error) {
	return c.newStringPredicate(strings.Contains), nil
}

func buildEqualsIgnoreCase(c *callSite) (evaluator, error) {
	return c.addVariant(deviation.SpecialCasing).newSelector(c.newStringPredicate(strings.EqualFold), c.newStringPredicate(javatext.IsEqualIgnoringCase)), nil
}
