package main

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

// functionCasePeriod is the distance between the seeds of two function cases.
const functionCasePeriod = 16

const functionStream = "define stream F (i int, l long, f float, d double, b bool, s string, n string, w string, o object);\n"

var (
	numberTypes = []string{"int", "long", "float", "double"}
	scalarTypes = []string{"int", "long", "float", "double", "bool", "string"}
)

// A template has a placeholder for each operand. <T> is the result type, and <N> and <A> are any numeric and any scalar type.
// The calls are those that the extensions on Maven Central accept: their str:concat takes only strings.
var (
	placeholder = regexp.MustCompile(`<\w+>`)

	genericTemplates = []string{
		"ifThenElse(<bool>, <T>, <T>)", "coalesce(<T>, <T>)", "coalesce(<T>)", "default(<T>, <literal>)", "convert(<A>, '<type>')", "convert(n, '<type>')", "cast(<T>, '<type>')",
	}
	numberTemplates = []string{"maximum(<T>, <T>)", "minimum(<T>, <T>, <T>)", "maximum(<T>)", "(<T> <operator> <T>)", "(<int> <operator> <T>)", "(<T> <operator> <int>)"}
	templatesByType = map[string][]string{
		"int": {
			"str:length(<string>)", "math:round(<float>)", "math:parseInt(n)", "time:extract(<millis>, <unit>)", "time:extract(<unit>, w, <pattern>)",
		},
		"long":  {"math:round(<double>)", "math:parseLong(n)", "time:timestampInMilliseconds(w, <pattern>)", "cast(<int>, 'long')", "eventTimestamp()"},
		"float": {"math:parseFloat(n)", "(<long> <operator> <float>)"},
		"double": {
			"math:abs(<N>)", "math:floor(<N>)", "math:ceil(<float>)", "math:ceil(<double>)", "math:sqrt(<N>)", "math:power(<N>, 2)", "math:power(2, <int>)",
			"math:parseDouble(n)", "(<N> <operator> <double>)", "(cast(o, 'double') <operator> 1.5)",
		},
		"bool": {
			"(<N> <comparison> <N>)", "(<N> <comparison> <N>)", "(<long> <equality> <float>)", "(<string> <equality> <string>)", "(<bool> <equality> <bool>)",
			"(<bool> and <bool>)", "(<bool> or <bool>)", "(not <bool>)", "(coalesce(<A>) is null)", "instanceOf<class>(<A>)", "instanceOf<class>(o)",
			"str:contains(<string>, <string>)", "str:equalsIgnoreCase(<string>, <string>)", "regex:matches(<regex>, <string>)", "regex:find(<regex>, <string>)",
			"(time:timestampInMilliseconds(w) > 0)",
		},
		"string": {
			"str:concat(<string>, <string>)", "str:concat(cast(o, 'string'), <string>)", "convert(o, 'string')", "str:fillTemplate('{{2}}{a:{{ 1 }}}}}', <A>, <A>)",
			"str:lower(<string>)", "str:upper(<string>)", "str:trim(<string>)", "str:substr(<string>, <index>)", "str:substr(<string>, <index>, <index>)",
			"str:substr(<string>, <regex>)", "str:substr(<string>, <regex>, <index>)", "str:split(<string>, <regex>, <index>)", "str:replaceAll(<string>, <regex>, '[$0]')",
			"time:dateFormat(<millis>, <pattern>)", "time:dateFormat(w, <pattern>)", "time:dateFormat(w, <pattern>, <pattern>)", "time:date(w, <pattern>)",
			"time:date<shift>(<millis>, <count>, <unit>)", "time:date<shift>(w, <count>, <unit>)", "time:date<shift>(w, <count>, <unit>, <pattern>)",
		},
	}
	// terminals contains the replacements of the placeholders that are not types.
	terminals = map[string][]string{
		"operator": {"+", "-", "*", "/", "%"}, "comparison": {"<", "<=", ">", ">=", "==", "!="}, "equality": {"==", "!="},
		"class": {"String", "Integer", "Long", "Float", "Double", "Boolean"}, "shift": {"Add", "Sub"}, "index": {"0", "0", "1", "2", "i"},
		// The time extension on Maven Central throws on a null, where later releases return null.
		"millis": {"default(l, 0L)"}, "count": {"default(i, 1)"},
		"unit":    {"'SECOND'", "'minute'", "'HOUR'", "'DAY'", "'WEEK'", "'MONTH'", "'QUARTER'", "'YEAR'"},
		"pattern": {"'yyyy-MM-dd'", "'yyyy-MM-dd'", "'yyyy-MM-dd HH:mm:ss.SSS'", "'yyyy-D'", "'yyyy-w'", "'EEE, d MMM yyyy h a Z'", "'yyyyMMdd'"},
		"regex":   {"','", "'a*$'", `'\s+'`, "'(a)|(b)'", "'.$'", `'\p{Punct}'`, "'(?i)[a-z&&[^b]]+'", `'(?<=a)(.)\1?'`, "'^.*'"},
	}
	attributesByType = map[string][]string{"int": {"i"}, "long": {"l"}, "float": {"f"}, "double": {"d"}, "bool": {"b"}, "string": {"s", "s", "n"}}
	literalsByType   = map[string][]string{
		"int": {"0", "-1", "3"}, "long": {"0L", "-2L", "16777217L"}, "float": {"0.0f", "-2.5f", "0.1f"}, "double": {"0.0", "-1.5", "0.1"},
		"bool": {"true", "false"}, "string": {"''", "'a'", "'SS'"},
	}
)

// generateFunctionCase returns a case that calls functions and operators on boundary values.
// Each query has its own input stream, so that an exception in one does not hide the others.
func (g *generator) generateFunctionCase(seed uint64) *testCase {
	const queryCount, rowCount = 6, 8
	c := &testCase{seed: seed, until: 1}
	for index := range queryCount {
		streamName := fmt.Sprint("F", index+1)
		g.app.WriteString(strings.Replace(functionStream, "F", streamName, 1))
		g.writeStatement("from", streamName, "select", g.generateExpression(g.pickOne(append(scalarTypes, "string", "string", "bool")...), g.pickOne(1, 1, 2)),
			"as c0 insert into", g.newOutputStream())
		for range rowCount {
			c.sends = append(c.sends, timedSend{streamName: streamName, rows: []value.Row{g.generateBoundaryRow()}})
		}
	}
	c.appText, c.watchedNames = g.app.String(), g.watchedNames
	return c
}

func (g *generator) generateExpression(typeName string, depth int) string {
	switch {
	case depth == 0 && g.isChosen(15):
		return g.pickOne(literalsByType[typeName]...)
	case depth == 0:
		return g.pickOne(attributesByType[typeName]...)
	}
	templates := g.pickOne(templatesByType[typeName], templatesByType[typeName], genericTemplates)
	if typeName != "bool" && typeName != "string" && g.isChosen(30) {
		templates = numberTemplates
	}
	return placeholder.ReplaceAllStringFunc(g.pickOne(templates...), func(name string) string {
		switch name = strings.Trim(name, "<>"); name {
		case "type":
			return typeName
		case "literal":
			return g.pickOne(literalsByType[typeName]...)
		case "T":
			name = typeName
		case "N":
			name = g.pickOne(numberTypes...)
		case "A":
			name = g.pickOne(scalarTypes...)
		}
		if choices := terminals[name]; choices != nil {
			return g.pickOne(choices...)
		}
		return g.generateExpression(name, depth-1)
	})
}

func (g *generator) generateBoundaryRow() value.Row {
	generateFloating := func() float64 {
		return g.pickOne(0, math.Copysign(0, -1), 1, 0.1, -2.5, 0.5, 16777216, 1e7, 1e-4, 3e38, -1e19, 1e-45, math.NaN(), math.Inf(1), math.Inf(-1))
	}
	row := value.Row{
		value.OfInt(g.pickOne[int32](0, 1, 1, 2, -1, 13, -400, 16777217, math.MaxInt32, math.MinInt32)),
		value.OfLong(g.pickOne[int64](0, 1, -1, 16777217, 1706691907089, 1735603200000, -12219379200000, -62135596800001, 1<<53+1, math.MaxInt64, math.MinInt64)),
		value.OfFloat(float32(generateFloating())),
		value.OfDouble(generateFloating()),
		value.OfBool(g.isChosen(50)),
		value.OfString(g.pickOne("", "a", "A", "aab", "a,b,,", ",a", " a\tb ", "ok\n", "a\r\n", "ß", "ΟΔΟΣ Σ", "İ", "ı", "ab😀", "é$", "TRUE")),
		value.OfString(g.pickOne("1", "-7", "+3", " 4", "2.5", "1e3", ".5", "1.", "1f", "2D", "0x1p3", "0x10", "٣", "NaN", "NaNf", "-Infinity", "inf", "1_0", "2147483648", "1e999", "true")),
		value.OfString(g.pickOne("2024-01-31 09:05:07.089", "2024-02-29 24:61:00.5", "2023-14-00 00:00:00.000", "1582-10-10 00:00:00.000", "0000-01-01 00:00:00.000",
			"2024-12-31", "20240131", "Tue, 2 January 2024 12 PM -0800", "Mon, 1 Jul 2024 3 AM PST", "x")),
		g.pickOne(value.OfInt(3), value.OfLong(1<<40), value.OfDouble(2.5), value.OfString("a"), value.OfBool(true)),
	}
	const dateIndex = 7
	for i := range row {
		if i != dateIndex && g.isChosen(10) {
			row[i] = value.Value{}
		}
	}
	return row
}
