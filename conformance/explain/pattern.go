package explain

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// maxMatchCount is the number of partial matches that one entry describes. One event can affect a million.
const maxMatchCount = 4

// matchGroupKey identifies the records that share an entry: those of one kind, event, instant and pattern step.
type matchGroupKey struct {
	location  trace.Location // without InputIndex, if the records have no event
	stepIndex int
	eventID   int32
	at        int64
}

// matchGroup is the latest group of records of one kind.
type matchGroup struct {
	matchGroupKey
	// matchIDs is the set of its matches. A match waits at both operands of a pair, so it can have two records.
	matchIDs map[int32]bool
	// entryIndex is its index in Entries, or -1 if it is not stored there.
	entryIndex int
}

func getOperand(location trace.Location) *plan.PatternOperand {
	return location.Query.GetPattern().Operands[location.InputIndex]
}

func isMatchRecord(record *trace.Record) bool {
	return record.Kind >= trace.MatchCreated && record.Kind <= trace.MatchCompleted
}

// classifyMatchRecord omits the steps that complete a match, which its row describes, and the removal of an empty match.
func classifyMatchRecord(record *trace.Record) (kind Kind, hasEntry bool) {
	switch record.Kind {
	case trace.MatchAdvanced, trace.AbsenceElapsed:
		pattern, operand := record.Query.GetPattern(), getOperand(record.Location)
		isLastStep := operand.StepIndex == len(pattern.Steps)-1
		return Advanced, !isLastStep || operand.Kind == plan.CountOperand || pattern.Steps[operand.StepIndex].Kind == plan.AndStep
	case trace.MatchMissed, trace.MatchSkipped, trace.MatchViolated, trace.MatchUntested:
		return Dropped, true
	case trace.MatchTimedOut, trace.MatchDiscarded:
		return Dropped, len(record.ParentIDs) > 0
	}
	return Note, false
}

// mergeMatchRecord adds record to the entry of its group, and returns false if it is the group's first record.
func (c *traceCollector) mergeMatchRecord(record *trace.Record) bool {
	key := matchGroupKey{record.Location, getOperand(record.Location).StepIndex, record.Event.ID, record.At}
	if record.Event.ID == 0 {
		key.location.InputIndex = 0
	}
	group := c.matchGroups[record.Kind]
	if group == nil || group.matchGroupKey != key {
		c.matchGroups[record.Kind] = &matchGroup{matchGroupKey: key, matchIDs: map[int32]bool{record.MatchID: true}, entryIndex: -1}
		return false
	}
	if group.entryIndex < 0 || group.matchIDs[record.MatchID] {
		return true
	}
	group.matchIDs[record.MatchID] = true
	e := &c.Entries[group.entryIndex]
	if omittedCount := len(group.matchIDs) - maxMatchCount; omittedCount > 0 {
		e.Details = append(e.Details[:maxMatchCount], formatSentence("… and %s.", formatMatchCount(omittedCount, "more ")))
	} else {
		e.Details = append(e.Details, c.describeMatchRecord(record))
	}
	return true
}

// buildMatchEntry returns the entry of a group's first record.
func (c *traceCollector) buildMatchEntry(record *trace.Record, kind Kind) Entry {
	e := Entry{Kind: kind, At: record.At, Stream: record.Query.Target, EventID: record.Event.ID, Details: []string{c.describeMatchRecord(record)}}
	if e.EventID == 0 && len(record.ParentIDs) > 0 {
		e.EventID = slices.Max(record.ParentIDs)
	}
	e.Row = c.getEvent(e.EventID).row
	operand, queryName := getOperand(record.Location), formatQueryInstance(record.Location)
	step := formatSentence("step %s", operand.StepIndex+1) + " of " + queryName
	testedEvent := formatSentence("%s %s", operand.Stream.Name, record.Event.Row)
	switch record.Kind {
	case trace.MatchAdvanced:
		e.Headline = testedEvent + " matches " + step + ", " + formatOperand(operand) + "."
	case trace.MatchMissed, trace.MatchSkipped:
		e.Headline = testedEvent + " fails a filter at " + step + ", " + formatOperand(operand) + "."
	case trace.MatchViolated:
		e.Headline = testedEvent + " violates " + step + ", " + formatOperand(operand) + "."
	case trace.MatchUntested:
		e.Headline = formatSentence("%s receives no row for ", e.Stream.Name) + testedEvent + "."
	case trace.AbsenceElapsed:
		e.Headline = "The absence at " + step + " elapses: " + formatOperand(operand) + "."
	case trace.MatchTimedOut:
		e.Headline = formatSentence("WITHIN %s", instant.FormatDuration(record.Query.GetPattern().WithinMillis)) + " is exceeded at " + step + "."
	case trace.MatchDiscarded:
		e.Headline = "The sequence is broken at " + step + "."
	}
	return e
}

// describeMatchRecord returns one sentence on what happens to the record's partial match.
func (c *traceCollector) describeMatchRecord(record *trace.Record) string {
	pattern, operand := record.Query.GetPattern(), getOperand(record.Location)
	earlierIDs := slices.DeleteFunc(slices.Clone(record.ParentIDs), func(id int32) bool { return id == record.Event.ID })
	match := "The empty partial match"
	if len(earlierIDs) > 0 {
		match = "The partial match of " + c.formatMatchEvents(earlierIDs)
	}
	if len(earlierIDs) > 0 && record.Count > 0 {
		match += ", with " + source.FormatCount(record.Count, "more event") + " in between,"
	}
	switch record.Kind {
	case trace.MatchMissed:
		reason := ", because " + c.describeCondition(record.Condition, record.Env) + "."
		switch {
		case len(earlierIDs) == 0 && operand.Kind != plan.AbsenceOperand:
			return "It starts no match" + reason
		case pattern.IsSequence && operand.Kind != plan.AbsenceOperand:
			return match + " cannot continue with this operand" + reason
		}
		return match + " keeps waiting" + reason
	case trace.MatchViolated:
		if operand.StepIndex == 0 {
			return "No match can satisfy this absence now."
		}
		return match + " can no longer satisfy the absence."
	case trace.MatchSkipped:
		return "An equality in the filter is false for " + formatMatchCount(record.Count, "") + "."
	case trace.MatchUntested:
		return "No partial match waits for " + formatSentence("%s", operand.Stream.Name) + " in " + formatQueryInstance(record.Location) + "."
	case trace.MatchTimedOut:
		return match + " ends while it waits for " + formatStep(pattern.Steps[operand.StepIndex]) + "."
	case trace.MatchDiscarded:
		return match + " needed " + formatStep(pattern.Steps[operand.StepIndex]) + " as its next event."
	}
	if len(earlierIDs) == 0 {
		match = "A new partial match"
	}
	return match + " " + describeNextOperand(pattern, operand)
}

// describeNextOperand completes a sentence on a partial match that has just satisfied operand once.
func describeNextOperand(pattern *plan.PatternSource, operand *plan.PatternOperand) string {
	switch {
	case operand.Kind == plan.CountOperand:
		return "adds it to the count."
	case pattern.Steps[operand.StepIndex].Kind == plan.AndStep:
		return "satisfies this operand of the AND."
	}
	return "now waits for " + formatStep(pattern.Steps[operand.StepIndex+1]) + "."
}

// formatMatchEvents lists the first and last events of a match.
func (s *Explanation) formatMatchEvents(ids []int32) string {
	return joinWithAnd(formatAbridgedList(len(ids), func(i int) string { return s.formatEvent(ids[i]) }))
}

func formatMatchCount(count int, qualifier string) string {
	if count == 1 {
		return "1 " + qualifier + "partial match"
	}
	return formatSentence("%s %spartial matches", count, qualifier)
}

func formatStep(step *plan.PatternStep) string {
	primary := formatOperand(step.GetPrimary())
	switch step.Kind {
	case plan.AndStep:
		return primary + " AND " + formatOperand(step.Operands[0])
	case plan.OrStep:
		return primary + " OR " + formatOperand(step.Operands[0])
	}
	return primary
}

func formatOperand(operand *plan.PatternOperand) string {
	var text strings.Builder
	if operand.Kind == plan.AbsenceOperand {
		text.WriteString("NOT ")
	} else if operand.Name != operand.Stream.Name {
		text.WriteString(formatSentence("%s=", operand.Name))
	}
	text.WriteString(formatSentence("%s", operand.Stream.Name))
	for _, filter := range operand.Filters {
		text.WriteString(formatSentence("[%s]", filter.Syntax))
	}
	switch {
	case operand.IsTimedAbsence():
		text.WriteString(" FOR " + instant.FormatDuration(operand.ForMillis))
	case operand.Kind != plan.CountOperand:
	case operand.MaxCount == plan.UnboundedCount:
		text.WriteString(formatSentence("<%s:>", operand.MinCount))
	case operand.MinCount == operand.MaxCount:
		text.WriteString(formatSentence("<%s>", operand.MinCount))
	default:
		text.WriteString(formatSentence("<%s:%s>", operand.MinCount, operand.MaxCount))
	}
	return text.String()
}

// buildWaitingEntry describes the partial matches that wait at one operand.
func (c *traceCollector) buildWaitingEntry(retained trace.RetainedEvents) Entry {
	operand := getOperand(retained.Location)
	return Entry{
		Kind: Note, At: c.End, Stream: retained.Query.Target,
		Headline: formatSentence("Step %s of ", operand.StepIndex+1) + formatQueryInstance(retained.Location) + " has " +
			formatMatchCount(len(retained.Matches), "") + " waiting for " + formatOperand(operand) + ".",
		eventLines: formatAbridgedList(len(retained.Matches), func(i int) string { return c.describeWaitingMatch(retained, retained.Matches[i]) }),
	}
}

func (c *traceCollector) describeWaitingMatch(retained trace.RetainedEvents, match trace.PartialMatch) string {
	pattern, operand := retained.Query.GetPattern(), getOperand(retained.Location)
	var ids []int32
	firstTime := window.Never
	for i, slot := range match.Slots {
		for _, e := range slot {
			if pattern.Operands[i].Kind != plan.AbsenceOperand {
				ids, firstTime = append(ids, e.ID), min(firstTime, e.Time)
			}
		}
	}
	text := "no event yet"
	if len(ids) > 0 {
		text = c.formatMatchEvents(ids)
	}
	if eventCount := len(match.Slots[operand.Index]); eventCount < operand.MinCount {
		text += "; the count needs " + source.FormatCount(operand.MinCount-eventCount, "more event")
	}
	if retained.Deadline = match.Deadline; match.Deadline != window.Never {
		text += "; the absence elapses " + c.formatDeadline(retained)
	}
	if pattern.HasWithin && len(ids) > 0 {
		if end := window.AddDuration(firstTime, pattern.WithinMillis); end < c.End {
			text += "; WITHIN ended at " + c.formatInstant(end)
		} else {
			text += "; WITHIN ends at " + c.formatInstant(end)
		}
	}
	return text
}
