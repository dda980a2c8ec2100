package explain

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// describeDerivation describes a row's query, group, windows and rate limiter.
func (c *traceCollector) describeDerivation(rowID int32) []string {
	derivation := c.getEvent(rowID).derivation
	if derivation == nil {
		return []string{"Its derivation is too old to be retained."}
	}
	sourceID := c.getSourceEventID(rowID)
	q := derivation.Query
	first := "It comes from " + formatQueryInstance(derivation.Location)
	if len(q.GroupBy) > 0 {
		first += formatSentence(", for the group %s", formatGroupKey(q, derivation.groupKey))
	}
	if derivation.isExpired {
		first += formatSentence(", when %s expires", c.formatEvent(sourceID))
	}
	lines := append([]string{first + "."}, describeFinalAbsence(q)...)
	for inputIndex, id := range c.listInputIDs(sourceID) {
		if id != 0 {
			lines = append(lines, c.describeWindow(derivation.getInputLocation(inputIndex), id, derivation.at)...)
			lines = append(lines, c.describeBucketRow(id)...)
		}
	}
	if derivation.collapsedCount > 0 && (len(q.Aggregates) == 0 || !readsBatches(derivation.Location)) {
		lines = append(lines, formatSentence("It is the last of %s of one chunk; a group emits only its last row.", source.FormatCount(derivation.collapsedCount+1, "row")))
	}
	if derivation.unmatchedExpiryCount > 0 {
		lines = append(lines, formatSentence("Its aggregates subtract %s that expired without having been added.", source.FormatCount(derivation.unmatchedExpiryCount, "event")))
	}
	if slices.ContainsFunc(q.Aggregates, func(a *expr.Aggregate) bool { return a.Function.IgnoresExpiry }) {
		lines = append(lines, "A minForever or maxForever also covers the events that have expired.")
	}
	if derivation.havingReason != "" {
		lines = append(lines, formatHavingClause(q)+" accepts it, because "+derivation.havingReason+".")
	}
	switch emitted := c.getEvent(rowID); {
	case q.IsSnapshot():
		lines = append(lines, formatSentence("%s emits it when the timer fires.", formatRateClause(q.Rate)))
	case emitted.stream != nil && emitted.at != derivation.at:
		lines = append(lines, formatSentence("It was computed at %s, and %s retained it until now.", c.Scenario.FormatInstant(derivation.at), formatRateClause(q.Rate)))
	}
	return lines
}

// describeFinalAbsence describes the absence that ends q's pattern, because no event of the match shows it.
func describeFinalAbsence(q *plan.Query) []string {
	pattern := q.GetPattern()
	if pattern == nil {
		return nil
	}
	if step := pattern.Steps[len(pattern.Steps)-1]; step.GetPrimary().Kind == plan.AbsenceOperand {
		return []string{"Its match satisfies the last step, " + formatStep(step) + "."}
	}
	return nil
}

func readsBatches(location trace.Location) bool {
	w, _ := getWindow(location)
	return w != nil && w.Properties.EmitsBatches
}

func formatGroupKey(q *plan.Query, key value.Row) string {
	parts := make([]string, len(key))
	for i, v := range key {
		parts[i] = formatSentence("%s = %s", q.Syntax.GroupBy[i], v)
	}
	return strings.Join(parts, ", ")
}

// describeWindow describes the time range that the window at location covered for an event. It returns nil if there is no window.
func (c *traceCollector) describeWindow(location trace.Location, eventID int32, now int64) []string {
	w, windowLocation := getWindow(location)
	if w == nil {
		return nil
	}
	name := formatSentence("Its window is %s", w.Syntax)
	switch {
	case windowLocation.Query == nil && location.Query != nil:
		name = formatSentence("Its window is %s, a %s", windowLocation.Stream.Name, w.Syntax)
	case location.Query != nil && location.Query.GetJoin() != nil:
		name = formatSentence("The window on %s is %s", location.GetInput().Stream.Name, w.Syntax)
	}
	switch batch := c.findEventInterval(eventID, location); {
	case batch != nil && batch.period != trace.Interval{}:
		return append([]string{name + ", in " + c.formatPeriod(windowLocation, batch.period) + "."}, c.describeLateEvents(batch)...)
	case delaysEvents(w):
		name += ", which delayed it"
	case w.Properties.ExpiresByAge && w.Properties.UsesExternalTime:
		name += formatSentence(", which covers the last %s of the attribute %s", instant.FormatDuration(w.Args.Period), getTimeAttributeName(windowLocation))
	case w.Properties.ExpiresByAge && w.Args.Period <= now-c.Scenario.Start:
		name += formatSentence(", which now retains the events newer than %s", c.Scenario.FormatInstant(now-w.Args.Period))
	case w.Properties.ExpiresByAge:
		name += ", which now covers the time since the start"
	}
	return []string{name + "."}
}

// describeLateEvents describes the events of a batch whose external time belongs to an earlier period.
func (c *traceCollector) describeLateEvents(batch *WindowInterval) (lines []string) {
	for _, id := range batch.lateEventIDs {
		if row := c.getEvent(id).row; row != nil {
			period := alignPeriod(batch.Window, row[batch.Window.Args.Time].Int(), batch.period.To)
			lines = append(lines, c.formatEvent(id)+" is late: it belongs to "+c.formatPeriod(batch.Location, period)+", but the window adds it to this batch.")
		}
	}
	if omittedCount := batch.lateEventCount - len(lines); omittedCount > 0 {
		lines = append(lines, formatSentence("The batch has %s.", source.FormatCount(omittedCount, "more late event")))
	}
	return lines
}

// formatPeriod formats a half-open period of the window at location.
func (c *traceCollector) formatPeriod(location trace.Location, period trace.Interval) string {
	if w, _ := getWindow(location); w.Properties.UsesExternalTime {
		return formatSentence("the period of %s from %s up to %s", getTimeAttributeName(location), period.From, period.To)
	}
	return formatSentence("the period from %s up to %s", c.formatInstant(period.From), c.formatInstant(period.To))
}

// formatInstant also accepts the bounds of a period that exceeds the range of valid instants.
func (s *Explanation) formatInstant(at int64) string {
	switch {
	case at < window.MinInstant:
		return "before the year 1"
	case at > window.MaxInstant:
		return "after the year 9999"
	}
	return s.Scenario.FormatInstant(at)
}

func getTimeAttributeName(location trace.Location) string {
	w, windowLocation := getWindow(location)
	if windowLocation.Query != nil {
		windowLocation.Stream = windowLocation.GetInput().Stream
	}
	return windowLocation.Stream.Attributes[w.Args.Time].Name
}

// formatEvent identifies an event, or all inputs of a joined event, within a sentence.
func (s *Explanation) formatEvent(id int32) string {
	e := s.getEvent(id)
	switch {
	case e.lateness != 0:
		return formatSentence("%s %s at %s (timestamp %s)", e.stream.Name, e.row, s.Scenario.FormatInstant(e.at), s.formatInstant(e.at-e.lateness))
	case e.stream != nil:
		return formatSentence("%s %s at %s", e.stream.Name, e.row, s.Scenario.FormatInstant(e.at))
	case s.isMatchEvent(id) && len(s.ListParentIDs(id)) == 0:
		return "a match that has no event"
	case s.isMatchEvent(id):
		return "the match of " + s.formatMatchEvents(s.ListParentIDs(id))
	case !s.Origins[id].isJoined:
		return "an event too old to be retained"
	}
	var inputs []string
	suffix := ""
	for _, inputID := range s.listInputIDs(id) {
		if inputID == 0 {
			suffix = " (with no match)"
		} else {
			inputs = append(inputs, s.formatEvent(inputID))
		}
	}
	return strings.Join(inputs, " with ") + suffix
}
