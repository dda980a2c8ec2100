package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/windowsim/windowsim/sim/source"
)

const (
	testApp = `app = '''
CREATE STREAM In (k string, n int);
CREATE STREAM All (i int, l long, f float, d double, b bool, s string, o object);
CREATE STREAM Maps (a object, b object);
CREATE SINK STREAM Out (k string, n int);
CREATE TABLE Kept (k string, n int);
CREATE TRIGGER Tick AT 'start';
INSERT INTO Mid FROM In;
INSERT INTO Out FROM Mid;
INSERT INTO Kept FROM Mid;
'''
`
	oneStep = "[[timeline]]\nat = 0\nsend.In = ['a', 1]\nexpect.Out = []\n"
)

func readScenario(text string, options Options) (*Scenario, error) {
	return Read(source.NewFile("s.toml", text), options)
}

func mustRead(t testing.TB, text string) *Scenario {
	t.Helper()
	s, err := readScenario(text, Options{})
	if err != nil {
		t.Fatal(source.FormatError(err))
	}
	return s
}

func listSends(t *testing.T, s *Scenario) (sends []string) {
	t.Helper()
	for send, err := range s.IterateSends() {
		if err != nil {
			return append(sends, err.Error())
		}
		sends = append(sends, fmt.Sprint(send.At, " ", send.Stream.Name, " ", send.Rows))
	}
	return sends
}

func TestSends(t *testing.T) {
	for name, c := range map[string]struct {
		text     string
		expected []string
	}{
		"every instant notation": {`start = -1000
			timeline = [
				{ at = "+1s", send.In = ["a", 1] },
				{ at = 09:00:10.5, send.In = ["a", 2] },
				{ at = "9:01", send.In = ["a", 3] },
				{ at = "+1 min 30 sec", send.In = ["a", 4] },
				{ at = 1970-01-02, send.In = ["a", 5] },
				{ at = 1970-01-02T02:00:00+01:00, send.In = ["a", 6] },
			]`,
			[]string{
				"0 In [['a', 1]]", "32410500 In [['a', 2]]", "32460000 In [['a', 3]]",
				"32550000 In [['a', 4]]", "86400000 In [['a', 5]]", "90000000 In [['a', 6]]",
			}},
		"every type": {`timeline = [{ at = 7, send.All = [
				[-2147483648, 00:00:01, 16777217, 1, true, "now", { b = [1, 2.5, {}], a = 3000000000 }],
				[{}, "now", nan, -inf, {}, {}, "now"],
			] }]`,
			[]string{"7 All [[-2147483648, 1000, 1.6777216E7, 1.0, true, 'now', {'a': 3000000000, 'b': [1, 2.5, null]}] " +
				"[null, 7, NaN, -Infinity, null, null, 'now']]"}},
		"streams in the app's order": {`timeline = [{ at = 0, send.Kept = ["t", 1], send.Maps = [[[1], { a = 1 }]], send.In = { n = 1, k = "a" } }]`,
			[]string{"0 In [['a', 1]]", "0 Maps [[[1], {'a': 1}]]", "0 Kept [['t', 1]]"}},
		"defaults": {`defaults.All = { i = 1, l = "now", f = 1, d = 1, b = false, s = "x", o = {} }
			timeline = [{ at = 5, every = "1ms", count = 2, send.All = { i = {} } }, { at = 9, send.All = { l = 3 } }]`,
			[]string{"5 All [[null, 5, 1.0, 1.0, false, 'x', null]]", "6 All [[null, 6, 1.0, 1.0, false, 'x', null]]", "9 All [[1, 3, 1.0, 1.0, false, 'x', null]]"}},
		"repeats merge by time, then by file order": {`timeline = [
				{ at = 0, every = "2ms", count = 3, send.In = ["a", 1] },
				{ at = "+1ms", every = "1ms", count = 2, send.In = ["b", 1] },
				{ at = "+1ms", send.In = ["c", 1] },
			]`,
			[]string{"0 In [['a', 1]]", "1 In [['b', 1]]", "2 In [['a', 1]]", "2 In [['b', 1]]", "2 In [['c', 1]]", "4 In [['a', 1]]"}},
		"a log follows the steps of its instant": {`timeline = [{ at = 3000, send.In = ["a", 1] }, { at = 4000, send.In = ["b", 1] }]
			input = [{ stream = "In", file = "testdata/in.csv" }]`,
			[]string{"1000 In [['log', 1]]", "3000 In [['a', 1]]", "3000 In [['log', 2]]", "4000 In [['b', 1]]"}},
		"a log row after until is an error": {"until = 2000\ninput = [{ stream = 'In', file = 'testdata/in.csv' }]",
			[]string{"1000 In [['log', 1]]", "s.toml:14:34: a log row at 3000 is after until, 2000"}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.expected, listSends(t, mustRead(t, testApp+"check = ['Out']\n"+c.text))); diff != "" {
				t.Errorf("-expected +got:\n%s", diff)
			}
		})
	}
}

func TestCheckedStreams(t *testing.T) {
	const sends, invariant = "[[timeline]]\nat = 0\nsend.In = ['a', 1]\n", "[[invariant]]\nholds = 'count(Mid) > 0'\n"
	for text, expected := range map[string]string{
		sends + "expect.Out = []":                          "[Out Kept] with 3 queries",
		sends + "expect.Mid = []":                          "[Out Kept Mid] with 3 queries",
		sends + "table.Kept = []":                          "[Out] with 3 queries",
		sends + "table.Kept = []\nexpect.Kept = []":        "[Out Kept] with 3 queries",
		sends + invariant:                                  "[] with 1 queries",
		sends + "expect.Out = []\n" + invariant:            "[Out Kept] with 3 queries",
		"check = ['Mid', 'Out', 'Mid']\n" + sends:          "[Out Mid] with 2 queries",
		"check = ['Mid']\n" + sends + "table.Kept = []":    "[Mid] with 2 queries",
		"given = ['Mid', 'Kept']\n" + oneStep:              "[Out] with 1 queries",
		"timeline = [{ at = 0, expect.Tick = [['now']] }]": "[Out Kept Tick] with 3 queries",
	} {
		s := mustRead(t, testApp+text)
		if got := fmt.Sprint(listStreamNames(s.Check), " with ", len(s.App.Queries), " queries"); got != expected {
			t.Errorf("%s\nexpected %s, got %s", text, expected, got)
		}
	}
}

func TestStartAndNotation(t *testing.T) {
	for text, expected := range map[string]string{
		"timeline = [{ at = 09:00:10, send.In = ['a', 1] }]":                                "9:00:10",
		"timeline = [{ at = '+1500ms', send.In = ['a', 1] }]":                               "0:00:01.500",
		"timeline = [{ at = '+1d', send.In = ['a', 1] }]":                                   "1970-01-02T00:00:00Z",
		"start = 2026-01-02\ntimeline = [{ at = '+1s', send.In = ['a', 1] }]":               "2026-01-02T00:00:00Z",
		"timeline = [{ at = 2026-01-02T10:00:00+01:00, send.In = ['a', 1] }]":               "2026-01-02T10:00:00+01:00",
		"timeline = [{ at = '2026-01-02 10:00', send.In = ['a', 1] }]":                      "2026-01-02 10:00:00",
		"start = 00:00:01\ntimeline = [{ at = 2000, send.In = ['a', 1] }]":                  "1000",
		"timeline = [{ at = 2000 }]\ninput = [{ stream = 'In', file = 'testdata/in.csv' }]": "1000",
	} {
		if s := mustRead(t, testApp+"check = ['Out']\n"+text); s.FormatInstant(s.Start) != expected {
			t.Errorf("%s\nstart: expected %s, got %s", text, expected, s.FormatInstant(s.Start))
		}
	}
}

func TestRepeatedSendsAreCountedOnce(t *testing.T) {
	mustRead(t, testApp+`timeline = [
		{ at = 0, every = "1ms", count = 15_000_000, send.In = ["a", 1] },
		{ at = 0, every = "1ms", count = 15_000_000, expect.Out = ["a", 1] },
	]`)
}

func TestVars(t *testing.T) {
	s := mustRead(t, testApp+"vars = { a = 'x_y', n = 1_000, db.on = true }\n"+oneStep)
	if diff := cmp.Diff(map[string]string{"a": "x_y", "n": "1000", "db.on": "true"}, s.App.Vars); diff != "" {
		t.Error(diff)
	}
}

func TestEventLimit(t *testing.T) {
	text := testApp + "check = ['Out']\ntimeline = [{ at = 0, every = '1s', count = 3, send.In = [['a', 1], ['b', 2]] }]"
	if _, err := readScenario(text, Options{MaxEvents: 6}); err != nil {
		t.Error(err)
	}
	if _, err := readScenario(text, Options{MaxEvents: 5}); err == nil || !strings.Contains(err.Error(), "limit of 5") {
		t.Errorf("expected an event limit error, got %v", err)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, steps := range []int{10, 10_000, 100_000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			text := []byte(testApp + "timeline = [\n")
			for i := range steps {
				text = fmt.Appendf(text, `  { at = %d, send.In = ["a", %[1]d], expect.Out = { n = %[1]d } },`+"\n", i)
			}
			file := string(text) + "]\n"
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				mustRead(b, file)
			}
		})
	}
}
