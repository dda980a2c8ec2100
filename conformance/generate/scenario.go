package generate

import (
	"slices"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// maxObservedRowCount limits the rows of a scenario's timeline whose values the generator reuses.
const maxObservedRowCount = 10_000

// NewForScenario returns the timeline generator for s. A table that s's timeline fills and that has no
// domain is reference data: its rows are returned as fixtures, and no rows are generated for it.
func NewForScenario(s *scenario.Scenario, allowLongGaps bool) (generator *Generator, fixtures []input.Send, err error) {
	options := Options{Domain: s.Domain, Invariants: s.Invariants, AllowLongGaps: allowLongGaps}
	if options.ObservedSends, err = copyObservedSends(s); err != nil {
		return nil, nil, err
	}
	options.MaxLateness, options.MaxEarliness = selectLatenessBounds(s, options.ObservedSends)

	isGenerated, hasDomain := map[*plan.Stream]bool{}, map[*plan.Stream]bool{}
	hasStreams := false
	for _, in := range ListInputStreams(s.App) {
		isGenerated[in], hasStreams = true, hasStreams || in.Kind != plan.Table
	}
	for _, d := range s.Domain {
		isGenerated[d.Stream], hasDomain[d.Stream] = true, true
	}
	for _, send := range options.ObservedSends {
		switch isTable := send.Stream.Kind == plan.Table; {
		case isTable && !hasDomain[send.Stream]:
			send.At, send.Lateness, isGenerated[send.Stream] = s.Start, 0, false
			fixtures = append(fixtures, send)
		case !hasStreams: // a cycle of queries has no input stream
			isGenerated[send.Stream] = true
		}
	}
	options.Inputs = slices.DeleteFunc(slices.Clone(s.App.Streams), func(in *plan.Stream) bool { return !isGenerated[in] || !in.IsReachable })
	isTrigger := func(in *plan.Stream) bool { return in.Schedule != nil }
	if len(options.Inputs)+len(fixtures) == 0 && !slices.ContainsFunc(s.App.Streams, isTrigger) {
		return nil, nil, source.Errorf(s.Pos, "no input or trigger is upstream of the streams that the scenario checks, so no timeline can be generated").
			WithFix("list the input streams in given or in [domain]")
	}
	return New(s.App, options), fixtures, nil
}

// copyObservedSends copies the first rows of s's timeline, one row per send.
func copyObservedSends(s *scenario.Scenario) (sends []input.Send, err error) {
	for send, err := range s.IterateSends() {
		if err != nil {
			return nil, err
		}
		for _, row := range send.Rows {
			sends = append(sends, input.Send{At: send.At, Stream: send.Stream, Rows: []value.Row{slices.Clone(row)}, Lateness: send.Lateness})
		}
		if len(sends) >= maxObservedRowCount {
			break
		}
	}
	return sends, nil
}
