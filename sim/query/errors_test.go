package query

import (
	"errors"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/source"
)

// invalidApps pairs a source, in which § marks the error position, with a substring of the expected message.
var invalidApps = []struct{ text, expectedMessage string }{
	{"from S[a == §'x] insert into O\n'", "unterminated string literal; end it with '"},
	{"from S[a == §'x’] insert into O", "straight '"},
	{`from S[a == §"""x"] insert into O`, `end it with """`},
	{"from §`S insert into O", "end it with `"},
	{"from §`` insert into O", "empty"},
	{"define function f[js] return int §{ { }", "end it with }"},
	{"from S[a == §‘x’] insert into O", "curly quote; write a straight quote: '"},
	{"from S select caf§é insert into O", "backticks"},
	{"from S§\u200b insert into O", "U+200B"},
	{"from S §\xff", "UTF-8"},
	{"from S[a > §2147483648] insert into O", "write 2147483648L"},
	{"from S[a > §-2147483649] insert into O", "write -2147483649L"},
	{"from S[a > §9223372036854775808L] insert into O", "type long"},
	{"from S[a > §1e39f] insert into O", "write 1e39d"},
	{"from S[a > §300000000 years] insert into O", "duration is out of range"},
	{"from S[a > §99999999999999999999 sec] insert into O", "out of range"},

	{"from S[a §= 1] insert into O", `expected an operator or "]", got "="; write ==`},
	{"from S[a <§> 1] insert into O", "write !="},
	{"from S[a IS §NOT NULL] insert into O", "NOT (x IS NULL)"},
	{"from S[§!a] insert into O", "write NOT a"},
	{"from S[§!(a > 1)] insert into O", "write NOT (…)"},
	{"from S select -§a as b insert into O", "write 0 - a"},
	{"from S select -§f(a) as b insert into O", "write 0 - (…)"},
	{"from S window TUMBLING_TIME(5 §s) insert into O", "write 5 sec"},
	{"from S window TUMBLING_TIME(1 min 5§ms) insert into O", "write 5 millisec"},
	{"from S window TUMBLING_TIME(5 §minuts) insert into O", "the unit minute"},
	{"from S window TUMBLING_TIME(1.5 §sec) insert into O", "write 1 sec 500 millisec"},
	{"from S output every §0.5 min insert into O", "write 30 sec"},
	{"from S output every §1e99999999 min insert into O", "like 1 sec 500 millisec"},
	{"from S output every 5 §s insert into O", "write 5 sec"},
	{"from S select -5 §sec as b insert into O", "write 0 - 5 sec"},
	{"create stream B (a §varchar(20))", "write string for varchar"},
	{"create stream B (a §boolean)", "write bool"},
	{"create stream B (a int, §)", "remove the comma"},
	{"insert into O select a,\nFROM §S", "remove the comma before FROM"},
	{"insert into O select a, from §#S", "remove the comma before from"},
	{"from S select a, insert §into O", "remove the comma before insert"},
	{"insert into O select from §S", "SELECT *"},
	{"insert into O from S WINDOW TUMBLING§;", "write TUMBLING(…)"},
	{"from S#window.batch §select a insert into O", "write batch(…)"},
	{"create window W (a int) TUMBLING §output all events", "write TUMBLING(…)"},
	{"from S left §join T insert into O", "write left OUTER JOIN"},
	{"from S as s §window length(1) insert into O", "before AS"},
	{"from S[a §&& b] insert into O", "write AND"},
	{"from S[a in §(1, 2)] insert into O", "x == 1 OR x == 2"},
	{"from S select count(distinct §a) as n insert into O", "distinctCount"},
	{"§// a comment", "starts with --"},

	{"§SELCT a FROM S", "did you mean SELECT?"},
	{"insert into O from S §WINDWO length(1)", "did you mean WINDOW?"},
	{"create §straem B (a int)", "did you mean STREAM?"},
	{"from S select a§ -- no action\n", "expected an operator, AS, \",\", a clause such as GROUP BY, INSERT, DELETE or UPDATE, got the end of the input"},
	{"from S[a in T §== b] insert into O", `got "=="`},
	{"from S limit §-1 insert into O", "expected a non-negative integer"},
	{"insert into O from S §TUMBLING_TIME(5 sec)", "write WINDOW TUMBLING_TIME(…)"},
	{"insert into O select a §b from S", "write AS b"},
	{"insert into O from S §s join T", "write AS s"},
	{"insert into O select S.§* from S", "SELECT * for all"},
	{"from S[a == 'it'§'s'] insert into O", "a doubled quote is not an escape sequence"},
	{"partition with (a of S) begin §create stream B (a int) end", "expected END or a query"},
	{"define aggregation A from S §aggregate every sec", "SELECT"},
	{"from S select a §'" + strings.Repeat("x", 1000) + "'", "xxx…"},

	{"from S[a > §${limit}] insert into O", "${limit} has no value; set it in the scenario's vars"},
	{"from S[a == 'x§${y}'] insert into O", "${y} has no value"},
	{"from `§${y}` insert into O", "${y} has no value"},
	{"create trigger T with (expression = '§${cron}')", "${cron} has no value"},
	{"@source(port = §${port}) define stream B (a int)", "${port} has no value"},
}

// assertParseError checks that parsing fails at the § in markedSource, with a message that contains expectedMessage.
func assertParseError(t *testing.T, markedSource string, vars map[string]string, expectedMessage string) {
	t.Helper()
	_, err := Parse(newExcerpt(strings.Replace(markedSource, "§", "", 1)), vars)
	sourceError, ok := errors.AsType[*source.Error](err)
	if !ok || sourceError.Pos.Offset != strings.Index(markedSource, "§") || !strings.Contains(err.Error(), expectedMessage) {
		t.Errorf("%.200s\nexpected an error at the § that contains %q\ngot %v", markedSource, expectedMessage, err)
	}
}

func TestParseErrors(t *testing.T) {
	for _, c := range invalidApps {
		assertParseError(t, prelude+c.text, nil, c.expectedMessage)
	}
	for _, text := range []string{"§", "§-- nothing", "\n§from S insert into O"} {
		assertParseError(t, text, nil, "no definition")
	}
}

func TestVariableExpansion(t *testing.T) {
	vars := map[string]string{"name": "Sales", "none": "", "again": "${name}", "bad": "1 = 2", "a.b": "7"}
	text := "-- ${unset}\n@source(password = '${unset}') create stream ${name}${none}In (a int) with (key = \"${unset}\")" +
		"from SalesIn select '${again} ${ $ {x}' as t, ${a.b}${a.b} as n insert into O"
	app, err := Parse(newExcerpt(text), vars)
	if err != nil {
		t.Fatal(err)
	}
	expected := "@source(password = '${unset}') define stream SalesIn (a int);\n" +
		"from SalesIn select '${name} ${ $ {x}' as t, 77 as n insert into O;\n"
	if got := FormatApp(app); got != expected {
		t.Errorf("expected %s, got %s", expected, got)
	}
	assertParseError(t, prelude+"from ${name}${none}[${a.b} §= 1]", vars, "write ==")
	assertParseError(t, prelude+"from ${name}[§${bad}]", vars, "write ==")
	assertParseError(t, prelude+"from ${name} insert into §${names}", vars, "did you mean name?")
}

func TestUnusedTriggerSettingsAllowUndefinedVariables(t *testing.T) {
	if _, err := Parse(newExcerpt("create trigger T with (interval = 5 sec, password = '${unset}')"), nil); err != nil {
		t.Error(err)
	}
}

func TestStringLiteralPreservesPositions(t *testing.T) {
	text := prelude + "from S#window.expression('${n} = 3') insert into O"
	app, err := Parse(newExcerpt(text), map[string]string{"n": "count()"})
	if err != nil {
		t.Fatal(err)
	}
	_, err = ParseExpr(app.Statements[1].(*Query).From.Window.Args[0].(*Literal).Quoted)
	if err == nil || !strings.HasPrefix(err.Error(), "app.sql:2:32: ") {
		t.Errorf("expected an error at 2:32, got %v", err)
	}
}

func TestLimits(t *testing.T) {
	smallLimits := limits{maxTextSize: 200, maxNestingDepth: 3, maxOperatorCount: 4}
	newNester := func(open, inner, end string) func(int) string {
		return func(n int) string { return strings.Repeat(open, n) + inner + strings.Repeat(end, n) }
	}
	for _, c := range []struct {
		template        string
		generate        func(int) string
		limit           int
		expectedMessage string
	}{
		{"from S[§] return", newNester("(", "a", ")"), 3, "limit of 3 levels"},
		{"from S[§] return", newNester("f(", "a", ")"), 3, "limit of 3 levels"},
		{"from S[§] return", newNester("not ", "a", ""), 3, "limit of 3 levels"},
		{"from § return", newNester("(", "A", ")"), 3, "limit of 3 levels"},
		{"from § return", newNester("(from ", "A", " return)"), 3, "limit of 3 levels"},
		{"§", newNester("@a(", "1", ")"), 3, "limit of 3 levels"},
		{"from S[§][§] return", newNester("a+", "a", ""), 4, "limit of 4 operators"},
		{"from S[§] return", newNester("", "a", " in T"), 4, "limit of 4 operators"},
		{"§", newNester(" ", "", ""), 200 - len(prelude), "limit of 200 bytes"},
		{"§", newNester("${fifty}", "", ""), 3, "limit of 200 bytes"},
	} {
		parse := func(n int) error {
			text := prelude + strings.ReplaceAll(c.template, "§", c.generate(n))
			_, err := smallLimits.parseSource(newExcerpt(text), map[string]string{"fifty": strings.Repeat(";", 50)})
			return err
		}
		if err := parse(c.limit); err != nil {
			t.Errorf("%s at the limit: expected no error, got %v", c.generate(1), err)
		}
		if err := parse(c.limit + 1); err == nil || !strings.Contains(err.Error(), c.expectedMessage) {
			t.Errorf("%s above the limit: expected %q, got %v", c.generate(1), c.expectedMessage, err)
		}
	}
}
