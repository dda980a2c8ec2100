package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

const (
	havingQuery = "INSERT INTO O SELECT sum(v) AS total FROM S WINDOW TUMBLING_TIME(10) HAVING total < 5;"
	// havingSends has a first running sum that passes havingQuery's condition, and a total that does not.
	havingSends = `{ at = 0, send.S = ["a", 1] }, { at = 1, send.S = ["a", 9] }, `
)

// readSemanticsScenario returns a scenario over the stream S, whose queries start on line 3.
func readSemanticsScenario(t *testing.T, queries, keys, steps string) *scenario.Scenario {
	t.Helper()
	text := fmt.Sprintf("app = '''\nCREATE STREAM S (k string, v long); CREATE TABLE T (total long);\n%s\n'''\n%s\ntimeline = [%s]", queries, keys, steps)
	s, err := scenario.Read(source.NewFile("test.toml", text), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func summarizeDifference(d *Difference) string {
	if d == nil {
		return "none"
	}
	summary := fmt.Sprint("at ", d.At)
	if d.Stream != nil {
		summary += fmt.Sprintf(" %s %s %s", d.Stream.Name, d.Documented, d.Siddhi)
	}
	if d.Fault != nil {
		summary += " fault"
	}
	for _, cause := range d.Causes {
		var names []string
		for _, site := range cause {
			names = append(names, fmt.Sprint(site.Deviation.Name, ":", site.Pos.Line()))
		}
		summary += " " + strings.Join(names, "+")
	}
	return summary
}

func TestCheckComparesSemantics(t *testing.T) {
	const expectsNoRow, expectsSiddhiRow = havingSends + "{ at = 10, expect.O = [] }", havingSends + "{ at = 10, expect.O = [1] }"
	intoTable := strings.Replace(havingQuery, "INTO O", "INTO T", 1)
	const groupQuery = "INSERT INTO O SELECT k, sum(v) AS n FROM S WINDOW TUMBLING_TIME(10) GROUP BY k HAVING n > 5;"
	const groupSteps = `{ at = 0, send.S = [["a", 1], ["b", 9], ["a", 9]] }, { at = 10, expect.O = [["a", 10], ["b", 9]] }`
	const sortQuery = "INSERT INTO O SELECT v FROM S WINDOW SORT(1, v);"
	const nullSends = `{ at = 0, send.S = ["a", 1] }, { at = 1, send.S = ["a", {}] }, `
	for _, test := range []struct {
		name, queries, keys, steps string
		option                     semantics.Mode
		outcome                    Outcome
		difference                 string
	}{
		{"default", havingQuery, "", expectsNoRow, "", Failed, "at 10 O [] [1] running-having:3"},
		{"accepted", havingQuery, `accept = ["running-having"]`, expectsNoRow, "", Passed, "none"},
		{"another deviation accepted", havingQuery, `accept = ["drift"]`, expectsNoRow, "", Failed, "at 10 O [] [1] running-having:3"},
		{"documented option", havingQuery, "", expectsNoRow, semantics.Documented, Passed, "none"},
		{"siddhi option", havingQuery, "", expectsNoRow, semantics.Siddhi, Failed, "none"},
		{"key overrides option", havingQuery, `semantics = "siddhi"`, expectsSiddhiRow, semantics.Documented, Passed, "none"},
		{"accepted under siddhi", havingQuery, `accept = ["running-having"]`, expectsNoRow, semantics.Siddhi, Passed, "none"},
		{"after until", havingQuery, "until = 9", havingSends + "{ at = 9, expect.O = [] }", "", Passed, "none"},
		{"after the last step", havingQuery, "", havingSends + "{ at = 2, expect.O = [] }", "", Failed, "at 10 O [] [1] running-having:3"},
		{
			"unchecked stream", havingQuery + "\nINSERT INTO P SELECT v FROM S[v > 5];", `check = ["P"]`,
			havingSends + "{ at = 1, expect.P = [9] }", "", Passed, "none",
		},
		{"two sufficient causes", havingQuery + "\n" + havingQuery, "", expectsNoRow, "", Failed, "at 10 O [] [1] running-having:4 running-having:3"},
		{
			"causes in combination",
			strings.Replace(havingQuery, "INTO O", "INTO M", 1) + "\nINSERT INTO M SELECT v AS total FROM S[v > 100];\n" +
				"INSERT INTO O SELECT sum(total) AS total FROM M WINDOW TUMBLING_LENGTH(2) HAVING total < 5;", "",
			havingSends + `{ at = 11, send.S = ["a", 101], expect.O = [] }`, "", Failed, "at 11 O [] [1] running-having:3+running-having:5",
		},
		{"table content", intoTable, "", havingSends + "{ at = 15, table.T = [] }", "", Failed, "at 15 T [] [1] running-having:3"},
		{"table content before the difference", intoTable, "", havingSends + "{ at = 9, table.T = [] }", "", Passed, "none"},
		{
			"lost event", sortQuery, "", nullSends + "{ at = 1, expect.O = [{ v = {} }] }", "", Failed,
			"at 1 O [null] [] fault null-crash:3",
		},
		{
			"lost event that changes no row", sortQuery + "\nINSERT INTO P SELECT v FROM O[v > 0];", `check = ["P"]`,
			`{ at = 0, send.S = ["a", 1], expect.P = [1] }, { at = 1, send.S = ["a", {}] }`, "", Passed, "none",
		},
		{
			"hang", "INSERT INTO O SELECT v FROM S WINDOW DELAY(10);", "",
			`{ at = 0, batch = true, send.S = [["a", 1], ["a", 2]] }, { at = 10, expect.O = [[1], [2]] }`, "", Failed, "at 0 fault delay-hang:3",
		},
		{
			"Siddhi emits later", "INSERT INTO O SELECT v FROM S WINDOW TUMBLING_TIME(10, 1000005);", "",
			`{ at = 0, send.S = ["a", 1] }, { at = 5, expect.O = [1] }`, "", Failed, "at 5 O [1] [] late-first-batch:3",
		},
		{"order", groupQuery, "", groupSteps, "", Failed, "at 10 O ['a', 10] ['b', 9] running-having:3"},
		{"any order", groupQuery, `order = "any"`, groupSteps, "", Passed, "none"},
		{
			"rounding error", "INSERT INTO O SELECT sum(v * 0.1) AS total FROM S WINDOW SLIDING_LENGTH(1);", "",
			`{ at = 0, send.S = [["a", 7], ["a", 1], ["a", 3]], expect.O = [[0.7], [0.1], [0.3]] }`, "", Passed, "none",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := readSemanticsScenario(t, test.queries, test.keys, test.steps)
			v := Check(t.Context(), Core{}, s, Options{Semantics: test.option})
			if actual := summarizeDifference(v.Difference); v.Outcome != test.outcome || actual != test.difference {
				t.Errorf("expected %s with %q, got %s with %q (%v)", test.outcome, test.difference, v.Outcome, actual, v.Err)
			}
			if v.Semantics != semantics.Unset {
				return
			}
			d, err := FindDifference(t.Context(), NewJob(s), NewDifferenceOptions(s, 0))
			if actual := summarizeDifference(d); err != nil || actual != test.difference {
				t.Errorf("FindDifference: expected %q, got %q (%v)", test.difference, actual, err)
			}
		})
	}
}

func TestDifferenceAfterManyEqualRows(t *testing.T) {
	steps := `{ at = 0, every = "10ms", count = 5000, send.S = ["a", 1] }, { at = 10, every = "10ms", count = 5000, expect.O = [1] },` +
		`{ at = 50000, send.S = [["a", 2], ["a", 9]] }`
	v := Check(t.Context(), Core{}, readSemanticsScenario(t, havingQuery, "", steps), Options{})
	const expected = "at 50010 O [] [2] running-having:3"
	if actual := summarizeDifference(v.Difference); actual != expected || len(v.Mismatches) > 0 {
		t.Errorf("expected %q and no mismatch, got %q and %d", expected, actual, len(v.Mismatches))
	}
}

func TestRowsAfterLostEventAreCompared(t *testing.T) {
	const query = "INSERT INTO O SELECT convert(k, 'long') + math:parseLong(k) AS n FROM S;"
	s := readSemanticsScenario(t, query, `semantics = "siddhi"`, `{ at = 0, send.S = ["x", 1] }, { at = 5, send.S = ["1", 1], expect.O = [3] }`)
	v := Check(t.Context(), Core{}, s, Options{})
	if v.Fault == nil || v.Fault.At != 0 || len(v.Mismatches) != 1 || v.Mismatches[0].At != 5 {
		t.Errorf("expected a fault at 0 and one mismatch at 5, got %v and %d mismatches (%v)", v.Fault, len(v.Mismatches), v.Err)
	}
}

func TestFindMinimalSubset(t *testing.T) {
	callCount := 0
	actual := findMinimalSubset(listIndexes(1000), func(items []int) bool {
		callCount++
		return slices.Contains(items, 7) && slices.Contains(items, 900)
	})
	if expected := []int{7, 900}; !slices.Equal(actual, expected) || callCount > 60 {
		t.Errorf("expected %v within 60 calls, got %v after %d", expected, actual, callCount)
	}
}

func TestHashOrderAcceptsAnyOrderUnderSiddhi(t *testing.T) {
	const query = "INSERT INTO O SELECT k FROM S WINDOW DELAY(10);"
	const steps = `{ at = 0, send.S = [["b", 1], ["a", 1]] }, { at = 10, expect.O = [["a"], ["b"]] }`
	for _, test := range []struct {
		queries  string
		mode     semantics.Mode
		expected Outcome
	}{
		{"PARTITION WITH (k OF S) BEGIN " + query + " END;", semantics.Siddhi, Passed},
		{"PARTITION WITH (k OF S) BEGIN " + query + " END;", semantics.Documented, Failed},
		{query, semantics.Siddhi, Failed},
	} {
		if v := Check(t.Context(), Core{}, readSemanticsScenario(t, test.queries, "", steps), Options{Semantics: test.mode}); v.Outcome != test.expected {
			t.Errorf("%s under %s: expected %s, got %s (%v)", test.queries, test.mode, test.expected, v.Outcome, v.Err)
		}
	}
}
