// Package generate generates timelines that exercise an app: timestamps on and near its window boundaries,
// and values that match its constants, pass its filters and match in its joins and patterns. Its API is not stable.
package generate

import (
	"slices"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/invariant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// RandomSource returns a number from 0 to n-1. It is the only source of randomness.
type RandomSource func(n int) int

func (d RandomSource) isOneIn(n int) bool { return d(n) == n-1 }

// PickOne returns a random element of choices, which must not be empty.
func (d RandomSource) PickOne[T any](choices ...T) T { return choices[d(len(choices))] }

// Options configures a [Generator].
type Options struct {
	// Inputs lists the streams and tables to send to. The default is [ListInputStreams] of the app.
	Inputs []*plan.Stream
	// ObservedSends contains existing rows for this app. Their values are also generated.
	ObservedSends []input.Send
	// Domain restricts the values of attributes.
	Domain []scenario.Domain
	// Invariants contribute their constants, as the app does.
	Invariants []*invariant.Invariant
	// AllowLongGaps allows steady traffic over many periods, and idle gaps of days and years, which are
	// too slow for an engine that fires every timer. It has no effect on an app that is never idle.
	AllowLongGaps bool
	// TypicalValuesOnly requests typical traffic instead of edge cases: it passes the filters,
	// has no nulls and few keys, and avoids window boundaries.
	TypicalValuesOnly bool
	// MaxLateness and MaxEarliness bound the milliseconds by which a timestamp precedes or follows its arrival.
	// If both are 0, each event is stamped on arrival.
	MaxLateness, MaxEarliness int64
}

// Generator generates timelines for one app. It is immutable, so goroutines can share it.
type Generator struct {
	streams, tables []*inputModel
	byID            []*inputModel
	patterns        []*patternModel
	timing          timingAnalysis
	// constantSchedules is derived from the constants that timestamps are compared with.
	constantSchedules         []timerSchedule
	suggestedEventCount       int
	variableCount             int
	isTypical                 bool
	allowsLongGaps            bool
	maxLateness, maxEarliness int64
}

// ListInputStreams returns the reachable input streams, and the reachable tables into which no query inserts.
func ListInputStreams(app *plan.App) []*plan.Stream {
	inputStreams := map[*plan.Stream]bool{}
	for _, s := range app.ListInputStreams() {
		inputStreams[s] = true
	}
	return slices.DeleteFunc(slices.Clone(app.Streams), func(s *plan.Stream) bool {
		isInputTable := s.Kind == plan.Table && !slices.ContainsFunc(app.ListWriters(s), (*plan.Query).InsertsRows)
		return !s.IsReachable || !inputStreams[s] && !isInputTable
	})
}

// New analyzes app and returns its generator.
func New(app *plan.App, options Options) *Generator {
	if options.Inputs == nil {
		options.Inputs = ListInputStreams(app)
	}
	constraints := analyzeConstraints(app, options)
	g := &Generator{timing: analyzeTiming(app), suggestedEventCount: constraints.suggestEventCount(), variableCount: len(constraints.parent), isTypical: options.TypicalValuesOnly}
	g.maxLateness, g.maxEarliness = options.MaxLateness, options.MaxEarliness
	if !app.HasEventCycle() {
		g.constantSchedules, g.allowsLongGaps = constraints.deriveSchedules(), options.AllowLongGaps && g.timing.tickMillis == 0
	}
	g.byID = buildInputModels(app, constraints, options)
	g.patterns = buildPatternModels(app, g.byID)
	for _, in := range g.byID {
		if in == nil {
			continue
		}
		if in.stream.Kind == plan.Table {
			g.tables = append(g.tables, in)
		} else {
			g.streams = append(g.streams, in)
		}
	}
	return g
}

// GetSuggestedEventCount returns the number of events that fills the app's windows twice and reaches the counts that it tests.
func (g *Generator) GetSuggestedEventCount() int { return g.suggestedEventCount }

// LongTimeline is the maximum number of events that a caller should generate individually.
const LongTimeline = 2500

// GenerateTimeline generates table rows at start, followed by eventCount events. Each send has one row.
func (g *Generator) GenerateTimeline(random RandomSource, start int64, eventCount int) []input.Send {
	rows := &rowGenerator{random: random, start: start, isTypical: g.isTypical, distributions: make([]valueDistribution, g.variableCount)}
	rows.passesFilters = g.isTypical || random.isOneIn(2)
	timestamps := g.newTimestampGenerator(random, g.timing.getFirstEventInstant(start), eventCount)
	sends := make([]input.Send, 0, eventCount)
	send := func(at int64, to *inputModel) {
		sends = append(sends, input.Send{At: at, Stream: to.stream, Rows: []value.Row{rows.generateRow(to, at)}})
	}
	for _, table := range g.tables {
		rowCount := 2
		if !g.isTypical {
			rowCount = random(4)
		}
		for range rowCount {
			send(start, table)
		}
		if last := len(sends) - 1; g.isTypical && value.Equal(sends[last].Rows[0][0], sends[last-1].Rows[0][0]) {
			sends = sends[:last] // the first attribute is usually a primary key
		}
	}
	if len(g.streams) > 0 {
		matches := g.newMatchGenerator(rows, timestamps)
		for range eventCount {
			if matchSend, isGenerated := matches.generateSend(); isGenerated {
				sends = append(sends, matchSend)
				continue
			}
			send(timestamps.generateNext(), random.PickOne(g.streams...))
		}
		g.assignLateness(random, start, sends[len(sends)-eventCount:], timestamps.schedules)
	}
	return sends
}

// GetLastInstant returns the end of a timeline: window.Never, unless a trigger, a snapshot or an absence can emit indefinitely.
func (g *Generator) GetLastInstant(start int64, sends []input.Send) int64 {
	if g.timing.tickMillis == 0 {
		return window.Never
	}
	return g.GetQuiescentInstant(start, sends)
}

// GetQuiescentInstant returns an instant by which a timeline's events have left every window and rate limiter.
func (g *Generator) GetQuiescentInstant(start int64, sends []input.Send) int64 {
	for _, send := range sends {
		start = max(start, send.At, send.GetTimestamp())
	}
	return min(start+g.timing.maxLatency, window.MaxInstant)
}

// EstimateTickCount estimates how often a trigger or a snapshot fires while a timeline's events leave the app.
func (g *Generator) EstimateTickCount() int64 {
	if g.timing.tickMillis == 0 {
		return 0
	}
	return g.timing.maxLatency / g.timing.tickMillis
}
