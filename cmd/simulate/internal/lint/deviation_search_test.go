package lint_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/cmd/simulate/internal/lint"
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/suite"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
)

// assertProof checks that a counterexample, once saved, passes under the documented semantics and fails under Siddhi's.
func assertProof(t *testing.T, finding lint.Finding) {
	t.Helper()
	var text strings.Builder
	if err := scenario.Write(&text, finding.Counterexample.Scenario); err != nil {
		t.Fatal(err)
	}
	saved, err := scenario.Read(source.NewFile("saved.toml", text.String()), scenario.Options{})
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text.String())
	}
	for mode, expected := range map[semantics.Mode]conformance.Outcome{semantics.Documented: conformance.Passed, semantics.Siddhi: conformance.Failed} {
		if verdict := conformance.Check(t.Context(), conformance.Core{}, saved, conformance.Options{Semantics: mode}); verdict.Outcome != expected {
			t.Errorf("%s under %s: expected %s, got %s (%v) for:\n%s", finding.Name, mode, expected, verdict.Outcome, verdict.Err, text.String())
		}
	}
}

func TestEachDeviationIsProvedFromItsScenario(t *testing.T) {
	for _, d := range deviation.ListAll() {
		if d.IsNondeterministic {
			continue
		}
		t.Run(d.Name, func(t *testing.T) {
			sc := readEmbedded(t, suite.FS, "deviations/"+d.Name+".toml")
			if sc.Semantics == semantics.Siddhi {
				t.Skip("the documented run faults, so there are no rows to prove a difference with")
			}
			findings := lint.Check(t.Context(), sc, lint.Options{TimelineCount: 20}).Findings
			index := slices.IndexFunc(findings, func(f lint.Finding) bool { return f.Name == d.Name })
			if index < 0 {
				t.Fatalf("expected a finding %s, got %v", d.Name, listFindingNames(findings))
			}
			assertProof(t, findings[index])
		})
	}
}

func TestSearchFindsWhatTheTimelineMisses(t *testing.T) {
	const oneEvent, oneBatch = `{ at = 1, send.S = ["a", 1] }`, `{ at = 1, send.T = [["a", 1], ["b", 4]], batch = true }`
	for _, c := range []lintCase{
		{"from S#window.timeBatch(10) select sum(v) as s having s < 5 insert into O", oneEvent, "running-having"},
		{"from S#window.timeBatch(10) select sum(v) as s insert into M; from M[s < 5] insert into O", oneEvent, ""},
		{"from S#window.timeBatch(10) select count() as n having n > 0 insert into O", oneEvent, ""},
		{"from S#window.length(3) select max(v) as m insert into O", oneEvent, "lost-extreme"},
		{"from S#window.lengthBatch(1) select max(v) as m insert into O", oneEvent, ""},
		// Nulls and batches are generated only if the scenario sends some.
		{"from S#window.sort(1, v) select k insert into O", oneEvent, ""},
		{"from S#window.sort(1, v) select k insert into O", `{ at = 1, send.S = ["a", {}] }`, "null-crash"},
		{"from S#window.delay(10) insert into O", oneEvent, ""},
		{"from S#window.delay(10) insert into O; from T insert into P", oneEvent + ", " + oneBatch, "delay-hang"},
	} {
		sc := c.loadScenario(t, "")
		findings := slices.DeleteFunc(lintScenarios(t, sc), func(f lint.Finding) bool { return f.Counterexample == nil })
		if got := strings.Join(listFindingNames(findings), " "); got != c.expected {
			t.Errorf("%s: expected %q, got %q", c.app, c.expected, got)
		}
		for _, finding := range findings {
			assertProof(t, finding)
			if accepted := lint.Check(t.Context(), sc, lint.Options{Accept: []string{finding.Name}}).Findings; len(accepted) > 0 {
				t.Errorf("%s: expected no finding once %s is accepted, got %v", c.app, finding.Name, listFindingNames(accepted))
			}
		}
	}
}
