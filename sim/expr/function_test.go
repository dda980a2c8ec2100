package expr

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

const coreCases = `
	IFTHENELSE(noBool, 1, i) => int 7
	ifThenElse(yes, noBool, true) => bool false
	ifThenElse(yes, s, str:upper(noString)) => string 'Größe'
	ifThenElse(yes, list, boxed) => object [1]
	coalesce(noInt, i, 9) => int 7
	coalesce(noBool) => bool false
	coalesce(s, str:upper(noString)) => fault: str:upper argument s: expected non-null, got null
	default(noString, '') => string ''
	maximum(noInt, -5, -2) => int -2
	minimum(d, noDouble, 3.0) => double 2.5
	minimum(noInt) => int null
	convert(4294967297L, 'INT') => int 1
	convert(-2.9, 'int') => int -2
	convert(1e30, 'int') => int 2147483647
	convert(-1e30, 'long') => long -9223372036854775808
	convert(nan, 'long') => long 0
	convert(1e300, 'float') => float Infinity
	convert(9007199791611905L, 'float') => float 9.0072E15
	convert(yes, 'double') => double 1.0
	convert(1.0, 'bool') AND convert('TRUE', 'bool') AND convert(1L, 'bool') => bool true
	convert(2, 'bool') OR convert(' true', 'bool') OR convert('1', 'bool') => bool false
	convert(noString, 'bool') => bool false
	convert(noInt, 'string') => string null
	convert(f, 'string') => string '0.1'
	convert('+12', 'int') => int 12
	convert(' 12', 'int') => int null
	convert('2147483648', 'int') => int null
	convert(' -1.5e3 ', 'double') => double -1500.0
	convert('-Infinity', 'float') => float -Infinity
	convert('1e999', 'double') => double Infinity
	convert('NaN', 'double') => double NaN
	coalesce(convert('inf', 'double'), convert('0x1p2', 'double'), convert('1_0', 'double'), convert('', 'double')) => double null
	convert(boxed, 'string') => string '3'
	convert(list, 'string') => fault: convert argument a: expected a scalar, got [1]
	cast(boxed, 'long') => long 3
	cast(noString, 'bool') => bool false
	cast(boxed, 'double') => fault: cast argument a: expected double, got int 3 (use convert to change the type)
	instanceOfInteger(boxed) AND instanceOfLong(l) AND instanceOfFloat(f) => bool true
	instanceOfDouble(d) AND instanceOfString(s) AND instanceOfBoolean(yes) => bool true
	instanceOfLong(i) OR instanceOfString(noString) OR instanceOfString(list) => bool false
	eventTimestamp() => long 42
	currentTimeMillis() => long 1000000000123
	UUID() => string '00000001-0000-4000-8000-000000000001'
	context:getVar('region', 'us') => string 'eu'
	context:getVar(s, 'us') => string 'us'
	context:getVar('zone') => fault: context:getVar argument s: expected a name that vars defines, got 'zone'`

const stringCases = `
	str:concat(s, noInt, ' ', i, f, yes) => string 'Größe 70.1true'
	str:fillTemplate('{{2}}{a:{{ 1 }}} {{ 3}}}}', s, d, noInt) => string '2.5{a:Größe}  3'
	str:length(s) => int 5
	str:upper(s) => string 'GRÖßE'
	str:lower(s) => string 'größe'
	str:trim('  a b	') => string 'a b'
	str:contains(s, 'öß') => bool true
	str:contains(noString, noString) => bool false
	str:contains(s, noString) => fault: str:contains argument t: expected non-null, got null
	str:equalsIgnoreCase(s, 'GRÖßE') => bool true
	str:equalsIgnoreCase(s, noString) => bool false
	str:equalsIgnoreCase(noString, s) => fault: str:equalsIgnoreCase argument s: expected non-null, got null
	str:substr(s, 2) => string 'öße'
	str:substr(s, 5) => string ''
	str:substr(s, 2, 2) => string 'öß'
	str:substr(s, 6) => fault: str:substr argument i: expected an index from 0 to 5, got 6 (s is 'Größe')
	str:substr(s, -1) => fault: str:substr argument i: expected an index from 0 to 5, got -1 (s is 'Größe')
	str:substr(s, 4, 2) => fault: str:substr argument n: expected a length from 0 to 1, got 2 (s is 'Größe', i is 4)
	str:substr(s, 4, -1) => fault: str:substr argument n: expected a length from 0 to 1, got -1 (s is 'Größe', i is 4)
	str:substr(s, 6, 0) => fault: str:substr argument i: expected an index from 0 to 5, got 6 (s is 'Größe')
	str:substr(s, 0, noInt) => fault: str:substr argument n: expected non-null, got null
	str:substr(s, 'r.') => string 'rö'
	str:substr(s, '(x)', 4) => string ''
	str:substr(s, 'r(.)', 1) => string 'ö'
	str:substr(s, '(x)|G', 1) => string null
	str:substr('a', 'a', 1) => fault: str:substr argument n: expected a group number from 0 to 0, got 1 (s is 'a')
	str:split(',a,,b', ',', 3) => string 'b'
	str:split('a  b', '\s+', 1) => string 'b'
	str:split(s, '', 2) => string 'ö'
	str:split('', ',', 0) => string ''
	str:split('a,', ',', 1) => fault: str:split argument i: expected a non-negative index below the field count 1, got 1 (s is 'a,')
	str:split(',', ',', 0) => fault: str:split argument i: expected a non-negative index below the field count 0, got 0 (s is ',')
	str:replaceAll('a1 b', '([a-z])(\d)?', '$2$10\$\\\é') => string '1a0$\é b0$\é'
	str:replaceAll(s, '(?<=r)(?<v>.)', '${v}$1') => string 'Grööße'
	str:replaceAll(s, 'x', 'y') => string 'Größe'
	regex:matches('a|ab', 'ab') AND regex:matches('\Qa.', 'a.') AND regex:find('ö', s) => bool true
	regex:matches('Gr', s) OR regex:find('^r', s) OR regex:matches('.*', noString) => bool false`

const mathCases = `
	math:abs(-3) => double 3.0
	math:floor(-2.5) + math:ceil(f) => double -2.0
	math:sqrt(-1) => double NaN
	math:power(2, i) => double 128.0
	math:power(2, noInt) => double null
	math:round(-2.5) => long -2
	math:round(2.5f) => int 3
	math:round(0.49999999999999994) => long 0
	math:round(1e20f) => int 2147483647
	math:round(nan) => long 0
	math:parseInt('-4') + math:parseFloat('.5') + math:parseDouble('1e1') => double 6.5
	math:parseInt(noString) => int null
	math:parseLong('1.0') => fault: math:parseLong argument s: expected a valid long, got '1.0'
	math:rand() < 1 => bool true`

const timeCases = `
	str:concat(time:currentDate(), '/', time:currentTime()) => string '2001-09-09/01:46:40'
	time:currentTimestamp() => string '2001-09-09 01:46:40'
	time:timestampInMilliseconds() => long 1000000000123
	time:timestampInMilliseconds('2024-01-31 09:05:07.089') => long 1706691907089
	time:timestampInMilliseconds(noString) => long null
	time:timestampInMilliseconds('0000', 'yyyy') => fault: time:timestampInMilliseconds argument s: expected a date in the years 1 to 9999, got '0000'
	time:date('31.1.2024', 'd.M.yyyy') => string '2024-01-31'
	time:date('31.1.2024') => fault: time:date argument s: expected a date in the pattern 'yyyy-MM-dd HH:mm:ss.SSS', got '31.1.2024'
	time:dateFormat(l, 'd MMM') => string '31 Jan'
	time:dateFormat('7', 'HH:mm', 'H') => string '07:00'
	time:dateFormat(253402300799999L, 'yyyy') => string '9999'
	time:dateFormat(253402300800000L, 'yyyy') => fault: time:dateFormat argument ms: expected a date in the years 1 to 9999, got 253402300800000
	time:dateAdd(l, 1, 'second') => string '1706691908089'
	time:dateSub(l, 1, 'WEEK') => string '1706087107089'
	time:dateAdd('2024-01-31', 1, 'MONTH', 'yyyy-MM-dd') => string '2024-02-29'
	time:dateSub('2024-05-31', 1, 'QUARTER', 'yyyy-MM-dd') => string '2024-02-29'
	time:dateAdd('2024-02-29 23:00:00.5', -1, 'YEAR') => string '2023-02-28 23:00:00.005'
	time:dateAdd(l, noInt, 'DAY') => string null
	time:dateSub(l, -2147483648, 'YEAR') => fault: time:dateSub argument n: expected a result in the years 1 to 9999, got an offset of -2147483648 YEAR from 1706691907089
	time:extract(l, 'HOUR') * 100 + time:extract(l, 'DAY') => int 931
	time:extract('quarter', '10', 'M') => int 4
	time:extract(l, 'WEEK') => int 5
	time:extract(noLong, 'YEAR') => int null`

const allCases = coreCases + stringCases + mathCases + timeCases

func TestFunctions(t *testing.T) { checkValues(t, newScope(), allCases) }

func TestEveryFunctionHasACase(t *testing.T) {
	for _, f := range functions {
		if !strings.Contains(allCases, f.Name+"(") {
			t.Errorf("%s has no case", f.Name)
		}
	}
}

func TestStarExpandsToAllInputs(t *testing.T) {
	scope := newScope()
	scope.Inputs = scope.Inputs[:2]
	checkValues(t, scope, "str:concat(*) => string '71706691907089'")
}

func TestFirstFaultIsRetained(t *testing.T) {
	env := newEnv()
	mustCompile(t, "str:concat(str:lower(noString), str:upper(noString))", newScope()).Eval(env)
	if got := env.Fault.Err().Error(); got != "app.sql:1:12: str:lower argument s: expected non-null, got null" || env.Fault.At != env.Now {
		t.Errorf("expected the fault of str:lower at %d, got %s at %d", env.Now, got, env.Fault.At)
	}
}

func TestCallStateIsPerSiteAndPerRun(t *testing.T) {
	ids := mustCompile(t, "str:concat(UUID(), ' ', UUID())", newScope())
	numbers := mustCompile(t, "math:rand() * 0 + math:rand()", newScope())
	for range 2 {
		env, second := newEnv(), rand.New(rand.NewPCG(2, 0))
		ids.Eval(env)
		if got := ids.Eval(env).Str(); got != "00000001-0000-4000-8000-000000000002 00000002-0000-4000-8000-000000000002" {
			t.Errorf("expected the second UUID of each call site, got %s", got)
		}
		for range 3 {
			if got, expected := numbers.Eval(env).Float(), second.Float64(); got != expected {
				t.Errorf("expected %v, got %v", expected, got)
			}
		}
	}
}

func TestStringSizeLimit(t *testing.T) {
	defer func(size int) { maxStringBytes = size }(maxStringBytes)
	for _, text := range []string{"str:concat(s, s)", "str:fillTemplate('{{1}}{{1}}', s)", "str:replaceAll(s, '.', '$0$0')"} {
		for maxStringBytes = 13; maxStringBytes <= 14; maxStringBytes++ {
			env := newEnv()
			got := mustCompile(t, text, newScope()).Eval(env)
			if maxStringBytes == 14 {
				if len(got.Str()) != 14 || env.Fault != nil {
					t.Errorf("%s at the limit: expected 14 bytes, got %s, %v", text, got, env.Fault)
				}
			} else if err, ok := errors.AsType[*source.Error](env.Fault.Err()); !ok || !strings.Contains(err.Message, "limit of 13 bytes") {
				t.Errorf("%s above the limit: expected a limit error, got %v", text, env.Fault)
			}
		}
	}
}

func TestSamplesAreAccepted(t *testing.T) {
	for text, arg := range map[string]int{
		"math:parseInt(s)": 0, "math:parseLong(s)": 0, "convert(s, 'float')": 0, "time:date(s)": 0,
		"time:dateFormat(s, 'H', 'dd MMM yyyy Z')": 0, "time:extract('DAY', s, 'yyyyMMdd')": 1,
	} {
		scope, env := newScope(), newEnv()
		e := mustCompile(t, text, scope)
		sample, ok := FormatSampleArgument(e, arg, env.Now)
		env.Input[scope.Inputs.FindIndex("s")] = value.OfString(sample)
		if _, other := FormatSampleArgument(e, arg+1, env.Now); !ok || other || e.Eval(env).IsNull() {
			t.Errorf("%s: expected the sample %q to be accepted, got %v", text, sample, env.Fault)
		}
	}
}

func TestDeclaredProperties(t *testing.T) {
	type properties struct {
		nullability Nullability
		resultRole  ResultRole
		lastRole    ArgumentRole
	}
	for text, expected := range map[string]properties{
		"coalesce(i, noInt)":     {NullIfAllArgumentsAreNull, ResultValue, ArgumentValue},
		"convert(s, 'int')":      {MayBeNull, ResultConversion, ArgumentValue},
		"convert(d, 'int')":      {NullIfAnyArgumentIsNull, ResultConversion, ArgumentValue},
		"str:substr(s, 0, 2)":    {NullIfAnyArgumentIsNull, ResultValue, ArgumentSegmentLength},
		"time:extract('DAY', s)": {NullIfAnyArgumentIsNull, ResultOpaque, ArgumentDateFields},
		"distinctCount(s)":       {NeverNull, ResultCount, ArgumentDistinctKey},
		"sum(i)":                 {NullIfAnyArgumentIsNull, ResultSum, ArgumentValue},
	} {
		e := mustCompile(t, text, newScope())
		if got := (properties{e.GetNullability(), e.GetResultRole(), e.GetArgumentRole(len(e.Args) - 1)}); got != expected {
			t.Errorf("%s: expected %+v, got %+v", text, expected, got)
		}
	}
}

func BenchmarkFunctions(b *testing.B) {
	for text, expected := range iterateCases(allCases) {
		e, env := mustCompile(b, text, newScope()), newEnv()
		if _, isCall := e.Syntax.(*query.Call); isCall && !e.Constant && !strings.HasPrefix(expected, "fault") {
			b.Run(text, func(b *testing.B) {
				for b.Loop() {
					e.Eval(env)
				}
			})
		}
	}
}

func FuzzCompile(f *testing.F) {
	for text := range iterateCases(allCases) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scope, env := newScope(), newEnv()
		scope.Aggregates, scope.ResolveTable = nil, nil
		if e, err := compileSource(text, scope); err == nil {
			if v := e.Eval(env); !v.IsNull() && e.Type != value.Object && v.Type() != e.Type {
				t.Errorf("expected type %s, got %s", e.Type, v.Type())
			}
		}
	})
}
