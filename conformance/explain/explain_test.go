package explain

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

const definitions = `CREATE STREAM S (k string, v long); CREATE STREAM T (k string, v long);
@PrimaryKey('k') CREATE TABLE K (k string, v long);`

// loadScenario builds a scenario from queries, on one line, over the streams S and T and the table K.
func loadScenario(t testing.TB, queries, timeline string) *scenario.Scenario {
	t.Helper()
	text := fmt.Sprintf("app = '''\n%s\n%s\n'''\n%s", definitions, queries, timeline)
	s, err := scenario.Read(source.NewFile("test.toml", text), scenario.Options{NoAssertions: true})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// formatTimeline builds a timeline from sends such as `1 S "a", 5`.
func formatTimeline(sends ...string) string {
	text := "timeline = ["
	for _, send := range sends {
		parts := strings.SplitN(send, " ", 3)
		text += fmt.Sprintf("{ at = %s, send.%s = [%s], batch = true },", parts[0], parts[1], parts[2])
	}
	return text + "]"
}

func renderExplanation(t testing.TB, s *scenario.Scenario, q Question) string {
	t.Helper()
	if q.MaxEntries == 0 {
		q.MaxEntries = 1000
	}
	explanation, err := AnswerQuestion(t.Context(), s, q)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := explanation.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// assertLinesInOrder checks that text contains the lines of expected in order. A line that starts with ! must be absent.
func assertLinesInOrder(t *testing.T, text, expected string) {
	t.Helper()
	rest := text
	for line := range strings.Lines(expected) {
		line = strings.TrimSpace(line)
		var found bool
		if absent, negated := strings.CutPrefix(line, "!"); negated {
			found = !strings.Contains(text, absent)
		} else {
			_, rest, found = strings.Cut(rest, line)
		}
		if !found {
			t.Fatalf("expected %q in:\n%s", line, text)
		}
	}
}

func TestExplanationText(t *testing.T) {
	for _, c := range []struct {
		name, queries, timeline string
		question                Question
		expected                string
	}{
		{name: "a filter lists the deciding terms",
			queries:  "from S[v > 0 and (k == 'b' or not (v < 9))] insert into O;",
			timeline: formatTimeline(`1 S "a", 5`, `2 S "a", {}`),
			expected: `O receives no row for S ['a', 5] at 1.
				because 'a' == 'b' is false and 5 < 9 is true.
				because null > 0 is false.`},
		{name: "a guarded call is not evaluated again",
			queries:  "from S[not k is null and str:length(k) > 3] insert into O;",
			timeline: formatTimeline(`1 S {}, 5`),
			expected: "because k is null.\n!fault"},
		{name: "a random value is not generated again",
			queries:  "from S[math:rand() > 2] insert into O;",
			timeline: formatTimeline(`1 S "a", 5`),
			expected: "depends on a random or unique value"},
		{name: "IN",
			queries:  "from S[K.k == k in K] insert into O;",
			timeline: formatTimeline(`1 S "a", 5`),
			expected: "because K has no matching row."},
		{name: "a filter after the window",
			queries:  "from S#window.lengthBatch(2)[v > 1] select sum(v) as s insert into O;",
			timeline: formatTimeline(`1 S "a", 1`, `2 S "a", 2`),
			expected: "drops it after the window, because 1 > 1 is false.\nO emits [2].\ncover 1 event:\nS ['a', 2] at 2"},
		{name: "a sliding window excludes expired events",
			queries:  "from S#window.time(10) select sum(v) as s insert all events into O;",
			timeline: formatTimeline(`0 S "a", 1`, `5 S "a", 2`), question: Question{At: new(int64(10))},
			expected: `O emits [2].
				when S ['a', 1] at 0 expires.
				retains the events newer than 0.
				cover 1 event:
				S ['a', 2] at 5
				The next expiry is at 15.`},
		{name: "a session has no maximum event age",
			queries:  "from S#window.session(10 millisec) select count() as n insert into O;",
			timeline: formatTimeline(`0 S "a", 1`, `8 S "a", 2`, `16 S "a", 3`),
			expected: "O emits [3].\nIts window is session(10 millisec).\n!which now"},
		{name: "a batch that never fills",
			queries:  "from S#window.lengthBatch(3) insert into O;",
			timeline: formatTimeline(`1 S "a", 1`, `2 S "a", 2`),
			expected: "Retained at the end, 2\nretains 2 events that it has not emitted yet.\nS ['a', 1] at 1\nit has 2 of 3 events"},
		{name: "a batch that closes after until",
			queries:  "from S#window.timeBatch(10) insert into O;",
			timeline: "until = 5\n" + formatTimeline(`1 S "a", 1`),
			expected: "The batch closes at 11, after the scenario has ended."},
		{name: "an empty period",
			queries:  "from S#window.timeBatch(10) insert into O;",
			timeline: formatTimeline(`0 S "a", 1`), question: Question{At: new(int64(20))},
			expected: "No event reached timeBatch(10) in the period from 10 up to 20.\ninserts only current events.\nis empty."},
		{name: "external periods within one chunk",
			queries:  "from S#window.externalTimeBatch(v, 10, 0) select count() as n insert into O;",
			timeline: formatTimeline(`1 S ["a", 3], ["a", {}], ["a", 25], ["a", 4], ["a", 47]`),
			expected: `Its v is null, so externalTimeBatch(v, 10, 0) ignores it.
				O emits [1].
				the period of v from 0 up to 10.
				O emits [2].
				the period of v from 20 up to 30.
				one whose v is at least 50.`},
		{name: "an expression batch",
			queries:  "from S#window.expressionBatch('count() < 3') insert into O;",
			timeline: formatTimeline(`1 S "a", 1`),
			expected: "one that makes count() < 3 false."},
		{name: "a delay",
			queries:  "from S#window.delay(10) insert into O;",
			timeline: formatTimeline(`1 S "a", 1`), question: Question{At: new(int64(4))},
			expected: "Nothing is sent, emitted or dropped at 4. The nearest activity is at 1 and 11.\nThe first is due at 11."},
		{name: "collapse, OFFSET and LIMIT",
			queries:  "from S select k, v group by k limit 1 offset 1 insert into O;",
			timeline: formatTimeline(`1 S ["a", 1], ["b", 1], ["b", 2], ["c", 1]`),
			expected: `It is row 1 of its chunk, and OFFSET 1 skips it.
				It is row 3 of its chunk, and LIMIT 1 excludes it.
				O emits ['b', 2].
				It is the last of 2 rows of one chunk`},
		{name: "rates",
			queries:  "from S output first every 2 events insert into O; from S output every 3 events insert into P; from S output last every 5 millisec insert into Q;",
			timeline: formatTimeline(`0 S "a", 1`, `1 S "a", 2`),
			expected: `OUTPUT FIRST EVERY 2 EVENTS has already emitted an earlier row.
				Q does not receive ['a', 1].
				It was computed at 1, and OUTPUT LAST EVERY 5ms retained it until now.
				only after it has received 3 rows`},
		{name: "a snapshot",
			queries:  "from S#window.length(2) select sum(v) as s output snapshot every 5 millisec insert into O;",
			timeline: "until = 5\n" + formatTimeline(`0 S "a", 1`, `1 S "a", 2`, `2 S "a", 4`),
			expected: "O emits [6].\nemits it when the timer fires.\ncover 2 events:\nS ['a', 2] at 1\nS ['a', 4] at 2"},
		{name: "joins",
			queries:  "from S#window.length(1) join T#window.length(1) on S.k == T.k select count() as n insert into O;",
			timeline: formatTimeline(`1 S "a", 1`, `2 T "b", 2`, `3 T "a", 3`, `4 S "a", 4`),
			expected: `finds no match: the window on T is empty.
				the window on S has 1 event, and ON S.k == T.k is true for none.
				S ['a', 1] at 1 with T ['a', 3] at 3
				cover 1 pair:
				S ['a', 4] at 4 with T ['a', 3] at 3
				!subtract`},
		{name: "an outer join",
			queries:  "from S left outer join K on S.k == K.k select K.v insert into O;",
			timeline: formatTimeline(`1 S "a", 1`),
			expected: "O emits [null].\nS ['a', 1] at 1 (with no match)\n!finds no match"},
		{name: "a unidirectional join",
			queries:  "from S unidirectional join T#window.length(1) select T.v insert into O;",
			timeline: formatTimeline(`1 T "a", 1`),
			expected: "O receives no row for T ['a', 1] at 1.\ndoes not trigger the join."},
		{name: "an event that expires without having entered",
			queries:  "define window W (k string, v long) length(1) output expired events; from S insert into W; from W select count() as n insert expired events into O;",
			timeline: formatTimeline(`1 S "a", 1`, `2 S "a", 2`),
			expected: "O emits [-1].\nsubtract 1 event that expired"},
		{name: "partitions",
			queries:  "partition with (k of S, v > 5 as 'big' of T) begin from S#window.lengthBatch(2) insert into O; from T insert into O; end;",
			timeline: formatTimeline(`1 S {}, 1`, `2 T "a", 1`, `3 S "a", 1`),
			expected: "Its partition key, k, is null.\nnone of the partition ranges: v > 5.\n(partition key 'a') retains 1 event"},
		{name: "keys",
			queries:  "from S insert into K;",
			timeline: formatTimeline(`1 K "a", 1`, `2 S ["a", 2], ["b", 2]`),
			expected: "K does not store ['a', 2].\nduplicates that of K ['a', 1] at 1\nK stores ['b', 2].\n!K stores ['a'"},
		{name: "upserts and deletions",
			queries:  "from S update or insert into K set K.v = K.v + v on K.k == k; from T delete K on K.k == k;",
			timeline: formatTimeline(`1 S "a", 1`, `2 S "a", 2`, `3 T "b", 0`, `4 T "a", 0`),
			expected: `K stores ['a', 1].
				so it is inserted.
				K updates ['a', 1] to ['a', 3].
				It is derived from S ['a', 2] at 2.
				K is not changed by ['b', 0].
				K deletes ['a', 3].`},
		{name: "an update with a key conflict",
			queries:  "from S update K set K.k = k on K.v == v;",
			timeline: formatTimeline(`1 K ["a", 1], ["b", 2]`, `2 S "a", 2`),
			expected: "would produce two rows with the same primary key."},
		{name: "a trigger",
			queries:  "define trigger G at 'start'; from G insert into O;",
			timeline: "start = 3\ntimeline = []",
			expected: "The trigger G fires.\nIt is derived from G [3] at 3."},
		{name: "no window to expire from",
			queries:  "from S insert expired events into O;",
			timeline: formatTimeline(`1 S "a", 1`),
			expected: "no event expires without a window."},
		{name: "a fault",
			queries:  "from S select str:upper(k) as k insert into O;",
			timeline: formatTimeline(`1 S {}, 1`), question: Question{At: new(int64(7))},
			expected: "A fault ends the run:\ntest.toml:4:15: at 1, str:upper argument s: expected non-null, got null"},
		{name: "one stream, with its upstream drops",
			queries:  "from S[v > 1] insert into M; from M#window.timeBatch(10) select sum(v) as s insert into O; from S insert into P;",
			timeline: formatTimeline(`0 S "a", 2`, `1 S "a", 1`), question: Question{At: new(int64(10)), Stream: "O"},
			expected: `O emits [2].
				M ['a', 2] at 0
				The originating sent events are:
				S ['a', 2] at 0
				Dropped earlier
				1: M receives no row for S ['a', 1] at 1.`},
		{name: "an input's readers",
			queries:  "from S insert into O; from T insert into P;",
			timeline: formatTimeline(`1 S "a", 1`, `1 T "a", 1`), question: Question{Stream: "S"},
			expected: "O emits\n!P emits\n!T receives"},
		{name: "a long event list is abridged",
			queries:  "from S#window.timeBatch(1 sec) select count() as n insert into O;",
			timeline: `timeline = [{ at = 0, send.S = ["a", "now"], every = "1ms", count = 1000 }]`, question: Question{At: new(int64(1000))},
			expected: "cover 1000 events:\n3] at 3\n… 992 more\n996] at 996\n999] at 999\n!at 4"},
		{name: "entries past the limit are counted",
			queries:  "from S#window.length(9) insert into O;",
			timeline: formatTimeline(`1 S "a", 1`, `2 S "a", 2`, `3 S "a", 3`), question: Question{MaxEntries: 3},
			expected: "… and 3 more from 2 on.\nretains 3 events\n['a', 3] with timestamp 3"},
		{name: "user input is escaped",
			queries:  "@info(name = '::error::\u200b') from S insert into `%d`;",
			timeline: formatTimeline(`1 S "\u001b[2J\n::error::", 1`),
			expected: "%d emits [\"\\x1b[2J\\n::error::\", 1].\n!\x1b\n!\u200b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			assertLinesInOrder(t, renderExplanation(t, loadScenario(t, c.queries, c.timeline), c.question), c.expected)
		})
	}
}

func TestLongRunEvictsMiddleEvents(t *testing.T) {
	defer func(n int) { retainedEventCount = n }(retainedEventCount)
	retainedEventCount = 4
	s := loadScenario(t, `from S#window.length(30) join K select count() as n insert into O;
		from S[v == 15] output every 40 millisec update or insert into K on K.v == v;`,
		`timeline = [{ at = 0, send.K = ["a", 0] }, { at = 0, send.S = ["b", "now"], every = "1ms", count = 41 }]`)
	assertLinesInOrder(t, renderExplanation(t, s, Question{At: new(int64(40))}), `K stores ['b', 15].
		Its derivation is too old to be retained.
		an event too old to be retained
		S ['b', 40] at 40 with K ['a', 0] at 0`)
}

func TestQuestionsOutOfScope(t *testing.T) {
	s := loadScenario(t, "from S insert into Out;", "start = 5\nuntil = 9\n"+formatTimeline(`5 S "a", 1`))
	for expected, q := range map[string]Question{
		"4 is before the scenario starts, at 5": {At: new(int64(4))},
		"10 is after the scenario ends, at 9":   {At: new(int64(10))},
		"did you mean Out?":                     {Stream: "out"},
		"T is not upstream of a checked stream": {Stream: "T"},
	} {
		_, err := AnswerQuestion(t.Context(), s, q)
		if _, ok := errors.AsType[*OutOfScopeError](err); !ok || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected %s, got %v", expected, err)
		}
	}
}

func TestManualExample(t *testing.T) {
	t.Chdir("../..")
	s, err := scenario.Load("scenarios/temperature.toml")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("docs/explain.md")
	if err != nil {
		t.Fatal(err)
	}
	text := renderExplanation(t, s, Question{At: new(int64((9*60 + 1) * 60_000)), Stream: "SensorIdTemperatureStream"})
	if !strings.Contains(strings.ReplaceAll(string(manual), "\r\n", "\n"), text+"```") {
		t.Errorf("docs/explain.md should show:\n%s", text)
	}
}

func TestEveryInstantOfEveryExample(t *testing.T) {
	paths, _ := fs.Glob(scenarios.FS, "*.toml")
	for _, path := range paths {
		data, _ := scenarios.FS.ReadFile(path)
		s, err := scenario.Read(source.NewFile(path, string(data)), scenario.Options{})
		if err != nil {
			t.Fatal(err)
		}
		fullExplanation, err := TraceScenario(t.Context(), s, Options{MaxEntries: 1000})
		if err != nil || len(fullExplanation.Entries) == 0 {
			t.Fatalf("%s: %v", path, err)
		}
		for _, e := range fullExplanation.Entries {
			if text := renderExplanation(t, s, Question{At: &e.At}); !strings.Contains(text, e.Headline) || strings.Contains(text, "%!") {
				t.Fatalf("%s: expected %q in:\n%s", path, e.Headline, text)
			}
		}
	}
}

func BenchmarkLastInstant(b *testing.B) {
	for _, n := range []int64{1000, 100_000, 1_000_000} {
		s := loadScenario(b, "from S#window.time(1 day) select count() as n insert into O;",
			fmt.Sprintf(`timeline = [{ at = 1, send.S = ["a", "now"], every = "1ms", count = %d }]`, n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				explanation, err := AnswerQuestion(b.Context(), s, Question{At: &n, MaxEntries: 1000})
				if err != nil || explanation.WriteText(io.Discard) != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestLateEventNamesItsPeriod(t *testing.T) {
	s := loadScenario(t, "INSERT INTO O SELECT count() AS n FROM S WINDOW TUMBLING_EXTERNAL_TIME(v, 10, 0);",
		formatTimeline(`1 S "a", 1`, `2 S "a", 31`, `3 S "late", 12`, `4 S "a", 41`))
	assertLinesInOrder(t, renderExplanation(t, s, Question{At: new(int64(4))}), `in the period of v from 30 up to 40.
		S ['late', 12] at 3 is late: it belongs to the period of v from 10 up to 20`)
	assertLinesInOrder(t, renderExplanation(t, s, Question{At: new(int64(2))}), "!is late")
}

func TestJoinNamesEarlierQuery(t *testing.T) {
	const upstream = "@info(name = 'copy') INSERT INTO M SELECT k FROM S;"
	const join = "INSERT INTO O SELECT s.v FROM M AS m UNIDIRECTIONAL JOIN S WINDOW SLIDING_LENGTH(5) AS s ON m.k == s.k;"
	timeline := formatTimeline(`1 S "a", 1`)
	assertLinesInOrder(t, renderExplanation(t, loadScenario(t, upstream+join, timeline), Question{}),
		"The query 'copy' ran before the join's window received this event\nmove the join before the query 'copy'")
	assertLinesInOrder(t, renderExplanation(t, loadScenario(t, "CREATE STREAM M (k string);"+join+upstream, timeline), Question{}), "O emits [1]\n!ran before")
}
