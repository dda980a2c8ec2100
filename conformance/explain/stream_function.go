package explain

import (
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

func formatStreamFunction(location trace.Location) string {
	return formatSentence("#%s in %s", location.GetInput().GetStreamFunction().Syntax, formatQueryInstance(location))
}

// describeFunctionDrop returns the cause of a Deduplicated or a DiscardedLate record.
func (c *traceCollector) describeFunctionDrop(record *trace.Record) string {
	name, key := formatStreamFunction(record.Location), record.GetInput().GetStreamFunction().Keys[0].Syntax
	if record.Kind == trace.Deduplicated {
		return formatSentence("%s drops it as a duplicate of %s: for both, %s is %s.", name, c.formatEvent(record.ParentIDs[0]), key, record.GroupKey[0].String())
	}
	return formatSentence("%s discards it as late: %s is %s, and an event with %s has already been released.", name, key, record.Interval.From, record.Interval.To)
}

func (c *traceCollector) describeHeldEvent(e *Entry, record *trace.Record) {
	slack := record.Interval.To - record.Interval.From
	e.Headline = formatSentence("%s receives no row for %s yet.", e.Stream.Name, c.formatEvent(e.EventID))
	e.Details = []string{formatSentence("%s holds it for reordering: the greatest %s is %s, and the slack is %s ms.",
		formatStreamFunction(record.Location), record.GetInput().GetStreamFunction().Keys[0].Syntax, record.Interval.To, slack)}
}

// describeFunctionContent returns the headline and the detail for the events that a stream function retains.
func (c *traceCollector) describeFunctionContent(retained trace.RetainedEvents) (headline, detail string) {
	headline = formatStreamFunction(retained.Location) + " retains " + source.FormatCount(len(retained.Events), "event")
	if retained.Events[0].Kind == window.Expired {
		return headline + " that it has emitted.", c.describeNextExpiry(retained)
	}
	detail = formatSentence("Only a later event with a greater %s can cause a release.", retained.GetInput().GetStreamFunction().Keys[0].Syntax)
	if retained.Deadline != window.Never {
		detail = "Its timeout next releases an event " + c.formatDeadline(retained) + "."
	}
	return headline + " for reordering.", detail
}
