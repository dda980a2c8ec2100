package operator

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
)

// prepareForEvent expires, clears and promotes matches before the operands in streamSlots test an event.
func (o *patternOperator) prepareForEvent(streamSlots []int, eventTime int64) {
	o.recycleMatches()
	o.recordEventTime(max(o.runtime.Env.Now, eventTime))
	if o.HasWithin {
		for slot := range o.states {
			o.expireMatches(&o.states[slot], eventTime)
		}
	}
	if !o.IsSequence {
		for _, slot := range streamSlots {
			o.promoteStep(o.operands[slot].step)
		}
		return
	}
	for i := len(o.steps) - 1; i >= 0; i-- {
		if step := &o.steps[i]; !step.isInsideGroup() {
			o.clearStep(step)
		}
	}
	if o.needsExtraSeed && o.operands[0].IsOptional() && o.isSequenceRepeating() {
		o.seedFirstStep()
	}
	o.needsExtraSeed = false
	for i := range o.steps {
		if step := &o.steps[i]; !step.isInsideGroup() {
			o.promoteStep(step)
		}
	}
}

// expireMatches removes the matches that are too old from the front of the pending list, and from all of the staged list.
func (o *patternOperator) expireMatches(state *operandState, eventTime int64) {
	var lastExpired *match
	expireNode := func(node *matchNode) {
		if m := node.match; !m.isExpired {
			o.recordTimedOut(state, m)
			m.isExpired, lastExpired = true, m
		}
		node.list.removeNode(node)
	}
	for !state.pending.isEmpty() && o.isTooOld(state.pending.first.match, eventTime) {
		expireNode(state.pending.first)
	}
	if !state.staged.isEmpty() {
		for _, node := range state.staged.listExpiryCandidates(eventTime) {
			if o.isTooOld(node.match, eventTime) {
				expireNode(node)
			}
		}
	}
	if start := state.step.groupStart; lastExpired != nil && start != nil {
		o.restartGroup(start, lastExpired)
		o.promoteStep(start)
	}
}

// testPendingMatches tests event against the pending matches of one operand.
func (o *patternOperator) testPendingMatches(state *operandState, event *window.Event) {
	if state.isStopped || state.pending.isEmpty() {
		return
	}
	copy(o.filterRow[state.ColumnOffset:], event.Row)
	nodes := state.pending.listTestCandidates(event.Time)
	if !o.runtime.countEvents(len(nodes)) {
		return
	}
	if o.runtime.isTracing() {
		o.recordSkipped(state, event, int(state.pending.length)-len(nodes))
	}
	for _, node := range nodes {
		switch m := node.match; {
		case state.isSuperseded(m):
			state.pending.removeNode(node)
		case !o.variants.testsTooOldMatches && o.isTooOld(m, event.Time):
			o.recordTimedOut(state, m)
			state.pending.removeNode(node)
		default:
			o.testMatch(state, node, event)
		}
	}
}

// isSuperseded reports whether m has continued without this operand: through the other side of an OR, or past a count.
func (c *compiledOperand) isSuperseded(m *match) bool {
	return c.step.Kind == plan.OrStep && m.isFilled(c.partnerSlot) ||
		c.Kind == plan.CountOperand && (m.isFilled(c.Index+1) || m.isFilled(c.Index+2))
}

func (o *patternOperator) testMatch(state *operandState, node *matchNode, event *window.Event) {
	m, step := node.match, state.step
	if step.index == 1 && !step.isPair() && state.Kind == plan.PlainOperand {
		o.needsExtraSeed = true
	}
	state.throwOnEmptyHit()
	failedFilter := state.findFailedFilter(m, event)
	if o.runtime.isTracing() {
		o.recordTested(state, m, event, failedFilter)
	}
	var linkedHit *match
	if m.nextCompleted != nil && len(state.Filters) > 0 {
		linkedHit = state.filterLinkedMatches(m, failedFilter == nil)
	}
	switch {
	case linkedHit != nil && state.Kind == plan.AbsenceOperand && !state.IsTimedAbsence():
		hitEvent := linkedHit.slots[state.Index].first
		state.hasEmptyHit = hitEvent == nil
		state.throwOnEmptyHit()
		o.applyPairedAbsenceHit(state, node, event)
		state.lastHit = hitEvent.Time
	case failedFilter != nil:
		o.applyMiss(state, node)
	case state.Kind == plan.PlainOperand:
		o.applyPlainHit(state, node, o.storeEvent(event))
	case state.Kind == plan.CountOperand:
		o.applyCountHit(state, node, o.storeEvent(event))
	case step.isPair():
		o.applyPairedAbsenceHit(state, node, event)
	default:
		o.applyLoneAbsenceHit(state, node, o.storeEvent(event))
	}
	if o.lostRows != nil && m.pinCount > 0 {
		o.lostRows.unlinkRows(state.compiledOperand, m, failedFilter == nil)
	}
	if failedFilter == nil && state.timer != nil && step.index == 0 && step.groupStart == nil && !o.variants.restartsFirstAbsence {
		state.isStopped = true
	}
}

func (o *patternOperator) applyMiss(state *operandState, node *matchNode) {
	m, isLoneAbsence := node.match, state.step.isLoneAbsence()
	if m.isFilled(state.Index) && (state.Kind == plan.PlainOperand || isLoneAbsence) {
		o.setSlot(m, state.Index, matchSlot{})
	}
	if o.IsSequence && !isLoneAbsence {
		o.discardNode(node)
	} else if index := state.pending.index; index != nil {
		index.assignKey(node)
	}
}

func (o *patternOperator) applyPlainHit(state *operandState, node *matchNode, event *slotEvent) {
	m, step := node.match, state.step
	state.pending.removeNode(node)
	o.setSlot(m, state.Index, matchSlot{first: event})
	if step.Kind == plan.AndStep && !o.checkSatisfied(&o.states[state.partnerSlot], m) {
		return
	}
	m.setTimestamp(event.Time)
	isPrimary := state.Index == step.primarySlot
	o.needsExtraSeed = o.needsExtraSeed || isPrimary && step.index == 1
	if !isPrimary || !o.variants.discardsPrimaryCompletion {
		o.advanceMatch(step, m)
	} else if step.closesGroup {
		o.restartGroup(step.groupStart, m)
	}
}

// checkSatisfied reports whether partner, the other operand of an AND, lets m advance.
// An untimed absence that closes a group blocks one match per hit, and then resets.
func (o *patternOperator) checkSatisfied(partner *operandState, m *match) bool {
	step, hasLastHit := partner.step, partner.lastHit != unsetTime
	switch {
	case hasLastHit && o.IsSequence && !step.closesGroup:
		return false
	case partner.Kind == plan.PlainOperand || partner.IsTimedAbsence():
		return m.isFilled(partner.Index)
	case !step.closesGroup:
		return !m.isFilled(partner.Index)
	case hasLastHit:
		if partner.lastHit = unsetTime; step.index == 0 && partner.staged.isEmpty() {
			o.seedFirstStep()
		}
	}
	return !hasLastHit
}

func (o *patternOperator) applyCountHit(state *operandState, node *matchNode, event *slotEvent) {
	m, step := node.match, state.step
	eventCount := o.appendToSlot(m, state.Index, event)
	m.setTimestamp(event.Time)
	advances := eventCount == state.MinCount && (!o.IsSequence || step.next == nil && !o.variants.ignoresLastCount)
	if eventCount == state.MaxCount || advances && step.next == nil {
		state.pending.removeNode(node)
	}
	switch {
	case advances:
		o.advanceMatch(step, m)
	case !o.IsSequence:
	case eventCount >= state.MinCount:
		if step.next != nil {
			o.offerMatch(step.next, m)
		}
		if eventCount != state.MaxCount {
			o.offerMatch(step, m)
		}
	case !o.variants.dropsBelowMinCount:
		o.offerMatch(step, m)
	}
}

func (o *patternOperator) applyLoneAbsenceHit(state *operandState, node *matchNode, event *slotEvent) {
	m, step := node.match, state.step
	state.pending.removeNode(node)
	o.setSlot(m, state.Index, matchSlot{first: event})
	m.setTimestamp(event.Time)
	state.timer.scheduleFrom(event.Time)
	if step.index == 0 && step.closesGroup {
		o.restartGroup(step, m)
	}
}

func (o *patternOperator) applyPairedAbsenceHit(state *operandState, node *matchNode, event *window.Event) {
	m, step := node.match, state.step
	if state.lastHit = event.Time; !state.IsTimedAbsence() && (!o.IsSequence || !step.closesGroup) {
		o.setSlot(m, state.Index, matchSlot{first: o.storeEvent(event)})
	}
	if step.index == 0 && state.Index == step.primarySlot {
		return
	}
	if state.pending.removeNode(node); o.IsSequence {
		o.states[state.partnerSlot].pending.removeMatch(m)
	}
}
