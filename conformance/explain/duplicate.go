package explain

import (
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/trace"
)

// describeDuplicate describes an event that a window has replaced or dropped because of its key.
func (c *traceCollector) describeDuplicate(record *trace.Record) string {
	w, _ := getWindow(record.Location)
	keys := make([]string, len(w.Keys))
	for i, key := range w.Keys {
		keys[i] = query.FormatExpr(key.Syntax)
	}
	kept, keyList := c.formatEvent(record.ParentIDs[0]), strings.Join(keys, ", ")
	if record.Kind == trace.DuplicateDropped {
		return formatSentence("%s drops it as a duplicate of %s, which has the same key (%s).", w.Syntax, kept, keyList)
	}
	return formatSentence("%s replaces it with %s, which has the same key (%s).", w.Syntax, kept, keyList)
}

// classifyReplacement returns Dropped for an event that is replaced before it is current, and otherwise Note.
func classifyReplacement(record *trace.Record) Kind {
	if record.IsTrue {
		return Note
	}
	return Dropped
}
