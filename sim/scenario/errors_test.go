package scenario

import (
	"errors"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/source"
)

// errorMarker marks the expected position of an error.
const errorMarker = "▶"

func buildWithStep(keys string) string { return testApp + oneStep + "[[timeline]]\n" + keys }
func buildWithKeys(keys string) string { return testApp + keys + "\n" + oneStep }

var errorCases = []struct{ text, expected string }{
	{"▶", "has no app"},
	{"app = ▶5", "app: expected a string, got 5"},
	{buildWithKeys("▶app_file = 'a.sql'"), "expected app or app_file, got both"},
	{"app_file = ▶'absent.sql'", "cannot read absent.sql"},
	{`app = "CREATE STREAM In (n int);\n\tINSERT INTO \u004Fut SELECT ▶m FROM In;"` + "\ncheck = ['Out']", "unknown attribute m"},
	{buildWithKeys("▶uintil = 5"), "did you mean until?"},
	{buildWithKeys("▶Name = 'x'"), "did you mean name?"},
	{buildWithKeys("name = 'a'\n▶name = 'b'"), "already defined, on line 12"},
	{buildWithKeys("name =▶\u00a0'a'"), "U+00A0; use an ASCII space"},
	{buildWithKeys("name = ▶“a”"), "straight quotes"},
	{buildWithKeys("name = 'caf▶\xe9'"), "save the file as UTF-8"},
	{"name = 'a'▶\rapp = ''", "line endings"},
	{`app_file = "sql▶\worker.sql"`, "single-quoted strings"},
	{buildWithKeys("order = ▶'all'"), `expected "exact" or "any"`},
	{buildWithKeys("tolerance = ▶1"), "below 1"},
	{buildWithKeys("tolerance = ▶nan"), "below 1"},
	{buildWithKeys("tolerance = ▶-0.1"), "at least 0"},
	{buildWithKeys("vars.a = ▶[1]"), "expected a string"},
	{buildWithKeys("vars = { 'a.b' = 1, a.▶b = 2 }"), "defined twice"},
	{buildWithKeys("accept = ▶'x'"), "an array of names"},
	{buildWithKeys("given = [▶'Midd']"), "did you mean Mid?"},
	{buildWithKeys("defaults.In.▶kk = 'a'"), "did you mean k?"},
	{buildWithKeys("defaults.In = ▶['a', 1]"), "a table by attribute name"},
	{testApp + "▶[timeline]\nat = 1", "start each with [[timeline]]"},
	{testApp + "timeline = [▶1]", "expected a table for a step"},

	// Time.
	{buildWithKeys("start = ▶'+1s'"), "cannot be relative"},
	{buildWithKeys("start = 5\nuntil = ▶4"), "before start"},
	{testApp + "start = 1\ntimeline = [{ at = ▶0, expect.Out = [] }]", "before start, 1"},
	{testApp + "until = 1\ntimeline = [{ at = ▶2, expect.Out = [] }]", "after until, 1"},
	{testApp + "until = 1\ntimeline = [{ at = 0, every = '1ms', count = ▶3, expect.Out = [] }]", "the last repeat at 2 is after until"},
	{testApp + oneStep + "▶[[timeline]]", "requires the key at"},
	{buildWithStep("at = ▶-1"), "goes backwards"},
	{buildWithStep("at = ▶1.5"), "expected an instant"},
	{buildWithStep("at = 9▶:00:10"), "09:00:10"},
	{buildWithStep("at = ▶09:00:10.0005"), "finer than a millisecond"},
	{buildWithStep("at = ▶2026-02-30"), "day out of range"},
	{buildWithStep("at = ▶9223372036854775807"), "years 1 to 9999"},
	{buildWithStep("at = ▶'+9000 years'"), "years 1 to 9999"},
	{buildWithStep("at = ▶'+1.5s'"), "invalid duration"},
	{buildWithStep("at = 1\n▶until = 5"), "before the first header"},
	{buildWithStep("at = 1\nevery = ▶1000\ncount = 2"), "with its unit"},
	{buildWithStep("at = 1\nevery = ▶'0s'\ncount = 2"), "at least 1ms"},
	{buildWithStep("at = 1\nevery = '1s'\ncount = ▶0"), "at least 1"},
	{buildWithStep("at = 1\nevery = '1 year'\ncount = ▶10000"), "year 9999"},
	{testApp + "timeline = [▶{ at = 1, count = 2, expect.Out = [] }]", "requires the key every"},
	{testApp + "timeline = [▶{ at = 1, every = '1s', count = 1000000000000, expect.Out = [] }]", "--max-events"},
	{testApp + "check = ['Out']\ntimeline = [▶{ at = 1, every = '1ms', count = 9223372036854775807, send.In = ['a', 1] }]", "--max-events"},

	// Rows.
	{buildWithStep("at = 1\n▶expected.Out = []"), "did you mean expect?"},
	{buildWithStep("at = 1\n▶send = ['a', 1]"), "write send.Name"},
	{buildWithStep("at = 1\nsend.▶in = ['a', 1]"), "did you mean In?"},
	{buildWithStep("at = 1\nexpect.▶'#Out' = []"), "inner stream"},
	{buildWithStep("at = 1\nsend.▶Tick = [1]"), "only the clock"},
	{buildWithStep("at = 1\ntable.▶Out = []"), "is not a table"},
	{buildWithStep("at = 1\nbatch = ▶'yes'"), "true or false"},
	{buildWithStep("at = 1\nsend.In = ▶'a'"), "expected a row"},
	{buildWithStep("at = 1\nsend.In = [['a', 1], ▶['a']]"), "expected 2 values, got 1"},
	{buildWithStep("at = 1\nsend.In = ['a', ▶'1']"), "In.n: expected int, got the string '1'"},
	{buildWithStep("at = 1\nsend.In = ['a', ▶1.0]"), "expected int, got 1.0"},
	{buildWithStep("at = 1\nsend.In = [▶1, 1]"), "expected string, got 1"},
	{buildWithStep("at = 1\nsend.In = ['a', ▶2147483648]"), "out of range"},
	{buildWithStep("at = 1\nsend.In = ['a', ▶9223372036854775808]"), "64 bits"},
	{buildWithStep("at = 1\nsend.In = ['a', ▶09:00:00]"), "only a long"},
	{buildWithStep("at = 1\nsend.In = ['a', ▶null]"), "write {} for null"},
	{buildWithStep("at = 1\nsend.In = ▶{ k = 'a' }"), "is missing n"},
	{buildWithStep("at = 1\nexpect.All = { f = ▶1e39 }"), "out of range for a float"},
	{buildWithStep("at = 1\nexpect.All = { o = [▶2026-01-02] }"), "cannot contain a date"},
	{buildWithStep("at = 1\nsend.Maps = ▶[{ id = 1 }, [1, 2, 3]]"), "outer brackets"},

	// False passes.
	{testApp + "▶timeline = [{ at = 1, send.In = ['a', 1], expect = {} }]", "--update"},
	{testApp + "invariant = []\n▶timeline = [{ at = 1, send.In = ['a', 1] }]", "--update"},
	{buildWithKeys("check = ▶[]"), "check is empty"},
	{testApp + "check = ['Mid']\ntimeline = [{ at = 1, expect.▶Out = [] }]", "check omits"},
	{buildWithStep("at = 1\nexpect.Out = ▶{}"), "would match any row"},
	{buildWithStep("at = 1\ntable.Kept = ▶{}"), "would match any row"},
	{testApp + "▶timeline = [{ at = 1, send.In = [], expect.Out = [] }]", "sends no row"},
	{"▶" + testApp + "check = ['Out']\ninput = [{ stream = 'In', file = 'testdata/empty.csv' }]", "sends no row"},

	// Logs, invariants and domains.
	{buildWithKeys("input = [{ stream = 'In', file = ▶'absent.csv' }]"), "absent.csv"},
	{buildWithKeys("input = [{ stream = 'In', file = ▶'-' }]"), "standard input"},
	{buildWithKeys("input = [{ stream = 'In', file = 'a', time_unit = ▶'days' }]"), "days"},
	{buildWithKeys("invariant = [{ each = ▶'', holds = 'n > 0' }]"), "no stream"},
	{buildWithKeys("invariant = [{ each = 'Out', holds = 'n > ▶m' }]"), "unknown attribute m"},
	{buildWithKeys("domain.In.k = ▶[]"), "is empty"},
	{buildWithKeys("domain.In.k = [▶1]"), "expected string"},
	{buildWithKeys("domain.In.k = ▶{ min = 'a', max = 'b' }"), "no range"},
	{buildWithKeys("domain.In.n = ▶{ min = 2, max = 1 }"), "min: expected at most max (1), got 2"},
	{buildWithKeys("domain.All.d = { min = 0, max = ▶inf }"), "finite"},
}

func TestLoadErrors(t *testing.T) {
	for _, c := range errorCases {
		for _, newline := range []string{"\n", "\r\n"} {
			before, after, _ := strings.Cut(strings.ReplaceAll(c.text, "\n", newline), errorMarker)
			_, err := readScenario(before+after, Options{})
			located, ok := errors.AsType[*source.Error](err)
			if !ok || located.Pos.Offset != len(before) || !strings.Contains(err.Error(), c.expected) {
				t.Errorf("%s\nexpected %q at the marker, got %v", strings.TrimPrefix(c.text, testApp), c.expected, err)
				break
			}
		}
	}
}

func TestAppFileErrorPosition(t *testing.T) {
	_, err := Read(source.NewFile("testdata/s.toml", "app_file = 'misspelt.sql'\ncheck = ['Out']"), Options{})
	if err == nil || !strings.Contains(err.Error(), "misspelt.sql:2:24: ") {
		t.Errorf("expected an error at misspelt.sql:2:24, got %v", err)
	}
}
