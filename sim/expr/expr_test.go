package expr

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

// inputs is the input row of the tested expressions.
var inputs = []struct {
	name  string
	t     value.Type
	value value.Value
}{
	{"i", value.Int, value.OfInt(7)},
	{"l", value.Long, value.OfLong(1706691907089)}, // 2024-01-31 09:05:07.089
	{"f", value.Float, value.OfFloat(0.1)},
	{"d", value.Double, value.OfDouble(2.5)},
	{"nan", value.Double, value.OfDouble(math.NaN())},
	{"s", value.String, value.OfString("Größe")},
	{"yes", value.Bool, value.OfBool(true)},
	{"boxed", value.Object, value.OfInt(3)},
	{"list", value.Object, value.OfList([]value.Value{value.OfInt(1)})},
	{"noInt", value.Int, value.Value{}},
	{"noLong", value.Long, value.Value{}},
	{"noDouble", value.Double, value.Value{}},
	{"noString", value.String, value.Value{}},
	{"noBool", value.Bool, value.Value{}},
}

func newScope() *Scope {
	scope := &Scope{Aggregates: new([]*Aggregate), Scripts: map[string]bool{"script": true}, Vars: map[string]string{"region": "eu"}}
	for _, input := range inputs {
		scope.Inputs = append(scope.Inputs, value.Attribute{Name: input.name, Type: input.t})
	}
	scope.ResolveAttribute = func(ref *query.AttributeRef) (Column, error) {
		i := scope.Inputs.FindIndex(ref.Name.Text)
		if i < 0 || ref.Qualifier.Text != "" {
			return Column{}, source.Errorf(ref.GetStart(), "unknown name")
		}
		return Column{Index: i, Type: inputs[i].t}, nil
	}
	scope.ResolveTable = func(name query.Name) (Table, error) {
		id := func(*query.AttributeRef) (Column, error) {
			return Column{Slot: Stored, Table: 1, Type: value.Long}, nil
		}
		return Table{Name: name.Text, ID: 1, ResolveAttribute: id}, nil
	}
	return scope
}

func newEnv() *Env {
	env := &Env{Now: 1_000_000_000_123, Time: 42, FirstTime: 40, LastTime: 41}
	for _, input := range inputs {
		env.Input = append(env.Input, input.value)
	}
	return env
}

func compileSource(text string, scope *Scope) (*Expr, error) {
	syntax, err := query.ParseExpr(source.NewFile("app.sql", text).GetFullExcerpt())
	if err != nil {
		return nil, err
	}
	return Compile(syntax, scope)
}

func mustCompile(t testing.TB, text string, scope *Scope) *Expr {
	t.Helper()
	e, err := compileSource(text, scope)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

// iterateCases yields the two sides of each line of the form "expression => result".
func iterateCases(table string) func(yield func(text, expected string) bool) {
	return func(yield func(text, expected string) bool) {
		for line := range strings.Lines(strings.TrimSpace(table)) {
			text, expected, _ := strings.Cut(line, " => ")
			if !yield(strings.TrimSpace(text), strings.TrimSpace(expected)) {
				return
			}
		}
	}
}

// checkValues evaluates a table whose results are "type value" or "fault: message".
func checkValues(t *testing.T, scope *Scope, table string) {
	t.Helper()
	for text, expected := range iterateCases(table) {
		e, env := mustCompile(t, text, scope), newEnv()
		v := e.Eval(env)
		got := e.Type.String() + " " + v.String()
		switch {
		case env.Fault != nil && e.Traits&CanFault == 0:
			t.Errorf("%s: expected the CanFault trait, because it faults", text)
		case env.Fault != nil:
			got = "fault: " + env.Fault.Message
		case !v.IsNull() && e.Type != value.Object && v.Type() != e.Type:
			t.Errorf("%s: expected type %s, got %s", text, e.Type, v.Type())
		}
		if got != expected {
			t.Errorf("%s\nexpected %s\n     got %s", text, expected, got)
		}
	}
}

func TestArithmetic(t *testing.T) {
	checkValues(t, newScope(), `
		i + 2147483647 => int -2147483642
		i + 2147483647L => long 2147483654
		9223372036854775807L * 2 => long -2
		-2147483648 / -1 => int -2147483648
		-9223372036854775808L / -1 => long -9223372036854775808
		(0 - i) / 2 => int -3
		(0 - i) % 4 => int -3
		-7.5 % 2 => double -1.5
		f + 0.2f => float 0.3
		f + 0.0 => double 0.10000000149011612
		16777217 + 0f => float 1.6777216E7
		i / 2f * d => double 8.75
		d - i => double -4.5
		i / 0 => int null
		i % 0L => long null
		d / -0.0 => double null
		f % 0 => float null
		noInt + d => double null
		i * noInt => int null`)
}

func TestComparisonsAndLogic(t *testing.T) {
	checkValues(t, newScope(), `
		i > d AND i >= 7L AND i <= 7f AND d < 3 AND i == 7.0 AND i != 8 => bool true
		i < 7 OR i > 7 OR i != 7 OR d >= 3 OR d <= 2 => bool false
		f == 0.1 => bool false
		16777217 == 16777216f => bool true
		9007199254740993L == 9007199254740992L => bool false
		0.0 == -0.0 => bool true
		nan == nan OR nan < 1 OR nan >= 1 => bool false
		nan != nan => bool true
		s == 'Größe' AND s != 'größe' AND yes == true AND yes != false => bool true
		noInt == noInt OR noInt <= 0 OR noString == '' OR noBool == false OR noDouble >= 0 => bool false
		noInt != noInt AND noString != '' AND noBool != false AND 0 != noDouble => bool true
		NOT (noInt > 1) AND NOT noBool => bool true
		noBool OR noBool => bool false
		noInt IS NULL AND NOT list IS NULL => bool true
		NOT noString IS NULL AND str:length(noString) > 0 => bool false
		yes OR str:length(noString) > 0 => bool true`)
}

func TestLenientComparisons(t *testing.T) {
	scope := newScope()
	scope.Lenient, scope.Tolerance = true, 1e-9
	checkValues(t, scope, `
		0.1 + 0.2 == 0.3 AND 0.1 + 0.2 <= 0.3 AND 0.3 >= 0.1 + 0.2 => bool true
		0.1 + 0.2 != 0.3 => bool false
		0.1 + 0.2 > 0.3 AND 0.3 < 0.1 + 0.2 => bool true
		d == 2.5001 OR d >= 2.5001 => bool false
		l == l + 1 => bool false
		noInt == noDouble AND noString == noString AND nan == nan AND s == s => bool true
		noInt != noInt OR noInt == 0 OR noInt <= 0 OR noInt < noInt => bool false`)
}

func TestAggregatesReadTheirAccumulators(t *testing.T) {
	for lenient, expected := range map[bool]string{false: "null", true: "0"} {
		scope, env := newScope(), newEnv()
		scope.Lenient = lenient
		e := mustCompile(t, "SUM(i) + count(*)", scope)
		for _, a := range *scope.Aggregates {
			env.Accumulators = append(env.Accumulators, a.NewAccumulator(false))
		}
		if got := e.Eval(env).String(); got != expected {
			t.Errorf("lenient %v, empty: expected %s, got %s", lenient, expected, got)
		}
		env.Accumulators[0].Add((*scope.Aggregates)[0].Arg.Eval(env))
		env.Accumulators[1].Add(value.Value{})
		if got := e.Eval(env).Int(); got != 8 || (*scope.Aggregates)[1].Function != aggregate.Lookup("count") {
			t.Errorf("lenient %v: expected 8, got %d", lenient, got)
		}
	}
}

func TestInReadsTheStoredRow(t *testing.T) {
	for stored, expected := range map[int64]bool{7: true, 8: false} {
		env := newEnv()
		env.Stored = make([]value.Row, 2)
		env.EvaluateIn = func(in *Expr) bool {
			env.Stored[in.Table] = value.Row{value.OfLong(stored)}
			return in.Args[0].IsTrue(env)
		}
		if got := mustCompile(t, "T.id == i IN T", newScope()).IsTrue(env); got != expected {
			t.Errorf("with %d stored: expected %v, got %v", stored, expected, got)
		}
	}
}

func TestFirstAndLastTimestamps(t *testing.T) {
	scope := newScope()
	scope.AllowsFirstAndLast = true
	checkValues(t, scope, `
		eventTimestamp(first) => long 40
		eventTimestamp(LAST) => long 41
		eventTimestamp() => long 42`)
}

func TestTraits(t *testing.T) {
	for text, expected := range map[string]Traits{
		"i / 0 > d AND convert(s, 'int') == 1":   0,
		"str:concat(s, str:upper('a'))":          0,
		"regex:find('a', s)":                     0,
		"str:contains(s, 'a')":                   0,
		"cast(i, 'long')":                        0,
		"str:contains('a', s)":                   CanFault,
		"math:parseInt('x')":                     CanFault,
		"max(str:length(s))":                     CanFault,
		"convert(boxed, 'string')":               CanFault,
		"context:getVar('region')":               ReadsVars,
		"context:getVar(s, 'x')":                 ReadsVars,
		"context:getVar('zone')":                 ReadsVars | CanFault,
		"currentTimeMillis() - eventTimestamp()": ReadsClock | ReadsTimestamp,
		"time:currentDate()":                     ReadsClock,
		"time:timestampInMilliseconds()":         ReadsClock,
		"time:date(s, 'yyyy')":                   CanFault,
		"NOT (true IN T)":                        ReadsTable,
		"math:rand() > 0 AND UUID() IS NULL":     HasCallState,
	} {
		if e := mustCompile(t, text, newScope()); e.Traits != expected || e.Constant {
			t.Errorf("%s: expected traits %06b and no constant, got %06b, constant %v", text, expected, e.Traits, e.Constant)
		}
	}
}

func TestConstantsKeepTheirOperands(t *testing.T) {
	e := mustCompile(t, "1 min + math:parseInt('5')", newScope())
	if !e.Constant || e.Traits != 0 || e.Eval(nil).Int() != 60005 || len(e.Args) != 2 {
		t.Errorf("expected the constant 60005 with 2 operands, got %+v", e)
	}
}

func TestConvertForAssignment(t *testing.T) {
	for _, c := range []struct {
		text     string
		to       value.Type
		expected string
	}{
		{"d * 2", value.Int, "5"},
		{"i", value.Long, "7"},
		{"l", value.Float, "1.7066919E12"},
		{"noDouble", value.Long, "null"},
		{"-9223372036854775808.0", value.Long, "-9223372036854775808"},
		{"9223372036854775808.0", value.Long, "fault"},
		{"d", value.Long, "fault"},
		{"nan", value.Int, "fault"},
		{"l", value.Int, "fault"},
		{"s", value.Int, "rejected"},
		{"i", value.Object, "rejected"},
	} {
		got, env := "rejected", newEnv()
		if e, err := ConvertForAssignment(mustCompile(t, c.text, newScope()), c.to, source.Pos{}); err == nil {
			got = e.Eval(env).String()
		}
		if env.Fault != nil {
			got = "fault"
		}
		if got != c.expected {
			t.Errorf("%s to %s: expected %s, got %s", c.text, c.to, c.expected, got)
		}
	}
}

func TestOperatorsDoNotAllocate(t *testing.T) {
	e, env := mustCompile(t, "ifThenElse(s == 'a' OR d * i > 3, maximum(l, 1L), l % 5) > 0", newScope()), newEnv()
	if n := testing.AllocsPerRun(10, func() { e.Eval(env) }); n != 0 {
		t.Errorf("expected 0 allocations, got %v", n)
	}
}

func TestListConjuncts(t *testing.T) {
	terms := mustCompile(t, "i == 1 AND (d > 2 AND (yes OR noBool)) AND NOT yes", newScope()).ListConjuncts()
	var got []string
	for _, term := range terms {
		readsBool := term.ContainsNode(func(e *Expr) bool { return e.Column != nil && e.Type == value.Bool })
		got = append(got, fmt.Sprint(term.Opcode, ":", readsBool))
	}
	if expected := "==:false >:false or:true not:true"; strings.Join(got, " ") != expected {
		t.Errorf("expected %s, got %v", expected, got)
	}
}
