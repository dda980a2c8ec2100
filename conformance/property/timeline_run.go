package property

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// emissions is a list of actual or expected rows.
type emissions = []conformance.Emission

// loadGeneratedApp returns a scenario with no steps that checks the stream Out of a generated app.
func loadGeneratedApp(appSource string) (scenario.Scenario, error) {
	file := source.NewFile("generated app", appSource)
	app, err := plan.Load(file.GetFullExcerpt(), nil)
	if err != nil {
		return scenario.Scenario{}, err
	}
	return scenario.Scenario{
		AppText: file.GetFullExcerpt(), App: app, Check: []*plan.Stream{app.FindStream("Out")}, Tolerance: scenario.DefaultTolerance,
		Semantics: semantics.Documented,
	}, nil
}

// timelineRun is a timeline for an app. Its baseScenario has no steps.
type timelineRun struct {
	baseScenario scenario.Scenario
	sends        []input.Send
}

func (r *timelineRun) newJob() conformance.Job {
	job := conformance.NewJob(&r.baseScenario)
	job.StampsOnArrival = !input.HasTimestamps(r.sends)
	job.Sends = func(yield func(input.Send, error) bool) {
		for _, send := range r.sends {
			if !yield(send, nil) {
				return
			}
		}
	}
	return job
}

// collectReferenceRows returns the rows that the core emits without folding, the reference for every engine.
func (r *timelineRun) collectReferenceRows(ctx context.Context) (emissions, error) {
	return conformance.CollectEmissions(ctx, conformance.Core{NoFold: true}, r.newJob())
}

// buildScenario returns a scenario with r's sends that expects the given rows.
func (r *timelineRun) buildScenario(expected emissions) *scenario.Scenario {
	s := r.baseScenario
	expected = slices.SortedStableFunc(slices.Values(expected), func(a, b conformance.Emission) int { return cmp.Compare(a.At, b.At) })
	s.Steps = generate.AddExpectations(generate.ConvertToSteps(r.sends), expected)
	return &s
}

// describeDifference describes the first difference between two row lists of one stream, or returns "".
func (r *timelineRun) describeDifference(actual, expected emissions) string {
	formatEmission := func(e conformance.Emission) string { return fmt.Sprintf("%s at %d", e.Row, e.At) }
	for i := range max(len(actual), len(expected)) {
		switch {
		case i == len(actual):
			return fmt.Sprintf("row %d: expected %s, got no row", i+1, formatEmission(expected[i]))
		case i == len(expected):
			return fmt.Sprintf("row %d: expected no row, got %s", i+1, formatEmission(actual[i]))
		case actual[i].At != expected[i].At ||
			!conformance.MatchRow(scenario.Row{Values: expected[i].Row}, actual[i].Row, actual[i].Stream.Attributes, r.baseScenario.Tolerance):
			return fmt.Sprintf("row %d: expected %s, got %s", i+1, formatEmission(expected[i]), formatEmission(actual[i]))
		}
	}
	return ""
}
