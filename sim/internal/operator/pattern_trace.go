package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// listEvents returns the events of the slot, without the marker.
func (s matchSlot) listEvents() (events []window.Event) {
	for i := range s.getLength() {
		if event := s.getEvent(i); !event.isMarker() {
			events = append(events, event.Event)
		}
	}
	return events
}

func (m *match) hasEvents() bool {
	return slices.ContainsFunc(m.slots, func(slot matchSlot) bool { return slot.first != nil && !slot.first.isMarker() })
}

// maxTracedSlotLength bounds the record of a partial match, so that tracing a long count takes linear time.
const maxTracedSlotLength = 8

// recordMatch records a step of m at the operand of slot. The caller checks isTracing first.
func (o *patternOperator) recordMatch(record trace.Record, slot int, m *match) {
	var parentIDs []int32
	for i, content := range m.slots {
		if o.operands[i].Kind == plan.AbsenceOperand { // its slot can hold the event that violated it
			continue
		}
		eventCount := content.getLength()
		if record.Kind != trace.MatchCompleted && eventCount > maxTracedSlotLength {
			parentIDs = append(parentIDs, content.first.ID, content.getEvent(eventCount-1).ID)
			record.Count += eventCount - 2
			continue
		}
		for index := range eventCount {
			parentIDs = append(parentIDs, content.getEvent(index).ID)
		}
	}
	record.Location, record.MatchID = o.query.getLocation(slot), m.id
	o.runtime.recordTrace(record, parentIDs...)
}

func (o *patternOperator) recordCreated(step *compiledStep, m *match) {
	if r := o.runtime; r.isTracing() {
		r.patterns.lastMatchID++
		m.id, m.hasDiscardRecord = r.patterns.lastMatchID, false
		o.recordMatch(trace.Record{Kind: trace.MatchCreated}, step.primarySlot, m)
	}
}

// recordTested records the result of the filters, before it is applied to m.
func (o *patternOperator) recordTested(state *operandState, m *match, event *window.Event, failedFilter *expr.Expr) {
	record := trace.Record{Kind: trace.MatchAdvanced, Event: *event, Condition: failedFilter}
	switch {
	case m.isCompleted && state.Kind == plan.AbsenceOperand:
		return
	case failedFilter != nil:
		record.Kind = trace.MatchMissed
	case state.Kind == plan.AbsenceOperand:
		record.Kind = trace.MatchViolated
	}
	o.hasTestRecord = true
	o.recordMatch(record, state.Index, m)
}

// recordSkipped records the number of pending matches that the index excludes from the test of event.
func (o *patternOperator) recordSkipped(state *operandState, event *window.Event, skippedCount int) {
	if skippedCount > 0 {
		o.hasTestRecord = true
		o.runtime.recordTrace(trace.Record{Kind: trace.MatchSkipped, Location: o.query.getLocation(state.Index), Event: *event, Count: skippedCount})
	}
}

// finishEventTrace must follow the tests of each event. It records an event that no match tested, and the matches
// of a sequence that the event did not continue, although only the next event removes them.
func (o *patternOperator) finishEventTrace(slot int, event *window.Event) {
	if !o.runtime.isTracing() {
		return
	}
	if !o.hasTestRecord {
		o.runtime.recordTrace(trace.Record{Kind: trace.MatchUntested, Location: o.query.getLocation(slot), Event: *event})
	}
	o.hasTestRecord = false
	for i := 0; o.IsSequence && i < len(o.states); i++ {
		for _, node := range o.states[i].pending.appendNodes(nil, orderLink) {
			if o.isClearedByNextEvent(node.match) {
				o.recordDiscarded(i, node.match)
			}
		}
	}
}

// isClearedByNextEvent reports whether m is only in lists that clearStep empties, and that no timer reads.
func (o *patternOperator) isClearedByNextEvent(m *match) bool {
	for node := m.firstNode; node != nil; node = node.nextOfMatch {
		if step := node.list.operand.step; !node.list.isPending || step.hasAbsence || step.isInsideGroup() || o.isHalfFilled(step) {
			return false
		}
	}
	return true
}

func (o *patternOperator) recordDiscarded(slot int, m *match) {
	if !m.hasDiscardRecord && !m.isCompleted && m.hasEvents() {
		m.hasDiscardRecord = true
		o.recordMatch(trace.Record{Kind: trace.MatchDiscarded}, slot, m)
	}
}

func (o *patternOperator) recordTimedOut(state *operandState, m *match) {
	if o.runtime.isTracing() && !m.isCompleted && !m.isExpired && !m.hasDiscardRecord {
		o.recordMatch(trace.Record{Kind: trace.MatchTimedOut}, state.Index, m)
	}
}

// appendPartialMatches appends the matches that wait at each operand. It omits an empty match, unless a timer can advance it.
func (o *patternOperator) appendPartialMatches(all []trace.RetainedEvents) []trace.RetainedEvents {
	for slot := range o.states {
		state, retained := &o.states[slot], trace.RetainedEvents{Location: o.query.getLocation(slot), Deadline: window.Never}
		for _, node := range state.staged.appendNodes(state.pending.appendNodes(nil, orderLink), orderLink) {
			if m := node.match; !state.isStopped && !m.isCompleted && !m.hasDiscardRecord && !state.isSuperseded(m) && (m.hasEvents() || state.timer != nil) {
				partial := state.describeMatch(m)
				retained.Matches, retained.Deadline = append(retained.Matches, partial), min(retained.Deadline, partial.Deadline)
			}
		}
		all = append(all, retained)
	}
	return all
}

func (s *operandState) describeMatch(m *match) trace.PartialMatch {
	partial := trace.PartialMatch{ID: m.id, Deadline: window.Never}
	for _, slot := range m.slots {
		partial.Slots = append(partial.Slots, slot.listEvents())
	}
	if s.timer != nil {
		if partial.Deadline = s.timer.lastDeadline; s.getWaitStart(m) != unsetTime {
			partial.Deadline = window.AddDuration(m.timestamp, s.ForMillis)
		}
	}
	return partial
}
