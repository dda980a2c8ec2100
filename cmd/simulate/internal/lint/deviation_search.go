package lint

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/value"
)

// The limits of the search for one scenario.
const (
	// DefaultTimelineCount is the default of [Options.TimelineCount].
	DefaultTimelineCount = 300
	// Most generated timelines have at most shortEventCount events. Every longTimelineInterval-th fills the windows.
	shortEventCount, longTimelineInterval = 12, 10
	// maxOwnRowCount is the largest timeline of a scenario that is searched as written.
	maxOwnRowCount = 10_000
	// timelineEventLimit bounds one run, and tickBudget the ticks of triggers and snapshots in all runs.
	timelineEventLimit, tickBudget = 500_000, 2_000_000
)

// deviationSearch looks for timelines on which the two semantics differ.
type deviationSearch struct {
	ctx      context.Context
	scenario *scenario.Scenario
	options  Options
	// watched lists the streams and tables whose emitted rows are compared.
	watched []*plan.Stream
	// pendingSites lists the variants that are neither accepted nor proved. Only they are enabled during the search.
	pendingSites []semantics.Site
	findings     []Finding
}

// timeline is the input of one run.
type timeline struct {
	sends []input.Send
	until int64
}

// searchDeviations returns a finding with a counterexample for each site at which it finds a difference.
func searchDeviations(ctx context.Context, analysis *appAnalysis, options Options) []Finding {
	sc := analysis.scenario
	s := &deviationSearch{ctx: ctx, scenario: sc, options: options}
	s.watched = slices.DeleteFunc(conformance.NewJob(sc).Watch, func(stream *plan.Stream) bool { return !stream.IsOutput })
	siddhi := semantics.Options{Mode: semantics.Siddhi, IsDisabled: func(site semantics.Site) bool { return options.isAccepted(sc, site.Deviation.Name) }}
	stampsOnArrival := !sc.SendsTimestamps() && sc.MaxLateness == nil && sc.MaxEarliness == nil
	s.pendingSites = sim.New(sc.App, sim.Options{Semantics: siddhi, StampsOnArrival: stampsOnArrival}).ListVariantSites()
	if len(s.pendingSites) == 0 {
		return nil
	}
	generator, fixtures, err := generate.NewForScenario(sc, false)
	if err != nil { // nothing can be sent, so no event can differ
		return nil
	}
	s.searchOwnTimeline(generator)
	s.searchGeneratedTimelines(analysis, generator, fixtures)
	return s.findings
}

func (s *deviationSearch) searchOwnTimeline(generator *generate.Generator) {
	sc, rowCount := s.scenario, 0
	var sends []input.Send
	for send, err := range sc.IterateSends() {
		if rowCount += len(send.Rows); err != nil || rowCount > maxOwnRowCount {
			break
		}
		rows := make([]value.Row, len(send.Rows))
		for i, row := range send.Rows {
			rows[i] = slices.Clone(row)
		}
		send.Rows = rows
		sends = append(sends, send)
	}
	buildTimeline := func(sends []input.Send) timeline {
		return timeline{sends, min(sc.Until, generator.GetQuiescentInstant(sc.Start, sends))}
	}
	for len(sends) > 0 && s.hasDifference(buildTimeline(sends)) {
		shrunk := generate.RemoveSends(sends, func(sends []input.Send) bool { return s.hasDifference(buildTimeline(sends)) })
		if !s.addFindings(buildTimeline(shrunk)) {
			return
		}
	}
}

func (s *deviationSearch) searchGeneratedTimelines(analysis *appAnalysis, generator *generate.Generator, fixtures []input.Send) {
	start := s.scenario.Start
	random := generate.RandomSource(rand.New(rand.NewPCG(s.options.Seed, 0)).IntN)
	timelineCount := s.options.TimelineCount
	if timelineCount == 0 {
		timelineCount = int(min(DefaultTimelineCount, max(tickBudget/max(generator.EstimateTickCount(), 1), longTimelineInterval)))
	}
	for i := 0; i < timelineCount && len(s.pendingSites) > 0 && s.ctx.Err() == nil; i++ {
		// Plain timelines come first, so that a counterexample has nulls or chunks only if it needs them.
		isPlain := i < timelineCount/2
		buildTimeline := func(sends []input.Send) timeline {
			sends = slices.DeleteFunc(slices.Clone(sends), func(send input.Send) bool {
				return hasNullOutside(send, func(index int) bool { return !isPlain && analysis.maySendNull(send.Stream, index) })
			})
			if !isPlain && i%2 == 1 && analysis.maySendChunks {
				sends = generate.MergeIntoChunks(sends)
			}
			return timeline{slices.Concat(fixtures, sends), generator.GetQuiescentInstant(start, sends)}
		}
		eventCount := 1 + random(shortEventCount)
		if i%longTimelineInterval == longTimelineInterval-1 {
			eventCount += min(generator.GetSuggestedEventCount(), generate.LongTimeline)
		}
		fails := func(sends []input.Send) bool { return s.hasDifference(buildTimeline(sends)) }
		if sends := generator.GenerateTimeline(random, start, eventCount); fails(sends) {
			s.addFindings(buildTimeline(generator.ShrinkTimeline(start, sends, fails)))
		}
	}
}

// hasNullOutside reports whether the row of send has a null at an index for which isAllowed is false.
func hasNullOutside(send input.Send, isAllowed func(index int) bool) bool {
	for index, v := range send.Rows[0] {
		if v.IsNull() && !isAllowed(index) {
			return true
		}
	}
	return false
}

func (s *deviationSearch) newJob(t timeline) conformance.Job {
	sends := func(yield func(input.Send, error) bool) {
		for _, send := range t.sends {
			if send.At > t.until || !yield(send, nil) {
				return
			}
		}
	}
	return conformance.Job{App: s.scenario.App, Watch: s.watched, Start: s.scenario.Start, Until: t.until, Sends: sends, StampsOnArrival: !input.HasTimestamps(t.sends)}
}

// findDifference returns nil also if the documented run fails: such a timeline has no documented rows to save.
func (s *deviationSearch) findDifference(t timeline, isDisabled func(semantics.Site) bool, skipAttribution bool) *conformance.Difference {
	job := s.newJob(t)
	job.Semantics.IsDisabled = isDisabled
	difference, _ := conformance.FindDifference(s.ctx, job, conformance.DifferenceOptions{
		MaxEvents: s.getEventLimit(), Tolerance: s.scenario.Tolerance, AnyOrder: s.scenario.AnyOrder, SkipAttribution: skipAttribution,
	})
	return difference
}

func (s *deviationSearch) getEventLimit() int64 {
	return cmp.Or(s.options.MaxEvents, timelineEventLimit)
}

func (s *deviationSearch) isSettled(site semantics.Site) bool {
	return !slices.Contains(s.pendingSites, site)
}

// hasDifference reports whether the pending variants change the rows of t, and so do all variants together, as on the real engine.
func (s *deviationSearch) hasDifference(t timeline) bool {
	isTrigger := func(stream *plan.Stream) bool { return stream.Schedule != nil }
	if len(t.sends) == 0 && !slices.ContainsFunc(s.scenario.App.Streams, isTrigger) {
		return false // a scenario needs an input
	}
	if s.findDifference(t, s.isSettled, true) == nil || s.findDifference(t, nil, true) == nil {
		return false
	}
	return conformance.Core{MaxEvents: s.getEventLimit()}.Run(s.ctx, s.newJob(t), func(conformance.Emission) {}) == nil
}

// addFindings reports the causes of the difference on t, and removes them from pendingSites. It returns false if there is none.
func (s *deviationSearch) addFindings(t timeline) bool {
	difference := s.findDifference(t, s.isSettled, false)
	if difference == nil || len(difference.ListSites()) == 0 {
		return false
	}
	for _, site := range difference.ListSites() {
		d := site.Deviation
		s.pendingSites = slices.DeleteFunc(s.pendingSites, func(pending semantics.Site) bool { return pending == site })
		s.findings = append(s.findings, Finding{
			Name: d.Name, Pos: site.Pos, Message: "Siddhi " + d.Siddhi, Fix: d.Rewrite, Counterexample: s.buildCounterexample(t, d, difference.Stream),
		})
	}
	return true
}
