package scaffold

import (
	"context"
	"slices"

	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

const (
	startInstant = 9 * 60 * 60 * 1000
	// A scaffold has at least minEventCount events, and should expect at most maxReadableRows rows.
	minEventCount   = 5
	maxReadableRows = 24
	// maxCostPerShape limits the candidates of one shape. Cost is counted in events, rows and queries.
	maxCostPerShape = 20_000
	maxSeedCount    = 200
	maxEvents       = 500_000
)

// timelineShape is a number of events, the last of which is repeated repeatCount times if a window needs that to fill.
type timelineShape struct {
	eventCount, repeatCount int
	// hasEdgeCases allows atypical values, which some filters require.
	hasEdgeCases bool
}

// findBestCandidate tries short, typical timelines first, and continues only while part of the worker is not exercised.
func findBestCandidate(ctx context.Context, base scenario.Scenario, domain []scenario.Domain) (*candidate, error) {
	inputs := generate.ListInputStreams(base.App)
	generators := map[bool]*generate.Generator{
		false: generate.New(base.App, generate.Options{Domain: domain, TypicalValuesOnly: true}),
		true:  generate.New(base.App, generate.Options{Domain: domain}),
	}
	var best *candidate
	for _, shape := range listShapes(generators[false], len(inputs)) {
		before := best
		for seed, cost := uint64(0), 0; seed < maxSeedCount && cost < maxCostPerShape && ctx.Err() == nil; seed++ {
			c := newCandidate(base, generators[shape.hasEdgeCases], shape, seed)
			c.runAndScore(ctx)
			if best == nil || c.score.isBetterThan(best.score, best == before) {
				best = c
			}
			cost += c.cost
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if best.score.multiInstantStreams == len(base.Check) && best.score.usedInputs == len(inputs) &&
			best.score.activeFunctions == countFilteringFunctions(base.App) {
			break
		}
	}
	if len(best.Steps) == 0 && !slices.ContainsFunc(base.App.Streams, isReachableTrigger) {
		return nil, source.Errorf(base.AppText.Locate(0), "no input and no trigger feeds what the worker writes, so there is nothing to send").
			WithFix("declare the stream where events enter as a source")
	}
	return best, nil
}

func isReachableTrigger(s *plan.Stream) bool { return s.IsReachable && s.Kind == plan.Trigger }

func listShapes(generator *generate.Generator, inputCount int) []timelineShape {
	shortCount := max(minEventCount, 2*inputCount)
	fullCount := max(shortCount, min(generator.GetSuggestedEventCount(), generate.LongTimeline))
	shapes := []timelineShape{{eventCount: shortCount}, {eventCount: shortCount + shortCount/2}}
	if repeatCount := generator.GetSuggestedEventCount(); repeatCount > maxReadableRows {
		shapes = append(shapes, timelineShape{eventCount: shortCount, repeatCount: repeatCount})
	}
	return append(shapes, timelineShape{eventCount: fullCount}, timelineShape{eventCount: 2 * fullCount}, timelineShape{eventCount: 6 * fullCount},
		timelineShape{eventCount: shortCount, hasEdgeCases: true}, timelineShape{eventCount: 2 * fullCount, hasEdgeCases: true})
}
