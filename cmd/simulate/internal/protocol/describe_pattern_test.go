package protocol

import (
	"encoding/json/v2"
	"strings"
	"testing"
)

func TestPlanDescribesPattern(t *testing.T) {
	for from, expected := range map[string]string{
		"every (a=S<2:> -> b=S[true] and not S for 5 sec) within 0 sec select a.v, a[last].k, b is null as m, eventTimestamp(b) as t": `{"sequence":false,` +
			`"steps":[{"operands":[{"input":0,"min":2}]},{"operator":"and","operands":[` +
			`{"input":1,"filters":[{"type":"bool","text":"true","steps":[{"type":"bool","constant":true}]}]},{"input":2,"not":true,"for":5000}]}],` +
			`"every":[{"first":0,"last":1}],"within":0,"columns":[{"kind":"list","input":0,"attribute":1},` +
			`{"kind":"attribute","input":0,"event":-1,"attribute":0},{"kind":"is null","input":1,"event":0},{"kind":"timestamp","input":1,"event":0}]}`,
		"a=S?, b=S or c=S select b.v": `{"sequence":true,"steps":[{"operands":[{"input":0,"min":0,"max":1}]},` +
			`{"operator":"or","operands":[{"input":1},{"input":2}]}],"every":[],"columns":[]}`,
	} {
		got, err := json.Marshal(describeApp(loadApp(t, inputDefinition+"from "+from+" insert into O", "O")).Queries[0].Pattern)
		if err != nil || string(got) != expected {
			t.Errorf("%s:\nexpected %s\ngot      %s, %v", from, expected, got, err)
		}
	}
}

func TestClassicPatternSyntax(t *testing.T) {
	for from, expected := range map[string]string{
		"EVERY (a=S), (b=S+, S) WITHIN 1 min":                 "every a=S, (b=S+, S) within 1 min select",
		"((EVERY (a=S OR b=S)), S)":                           "every a=S or b=S, S select",
		"a=S -> ((NOT S FOR 1 sec))":                          "a=S -> not S for 1 sec select",
		"a=S, (S, NOT S FOR 1 sec)":                           "a=S, S, not S for 1 sec select",
		"(EVERY (a=S -> (S)) -> S) -> (S -> NOT S FOR 1 sec)": "every (a=S -> S) -> S -> S -> not S for 1 sec select",
		"EVERY (a=S -> S)":                                    "every (a=S -> S) select",
		"a=S WHERE v > 1":                                     "a=S select a.k having v > 1",
	} {
		text, err := formatClassicApp(loadApp(t, inputDefinition+"INSERT INTO O SELECT a.k FROM "+from, "O"))
		if err != nil || !strings.Contains(text, "from "+expected) {
			t.Errorf("%s: expected %q, got %q, %v", from, expected, text, err)
		}
	}
}
