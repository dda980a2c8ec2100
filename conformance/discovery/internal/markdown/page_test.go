package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/discovery/internal/markdown"
	"github.com/windowsim/windowsim/sim/source"
)

// tapsWorker is the first five lines of a page.
const tapsWorker = "# Taps\n```sql\nCREATE STREAM Taps (gate string, cost double); CREATE SINK STREAM Mean (gate string, cost double);\n" +
	"INSERT INTO Mean SELECT gate, avg(cost) AS cost FROM Taps WINDOW TUMBLING_TIME(1 min) GROUP BY gate;\n```\n"

const (
	tapsHeader = "| Time | Input to Taps | Output at Mean |\n|---|---|---|\n"
	echoPage   = "```sql\nCREATE STREAM In (s string, f float, d double);\nINSERT INTO Out FROM In;\n```\n| Input to In | Output at Out |\n|-|-|\n"
)

// checkPage returns a line for each table: its error, or its outcome and the kinds and lines of its mismatches.
func checkPage(t *testing.T, page string) string {
	t.Helper()
	var lines []string
	for s, err := range markdown.Read(source.NewFile("p.md", page)) {
		if err != nil {
			lines = append(lines, err.Error())
			continue
		}
		v := conformance.Check(t.Context(), conformance.Core{MaxEvents: 10_000}, s, conformance.Options{})
		line := v.Outcome.String()
		for _, m := range v.Mismatches {
			line += fmt.Sprintf(", %s on %d", m.Kind, m.Pos.Line())
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestVerdicts(t *testing.T) {
	const vendorStyle = "|Time | INPUT TO `Taps` | Event Timestamp | At `#Inner` | **Output at** `Mean` |\n|---|---|---|---|---|\n" +
		"| 7:00:05 | [`'a'`, `1`],[`'b'`, `2.5`] | 7:00:05 | anything | No events, as it's <br/>still open. |\n" +
		"| | | | | |\n| +1 min | - | - | | [`'a'`, `1`], <br>[`'b'`, `2.5`] |\n"
	const twoRows = tapsHeader + "| 7:00:05 | ['a', 1] | |\n| 7:01:05 | | ['a', 1] |\n"
	for name, c := range map[string]struct{ page, expected string }{
		"the vendor's style": {tapsWorker + vendorStyle, "passed"},
		"CRLF":               {strings.ReplaceAll(tapsWorker+vendorStyle, "\n", "\r\n"), "passed"},
		"CR":                 {strings.ReplaceAll(tapsWorker+vendorStyle, "\n", "\r"), "passed"},
		"prose with pipes":   {tapsWorker + "Write Time | Input to Taps | Output at Mean\nwith a | between them.\n", ""},
		"an input that is not declared": {
			strings.NewReplacer("INTO Out FROM In;", "INTO Mid FROM In; INSERT INTO Out FROM Mid;", "to In", "to Mid").Replace(echoPage) +
				"| ['a', 1, 2] | ['a', 1, 2] |\n",
			"passed",
		},
		"in a quote":         {"> " + strings.ReplaceAll(tapsWorker+twoRows, "\n", "\n> "), "passed"},
		"independent tables": {tapsWorker + twoRows + "\nprose\n\n```json\n{}\n```\n" + twoRows, "passed\npassed"},
		"other tables":       {tapsWorker + "| Time | Note |\n|-|-|\n| soon | text |\n", ""},
		"in a code fence":    {tapsWorker + "````markdown\n" + twoRows + "````\n", ""},
		"in a comment":       {tapsWorker + "<!--\n" + twoRows + "-->\n", ""},
		"after the table":    {tapsWorker + tapsHeader + "| 7:00:05 | ['a', 1] |\n", "passed"},
		"between two rows":   {tapsWorker + tapsHeader + "| 7:00:05 | ['a', 1] | |\n| 7:02 | | |\n", "failed, unexpected on 8"},
		"decreasing time": {
			tapsWorker + tapsHeader + "| 7:00:05 | ['a', 1] | |\n| 7:00:00 | | ['a', 2] |\n| 7:02 | | |\n",
			"failed, wrong time on 9, wrong field on 9",
		},
		"string is preserved": {echoPage + "| ['a\\|`**<br>', null, NaN] | [\"a\\|`**<br>\", NULL, NaN] |\n", "passed"},
		"string is checked":   {echoPage + "| ['a**', 1, -Infinity] | ['a', 1, -Infinity] |\n", "failed, wrong field on 7"},
	} {
		if actual := checkPage(t, c.page); actual != c.expected {
			t.Errorf("%s: expected %q, got %q", name, c.expected, actual)
		}
	}
}

func TestRounding(t *testing.T) {
	for _, c := range []struct {
		sent, written string
		matches       bool
	}{
		{"3.3333333", "3.33", true}, {"22.25", "22.5", false}, {"22.25", "22.3", true}, {"22.25", "22.2", true},
		{"22.2499", "22.3", false}, {"22.25", "22", false}, {"22.25", "22.", false}, {"-0.125", "-0.13", true},
		{"0.000154", "1.5E-4", true}, {"0.000156", "1.5E-4", false}, {"8.55", "8.5500000000", true},
		{"25.04", "25.0", true}, {"25.06", "25.0", false}, {"25.001", "25", false},
		{"1.04E7", "1.0E7", false},
		{"0.15", "0.1", true}, {"0.35", "0.4", true}, {"100000.2", "100000.21", false},
	} {
		for _, row := range []string{"['', %s, 0]", "['', 0, %s]"} {
			page := echoPage + fmt.Sprintf("| "+row+" | "+row+" |\n", c.sent, c.written)
			if actual := checkPage(t, page); (actual == "passed") != c.matches {
				t.Errorf("%s written as %s in %s: expected a match = %t, got %s", c.sent, c.written, row, c.matches, actual)
			}
		}
	}
}

func TestEpochMillisecondsAreComparedToTheLastDigit(t *testing.T) {
	for written, expected := range map[string]string{
		"1767225600001": "passed", "1767225600001.0": "passed", "1.767225600001E12": "passed",
		"1767225600000": "failed", "1767225600001.1": "failed", "1.7672256E12": "failed",
	} {
		if actual := checkPage(t, echoPage+"| ['', 0, 1767225600001] | ['', 0, "+written+"] |\n"); !strings.HasPrefix(actual, expected) {
			t.Errorf("%s: expected %s, got %s", written, expected, actual)
		}
	}
}

func TestErrors(t *testing.T) {
	const body = "\n|-|-|-|\n| 1 | ['a', 1] | |\n"
	for page, expected := range map[string]string{
		tapsHeader + "| 1 | | |\n":                                                                                      "p.md:1:3: there is no app",
		tapsWorker + "| Time | Input to Taps | Ouptut at Mean |" + body:                                                 `p.md:6:26: unknown column "Ouptut at Mean"`,
		tapsWorker + "| Time | Input to Taps | At #X |" + body:                                                          "p.md:6:10: the table has no output column",
		tapsWorker + "| Time | Output at Taps | Output at Mean |" + body:                                                "p.md:6:10: the table has no input column",
		tapsWorker + "| Time | Input to Tap | Output at Mean |" + body:                                                  "p.md:6:10: the app has no input Tap; did you mean Taps?; its inputs are: Taps",
		tapsWorker + "| Time | Input to Taps | Output at mean |" + body:                                                 "p.md:6:26: the app has no stream mean; did you mean Mean?",
		tapsWorker + "| Time | Time | Output at Mean |" + body:                                                          `p.md:6:10: the table has the column "Time" twice`,
		tapsWorker + "| Event Timestamp | Input to Taps | Output at Mean |" + body:                                      "needs a Time column, since TUMBLING_TIME on line 4",
		tapsWorker + "| Time | Input to Taps | Output at Mean |\n|-|-|\n":                                               "p.md:7:1: delimiter row: expected 3 cells as in the header, got 2",
		tapsWorker + "| Time | Input to | Output at |" + body:                                                           `p.md:6:10: the column "Input to" names no stream`,
		tapsWorker + tapsHeader + "| | ['a', 1] | |\n":                                                                  "p.md:8:3: the row has no time",
		tapsWorker + tapsHeader:                                                                                         "p.md:6:10: the table sends nothing",
		tapsWorker + tapsHeader + "| soon | ['a', 1] | |\n":                                                             "p.md:8:3: ",
		tapsWorker + tapsHeader + "| 1 | ['a', `'7'`] | |\n":                                                            "p.md:8:14: Taps.cost: expected double, got the string '7'",
		tapsWorker + tapsHeader + "| 1 | ['a'] | |\n":                                                                   "p.md:8:7: a row of Taps: expected 2 values, got 1",
		tapsWorker + tapsHeader + "| 1 | ['a' 1] | |\n":                                                                 "p.md:8:12: expected a comma or ]",
		tapsWorker + tapsHeader + "| 1 | ['a', 1] | Nothing yet |\n":                                                    "p.md:8:18: expected a row of Mean",
		tapsWorker + tapsHeader + "| 1 | ['a', 1] | | ['a', 1] |\n":                                                     "p.md:8:20: the row has more cells",
		tapsWorker + tapsHeader + "| 5 | ['a', 1] | |\n| 4 | ['a', 1] | |\n":                                            "p.md:9:3: time goes backwards, from 5 to 4",
		strings.Replace(tapsWorker, "avg(cost)", "avg(cots)", 1) + tapsHeader:                                           "p.md:4:35: ",
		strings.Repeat(">", 300):                                                                                        "p.md:1:257: quotes and lists nest deeper",
		tapsWorker + "| Time | Input to Taps | Event Timestamp | Output at Mean |\n|-|-|-|-|\n| 5 |          | 4 | |\n": `p.md:8:18: the Event Timestamp "4" is in a row that sends nothing`,
	} {
		if actual := checkPage(t, page); !strings.Contains(actual, expected) {
			t.Errorf("%s\nexpected %s\ngot      %s", page, expected, actual)
		}
	}
}

func TestWideTableOfShortRowsIsRejected(t *testing.T) {
	page := func(rows int) string {
		var columns strings.Builder
		for i := range 100 {
			fmt.Fprintf(&columns, " At #%d |", i)
		}
		return tapsWorker + "| Time | Input to Taps | Output at Mean |" + columns.String() + "\n" + strings.Repeat("|-", 103) + "|\n" +
			"| 1 | ['a', 1] |\n" + strings.Repeat("| 1 |\n", rows)
	}
	if actual := checkPage(t, page(10)); actual != "passed" {
		t.Errorf("with few rows: expected a pass, got %s", actual)
	}
	if actual := checkPage(t, page(1000)); !strings.Contains(actual, "its rows omit too many cells") {
		t.Errorf("with many rows: expected an error for omitted cells, got %s", actual)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(tapsWorker + tapsHeader + "| 7:00:05 | [`'a'`, 1.5e3] | |\n| 7:01:05 | - | ['a', null] |\n")
	f.Add(echoPage + "| ['a\\|', 1f, NaN] | No events |\n")
	f.Fuzz(func(t *testing.T, page string) {
		for _, err := range markdown.Read(source.NewFile("p.md", page)) {
			if err != nil && !strings.HasPrefix(source.FormatError(err), "p.md:") {
				t.Errorf("expected an error with a position, got %v", err)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{10, 10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			page := source.NewFile("p.md", echoPage+strings.Repeat("| [`'a'`, `1.5`, `2`] | [`'a'`, `1.5`, `2.0`] |\n", rows))
			b.SetBytes(int64(len(page.Text)))
			b.ReportAllocs()
			for b.Loop() {
				for _, err := range markdown.Read(page) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
