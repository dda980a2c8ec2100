package explain

import (
	"context"
	"slices"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// maxEarlierDropCount is the number of drops before Options.At that are stored.
const maxEarlierDropCount = 3

// maxLostEventCount is the number of lost events that are stored.
const maxLostEventCount = 10

// traceCollector converts trace records to an explanation.
type traceCollector struct {
	*Explanation
	ctx            context.Context
	run            *sim.Run
	filter         subgraphFilter
	isFinished     bool
	firstLostEvent *expr.Fault
	// sendTarget is the stream or table that the timeline is sending to. It is nil once a query emits a row.
	sendTarget *plan.Stream

	builder             lineageBuilder
	windows             map[trace.Location]*windowState
	joinTriggers        map[trace.Location]joinTrigger
	lastBucketSelection bucketSelection
	matchGroups         map[trace.Kind]*matchGroup
	// hasExclusionNote marks the queries that already have a note on an excluded event kind.
	hasExclusionNote map[trace.Location]bool
}

func newTraceCollector(ctx context.Context, explanation *Explanation) *traceCollector {
	return &traceCollector{
		Explanation: explanation, ctx: ctx, filter: newSubgraphFilter(explanation.Scenario.App, explanation.Stream), builder: newLineageBuilder(&explanation.Lineage),
		windows: map[trace.Location]*windowState{}, hasExclusionNote: map[trace.Location]bool{}, joinTriggers: map[trace.Location]joinTrigger{},
		matchGroups: map[trace.Kind]*matchGroup{},
	}
}

// RecordTrace implements trace.Tracer.
func (c *traceCollector) RecordTrace(record *trace.Record) {
	if record.Kind == trace.MatchCreated { // it has no entry, and the first one precedes the assignment of c.run
		return
	}
	c.run.Stop(c.ctx.Err())
	if c.needsLineage() {
		c.observeRecord(record)
	}
	kind, hasEntry := c.classifyRecord(record)
	switch {
	case !hasEntry || !c.filter.includesLocation(record.Location, kind):
	case c.isFinished && kind != Note:
		c.nextInstant = record.At
		c.run.Stop(errExplanationComplete)
	case c.isFinished:
	case isMatchRecord(record) && c.mergeMatchRecord(record):
	case c.At != nil && record.At < *c.At:
		c.observeEarlierRecord(record, kind)
	case len(c.Entries) < c.MaxEntries:
		if isMatchRecord(record) {
			c.matchGroups[record.Kind].entryIndex = len(c.Entries)
		}
		c.Entries = append(c.Entries, c.buildEntry(record, kind))
	default:
		if c.OmittedCount++; c.OmittedCount == 1 {
			c.TruncatedAt = record.At
		}
		if c.StopWhenFull {
			c.run.Stop(errExplanationComplete)
		}
	}
}

// needsLineage reports whether another entry can be stored. The lineage grows only until then.
func (c *traceCollector) needsLineage() bool { return !c.isFinished && c.OmittedCount == 0 }

func (c *traceCollector) observeRecord(record *trace.Record) {
	c.builder.addRecord(record)
	if c.At != nil && record.At < *c.At {
		c.evictOldEvent()
	}
	switch {
	case record.Kind == trace.WindowEntered:
		c.observeWindowInput(record)
	case record.Kind == trace.BucketsSelected:
		c.lastBucketSelection = bucketSelection{record.Interval, record.Granularity}
	case record.Kind == trace.Purged:
		c.closePurgedIntervals(record)
	case record.Kind == trace.WindowEmitted:
		c.observeWindowOutput(record)
	case record.Kind == trace.Joined || record.Kind == trace.Unmatched && record.Stream == nil:
		c.observeJoinTrigger(record)
	case record.Kind == trace.HavingEvaluated && record.IsTrue && (c.At == nil || c.isAtRequestedInstant(record)):
		c.getEvent(record.Event.ID).derivation.havingReason = c.describeCondition(record.Condition, record.Env)
	}
}

func (c *traceCollector) isAtRequestedInstant(record *trace.Record) bool {
	return c.At != nil && record.At == *c.At
}

// observeEarlierRecord stores the instant of a record before Options.At, and its entry if it is a drop.
func (c *traceCollector) observeEarlierRecord(record *trace.Record, kind Kind) {
	c.previousInstant = record.At
	if kind == Dropped {
		c.earlierDropCount++
		c.earlierDrops = append(c.earlierDrops, c.buildEntry(record, kind))
		c.earlierDrops = c.earlierDrops[max(0, len(c.earlierDrops)-maxEarlierDropCount):]
	}
}

// classifyRecord returns the kind of the record's entry, and whether it has one.
func (c *traceCollector) classifyRecord(record *trace.Record) (kind Kind, hasEntry bool) {
	if isMatchRecord(record) {
		return classifyMatchRecord(record)
	}
	switch record.Kind {
	case trace.Sent:
		c.sendTarget = record.Stream
		return Sent, true
	case trace.QueryEmitted:
		c.sendTarget = nil
		return Emitted, record.Query.Target.Kind != plan.Table
	case trace.Inserted:
		return Emitted, record.Stream != c.sendTarget
	case trace.Updated:
		return Emitted, true
	case trace.WindowEmitted:
		if record.Query != nil {
			return Dropped, !record.Query.Source.IsTrigger(record.GetInput()) && record.Event.Kind == window.Current
		}
		return Emitted, record.Event.Kind&record.Stream.OutputKinds != 0 && (record.Stream == c.Stream || slices.Contains(c.Scenario.Check, record.Stream))
	case trace.WindowReplaced:
		return classifyReplacement(record), true
	case trace.Deleted, trace.HeldForReordering, trace.Bucketed:
		return Note, true
	case trace.Purged:
		return Note, c.isFirstIncludedQuery(record.Query)
	case trace.WindowEntered:
		if !isDrop(record) {
			return Note, c.isLateEntry(record)
		}
	case trace.WindowFired:
		return Note, c.isAtRequestedInstant(record) && c.needsLineage() && record.Interval != trace.Interval{} && c.getWindowState(record.Location).openInterval == nil
	case trace.KindExcluded:
		if w, _ := getWindow(record.Location); w == nil && record.Query.GetJoin() == nil && !record.GetInput().HasExpiringFunction() {
			return Dropped, true
		}
		return Note, c.isAtRequestedInstant(record) && c.markExclusionNoted(record.Location)
	}
	return Dropped, isDrop(record)
}

// markExclusionNoted reports whether this is the first call for location.
func (c *traceCollector) markExclusionNoted(location trace.Location) bool {
	first := !c.hasExclusionNote[location]
	c.hasExclusionNote[location] = true
	return first
}

// isDrop reports whether record discards an event or a row that could have been emitted.
func isDrop(record *trace.Record) bool {
	switch record.Kind {
	case trace.Truncated, trace.Suppressed, trace.KeyConflicted, trace.DuplicateDropped, trace.Deduplicated, trace.DiscardedLate, trace.InfrequentDropped:
		return true
	case trace.Unrouted:
		return record.Event.Kind == window.Current
	case trace.HavingEvaluated:
		return !record.IsTrue
	case trace.WindowEntered:
		w, _ := getWindow(record.Location)
		return isIgnoredByWindow(w, record.Event) || record.Assignment.Outcome == window.Dropped
	case trace.Filtered:
		return record.Event.Kind&(record.Query.EventKinds|window.Current) != 0
	case trace.Unmatched:
		return record.Stream != nil || record.Event.Kind&record.Query.EventKinds != 0 && !record.Query.GetJoin().Sides[record.InputIndex].IsOuter
	}
	return false
}
