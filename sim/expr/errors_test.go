package expr

import (
	"errors"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

func TestLoadErrors(t *testing.T) {
	for text, expected := range iterateCases(`
		s + 1 => 3: +: expected two numbers, got string and int; to concatenate strings, write str:concat(a, b)
		s < 'a' => 3: <: expected two numbers, got string and string
		s == 1 => 3: ==: expected two numbers, two strings or two bools, got string and int; to parse a string as a number, write convert(a, 'double')
		boxed == boxed => 7: ==: expected two numbers, two strings or two bools, got object and object; cast the object first, as in cast(a, 'string')
		NOT i > 1 => 1: NOT: expected bool, got int; NOT binds tighter than a comparison: write NOT (a > 1)
		yes OR i => 8: each operand of OR must be bool, got int
		i IN T => 1: the condition before IN must be bool, got int
		max(T.id) == 1 IN T => 5: unknown name
		coalesc(i) => 1: unknown function coalesc; did you mean coalesce?
		upper(s) => 1: unknown function upper; did you mean str:upper?
		cuont() => 1: unknown function cuont; did you mean count?
		sum(s) => 1: expected sum(number), got sum(string)
		ifThenElse(yes, 1, 2L) => 1: no signature of ifThenElse accepts (bool, int, long); write ifThenElse(c bool, a any, b any), with values of the same type
		convert(i, s) => 1: no signature of convert accepts (int, string); write convert(a any, 'type'), with a string literal for each quoted parameter
		eventTimestamp(i) => 1: no signature of eventTimestamp accepts (int); write eventTimestamp()
		cast(i, 'object') => 9: cast argument type: expected int, long, float, double, bool or string, got 'object'
		convert(boxed, 'int') => 1: convert argument type: expected string for an object, got int; write cast(a, 'int')
		str:fillTemplate('{{2}}', s) => 18: str:fillTemplate argument text: expected a placeholder from {{1}} to {{1}}, got {{2}}
		str:fillTemplate('{{name}}', s) => 18: str:fillTemplate argument text: expected a placeholder from {{1}} to {{1}}, got {{name}}
		regex:find('{a}', s) => 12: regex:find argument regex: Java rejects '{a}': expected a repeat count after {; for the character, write \{
		time:dateFormat(l, 'YYYY') => 20: time:dateFormat argument to: YYYY is not a date field in production; the fields are G y M d D E w a H k K h m s S z Z; quote other letters, as in "yyyy-MM-dd'T'HH"
		str:replaceAll(s, 'a', '$1') => 24: str:replaceAll argument text: expected a group number from 0 to 0, got 1
		str:replaceAll(s, 'a', '$') => 24: str:replaceAll argument text: expected a group number after $; for a dollar sign, write \$
		str:replaceAll(s, 'a', '\') => 24: str:replaceAll argument text: expected a character after the final \; for a backslash, write \\
		time:date(s, "yyyy'T") => 14: time:date argument pattern: unterminated quote in the date pattern
		time:extract(l, 'days') => 17: time:extract argument unit: unknown unit 'days'; did you mean DAY?; expected one of SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER, YEAR`) {
		_, err := compileSource(text, newScope())
		if _, ok := errors.AsType[*source.Error](err); !ok || err.Error() != "app.sql:1:"+expected {
			t.Errorf("%s\nexpected app.sql:1:%s\n     got %v", text, expected, err)
		}
	}
}

func TestUnsupportedConstructs(t *testing.T) {
	for text, expected := range iterateCases(`
		SCRIPT(i) => script functions such as SCRIPT are not supported
		unionSet(s) => set functions such as unionSet are not supported
		json:getString(nothing) => functions such as json:getString are not supported
		str:uper(s) => functions such as str:uper are not supported; did you mean str:upper?
		math:round(i) => calls such as math:round(int) are not supported; write math:round(x float)
		regex:find(s, s) => calls such as regex:find(string, string) are not supported; write regex:find('regex', s string), with a string literal
		regex:find('(?c)a', s) => regular expressions such as '(?c)a' are not supported
		time:dateFormat(l, 'W') => date fields such as W are not supported
		max(count()) => nested aggregates are not supported`) {
		_, err := compileSource(text, newScope())
		if unsupported, ok := errors.AsType[*source.UnsupportedError](err); !ok || !strings.HasPrefix(unsupported.Message+"; "+unsupported.Fix, expected) {
			t.Errorf("%s\nexpected %s\n     got %#v", text, expected, err)
		}
	}
}

func TestConditions(t *testing.T) {
	scope := newScope()
	scope.Aggregates = nil
	for text, expected := range iterateCases(`
		i + 1 => a condition must be bool, got int
		count() > 1 => aggregates outside the select list are not supported`) {
		syntax, _ := query.ParseExpr(source.NewFile("app.sql", text).GetFullExcerpt())
		if _, err := CompileCondition(syntax, scope); err == nil || err.Error() != "app.sql:1:1: "+expected {
			t.Errorf("%s: expected %s, got %v", text, expected, err)
		}
	}
}
