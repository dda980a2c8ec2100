package explain

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

func (c *traceCollector) buildEntry(record *trace.Record, kind Kind) Entry {
	if isMatchRecord(record) {
		return c.buildMatchEntry(record, kind)
	}
	e := Entry{Kind: kind, At: record.At, Stream: getTargetStream(record.Location), Row: slices.Clone(record.Event.Row), EventID: record.Event.ID}
	switch kind {
	case Sent:
		e.Headline = formatSentence("%s receives %s.", e.Stream.Name, e.Row)
		if e.Stream.Kind == plan.Trigger {
			e.Headline = formatSentence("The trigger %s fires.", e.Stream.Name)
		}
		e.Details = c.describeLateness(record)
	case Emitted:
		c.describeEmission(&e, record)
	case Dropped:
		c.describeDrop(&e, record)
	case Note:
		c.describeNote(&e, record)
	}
	if e.selectedRowID != 0 {
		e.Details, e.Intervals = append(e.Details, c.describeDerivation(e.selectedRowID)...), c.listRowIntervals(e.selectedRowID)
	}
	return e
}

func (c *traceCollector) describeEmission(e *Entry, record *trace.Record) {
	name := e.Stream.Name
	switch {
	case record.Kind == trace.WindowEmitted && record.Event.Kind == window.Expired:
		e.Headline = formatSentence("%s emits %s as an expired event.", name, e.Row)
		e.Details = c.describeWindow(record.Location, e.EventID, record.At)
	case record.Kind == trace.WindowEmitted:
		e.Headline = formatSentence("%s emits %s.", name, e.Row)
		e.Details = c.describeWindow(record.Location, e.EventID, record.At)
	case record.Kind == trace.Updated:
		e.Headline = formatSentence("%s updates a row to %s.", name, e.Row)
		if before := c.getEvent(record.ParentIDs[1]).row; before != nil {
			e.Headline = formatSentence("%s updates %s to %s.", name, before, e.Row)
		}
		e.Details, e.selectedRowID = []string{formatSentence("It matches %s in ON %s.", c.getEvent(record.ParentIDs[0]).row, record.Query.Syntax.Action.On)}, record.ParentIDs[0]
	case record.Kind == trace.Inserted:
		e.Headline, e.selectedRowID = formatSentence("%s stores %s.", name, e.Row), e.EventID
		if m := c.getEvent(e.EventID).derivation; m != nil && m.Query.Change != nil {
			e.Details = []string{formatSentence("No stored row matches ON %s, so it is inserted.", m.Query.Syntax.Action.On)}
		}
	case e.Stream.Kind == plan.NamedWindow:
		e.Headline, e.selectedRowID = formatSentence("%s receives %s.", name, e.Row), e.EventID
	default:
		e.Headline, e.selectedRowID = formatSentence("%s emits %s.", name, e.Row), e.EventID
	}
}

func (c *traceCollector) describeNote(e *Entry, record *trace.Record) {
	switch record.Kind {
	case trace.Bucketed:
		c.describeBucketedEvent(e, record)
	case trace.Deleted:
		e.EventID = record.ParentIDs[0]
		e.Headline = formatSentence("%s deletes %s.", e.Stream.Name, e.Row)
		e.Details, e.selectedRowID = []string{formatSentence("It matches %s in DELETE … ON %s.", c.getEvent(e.EventID).row, record.Query.Syntax.Action.On)}, e.EventID
	case trace.HeldForReordering:
		c.describeHeldEvent(e, record)
	case trace.WindowReplaced:
		if w, _ := getWindow(record.Location); w.Properties.CountsKeys {
			c.describeFrequencyReplacement(e, record)
			return
		}
		verb := "expires"
		if readsBatches(record.Location) {
			verb = "leaves the open batch"
		}
		e.Headline, e.Details = formatSentence("%s %s.", c.formatEvent(e.EventID), verb), []string{c.describeDuplicate(record)}
	case trace.WindowEntered:
		e.Headline, e.Details = c.describeLateEntry(record)
	case trace.Purged:
		e.Headline, e.Details = c.describePurge(record)
		e.isPurge = true
	case trace.WindowFired:
		w, windowLocation := getWindow(record.Location)
		e.Headline = formatSentence("%s receives no new batch.", e.Stream.Name)
		e.Details = []string{formatSentence("No event reached %s in %s.", w.Syntax, c.formatPeriod(windowLocation, record.Interval))}
	case trace.KindExcluded:
		e.Row, e.EventID = nil, 0
		e.Headline = formatSentence("%s receives no row for the events that expire now.", e.Stream.Name)
		e.Details = []string{capitalizeSentence(formatSentence("%s inserts only current events.", formatQueryInstance(record.Location)))}
		if record.Event.Kind == window.Current {
			e.Headline = formatSentence("%s receives no row for the events that become current now.", e.Stream.Name)
			e.Details = []string{capitalizeSentence(formatSentence("%s inserts only expired events.", formatQueryInstance(record.Location)))}
		}
	}
}

func (c *traceCollector) describeDrop(e *Entry, record *trace.Record) {
	e.Details = append(c.describeJoinOrder(record), c.describeDropCause(record))
	// After the select stage, the dropped item is the query's row. Before it, it is an input event.
	switch {
	case record.Kind == trace.Unrouted:
		e.Headline = formatSentence("No partition instance receives %s from %s.", e.Row, e.Stream.Name)
	case record.Kind == trace.Unmatched && record.Stream != nil, record.Kind == trace.KeyConflicted && record.Query != nil:
		e.Headline, e.selectedRowID = formatSentence("%s is not changed by %s.", e.Stream.Name, e.Row), e.EventID
	case record.Kind == trace.KeyConflicted && c.isSentEvent(e.EventID):
		e.Headline = formatSentence("%s does not store %s.", e.Stream.Name, e.Row)
	case record.Kind == trace.KeyConflicted:
		e.Headline, e.selectedRowID = formatSentence("%s does not store %s.", e.Stream.Name, e.Row), e.EventID
	case record.Kind == trace.HavingEvaluated || record.Kind == trace.Truncated || record.Kind == trace.Suppressed:
		e.Headline, e.selectedRowID = formatSentence("%s does not receive %s.", e.Stream.Name, e.Row), e.EventID
	case record.Event.Kind == window.Expired && !c.isMatchEvent(e.EventID):
		e.Headline = formatSentence("%s receives no row when %s expires.", e.Stream.Name, c.formatEvent(e.EventID))
	default:
		e.Headline = formatSentence("%s receives no row for %s.", e.Stream.Name, c.formatEvent(e.EventID))
	}
}

func (c *traceCollector) describeDropCause(record *trace.Record) string {
	switch record.Kind {
	case trace.Filtered:
		cause := formatSentence("The filter [%s] in %s drops it", record.Condition.Syntax, formatQueryInstance(record.Location))
		if slices.Contains(record.GetInput().ListFiltersAfterWindow(), record.Condition) {
			cause += " after the window"
		}
		return cause + ", because " + c.describeCondition(record.Condition, record.Env) + "."
	case trace.InfrequentDropped:
		return describeInfrequentEvent(record)
	case trace.Deduplicated, trace.DiscardedLate:
		return c.describeFunctionDrop(record)
	case trace.HavingEvaluated:
		return formatHavingClause(record.Query) + " drops it, because " + c.describeCondition(record.Condition, record.Env) + "."
	case trace.Truncated:
		if int64(record.Count) <= record.Query.Offset {
			return formatSentence("It is row %s of its chunk, and OFFSET %s skips it.", record.Count, record.Query.Offset)
		}
		return formatSentence("It is row %s of its chunk, and LIMIT %s excludes it.", record.Count, record.Query.Limit)
	case trace.Suppressed:
		if record.Query.Rate.Mode == query.RateLast {
			return formatSentence("%s replaces it with a later row.", formatRateClause(record.Query.Rate))
		}
		return formatSentence("%s has already emitted an earlier row.", formatRateClause(record.Query.Rate))
	case trace.WindowReplaced, trace.DuplicateDropped:
		return c.describeDuplicate(record)
	case trace.WindowEntered:
		if record.Assignment.Outcome == window.Dropped {
			return c.describeSessionDrop(record)
		}
		w, _ := getWindow(record.Location)
		return formatSentence("Its %s is null, so %s ignores it.", getTimeAttributeName(record.Location), w.Syntax)
	case trace.WindowEmitted:
		return formatSentence("The other side of the join in %s is UNIDIRECTIONAL, so this side does not trigger the join.", formatQueryInstance(record.Location))
	case trace.KindExcluded:
		if record.Event.Kind == window.Expired && c.isMatchEvent(record.Event.ID) {
			return "The match has exceeded WITHIN, so it is an expired event, and the query inserts only current events."
		}
		return capitalizeSentence(formatSentence("%s inserts only expired events, and no event expires without a window.", formatQueryInstance(record.Location)))
	case trace.Unrouted:
		return describeUnroutedEvent(record.PartitionKey)
	case trace.KeyConflicted:
		if record.Query != nil {
			return "The update would produce two rows with the same primary key."
		}
		return formatSentence("Its primary key duplicates that of %s, which remains in the table.", c.formatEvent(record.ParentIDs[0]))
	}
	if record.Stream == nil && record.Query.GetBucketSelection() != nil {
		return c.describeUnmatchedBuckets(record)
	}
	return describeUnmatchedEvent(record)
}

func describeUnroutedEvent(key *plan.PartitionKey) string {
	if key.Value != nil {
		return formatSentence("Its partition key, %s, is null.", key.Value.Syntax)
	}
	var ranges []string
	for _, keyRange := range key.Ranges {
		ranges = append(ranges, query.FormatExpr(keyRange.Condition.Syntax))
	}
	return formatSentence("It matches none of the partition ranges: %s.", strings.Join(ranges, "; "))
}

func describeUnmatchedEvent(record *trace.Record) string {
	other, subject := record.Stream, ""
	if other == nil {
		input := record.Query.GetJoin().GetOtherSide(record.GetInput())
		other, subject = input.Stream, "the join in "+formatQueryInstance(record.Location)
		if input.GetEffectiveWindow() == nil && other.Kind != plan.Table {
			return capitalizeSentence(formatSentence("%s finds no match: %s has no window in this query, so it retains no event.", subject, other.Name))
		}
	} else {
		subject = formatQueryName(record.Query) // a table is shared by all partitions
	}
	container, noun := "the table "+other.Name, "row"
	if other.Kind != plan.Table {
		container, noun = "the window on "+other.Name, "event"
	}
	if record.Count == 0 {
		return capitalizeSentence(formatSentence("%s finds no match: %s is empty.", subject, container))
	}
	return capitalizeSentence(formatSentence("%s finds no match: %s has %s, and ON %s is true for none.", subject, container, source.FormatCount(record.Count, noun), record.Condition.Syntax))
}
