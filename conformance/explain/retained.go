package explain

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// maxRetainedEntryCount is the number of windows and rate limiters that are described. A partition can have a million.
const maxRetainedEntryCount = 40

// describeRetainedEvents fills Retained with the content of each window and rate limiter, and with the empty windows.
func (c *traceCollector) describeRetainedEvents(retentions []trace.RetainedEvents) {
	isNonEmpty := map[trace.Location]bool{}
	for _, retained := range retentions {
		if !retained.IsRateLimiter && !retained.IsStreamFunction {
			retained.InstanceKey = ""
			isNonEmpty[retained.Location] = true
		}
	}
	for _, location := range listWindowLocations(c.Scenario.App) {
		if !isNonEmpty[location] {
			retentions = append(retentions, trace.RetainedEvents{Location: location})
		}
	}
	retentions = slices.DeleteFunc(retentions, func(retained trace.RetainedEvents) bool { return !c.filter.includesLocation(retained.Location, Note) })
	for _, retained := range retentions[:min(len(retentions), maxRetainedEntryCount)] {
		c.Retained = append(c.Retained, c.buildRetainedEntries(retained)...)
	}
	if omittedCount := len(retentions) - maxRetainedEntryCount; omittedCount > 0 {
		c.Retained = append(c.Retained, Entry{Kind: Note, At: c.End, Headline: formatSentence("… and %s more windows, rate limiters and pattern steps.", omittedCount)})
	}
}

func listWindowLocations(app *plan.App) (locations []trace.Location) {
	for _, s := range app.Streams {
		if s.Window != nil {
			locations = append(locations, trace.Location{Stream: s})
		}
	}
	for _, q := range app.Queries {
		for _, input := range q.Inputs {
			if input.GetWindow() != nil {
				locations = append(locations, trace.Location{Query: q, InputIndex: input.Index})
			}
		}
	}
	return locations
}

func (c *traceCollector) buildRetainedEntries(retained trace.RetainedEvents) (entries []Entry) {
	add := func(events []window.Event, headline string, details ...string) {
		entries = append(entries, Entry{Kind: Note, At: c.End, Stream: getTargetStream(retained.Location),
			Headline: capitalizeSentence(headline), Details: details, eventLines: c.formatRetainedEvents(events)})
	}
	switch {
	case retained.IsStreamFunction:
		headline, detail := c.describeFunctionContent(retained)
		add(retained.Events, headline, detail)
	case len(retained.Matches) > 0:
		entries = append(entries, c.buildWaitingEntry(retained))
	case retained.IsRateLimiter:
		add(retained.Events, formatSentence("%s in %s retains %s.", formatRateClause(retained.Query.Rate), formatQueryInstance(retained.Location), source.FormatCount(len(retained.Events), "row")), c.describeNextRelease(retained))
	case len(retained.Events) == 0 && retained.Query != nil && retained.Query.Partition != nil:
		add(nil, formatSentence("%s in %s is empty for every partition key.", retained.GetInput().GetWindow().Syntax, formatQueryName(retained.Query)))
	case len(retained.Events) == 0:
		add(nil, formatWindowName(retained.Location)+" is empty.")
	default:
		emitted := filterByKind(retained.Events, window.Expired)
		if pending := filterByKind(retained.Events, window.Current); len(pending) > 0 {
			add(pending, formatWindowName(retained.Location)+" retains "+source.FormatCount(len(pending), "event")+" that it has not emitted yet.", c.describeNextEmission(retained, len(pending)))
		}
		if w, _ := getWindow(retained.Location); len(emitted) > 0 && w.Properties.EmitsBatches && w.Properties.DefersCurrent {
			add(nil, formatWindowName(retained.Location)+" has not yet expired the "+source.FormatCount(len(emitted), "event")+" of its last batch.", c.describeNextExpiry(retained))
		} else if len(emitted) > 0 {
			add(emitted, formatWindowName(retained.Location)+" retains "+source.FormatCount(len(emitted), "event")+" that it has emitted.", c.describeNextExpiry(retained))
		}
	}
	return entries
}

func filterByKind(events []window.Event, kind window.Kind) []window.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e window.Event) bool { return e.Kind != kind })
}

func (c *traceCollector) formatRetainedEvents(events []window.Event) []string {
	return formatAbridgedList(len(events), func(i int) string {
		e := events[i]
		if c.getEvent(e.ID).stream != nil {
			return c.formatEvent(e.ID)
		}
		return formatSentence("%s with timestamp %s", e.Row, c.formatInstant(e.Time))
	})
}

func (c *traceCollector) describeNextRelease(retained trace.RetainedEvents) string {
	if retained.Deadline == window.Never {
		return formatSentence("It emits them only after it has received %s, so it needs later events.", source.FormatCount(retained.Query.Rate.Every, "row"))
	}
	return "Its timer next fires " + c.formatDeadline(retained) + "."
}

func (c *traceCollector) describeNextEmission(retained trace.RetainedEvents, pending int) string {
	w, _ := getWindow(retained.Location)
	switch {
	case retained.Deadline != window.Never && delaysEvents(w):
		return "The first is due " + c.formatDeadline(retained) + "."
	case retained.Deadline != window.Never && w.Properties.UsesExternalTime:
		return formatSentence("An event whose %s is at least %s would close the batch. Its timeout is %s.", getTimeAttributeName(retained.Location), retained.Interval.To, c.formatDeadline(retained))
	case retained.Deadline != window.Never:
		return "The batch closes " + c.formatDeadline(retained) + "."
	case w.Properties.UsesExternalTime:
		return formatSentence("Only a later event can close the batch: one whose %s is at least %s.", getTimeAttributeName(retained.Location), retained.Interval.To)
	case w.Condition != nil:
		return formatSentence("Only a later event can close the batch: one that makes %s false.", w.Condition.Syntax)
	case w.Properties.UsesCount && len(w.Keys) > 0:
		return formatSentence("The batch is not full: it has %s of %s keys, and only events with other keys can close it.", pending, w.Args.N)
	case w.Properties.UsesCount:
		return formatSentence("The batch is not full: it has %s of %s events, and only later events can close it.", pending, w.Args.N)
	}
	return "Its schedule never matches again, so the batch never closes."
}

func (c *traceCollector) describeNextExpiry(retained trace.RetainedEvents) string {
	if retained.Deadline == window.Never {
		return "Only later events can cause an expiry."
	}
	if w, _ := getWindow(retained.Location); w != nil && w.Args.Latency > 0 {
		return "The next session ends or expires " + c.formatDeadline(retained) + "."
	}
	return "The next expiry is " + c.formatDeadline(retained) + "."
}

func (c *traceCollector) formatDeadline(retained trace.RetainedEvents) string {
	if retained.Deadline > c.Scenario.Until {
		return "at " + c.formatInstant(retained.Deadline) + ", after the scenario has ended"
	}
	return "at " + c.formatInstant(retained.Deadline)
}
