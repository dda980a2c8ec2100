package explain

import (
	"slices"
	"strings"
	"testing"
)

func TestPatternExplanationText(t *testing.T) {
	for _, c := range []struct{ name, from, timeline, expected string }{
		{"a match lists its events", "every a=S -> b=T[k == a.k]", formatTimeline(`1 S "a", 1`, `2 T "a", 2`),
			`S ['a', 1] matches step 1
			A new partial match now waits for b=T[k == a.k].
			O emits ['a'].
			the match of S ['a', 1] at 1 and T ['a', 2] at 2.`},
		{"a filter leaves a match waiting", "a=S -> T[v > a.v] within 9 millisec", formatTimeline(`1 S "a", 5`, `2 T "a", 2`),
			`T ['a', 2] fails a filter at step 2
			The partial match of S ['a', 5] at 1 keeps waiting, because 2 > 5 is false.
			has 1 partial match waiting for T[v > a.v].
			S ['a', 5] at 1; WITHIN ends at 10`},
		{"an equality filter", "every a=S -> T[k == a.k]", formatTimeline(`1 S "a", 5`, `2 T "b", 2`), "keeps waiting, because 'b' == 'a' is false."},
		{"an index excludes matches", "every a=S -> T[k == a.k]", `timeline = [{ at = 1, send.S = ["a", 5], every = "1ms", count = 99 }, { at = 200, send.T = [["c", 1], ["b", 1]] }]`,
			"T ['b', 1] fails a filter at step 2\nis false for 99 partial matches.\n!No partial match waits"},
		{"no match waits", "a=S -> T", formatTimeline(`1 T "a", 5`), "O receives no row for T ['a', 5].\nNo partial match waits for T"},
		{"WITHIN ends a match", "every a=S -> T within 5 millisec", formatTimeline(`1 S "a", 1`, `7 T "a", 2`),
			"is exceeded at step 2\nThe partial match of S ['a', 1] at 1 ends while it waits for T.\n!O emits"},
		{"an absence is violated", "every a=S -> not T[k == a.k] for 5 millisec", formatTimeline(`1 S "a", 1`, `2 S "b", 1`, `3 T "a", 2`),
			`T ['a', 2] violates step 2
			The partial match of S ['a', 1] at 1 can no longer satisfy the absence.
			O emits ['b'].
			Its match satisfies the last step, NOT T[k == a.k] FOR 5`},
		{"an absence has a deadline", "a=S -> not T for 5 millisec", "until = 3\n" + formatTimeline(`1 S "a", 1`),
			"S ['a', 1] at 1; the absence elapses at 6, after the scenario has ended"},
		{"a sequence is broken", "every a=S, T", formatTimeline(`1 S "a", 1`, `2 S "b", 1`, `3 T "c", 2`),
			"S receives ['b', 1].\nThe sequence is broken at step 2\nThe partial match of S ['a', 1] at 1 needed T as its next event.\nT receives\nO emits ['b'].\n!of S ['b', 1] at 2 needed"},
		{"a sequence that continues is not broken", "every a=S[v == 0], S[v > 0]+, T", formatTimeline(`1 S "a", 0`, `2 S "b", 1`, `3 S "c", 1`, `4 T "d", 2`),
			"O emits ['a'].\n!is broken"},
		{"a long count is abridged", "a=S -> T<20>", `timeline = [{ at = 1, send.S = ["a", 5] }, { at = 2, send.T = ["a", 1], every = "1ms", count = 11 }]`,
			"T ['a', 1] at 2 and T ['a', 1] at 11, with 8 more events in between, adds it to the count."},
		{"a count lacks events", "a=S -> T<3>", formatTimeline(`1 S "a", 1`, `2 T "a", 2`), "adds it to the count.\nthe count needs 2 more events"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := loadScenario(t, "from "+c.from+" select a.k insert into O;", c.timeline)
			assertLinesInOrder(t, renderExplanation(t, s, Question{}), c.expected)
		})
	}
}

func TestMatchWithoutEventsIsExplained(t *testing.T) {
	s := loadScenario(t, "from not S for 5 millisec select count() as n insert into O;", "start = 0\n"+formatTimeline(`9 S "a", 1`))
	assertLinesInOrder(t, renderExplanation(t, s, Question{}), "O emits [1].\na match that has no event")
}

func TestPatternExplanationIsBounded(t *testing.T) {
	s := loadScenario(t, "from every a=S -> T[v > a.v] select a.k insert into O;",
		`timeline = [{ at = 1, send.S = ["a", 5], every = "1ms", count = 500 }, { at = 600, send.T = ["a", 1] }]`)
	text := renderExplanation(t, s, Question{At: new(int64(600))})
	assertLinesInOrder(t, text, "… and 496 more partial matches.\nhas 500 partial matches waiting\n… 492 more")
	if lineCount := strings.Count(text, "\n"); lineCount > 30 {
		t.Errorf("expected at most 30 lines, got %d:\n%s", lineCount, text)
	}
}

// The HTML page highlights the ancestors of a row.
func TestMatchDescendsFromItsEvents(t *testing.T) {
	s := loadScenario(t, "from every a=S -> T[k == a.k]<2> select a.k insert into O;", formatTimeline(`1 S "a", 1`, `2 T "a", 2`, `3 T "b", 3`, `4 T "a", 4`))
	explanation, err := TraceScenario(t.Context(), s, Options{MaxEntries: 100})
	if err != nil {
		t.Fatal(err)
	}
	row := explanation.Entries[slices.IndexFunc(explanation.Entries, func(e Entry) bool { return e.Kind == Emitted })]
	if actual, _ := explanation.findSentAncestors(row.EventID, 10); !slices.Equal(actual, []int32{1, 2, 4}) {
		t.Errorf("sent ancestors: expected [1 2 4], got %v", actual)
	}
}
