package expr

import (
	"slices"
	"strings"
	"testing"
)

// Each case lists the deviations, and the result with only their variants enabled.
const variantCases = `
	maximum(-5, -2) => negative-maximum 0
	maximum(0 - d, noDouble) => negative-maximum 4.9E-324
	minimum(noInt, noInt) => negative-maximum 2147483647
	maximum(9007199254740993L, l) => negative-maximum 9007199254740992
	16777217L == 16777216f => long-float-equality false
	str:length('a😀') => utf16-length 3
	str:substr('😀ab', 2, 1) => utf16-length 'a'
	str:substr('😀a😀', 1, 3) => utf16-length '?a?'
	str:upper(s) => special-casing 'GRÖSSE'
	str:lower('ΣΑΣ Σ') => special-casing 'σας σ'
	str:equalsIgnoreCase('İ', 'ı') => special-casing true
	str:replaceAll(s, '.*', 'x') => adjacent-empty-match 'xx'
	str:split('a,b', ',*', 1) => adjacent-empty-match ''
	convert(' 1f', 'double') => java-number-syntax 1.0
	math:parseFloat('0x1.8p1') => java-number-syntax 3.0
	convert('-٣', 'int') => java-number-syntax -3
	cast(boxed, 'double') => unchecked-cast 3.0
	cast(d, 'int') * 2 => unchecked-cast 4
	str:concat(cast(boxed, 'double'), '') => unchecked-cast '3'
	time:timestampInMilliseconds(noString) => null-date-is-now 1000000000123
	time:dateAdd(l, 1, 'day') => lower-case-unit '1706691907089'
	time:dateSub('1582-10-15', 1, 'DAY', 'yyyy-MM-dd') => julian-calendar '1582-10-04'
	time:date('1 24', 'd H') => strict-date-parsing '1970-01-01'
	time:dateFormat(l, 'XXX') => iso-offset-pattern null
	time:dateAdd(-1L, 2147483647, 'YEAR') => unbounded-year+julian-calendar '6017546294300606463'
	time:dateFormat(253402300800000L, 'yyyy') => unbounded-year '10000'`

func TestVariants(t *testing.T) {
	for text, result := range iterateCases(variantCases) {
		name, expected, _ := strings.Cut(result, " ")
		e, env := mustCompile(t, text, newScope()), newEnv()
		env.Variants = VariantSet{}
		e.VisitNodes(func(node *Expr) {
			for _, v := range node.Variants {
				env.Variants[v] = slices.Contains(strings.Split(name, "+"), v.Deviation.Name)
			}
		})
		if got, documented := e.Eval(env).String(), e.Eval(newEnv()).String(); got != expected || documented == expected {
			t.Errorf("%s: expected %s only with %s, got %s with it and %s without", text, expected, name, got, documented)
		}
	}
}

func TestNoVariantWhereResultsAgree(t *testing.T) {
	for _, text := range []string{"maximum(i, 0)", "maximum(1.0, 2.0)", "f == 5L", "str:length('a')", "str:split(s, ',+', 0)", "default(i, 1)"} {
		if e := mustCompile(t, text, newScope()); len(e.Variants) > 0 {
			t.Errorf("%s: expected no variant, got %s", text, e.Variants[0].Deviation.Name)
		}
	}
}
