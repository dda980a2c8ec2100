package query

import (
	"fmt"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

const (
	prelude          = "CREATE STREAM S (a int);\n"
	formattedPrelude = "define stream S (a int);\n"
)

func newExcerpt(text string) source.Excerpt { return source.NewFile("app.sql", text).GetFullExcerpt() }

func mustParse(t testing.TB, text string) *App {
	t.Helper()
	app, err := Parse(newExcerpt(text), nil)
	if err != nil {
		t.Fatalf("%s\nin:\n%s", source.FormatError(err), text)
	}
	return app
}

// statementCases pairs each grammar production with its classic Siddhi form.
var statementCases = []struct{ input, classic string }{
	{"INSERT INTO O SELECT k, count() AS n FROM S[ok] WINDOW TUMBLING_TIME(1 min) GROUP BY k WHERE n > 9",
		"from S[ok]#window.timeBatch(1 min) select k, count() as n group by k having n > 9 insert into O;"},
	{"select k from S#window.Tumbling_Time(90 SECONDS) having n > 9 group by k insert all events into O;;",
		"from S#window.timeBatch(1 min 30 sec) select k group by k having n > 9 insert all events into O;"},
	{"insert events into O from S from T insert expired events into P",
		"from S select * insert into O;\nfrom T select * insert expired events into P;"},
	{"from S[a > 1]#[b]#log('x')#window.length(2)[c] as s select count(*) as n, f(*) as m insert into #O",
		"from S[a > 1][b]#log('x')#window.length(2)[c] as s select count() as n, f(*) as m insert into #O;"},
	{"from S output last every 3 events offset 1 limit 2L order by a desc, b asc insert into O",
		"from S select * order by a desc, b limit 2L offset 1 output last every 3 events insert into O;"},
	{"from S output every 1day insert into O", "from S select * output all every 1 day insert into O;"},
	{"from S output snapshot every 1 week insert into O", "from S select * output snapshot every 7 day insert into O;"},
	{"from S as l unidirectional left outer join #T window SORT(2, a) on l.a == #T.a insert into O",
		"from S as l unidirectional left outer join #T#window.sort(2, a) on l.a == #T.a select * insert into O;"},
	{"from S inner join T unidirectional insert into O", "from S join T unidirectional select * insert into O;"},
	{"from S full outer join T insert into O", "from S full outer join T select * insert into O;"},
	{"from S right outer join T insert into O", "from S right outer join T select * insert into O;"},
	{"DELETE T FOR EXPIRED EVENTS ON T.a == a FROM S", "from S select * delete T for expired events on T.a == a;"},
	{"UPDATE OR INSERT INTO T SET a = 1, T.b = T.b + b ON T.k == k SELECT k FROM S",
		"from S select k update or insert into T set T.a = 1, T.b = T.b + b on T.k == k;"},
	{"from S update or on true", "from S select * update `or` on true;"},
	{"from !S return all events", "from !S select * return all events;"},
	{"from from select from, order as at, and(min) as last group by group insert into into",
		"from `from` select `from`, `order` as `at`, and(`min`) as `last` group by `group` insert into `into`;"},
	{"from `my stream` select `not`, `é` as `1st` insert into O", "from `my stream` select `not`, `é` as `1st` insert into O;"},

	{"CREATE SOURCE In WITH (type = 'http', map.type='json') (a STRING)", "@source define stream `In` (a string);"},
	{"CREATE SINK STREAM GLOBAL Out (a object) WITH ()", "@sink define stream Out (a object);"},
	{"CREATE QUERY-WORKER W LOCAL (a bool)", "@sink define stream W (a bool);"},
	{"CREATE SINK stream (a int) CREATE STREAM local (a int)", "@sink define stream `stream` (a int);\ndefine stream local (a int);"},
	{"@info(name='q') CREATE STREAM B (a int) AS SELECT a FROM S WHERE a > 1",
		"@info(name = 'q') define stream B (a int);\n@info(name = 'q') from S select a having a > 1 insert into B;"},
	{"CREATE STORE T (_key string, a int)", "@PrimaryKey('_key') define table T (_key string, a int);"},
	{"@primarykey(a) CREATE TABLE T (_key string, a int)", "@primarykey('a') define table T (_key string, a int);"},
	{"CREATE TABLE T (_key string, a int) CREATE SECONDARY INDEX J ON TABLE T (_key) CREATE UNIQUE INDEX I ON STORE T WITH (type=hash) (a)",
		"@PrimaryKey('a') define table T (_key string, a int);"},
	{"CREATE WINDOW W (a int) SLIDING_TIME(5) CREATE WINDOW X (a int) cron('* * * * * ?') OUTPUT EVENTS",
		"define window W (a int) time(5) output all events;\ndefine window X (a int) cron('* * * * * ?') output current events;"},
	{"CREATE TRIGGER T WITH (INTERVAL = 1500, note = 'x')", "define trigger T at every 1 sec 500 millisec;"},
	{"CREATE TRIGGER T WITH (expression = 'start')", "define trigger T at 'start';"},
	{"CREATE TRIGGER T WITH (every = 1)", "define trigger T with (every = 1);"},
	{"@sink(type=log, @map('a b' = -1, x-y:z = true), 'v') @OnError define stream B (a int)",
		"@sink(type = 'log', @map('a b' = -1, 'x-y:z' = true), 'v') @OnError define stream B (a int);"},
	{"PARTITION WITH (a + 1 OF S, a > 1 or b AS 'x' OR c AS \"y's\" OF T) BEGIN ; @name('q') from S insert into #I END",
		"partition with (a + 1 of S, a > 1 or b as 'x' or c as \"y's\" of T)\nbegin\n@name('q') from S select * insert into #I;\nend;"},

	{"define function f[js] return int { if (a) { return '}\\'' + \"}\"; } // }\n /* } */ it's ${secret} }", ""},
	{"define aggregation A from S select sum(a) as n group by a aggregate by ts every sec ... year", "define aggregation A from S select sum(a) as n group by a aggregate by ts every sec ... year;"},
	{"CREATE AGGREGATION A WITH (store.type='db') SELECT a FROM S AGGREGATE EVERY min, hour", "define aggregation A from S select a aggregate every min, hour;"},
	{"INSERT INTO O SELECT a FROM S JOIN A WITHIN 1L, t + 1 PER 'sec'", "from S join A within 1L, t + 1 per 'sec' select a insert into O;"},
	{"/* a /* b */ -- c\r-- d\u00a0\n\u00a0\u2003/* never closed ' ", ""},
}

func TestStatementsInClassicSyntax(t *testing.T) {
	for _, c := range statementCases {
		got := strings.TrimSpace(strings.TrimPrefix(FormatApp(mustParse(t, prelude+c.input)), formattedPrelude))
		if got != c.classic {
			t.Errorf("%s\nexpected %s\ngot      %s", c.input, c.classic, got)
		}
	}
}

func TestFormatAppCanonicalizesFunctionNames(t *testing.T) {
	app := mustParse(t, prelude+`from S#window.expression('COUNT() < 3') select STR:Concat(a, SUM(a)) as s insert into O`)
	expected := formattedPrelude + "from S#window.expression('count() < 3') select str:concat(a, sum(a)) as s insert into O;\n"
	if got := FormatApp(app, "str:concat", "sum", "count"); got != expected {
		t.Errorf("expected %s, got %s", expected, got)
	}
}

func TestPatternRecordsReadNames(t *testing.T) {
	for from, expected := range map[string]string{
		"every e1=A[a > 1] -> e2=B[e1[last - 1].a == a]<2:5> within 1 min": "A B",
		"A[(T.a == a) in T], B+, not C for 1 sec":                          "A B C T",
		"A<:2> and (#B or every !C?)":                                      "A #B !C",
		"(from -> select)":                                                 "from select",
		"A*":                                                               "A",
		"(from A join B on a in T select a return)":                        "nested A B T",
	} {
		q := mustParse(t, prelude+"from "+from+" select e1[0].a as a insert into O").Statements[1].(*Query)
		var got []string
		if q.Pattern.FindNestedQuery() != nil {
			got = append(got, "nested")
		}
		for _, read := range q.ListReadNames() {
			got = append(got, read.getPrefix()+read.Text)
		}
		if strings.Join(got, " ") != expected {
			t.Errorf("%s: expected the read names %s, got %v", from, expected, got)
		}
	}
}

// formatFullyParenthesized formats e with parentheses around every operation.
func formatFullyParenthesized(e Expr) string {
	switch e := e.(type) {
	case *Binary:
		return fmt.Sprintf("(%s %s %s)", formatFullyParenthesized(e.Left), e.Op, formatFullyParenthesized(e.Right))
	case *Not:
		return "(not " + formatFullyParenthesized(e.Operand) + ")"
	case *IsNull:
		return "(" + formatFullyParenthesized(e.Operand) + " is null)"
	case *In:
		return "(" + formatFullyParenthesized(e.Condition) + " in " + e.Table.Text + ")"
	}
	return FormatExpr(e)
}

func TestPrecedence(t *testing.T) {
	for text, expected := range map[string]string{
		"a or b AND c == d < e + f * g": "(a or (b and (c == (d < (e + (f * g))))))",
		"a % b - c >= d != e and f":     "(((((a % b) - c) >= d) != e) and f)",
		"a - b - c":                     "((a - b) - c)",
		"a -1 - -1":                     "((a - 1) - -1)",
		"a<-1":                          "(a < -1)",
		"NOT a > 1":                     "((not a) > 1)",
		"not a is null":                 "(not (a is null))",
		"a and T.a == a in T in U":      "(a and (((T.a == a) in T) in U))",
		"and and and(or) or or":         "((and and and(or)) or or)",
		"null is null":                  "(null is null)",
	} {
		e, err := ParseExpr(newExcerpt(text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := formatFullyParenthesized(e); got != expected {
			t.Errorf("%s: expected %s, got %s", text, expected, got)
		}
	}
}

func TestLiterals(t *testing.T) {
	for text, expected := range map[string]value.Value{
		"12": value.OfInt(12), "-2147483648": value.OfInt(-1 << 31), "+ 007": value.OfInt(7),
		"12L": value.OfLong(12), "-9223372036854775808l": value.OfLong(-1 << 63),
		"1.5f": value.OfFloat(1.5), "2F": value.OfFloat(2), "1e3f": value.OfFloat(1000),
		"5.": value.OfDouble(5), ".5": value.OfDouble(.5), "1e-3": value.OfDouble(.001), "2d": value.OfDouble(2),
		"1day": value.OfLong(instant.MillisPerDay), "1 Month 1 years 2 millisec": value.OfLong(395*instant.MillisPerDay + 2),
		"3000000000 milliseconds": value.OfLong(3e9), "TRUE": value.OfBool(true), "false": value.OfBool(false),
		`'a\'`: value.OfString(`a\`), `"it's"`: value.OfString("it's"), `""`: value.OfString(""),
		"\"\"\"a\r\n\"b\" '\"\"\"": value.OfString("a\n\"b\" '"), "'-- /*'": value.OfString("-- /*"),
	} {
		e, err := ParseExpr(newExcerpt(text))
		if literal, ok := e.(*Literal); !ok || literal.Value.Type() != expected.Type() || !value.Equal(literal.Value, expected) {
			t.Errorf("%s: expected the %s %s, got %v, %v", text, expected.Type(), expected, e, err)
		}
	}
}

func TestReadLiteral(t *testing.T) {
	for text, expected := range map[string]string{
		"['a,b', 1]":      "string 'a,b' then , 1]",
		"[-3000000000 ‘":  "long -3000000000 then  ‘",
		"[1 sec]":         "int 1 then  sec]",
		"[True]":          "bool true then ]",
		"[east]":          `app.sql:1:2: expected a quoted string, a number, true or false, got "east"`,
		"[":               "app.sql:1:2: expected a quoted string, a number, true or false, got the end of the input",
		"[-":              "app.sql:1:3: expected a number, got the end of the input",
		"[1e999, 'open ]": "app.sql:1:2: 1e999 is out of range for the type double",
	} {
		literal, end, err := ReadLiteral(newExcerpt(text), 1)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %s then %s", literal.Value.Type(), literal.Value, text[end:])
		}
		if got != expected {
			t.Errorf("%s: expected %s, got %s", text, expected, got)
		}
	}
}

func TestAnnotationsAttachToAppOrNextStatement(t *testing.T) {
	app := mustParse(t, "@a @app:name('x'); @b define stream S (a int) @App:playback @trailing")
	annotations := GetHeader(app.Statements[0]).Annotations
	if len(app.Annotations) != 2 || len(annotations) != 2 || annotations[0].Name != "a" || annotations[1].Name != "b" {
		t.Errorf("expected 2 app annotations and [a b] on the statement, got %v and %v", app.Annotations, annotations)
	}
}

func TestDuplicateClausesAreRecorded(t *testing.T) {
	q := mustParse(t, prelude+"from S where a limit 1 having b insert into O").Statements[1].(*Query)
	if len(q.DuplicateClauses) != 1 || q.DuplicateClauses[0].First.Text != "WHERE" || q.DuplicateClauses[0].Second.Pos.Column() != 24 {
		t.Errorf("expected HAVING at column 24 as a duplicate of WHERE, got %v", q.DuplicateClauses)
	}
}

func TestCallsAreNumberedInSourceOrder(t *testing.T) {
	e, _ := ParseExpr(newExcerpt("f(F(), x:f()) + f()"))
	var serials []int
	for _, call := range FindNodes[*Call](e) {
		serials = append(serials, call.Serial)
	}
	if got := fmt.Sprint(serials); got != "[1 2 1 3]" {
		t.Errorf("expected [1 2 1 3], got %s", got)
	}
}

func ExampleFormatApp() {
	app, err := Parse(source.NewFile("app.sql", `
		CREATE STREAM Sales (till string, amount double);
		INSERT INTO Takings SELECT sum(amount) AS total FROM Sales WINDOW TUMBLING_TIME(${period});`,
	).GetFullExcerpt(), map[string]string{"period": "30 sec"})
	if err != nil {
		panic(err)
	}
	fmt.Print(FormatApp(app))
	// Output:
	// define stream Sales (till string, amount double);
	// from Sales#window.timeBatch(30 sec) select sum(amount) as total insert into Takings;
}

func BenchmarkParse(b *testing.B) {
	for _, queries := range []int{2, 200, 2000} {
		text := newExcerpt(prelude + strings.Repeat(statementCases[0].input+";\n", queries))
		b.Run(fmt.Sprint(queries, " queries"), func(b *testing.B) {
			b.SetBytes(int64(len(text.Text)))
			for b.Loop() {
				if _, err := Parse(text, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
