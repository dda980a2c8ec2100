package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/value"
)

// patternRegressions have the rows of Siddhi 5.1.30. A send is "offset stream v", and offsets are relative to patternStart.
var patternRegressions = []struct{ name, query, sends, expected string }{
	{
		"WITHIN ignores the slots that a restart retains",
		"from every not T[eventTimestamp() % 4 != 0] and a=T -> b=S<1:> within 3 millisec select a.v insert all events into O",
		"2 T 1; 16 T 3; 18 S 4; 32 T 6; 50 T 8; 53 S 9", "18 O[3]; 53 O[8]; 53 O[8]; 53 O[8]",
	},
	{
		"GROUP BY loses no row",
		"from every a=T[v > 1] -> T[v == 1] and not T[v < 0] select a.v group by a.v insert into O",
		"20 T 2; 42 T 5; 43 T 1 0", "43 O[2]; 43 O[5]",
	},
	{
		"a null test of the right operand ignores its index",
		"from every a=S[not (b[1] is null)] and b=S -> S select a.v insert into O",
		"1 S 1; 2 S 2; 3 S 3", "3 O[2]",
	},
	{
		"parentheses at the end of a sequence limit EVERY",
		"from every a=S, (not T[v == 0] for 10 millisec, T) select a.v insert into O",
		"1 S 1; 2 T 0; 12 T 1", "",
	},
	{
		"IN throws before a later aggregate",
		"define table D (v long); from every a=S select ifThenElse(a.v > 4, (D.v == a.v) in D, false) as isKnown, count() as n insert into O",
		"1 S 7; 2 S 1", "2 O[false, 1]",
	},
}

func newRegressionCase(t *testing.T, query, sends string) *testCase {
	t.Helper()
	c := &testCase{
		appText:      "define stream S (v long); define stream T (v long); " + query,
		watchedNames: []string{"O"}, start: patternStart, until: patternStart + 100,
	}
	for text := range strings.SplitSeq(sends, "; ") {
		send, reader, v := timedSend{}, strings.NewReader(text), int64(0)
		if _, err := fmt.Fscan(reader, &send.at, &send.streamName); err != nil {
			t.Fatal(err)
		}
		for _, err := fmt.Fscan(reader, &v); err == nil; _, err = fmt.Fscan(reader, &v) {
			send.rows = append(send.rows, value.Row{value.OfLong(v)})
		}
		send.at += patternStart
		c.sends = append(c.sends, send)
	}
	if !c.loadApp() {
		t.Fatalf("expected a valid app, got %s", c.appText)
	}
	return c
}

func formatRelativeRows(result runResult) string {
	var rows []string
	for _, row := range result.Rows {
		rows = append(rows, fmt.Sprint(row.At-patternStart, " ", row.Text))
	}
	return strings.Join(rows, "; ")
}

func TestPatternRegressions(t *testing.T) {
	for _, regression := range patternRegressions {
		job := newRegressionCase(t, regression.query, regression.sends).newJob()
		job.Semantics = semantics.Options{Mode: semantics.Siddhi}
		result, err := runJob(conformance.Core{}, job)
		if got := formatRelativeRows(result); got != regression.expected {
			t.Errorf("%s: expected %q, got %q, %v", regression.name, regression.expected, got, err)
		}
	}
}
