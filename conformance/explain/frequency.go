package explain

import "github.com/windowsim/windowsim/sim/trace"

// describeInfrequentEvent returns the cause of an InfrequentDropped record.
func describeInfrequentEvent(record *trace.Record) string {
	w, _ := getWindow(record.Location)
	if w.Properties.ExpiresUnemitted {
		return formatSentence("%s counts it, but its key's share of all events is below the support minus the error.", w.Syntax)
	}
	return formatSentence("%s drops it: its key is new, and no retained key's counter reaches 0.", w.Syntax)
}

// describeFrequencyReplacement describes a WindowReplaced record of a window that counts keys.
func (c *traceCollector) describeFrequencyReplacement(e *Entry, record *trace.Record) {
	w, _ := getWindow(record.Location)
	e.Headline = formatSentence("%s leaves the window without expiring.", c.formatEvent(e.EventID))
	e.Details = []string{formatSentence("%s replaces it with %s, which has the same key.", w.Syntax, c.formatEvent(record.ParentIDs[0]))}
}
