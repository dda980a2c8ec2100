// Package explain traces a scenario on the core, and describes why each row was or was not emitted.
// Its API is not stable.
package explain

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// Options restricts an explanation.
type Options struct {
	// At, if set, selects one instant, which is described in more detail.
	At *int64
	// Stream, if set, selects its rows and the events that were dropped or retained upstream of it.
	// For a stream that no query writes, it selects what its readers do with its events.
	Stream *plan.Stream
	// MaxEntries is the number of entries that are stored. The rest are counted.
	MaxEntries int
	// StopWhenFull stops the run at the first entry beyond MaxEntries. Retained is then empty.
	StopWhenFull bool
	// Semantics applies to a scenario without the key semantics. The default is the documented semantics.
	Semantics semantics.Mode
}

// Explanation describes a run as plain data.
type Explanation struct {
	Scenario *scenario.Scenario
	Options
	Entries []Entry
	// OmittedCount is the number of entries beyond MaxEntries. TruncatedAt is the instant of the first.
	OmittedCount, TruncatedAt int64
	// Intervals is filled only without At.
	Intervals []*WindowInterval
	Lineage

	// End is the last instant covered. Retained describes the content of windows, rate limiters and patterns at End.
	End      int64
	Retained []Entry
	// Fault is the fault that ended the run, if it did so by End.
	Fault *expr.Fault
	// LostEvents has the last few faults up to End after which a Siddhi run continued. LostEventCount counts all of them.
	LostEvents     []*expr.Fault
	LostEventCount int64
	// Difference is set by [AnswerQuestion] if no semantics is selected, and the two differ.
	Difference *conformance.Difference

	// These are set only with At: the latest drops before At, the total number of those drops, and
	// the nearest instants before and after At that have entries, or window.Never if there is none.
	earlierDrops                 []Entry
	earlierDropCount             int64
	previousInstant, nextInstant int64
}

// Kind classifies an [Entry].
type Kind uint8

// The kinds of entry.
const (
	Sent     Kind = iota // the timeline or a trigger sends a row
	Emitted              // a row reaches a stream or a table
	Dropped              // a row or an event is dropped upstream of Stream
	Note                 // any other step, such as a deletion
	Advanced             // a partial match of a pattern gains an event, or its absence elapses
)

// Entry describes one step of a run. Its strings are printable, and of bounded length.
type Entry struct {
	Kind   Kind
	At     int64
	Stream *plan.Stream
	// Row is the row sent, emitted or dropped, and EventID is its ID in the [Lineage]. Both can be unset in a Note.
	Row     value.Row
	EventID int32
	// Intervals contains the interval of the row's latest event, for each input of the query that has one.
	Intervals []*WindowInterval

	Headline string
	Details  []string
	// selectedRowID is the query row whose inputs are described, or 0.
	selectedRowID int32
	isPurge       bool
	// eventLines has one line per retained event, or only the first and last lines of a long list.
	eventLines []string
}

// errExplanationComplete stops a run that can add nothing more to the explanation.
var errExplanationComplete = errors.New("explanation complete")

// TraceScenario runs a scenario with tracing. It sets no event limit, and memory grows with the events up to the last
// stored entry, so the caller must first verify with conformance.Check or ShowScenario that the run terminates.
func TraceScenario(ctx context.Context, s *scenario.Scenario, options Options) (*Explanation, error) {
	c := newTraceCollector(ctx, &Explanation{Scenario: s, Options: options, previousInstant: window.Never, nextInstant: window.Never})
	c.run = sim.New(s.App, sim.Options{
		Start: s.Start, Tracer: c, MaxEvents: input.Unlimited, Semantics: s.SelectSemantics(options.Semantics), OnLostEvent: c.recordLostEvent,
		StampsOnArrival: !s.SendsTimestamps(),
	})
	err := c.runTimeline()
	fault, isFault := errors.AsType[*expr.Fault](err)
	if isFault && fault == c.firstLostEvent {
		err, isFault = nil, false
	}
	switch {
	case isFault && c.isFinished:
		c.nextInstant = min(c.nextInstant, fault.At)
	case isFault:
		c.Fault, c.End = fault, fault.At
	case err != nil && !errors.Is(err, errExplanationComplete):
		return nil, err
	case err == nil && !c.isFinished:
		c.finishExplanation()
	}
	c.endOpenIntervals()
	return c.Explanation, nil
}

func (c *traceCollector) recordLostEvent(fault *expr.Fault) {
	c.firstLostEvent = cmp.Or(c.firstLostEvent, fault)
	if c.isFinished {
		c.nextInstant = fault.At
		c.run.Stop(errExplanationComplete)
		return
	}
	c.LostEventCount++
	c.LostEvents = append(c.LostEvents[max(0, len(c.LostEvents)+1-maxLostEventCount):], fault)
}

func (c *traceCollector) runTimeline() error {
	for send, err := range c.Scenario.IterateSends() {
		if err != nil {
			return err
		}
		if err := c.finishBefore(send.At); err != nil {
			return err
		}
		if err := c.run.Send(send); err != nil {
			return err
		}
	}
	if err := c.finishBefore(window.Never); err != nil {
		return err
	}
	return c.run.Finish(c.Scenario.Until)
}

// finishBefore finishes the explanation at At if instant is later. The run continues only to find the next entry.
func (c *traceCollector) finishBefore(instant int64) error {
	if c.At == nil || c.isFinished || instant <= *c.At {
		return nil
	}
	err := c.run.AdvanceTo(*c.At)
	if err == nil {
		c.finishExplanation()
	}
	return err
}

func (c *traceCollector) finishExplanation() {
	c.isFinished, c.End = true, c.run.Now()
	c.removeRedundantNotes()
	c.describeRetainedEvents(c.run.ListRetainedEvents())
}

// removeRedundantNotes removes the notes that a stream receives no row, if a row was selected for it.
func (c *traceCollector) removeRedundantNotes() {
	hasSelectedRow := map[*plan.Stream]bool{}
	for _, e := range c.Entries {
		hasSelectedRow[e.Stream] = hasSelectedRow[e.Stream] || e.Kind == Emitted || e.Kind == Dropped && e.selectedRowID != 0
	}
	c.Entries = slices.DeleteFunc(c.Entries, func(e Entry) bool { return e.Kind == Note && e.EventID == 0 && !e.isPurge && hasSelectedRow[e.Stream] })
}
