package property

import (
	"context"
	"fmt"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// newAgreementProperty compares an engine with the core without folding. For the core itself, it tests folding.
func newAgreementProperty() Property {
	return Property{
		Window: "apps", Name: "agreement", generateCase: generateAgreementCase, defaultCheckCount: defaultAppCheckCount,
		Rule: "the rows equal those of the core when it retains every event and folds no batch",
	}
}

func generateAgreementCase(ctx context.Context, engine conformance.Engine, random generate.RandomSource, generateEventCount eventCountGenerator) (testCase, error) {
	appSource, window := generateApp(random)
	baseScenario, err := loadGeneratedApp(appSource)
	if err != nil {
		return testCase{}, fmt.Errorf("%w\n%s", err, appSource)
	}
	baseScenario.Start = generateStartInstant(random)
	var options generate.Options
	in := baseScenario.App.FindStream("S")
	if _, isCore := engine.(conformance.Core); isCore {
		baseScenario.Tolerance = 0
		options.Domain = []scenario.Domain{{Stream: in, Index: 3, Values: listIllConditionedDoubles()}}
	}
	if random(4) == 2 { // a row of nulls, so that the generator produces nulls for every attribute
		options.ObservedSends = []input.Send{{Stream: in, Rows: []value.Row{make(value.Row, len(in.Attributes))}}}
	}
	generator := generate.New(baseScenario.App, options)
	useChunks := random(4) == 3 && !window.avoidsChunks
	evaluate := func(sends []input.Send) (*failure, error) {
		r := timelineRun{baseScenario: baseScenario, sends: sends}
		r.baseScenario.Until = generator.GetQuiescentInstant(baseScenario.Start, sends)
		if useChunks {
			r.sends = generate.MergeIntoChunks(sends)
		}
		expected, err := r.collectReferenceRows(ctx)
		if err != nil {
			return nil, err
		}
		actual, err := conformance.CollectEmissions(ctx, engine, r.newJob())
		if reason := r.describeDifference(actual, expected); err == nil && reason != "" {
			return &failure{reason: reason, scenario: r.buildScenario(expected)}, nil
		}
		return nil, err
	}
	return testCase{generator: generator, start: baseScenario.Start, sends: generator.GenerateTimeline(random, baseScenario.Start, generateEventCount(generator)), evaluate: evaluate}, nil
}

// listIllConditionedDoubles returns null and values whose sum depends on the summation algorithm.
func listIllConditionedDoubles() value.Row {
	values := value.Row{{}}
	for _, f := range []float64{0.1, 1, 2.5, -7.3, 1e18, -1e18, 1e-20} {
		values = append(values, value.OfDouble(f))
	}
	return values
}
