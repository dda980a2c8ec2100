package property

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/window"
)

var checkCountFlag = flag.Int("checks", 0, "timeline count per property; 0 means the default")

func TestCoreSatisfiesEveryProperty(t *testing.T) {
	for _, p := range ListProperties() {
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			options := Options{Seed: 1, Checks: *checkCountFlag}
			if p.Window == "apps" {
				options.Checks = 20 * max(*checkCountFlag, defaultWindowCheckCount)
			}
			result := Check(t.Context(), conformance.Core{}, p, options)
			if s := result.Counterexample; s != nil {
				t.Fatalf("%s\n%s\n%v", result.Reason, s.AppText.Text, s.Steps)
			}
			if result.Outcome != conformance.Passed {
				t.Fatal(result.Outcome, result.Err)
			}
		})
	}
}

func TestEveryWindowHasProperties(t *testing.T) {
	names := map[string][]string{}
	for _, p := range ListProperties() {
		names[p.Window] = append(names[p.Window], p.Name)
	}
	for _, w := range window.ListTypes() {
		if len(names[w.Name]) < 6 {
			t.Errorf("%s: expected at least 6 properties in listWindowsUnderTest, got %v", w.Name, names[w.Name])
		}
	}
	const expected = "conservation order alignment membership silence aggregates streaming shift isolation stepping"
	if got := strings.Join(names["TUMBLING_TIME"], " "); got != expected {
		t.Errorf("TUMBLING_TIME: expected the properties %s, got %s", expected, got)
	}
}

// engineFunc adapts a function to conformance.Engine.
type engineFunc func(conformance.Job, func(conformance.Emission)) error

func (f engineFunc) Run(_ context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	return f(job, emit)
}

func TestEngineWithoutOutputDoesNotPass(t *testing.T) {
	for expected, runErr := range map[conformance.Outcome]error{
		conformance.Failed:  nil,
		conformance.Skipped: conformance.ErrUnsupported,
		conformance.Errored: errors.New("engine crashed"),
	} {
		engine := engineFunc(func(conformance.Job, func(conformance.Emission)) error { return runErr })
		for _, p := range ListProperties() {
			if got := Check(t.Context(), engine, p, Options{Checks: 10}); got.Outcome != expected || !errors.Is(got.Err, runErr) {
				t.Errorf("%s: expected %s, got %s (%v)", p, expected, got.Outcome, got.Err)
			}
		}
	}
}

// If the core violates a property, its rows cannot be the counterexample's expectations.
func TestCoreViolationIsSavedAsFailingScenario(t *testing.T) {
	duplicateRowsProperty := propertyDefinition{check: func(p *propertyRun) {
		s := p.observeView(currentRowsView)
		p.assertRows(s, slices.Concat(s.rows, s.rows))
	}}
	p := Property{generateCase: listWindowsUnderTest()[0].newCaseGenerator(duplicateRowsProperty)}
	saved := roundTripCounterexample(t, Check(t.Context(), conformance.Core{}, p, Options{}))
	v := conformance.Check(t.Context(), conformance.Core{}, saved, conformance.Options{})
	if len(v.Mismatches) != 1 || v.Mismatches[0].Kind != conformance.Missing {
		t.Errorf("expected one missing row, got %s with %d mismatches\n%s", v.Outcome, len(v.Mismatches), saved.Pos.File.Text)
	}
}

func ExampleCheck() {
	for _, p := range ListProperties()[:2] {
		result := Check(context.Background(), conformance.Core{}, p, Options{Seed: 1})
		fmt.Println(p, result.Outcome)
	}
	// Output:
	// TUMBLING_TIME/conservation passed
	// TUMBLING_TIME/order passed
}
