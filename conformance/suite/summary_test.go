package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/property"
	"github.com/windowsim/windowsim/sim/source"
)

// emptyEngine emits no rows and returns err.
type emptyEngine struct{ err error }

func (m emptyEngine) Run(context.Context, conformance.Job, func(conformance.Emission)) error {
	return m.err
}

func runCases(t *testing.T, engine conformance.Engine, known KnownList, prefixes ...string) *Summary {
	summary := &Summary{Known: known}
	for _, c := range ListCases() {
		if !summary.ShouldAbortRun() && slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(c.Name, p) }) {
			summary.AddResult(c.Check(t.Context(), engine, property.Options{Seed: 1, Checks: 20}))
		}
	}
	return summary
}

func TestRunOutcome(t *testing.T) {
	const caseName = "examples/temperature"
	for name, c := range map[string]struct {
		engine   conformance.Engine
		known    KnownList
		cases    string
		expected conformance.Outcome
	}{
		"the core passes":                    {conformance.Core{}, nil, "", conformance.Passed},
		"no rows fail a scenario":            {emptyEngine{}, nil, caseName, conformance.Failed},
		"no rows fail a property":            {emptyEngine{}, nil, "TUMBLING_TIME/conservation", conformance.Failed},
		"a known failure is accepted":        {emptyEngine{}, KnownList{caseName: {}}, caseName, conformance.Passed},
		"an unlisted failure is rejected":    {emptyEngine{}, KnownList{caseName: {}}, "examples/", conformance.Failed},
		"a known failure that passes fails":  {conformance.Core{}, KnownList{caseName: {}}, caseName, conformance.Failed},
		"only unsupported cases is an error": {emptyEngine{conformance.ErrUnsupported}, nil, "", conformance.Errored},
		"an engine error is an error":        {emptyEngine{errors.New("engine crashed")}, nil, caseName, conformance.Errored},
		"only known errors is an error":      {emptyEngine{errors.New("engine crashed")}, KnownList{caseName: {}}, caseName, conformance.Errored},
	} {
		if got, err := runCases(t, c.engine, c.known, c.cases).GetOutcome(); got != c.expected {
			t.Errorf("%s: expected %s, got %s, %v", name, c.expected, got, err)
		}
	}
}

func TestSkipStatuses(t *testing.T) {
	const name = "examples/temperature"
	listed, skipOnly := KnownList{name: {}}, KnownList{name: {Remark: "[unsupported] no timers"}}
	for index, test := range []struct {
		summary         Summary
		outcome         conformance.Outcome
		expectedStatus  CaseStatus
		expectedOutcome conformance.Outcome
	}{
		{Summary{}, conformance.Skipped, RejectedSkip, conformance.Failed},
		{Summary{AllowSkips: true}, conformance.Skipped, Skip, conformance.Passed},
		{Summary{AllowSkips: true}, conformance.Failed, Fail, conformance.Failed},
		{Summary{Known: listed}, conformance.Skipped, Accepted, conformance.Passed},
		{Summary{Known: skipOnly}, conformance.Skipped, Accepted, conformance.Passed},
		{Summary{Known: skipOnly}, conformance.Passed, Fixed, conformance.Failed},
		{Summary{Known: skipOnly}, conformance.Failed, Fail, conformance.Failed},
		{Summary{Known: skipOnly}, conformance.Errored, Error, conformance.Errored},
	} {
		test.summary.AddResult(Result{Case: Case{Name: "other"}, Outcome: conformance.Passed})
		status := test.summary.AddResult(Result{Case: Case{Name: name}, Outcome: test.outcome})
		if outcome, _ := test.summary.GetOutcome(); status != test.expectedStatus || outcome != test.expectedOutcome {
			t.Errorf("case %d: expected %s and %s, got %s and %s", index, test.expectedStatus, test.expectedOutcome, status, outcome)
		}
	}
}

func TestInitialErrorsAbortRun(t *testing.T) {
	summary := runCases(t, emptyEngine{errors.New("engine crashed")}, nil, "")
	if _, err := summary.GetOutcome(); err == nil || summary.total.Errors != maxInitialErrorCount {
		t.Errorf("expected an abort after %d errors, got %v after %d", maxInitialErrorCount, err, summary.total.Errors)
	}
}

func TestWindowScenariosAndPropertiesShareSummaryRow(t *testing.T) {
	summary := runCases(t, conformance.Core{}, nil, "sliding-time/", "SLIDING_TIME/")
	if row := summary.features["SLIDING_TIME"]; len(summary.features) != 1 || row == nil || row.Passed != summary.total.Passed {
		t.Errorf("expected only the row SLIDING_TIME, got %v", summary.features)
	}
}

func TestCaseNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range ListCases() {
		if seen[c.Name] || strings.ContainsFunc(c.Name, isSeparator) {
			t.Errorf("expected a unique case name without separators, got %q", c.Name)
		}
		seen[c.Name] = true
	}
}

func TestReadKnownList(t *testing.T) {
	text := "# a comment\r\n\r\n  examples/temperature.toml\twhy\r\nTUMBLING_TIME/order: a remark\r\ndeviations/drift#here"
	known, err := ReadKnownList(source.NewFile("known.txt", text))
	expected := "map[TUMBLING_TIME/order:known.txt:4:1 deviations/drift:known.txt:5:1 examples/temperature:known.txt:3:3]"
	if got := fmt.Sprint(known); err != nil || got != expected {
		t.Errorf("expected %s, got %s, %v", expected, got, err)
	}

	_, err = ReadKnownList(source.NewFile("known.txt", "\n deviations/drfit\n"))
	expected = "known.txt:2:2: unknown case deviations/drfit; did you mean deviations/drift?"
	if err == nil || !strings.HasPrefix(err.Error(), expected) {
		t.Errorf("expected %s, got %v", expected, err)
	}
}

func TestEachSiddhiFailureNamesDeviation(t *testing.T) {
	for _, entry := range readAdapterList(t, "known.txt") {
		if _, err := fs.Stat(FS, "deviations/"+entry.Remark+".toml"); err != nil && !entry.isSkipOnly() {
			t.Errorf("%s: expected the name of a deviation, got %q", entry.Pos, entry.Remark)
		}
	}
}

func TestSiddhiSemanticsDiffersOnlyByHashOrder(t *testing.T) {
	for _, entry := range readAdapterList(t, "known-siddhi.txt") {
		if entry.Remark != "hash-order" && !entry.isSkipOnly() {
			t.Errorf("%s: expected hash-order or a skip, got %q", entry.Pos, entry.Remark)
		}
	}
}

func readAdapterList(t *testing.T, fileName string) KnownList {
	t.Helper()
	file, err := source.ReadFile("../adapters/siddhi/"+fileName, source.MaxFileSize)
	if err != nil {
		t.Fatal(err)
	}
	known, err := ReadKnownList(file)
	if err != nil {
		t.Fatal(source.FormatError(err))
	}
	return known
}
