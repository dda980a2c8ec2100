package property

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/invariant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// The default limits of a search.
const (
	// The check count of an app with a periodic timer is tickBudget divided by the ticks per timeline.
	tickBudget    = 10_000_000
	minCheckCount = 10
	// Timelines are shortened if a long one processes more than longTimelineEventLimit events plus eventLimitPerTick per tick.
	longTimelineEventLimit, eventLimitPerTick = 500_000, 20
)

// FuzzScenario searches for a timeline on which the app of s violates an invariant or raises a fault.
// Unless engine is the core, it also searches for one on which engine's rows differ from the core's.
// On the core, if no semantics is selected, it also searches for one on which the two semantics differ.
// The timeline of s only supplies sample values and the tables' initial rows.
func FuzzScenario(ctx context.Context, engine conformance.Engine, s *scenario.Scenario, options Options) Result {
	f, err := newFuzzer(ctx, engine, s, options)
	if err != nil {
		return Result{Err: err}
	}
	maxCheckCount := int(max(tickBudget/max(f.generator.EstimateTickCount(), 1), minCheckCount))
	isReduced := options.Checks == 0 && maxCheckCount < defaultAppCheckCount
	options.Checks = cmp.Or(options.Checks, min(maxCheckCount, defaultAppCheckCount))
	result := searchCounterexample(ctx, "", options, f.generateCase)
	switch vacuousErr := f.findVacuousCheck(s, result.Checks); {
	case result.Counterexample != nil:
		result.Counterexample.Description = fmt.Sprintf("Found by fuzz with seed %d, and shrunk.", options.Seed)
	case result.Outcome == conformance.Errored:
	case vacuousErr != nil:
		result.Outcome, result.Reason = conformance.Failed, vacuousErr.WithFix("add values that produce a row to [domain] or to the timeline").Error()
	case isReduced:
		const note = "the timeline count is below the default of %d because a trigger or snapshot fires about %d times per timeline; raise it with --checks"
		result.Notes = append(result.Notes, fmt.Sprintf(note, defaultAppCheckCount, f.generator.EstimateTickCount()))
	}
	if f.maxTimelineLength < math.MaxInt {
		const note = "timelines were limited to %d events because a longer one exceeded the event limit; raise the limit with --max-events"
		result.Notes = append(result.Notes, fmt.Sprintf(note, f.maxTimelineLength))
	}
	return result
}

// findVacuousCheck returns an error if an invariant, or the comparison with an engine, has received no row.
func (f *fuzzer) findVacuousCheck(s *scenario.Scenario, checks int) *source.Error {
	for i, inv := range s.Invariants {
		if stream := f.coverages[i].FindUncheckedStream(); stream != nil {
			return source.Errorf(inv.Pos, "invariant %q saw no row of %s in %d timelines, so it checked nothing", inv.GetTitle(), stream.Name, checks)
		}
	}
	if f.comparedEngine != nil && !f.hasComparedRow {
		return source.Errorf(s.Pos, "the app emitted no row in %d timelines, so nothing was compared", checks)
	}
	return nil
}

func (f *fuzzer) generateCase(random generate.RandomSource, generateEventCount eventCountGenerator) (testCase, error) {
	useChunks := f.sendsChunks && random(2) == 1
	evaluate := func(sends []input.Send) (*failure, error) { return f.evaluateTimeline(sends, useChunks) }
	start := f.baseScenario.Start
	return testCase{generator: f.generator, start: start, sends: f.generator.GenerateTimeline(random, start, generateEventCount(f.generator)), evaluate: evaluate}, nil
}

// fuzzer evaluates timelines for one scenario.
type fuzzer struct {
	ctx            context.Context
	core           conformance.Core
	comparedEngine conformance.Engine // nil if only the core runs
	baseScenario   scenario.Scenario
	generator      *generate.Generator
	// fixtures fills the tables at the start of every timeline.
	fixtures []input.Send
	// sendsChunks is true if the scenario has a step with batch = true. Generated timelines then use chunks too.
	sendsChunks bool
	// coverages records, for each invariant, which of its streams it has checked.
	coverages      []invariant.Coverage
	hasComparedRow bool // true once a row has been compared with comparedEngine
	// maxTimelineLength limits the sent events. It is halved when a long timeline exceeds the event limit.
	maxTimelineLength int
	// isNonTerminating is set once a timeline has not become quiescent, as with a cycle through a window.
	isNonTerminating bool
}

func newFuzzer(ctx context.Context, engine conformance.Engine, s *scenario.Scenario, options Options) (*fuzzer, error) {
	f := &fuzzer{ctx: ctx, maxTimelineLength: math.MaxInt, coverages: make([]invariant.Coverage, len(s.Invariants)), baseScenario: scenario.Scenario{
		Name: s.Name, AppText: s.AppText, App: s.App, Given: s.Given, Start: s.Start, Notation: s.Notation,
		Check: listOutputStreams(s.App), AnyOrder: s.AnyOrder, Tolerance: s.Tolerance, Invariants: s.Invariants, Domain: s.Domain,
		MaxLateness: s.MaxLateness, MaxEarliness: s.MaxEarliness,
		Semantics: cmp.Or(s.Semantics, options.Semantics), DefaultSemantics: s.DefaultSemantics, Accept: s.Accept,
	}}
	f.sendsChunks = slices.ContainsFunc(s.Steps, func(step scenario.Step) bool { return step.Batch })
	core, isCore := engine.(conformance.Core)
	f.core = conformance.Core{MaxEvents: cmp.Or(core.MaxEvents, options.MaxEvents), NoFold: core.NoFold}
	switch {
	case isCore && len(s.Invariants) == 0:
		return nil, source.Errorf(s.Pos, "the scenario has no invariant, so fuzz would check nothing").
			WithFix("add an [[invariant]], or name an engine to compare with the core, with --engine")
	case !isCore && len(f.baseScenario.Check) == 0:
		return nil, source.Errorf(s.Pos, "no query writes to the streams that the scenario checks, so there is nothing to compare")
	case !isCore:
		f.comparedEngine = engine
	}
	err := s.ValidateInvariants()
	if err != nil {
		return nil, err
	}
	f.generator, f.fixtures, err = generate.NewForScenario(s, isCore)
	return f, err
}

// listOutputStreams returns the requested streams that can emit rows, ordered by ID.
func listOutputStreams(app *plan.App) []*plan.Stream {
	streams := filterItems(app.Requested, func(s *plan.Stream) bool { return s.IsOutput })
	slices.SortFunc(streams, func(a, b *plan.Stream) int { return a.ID - b.ID })
	return streams
}
