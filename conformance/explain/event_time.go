package explain

import (
	"slices"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// getLateness returns the lateness of a [trace.Sent] record. A trigger's event has none, even on the playback clock.
func getLateness(record *trace.Record) int64 {
	if record.Stream.Kind == plan.Trigger {
		return 0
	}
	return record.At - record.Event.Time
}

// describeLateness returns nil for a sent event that is stamped on arrival.
func (c *traceCollector) describeLateness(record *trace.Record) []string {
	switch lateness, timestamp := getLateness(record), c.formatInstant(record.Event.Time); {
	case lateness > 0:
		return []string{formatSentence("It is %s late: its timestamp is %s.", instant.FormatDuration(lateness), timestamp)}
	case lateness < 0:
		return []string{formatSentence("It is %s early: its timestamp is %s.", instant.FormatDuration(-lateness), timestamp)}
	}
	return nil
}

// isLateEntry reports whether a window that measures clock time receives an event whose timestamp is not its arrival time.
// Outside sessions, the old timestamp that an earlier window leaves on its rows does not count.
func (c *traceCollector) isLateEntry(record *trace.Record) bool {
	w, _ := getWindow(record.Location)
	if !w.Properties.UsesClock || w.Properties.UsesExternalTime || record.Event.Time == record.At {
		return false
	}
	return record.Assignment.Outcome != 0 || c.hasSentTimestamp(record.Event)
}

// hasSentTimestamp reports whether e has the timestamp of a late or early sent event from which it was selected.
func (c *traceCollector) hasSentTimestamp(e window.Event) bool {
	const maxDepth = 16
	for id, depth := e.ID, 0; id != 0 && int(id) < len(c.Origins) && depth < maxDepth; id, depth = c.getSourceEventID(id), depth+1 {
		if c.isSentEvent(id) {
			sent := c.getEvent(id)
			return sent.lateness != 0 && sent.at-sent.lateness == e.Time
		}
	}
	return false
}

// describeLateEntry describes the period or the session that takes an event for which isLateEntry is true.
func (c *traceCollector) describeLateEntry(record *trace.Record) (headline string, details []string) {
	w, windowLocation := getWindow(record.Location)
	timestamp, adjective := record.Event.Time, "a late"
	if timestamp > record.At {
		adjective = "an early"
	}
	headline = capitalizeSentence(formatWindowName(record.Location)) +
		formatSentence(" receives %s event, %s with timestamp %s.", adjective, record.Event.Row, c.formatInstant(timestamp))
	var detail string
	switch dueTime := window.AddDuration(timestamp, w.Args.Period); {
	case record.Assignment.Outcome != 0:
		detail = c.describeAssignment(record.Assignment)
	case record.Interval != trace.Interval{}:
		detail = "Its arrival decides, so it joins " + c.formatPeriod(windowLocation, record.Interval) + "."
	case !w.Properties.TimesByTimestamp():
		detail = "Its arrival decides, so it joins the open batch."
	case dueTime <= record.At:
		detail = formatSentence("Its period ended at %s, so it leaves the window as soon as the events that arrived before it have left.", c.formatInstant(dueTime))
	default:
		detail = formatSentence("Its period ends at %s. Events leave in order of arrival, so it can wait for earlier ones and delay later ones.", c.formatInstant(dueTime))
	}
	return headline, []string{detail}
}

func (c *traceCollector) formatSession(assignment window.Assignment) string {
	return formatSentence("session from %s to %s", c.formatInstant(assignment.Start), c.formatInstant(assignment.End))
}

func (c *traceCollector) describeAssignment(assignment window.Assignment) string {
	switch session := c.formatSession(assignment); assignment.Outcome {
	case window.OpenedSession:
		return "It opens the " + session + "."
	case window.JoinedOpenSession:
		return "It joins the open session, which is now the " + session + "."
	case window.JoinedClosedSession:
		return "It joins the ended session that waits for the latency, which is now the " + session + "."
	case window.MergedSessions:
		return "It merges the ended session and the open one into the " + session + "."
	default:
		return "It is after the open " + session + ", and there is no latency, so it is current but never expires."
	}
}

func (c *traceCollector) describeSessionDrop(record *trace.Record) string {
	return formatSentence("It is too late, so %s drops it: its timestamp, %s, is more than the gap before the open %s, and no ended session reaches back to it.",
		formatWindowName(record.Location), c.formatInstant(record.Event.Time), c.formatSession(record.Assignment))
}

// isFirstIncludedQuery selects one of the [trace.Purged] records of an instance.
func (c *traceCollector) isFirstIncludedQuery(q *plan.Query) bool {
	queries := q.Partition.Queries
	index := slices.IndexFunc(queries, func(other *plan.Query) bool { return c.filter.includesLocation(trace.Location{Query: other}, Note) })
	return index >= 0 && queries[index] == q
}

func (c *traceCollector) describePurge(record *trace.Record) (headline string, details []string) {
	return formatSentence("@purge removes the partition key %s.", value.OfString(record.InstanceKey)),
		[]string{formatSentence("Its last event arrived at %s, and the idle period is %s. Its windows, aggregates and timers are discarded, and nothing expires.",
			c.formatInstant(record.Interval.From), instant.FormatDuration(record.Query.Partition.Purge.IdleMillis))}
}

func (c *traceCollector) closePurgedIntervals(record *trace.Record) {
	location := record.Location
	for location.InputIndex = range record.Query.Inputs {
		if state := c.windows[location]; state != nil {
			state.closeInterval(record.At)
			delete(c.windows, location)
		}
	}
}
