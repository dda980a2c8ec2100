package lint_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/cmd/simulate/internal/lint"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
)

// lintCase is an app over the streams S and T and the tables Plain and Keyed, with the expected finding names.
type lintCase struct{ app, timeline, expected string }

const (
	individualSends = `{ at = 1, send.S = ["a", 1], send.T = ["a", 2] }, { at = 3, send.S = ["b", 4] }`
	nullSends       = `{ at = 1, send.S = [["a", {}], [{}, 4]] }`
)

func (e lintCase) loadScenario(t testing.TB, header string) *scenario.Scenario {
	t.Helper()
	return readScenario(t, "case.toml", header+e.formatScenario())
}

func (e lintCase) formatScenario() string {
	return `
app = '''
define stream S (k string, v long); define stream T (k string, v long);
define table Plain (k string, v long, w long); @PrimaryKey('k') define table Keyed (k string, v long);
` + e.app + `
'''
start = 0
until = 100
timeline = [` + cmp.Or(e.timeline, individualSends) + `]`
}

func readScenario(t testing.TB, name, text string) *scenario.Scenario {
	t.Helper()
	sc, err := scenario.Read(source.NewFile(name, text), scenario.Options{NoAssertions: true})
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func readEmbedded(t *testing.T, from fs.FS, name string) *scenario.Scenario {
	t.Helper()
	text, err := fs.ReadFile(from, name)
	if err != nil {
		t.Fatal(err)
	}
	return readScenario(t, name, string(text))
}

func lintScenarios(t *testing.T, scenarioList ...*scenario.Scenario) []lint.Finding {
	t.Helper()
	var all lint.Suite
	for _, sc := range scenarioList {
		report := lint.Check(t.Context(), sc, lint.Options{TimelineCount: 100})
		if report.Err != nil {
			t.Fatal(report.Err)
		}
		all.AddReport(report)
	}
	return all.ListFindings()
}

func listFindingNames(findings []lint.Finding) (names []string) {
	for _, f := range findings {
		names = append(names, f.Name)
	}
	return names
}

const onBoundary = `{ at = 1, send.S = ["a", 1] }, { at = 10, send.S = ["b", 1] }`

var generalCases = []lintCase{
	{app: "from S#window.timeBatch(10, 0) insert into O"},
	{app: "from S#window.timeBatch(10, 0) insert into O", timeline: onBoundary, expected: "timer-race"},
	{app: "from S#window.timeBatch(2, 0) insert into O", timeline: onBoundary, expected: "timer-race"},
	{app: "from S#window.timeBatch(10) insert into O", timeline: onBoundary},
	{app: "from S[k == 'a']#window.timeBatch(10, 0) insert into O; from S insert into P", timeline: onBoundary},
	{app: "from S#window.time(9) select count() as n insert into O", timeline: onBoundary, expected: "timer-race"},
	{app: "from S#window.time(9) insert into O", timeline: onBoundary},
	{app: "partition with (k of S) begin from S#window.time(9) select count() as n insert into O end", timeline: onBoundary},
	{app: "from every a=S -> not S[k == 'c'] for 9 millisec select a.k insert into O", timeline: onBoundary, expected: "timer-race"},
	{app: "from a=S -> not S[k == 'b'] for 9 millisec select a.k insert into O", timeline: onBoundary, expected: "timer-race"},
	{app: "from a=S -> not S[k == 'b'] for 8 millisec select a.k insert into O", timeline: onBoundary},
	{app: "from a=S -> S within 9 millisec select a.k insert into O", timeline: onBoundary},
	{app: "partition with (k of S) begin from a=S -> not S for 9 millisec select a.k insert into O end", timeline: onBoundary},
	{app: "from S output every 10 millisec insert into O", timeline: onBoundary, expected: "timer-race"},
	{app: "define window W (k string, v long) timeBatch(10, 0); from S insert into W; from W insert into O", timeline: onBoundary, expected: "timer-race"},
	{app: "define trigger G at every 10 millisec; from S insert into Keyed; from G[(Keyed.v > 0) in Keyed] insert into O", timeline: onBoundary, expected: "timer-race"},
	{app: "define trigger G at every 10 millisec; from G left outer join Plain select k insert into O; from S left outer join Plain select w insert into P", timeline: onBoundary},
	{app: "define trigger G at 'start'; from G select 'a' as k, 1L as v insert into Keyed; from S join Keyed on S.k == Keyed.k select S.v insert into O", timeline: `{ at = 0, send.S = ["a", 1] }`},

	{app: "@async(buffer.size = '2') define stream X (a int); from S insert into O", expected: "ignored-annotation"},
	{app: "@OnError(action = 'stream') define stream X (a int); @async(workers = '2') partition with (k of S) begin from S insert into O end", expected: "ignored-annotation ignored-annotation"},

	{app: "from S select k, sum(v) as s insert into O", expected: "plain-attribute"},
	{app: "from S#window.externalTimeBatch(v, 2) select v, count() as n insert into O", expected: "plain-attribute"},
	{app: "from S#window.externalTimeBatch(v, 2, 0, 0, true) select v, count() as n insert into O"},
	{app: "from S select k, sum(v) as s group by k insert into O"},
	{app: "partition with (k of S) begin from S select k, sum(v) as s insert into O end"},
	{app: "from S join T#window.length(2) select S.k, sum(T.v) as s insert into O"},

	{app: "define window W (k string, v long) length(1) output expired events; from S insert into W; from W select count() as n insert all events into O", expected: "negative-count"},
	{app: "from S#window.length(1) unidirectional join T#window.length(1) select count() as n insert into O", expected: "negative-count"},
	{app: "from S#window.length(1) join T#window.length(1) select count() as n insert into O"},
	{app: "from S#window.length(1) join Plain select count() as n insert into O", timeline: `{ at = 0, send.Plain = ["a", 1, 1] }, ` + individualSends},

	{app: "from S#window.externalTimeBatch(v, 10, 0, 9) insert into O", expected: "repeated-rows"},
	{app: "from S#window.externalTimeBatch(v, 10, 0, 10) insert into O"},

	{app: "from S[v > 9] insert into O", expected: "silent-query"},
	{app: "from S delete Plain on Plain.k == k"},

	{app: "from S select avg(v) as m having m >= 2.5 insert into O", expected: "near-threshold"},
	{app: "from S select v * 0.1 + 0.2 as x having not (x <= 0.3) insert into O", expected: "near-threshold"},
	{app: "from S select avg(v) as m having m >= 2.499 insert into O"},
	{app: "from S select sum(v) as s having s >= 5 insert into O"},
	{app: "define stream F (x double); from F select max(x) as m having m >= 2.5 insert into O", timeline: `{ at = 1, send.F = [2.5] }`},

	{app: "from S select str:upper(k) as u insert into O", timeline: nullSends, expected: "fault"},
}

func isDeviationName(name string) bool { return deviation.Lookup(name) != nil }

func TestGeneralFindings(t *testing.T) {
	for _, e := range generalCases {
		names := slices.DeleteFunc(listFindingNames(lintScenarios(t, e.loadScenario(t, ""))), isDeviationName)
		if got := strings.Join(names, " "); got != e.expected {
			t.Errorf("%s: expected %q, got %q", e.app, e.expected, got)
		}
	}
}

func TestAcceptSuppressesEachFinding(t *testing.T) {
	for _, e := range generalCases {
		if e.expected == "" || e.expected == "fault" {
			continue
		}
		sc := e.loadScenario(t, `accept = ["`+strings.Join(slices.Compact(strings.Fields(e.expected)), `", "`)+`"]`)
		for _, name := range listFindingNames(lintScenarios(t, sc)) {
			if strings.Contains(e.expected, name) {
				t.Errorf("%s: expected no finding for the accepted name %s, got one", e.app, name)
			}
		}
	}
}

func TestSilentQueryMergesScenarios(t *testing.T) {
	const app = "from S[v > 3] insert into O;\nfrom T insert into P"
	low := lintCase{app: app, timeline: `{ at = 1, send.S = ["a", 1] }`}.loadScenario(t, `check = ["O"]`)
	high := lintCase{app: app}.loadScenario(t, `check = ["O"]`)
	other := lintCase{app: app}.loadScenario(t, `check = ["P"]`)
	for expected, scenarioList := range map[string][]*scenario.Scenario{
		"5: no scenario makes, 6: no scenario runs": {low},
		"6: no scenario runs":                       {low, high},
		"5: no scenario makes":                      {other, low},
		"":                                          {low, other, high},
	} {
		var got []string
		for _, f := range lintScenarios(t, scenarioList...) {
			start, _, _ := strings.Cut(f.Message, " this")
			got = append(got, fmt.Sprint(f.Pos.Line(), ": ", start))
		}
		if strings.Join(got, ", ") != expected {
			t.Errorf("expected %q, got %q", expected, got)
		}
	}
}

func TestExamplesHaveNoGeneralFindingsOrUnusedAccepts(t *testing.T) {
	files, _ := fs.Glob(scenarios.FS, "*.toml")
	if len(files) == 0 {
		t.Fatal("expected example scenarios, got none")
	}
	for _, file := range files {
		sc := readEmbedded(t, scenarios.FS, file)
		for _, f := range lintScenarios(t, sc) {
			if !isDeviationName(f.Name) { // an example of a window can meet that window's deviations on other inputs
				t.Error(f)
			}
		}
		accepted := sc.Accept
		sc.Accept = nil
		found := listFindingNames(lintScenarios(t, sc))
		for _, a := range accepted {
			if !slices.Contains(found, a.Name) {
				t.Errorf("%s: expected a finding for the accepted name %s, got none", a.Pos, a.Name)
			}
		}
	}
}

func TestManualListsEveryName(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/lint.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.DeleteFunc(lint.ListNames(), isDeviationName) {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/lint.md: expected an entry for %s, got none", name)
		}
	}
}

// FuzzLint checks that every valid scenario can be linted, and that every finding has a position.
func FuzzLint(f *testing.F) {
	for _, e := range generalCases {
		f.Add(e.app, e.timeline)
	}
	f.Fuzz(func(t *testing.T, app, timeline string) {
		file := source.NewFile("case.toml", lintCase{app: app, timeline: timeline}.formatScenario())
		sc, err := scenario.Read(file, scenario.Options{NoAssertions: true})
		if err != nil {
			return
		}
		for _, found := range lint.Check(t.Context(), sc, lint.Options{MaxEvents: 10_000, TimelineCount: 10}).Findings {
			if found.Pos.File != file {
				t.Errorf("expected a position in case.toml, got %v", found)
			}
		}
	})
}

// BenchmarkLint varies the length of a query chain and of its timeline.
func BenchmarkLint(b *testing.B) {
	for _, size := range []struct{ queries, steps int }{{2, 10}, {2, 10_000}, {2, 100_000}, {90, 10}, {900, 10}} {
		var app strings.Builder
		app.WriteString("from S insert into S0;")
		for i := range size.queries {
			fmt.Fprintf(&app, "from S%d#window.length(3) select k, max(v) as v group by k having v > 0.5 insert into S%d;\n", i, i+1)
		}
		sc := lintCase{app: app.String(), timeline: strings.Repeat(`{ at = 1, send.S = ["a", 1] },`, size.steps)}.loadScenario(b, "")
		name := fmt.Sprintf("%d queries, %d steps", size.queries, size.steps)
		b.Run("Check/"+name, func(b *testing.B) {
			for b.Loop() {
				lint.Check(b.Context(), sc, lint.Options{})
			}
		})
	}
}
