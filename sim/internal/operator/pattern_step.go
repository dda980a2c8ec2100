package operator

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
)

// offerMatch stages m at each operand of step. In a sequence, an operand stages one match at a time.
func (o *patternOperator) offerMatch(step *compiledStep, m *match) {
	o.resumeTimers(step)
	for slot := step.firstSlot; slot <= step.primarySlot; slot++ {
		state := &o.states[slot]
		if o.IsSequence && step.isLoneAbsence() {
			o.discardMatches(&state.staged)
		}
		if !o.IsSequence || state.staged.isEmpty() {
			state.staged.appendMatch(m)
		}
	}
	if step.index > 0 {
		o.scheduleAbsences(step, m.getEventTime())
	}
	if o.operands[step.primarySlot].IsOptional() && !m.isFilled(step.primarySlot) {
		o.advanceMatch(step, m)
	}
}

// advanceMatch offers m to the step after step, or completes it. It then restarts the group that step closes.
func (o *patternOperator) advanceMatch(step *compiledStep, m *match) {
	if step.next != nil {
		o.offerMatch(step.next, m)
	} else {
		o.completeMatch(m)
	}
	if step.closesGroup {
		o.restartGroup(step.groupStart, m)
	}
}

// restartGroup stages a copy of original at start, the first step of a group.
func (o *patternOperator) restartGroup(start *compiledStep, original *match) {
	m, isAbsencePair := o.allocateMatch(), start.isPair() && start.hasAbsence
	m.timestamp = original.timestamp
	for slot, content := range original.slots {
		if slot < start.firstSlot || isAbsencePair && slot > start.primarySlot {
			o.setSlot(m, slot, content)
		}
	}
	if event := original.slots[start.primarySlot].first; isAbsencePair && event != nil {
		if m.timestamp = event.Time; event.isMarker() {
			m.timestamp = unsetTime
		}
	}
	o.recordCreated(start, m)
	o.resumeTimers(start)
	for slot := start.firstSlot; slot <= start.primarySlot; slot++ {
		o.states[slot].staged.appendMatch(m)
	}
	if start.isLoneAbsence() {
		o.scheduleAbsences(start, m.getEventTime())
	}
}

// promoteStep moves the staged matches of each operand to the end of its pending list, in timestamp order.
func (o *patternOperator) promoteStep(step *compiledStep) {
	for slot := step.firstSlot; slot <= step.primarySlot; slot++ {
		state := &o.states[slot]
		if state.staged.isEmpty() {
			continue
		}
		if o.sortedNodes = state.staged.appendNodes(o.sortedNodes[:0], orderLink); len(o.sortedNodes) > 1 {
			// Subtracting 1 wraps unsetTime around to the greatest value, which sorts it last.
			slices.SortStableFunc(o.sortedNodes, func(a, b *matchNode) int { return cmp.Compare(a.match.timestamp-1, b.match.timestamp-1) })
		}
		for _, node := range o.sortedNodes {
			state.staged.detachNode(node)
			state.pending.attachNode(node)
		}
	}
}

// seedFirstStep offers an empty match to the first step.
func (o *patternOperator) seedFirstStep() {
	m := o.allocateMatch()
	o.recordCreated(&o.steps[0], m)
	o.offerMatch(&o.steps[0], m)
	o.releaseMatch(m)
}

// clearStep discards the pending matches of a sequence's step, and seeds the first step if the sequence repeats.
func (o *patternOperator) clearStep(step *compiledStep) {
	primary := &o.states[step.primarySlot]
	if o.isHalfFilled(step) {
		return
	}
	for slot := step.firstSlot; slot <= step.primarySlot; slot++ {
		o.discardMatches(&o.states[slot].pending)
	}
	if step.index == 0 && primary.staged.isEmpty() && o.isSequenceRepeating() {
		o.seedFirstStep()
	}
}

// isHalfFilled reports whether step is an AND whose pending lists differ in length, because a match has only one of its operands.
func (o *patternOperator) isHalfFilled(step *compiledStep) bool {
	return step.Kind == plan.AndStep && o.states[step.primarySlot].pending.length != o.states[step.firstSlot].pending.length
}

func (o *patternOperator) isSequenceRepeating() bool {
	first, hasEvery := &o.steps[0], len(o.Groups) > 0
	if hasEvery && o.states[first.primarySlot].isStopped || !hasEvery && !o.variants.repeatsWithoutEvery {
		return false
	}
	return first.closesGroup || first.next != nil && first.next.hasAbsence && o.states[first.next.primarySlot].pending.isEmpty()
}

func (o *patternOperator) discardMatches(list *matchList) {
	for !list.isEmpty() {
		o.discardNode(list.first)
	}
}

// discardNode removes a node that a sequence does not continue.
func (o *patternOperator) discardNode(node *matchNode) {
	list, m := node.list, node.match
	if list.removeNode(node); o.runtime.isTracing() && m.firstNode == nil {
		o.recordDiscarded(list.operand.Index, m)
	}
}
