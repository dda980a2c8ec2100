package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// applyDeadline applies one deadline of a timed absence to its matches, and schedules the next if the absence repeats.
func (o *patternOperator) applyDeadline(state *operandState, deadline int64) {
	step, t, now := state.step, state.timer, o.runtime.Env.Now
	hadNoMatches, hasElapsed := state.hasNoMatches(), false
	isPostponed := state.lastHit != unsetTime && deadline < window.AddDuration(state.lastHit, state.ForMillis) &&
		(step.index == 0 || step.closesGroup || o.variants.sharesLastHit)
	if !isPostponed {
		state.lastHit = unsetTime
		o.prepareForDeadline(state)
		o.removeDueMatches(state, deadline)
		o.restartAfterTimeout(step)
		hasElapsed = o.advanceElapsedMatches(state, deadline)
	}
	switch {
	case !step.isPair():
		if now > window.AddDuration(deadline, state.ForMillis) { // the deadline is overdue by a whole period
			t.lastDeadline = window.AddDuration(now, state.ForMillis)
		} else if !hasElapsed && (t.lastDeadline < deadline || hadNoMatches && step.index > 0 && o.variants.repeatsIdleTimer) {
			t.scheduleFrom(deadline)
		}
	case !step.closesGroup && (step.index > 0 || hasElapsed):
	case isPostponed:
		t.scheduleFrom(state.lastHit)
	default:
		t.scheduleFrom(now)
	}
}

// prepareForDeadline seeds or clears the step of a timed absence, and promotes it.
func (o *patternOperator) prepareForDeadline(state *operandState) {
	step := state.step
	canSeed := o.IsSequence
	if !step.isPair() {
		canSeed = !o.IsSequence || step.closesGroup
	}
	if step.index == 0 && canSeed && state.hasNoMatches() {
		o.seedFirstStep()
	} else if o.IsSequence && !state.staged.isEmpty() {
		o.clearStep(step)
	}
	o.promoteStep(step)
}

// removeDueMatches removes the pending matches that are too old or due, and fills tooOldMatches and elapsedMatches.
func (o *patternOperator) removeDueMatches(state *operandState, deadline int64) {
	o.tooOldMatches, o.elapsedMatches = o.tooOldMatches[:0], o.elapsedMatches[:0]
	for _, node := range state.pending.listTimerCandidates(deadline) {
		switch m := node.match; {
		case o.isTooOld(m, deadline):
			o.recordTimedOut(state, m)
			state.pending.removeNode(node)
			o.tooOldMatches = append(o.tooOldMatches, m)
		case state.isDue(m, deadline):
			state.pending.removeNode(node)
			o.endWait(state, m)
		}
	}
}

func (s *operandState) isDue(m *match, deadline int64) bool {
	if start := s.getWaitStart(m); start != unsetTime {
		return deadline >= window.AddDuration(start, s.ForMillis)
	}
	return s.step.isPair() || deadline >= s.timer.lastDeadline
}

// endWait appends a due match to elapsedMatches if it can advance. In a pair whose other slot is empty, it stores the marker.
func (o *patternOperator) endWait(state *operandState, m *match) {
	if o.lostRows != nil && state.step.isPair() && m.isFilled(state.Index) && slices.Contains(o.elapsedMatches, m) {
		return // Siddhi cannot link a match twice
	}
	if o.runtime.isTracing() && !state.isSuperseded(m) {
		o.recordMatch(trace.Record{Kind: trace.AbsenceElapsed}, state.Index, m)
	}
	isPartnerFilled := m.isFilled(state.partnerSlot)
	if state.step.isPair() && !isPartnerFilled && !m.isFilled(state.Index) {
		o.setSlot(m, state.Index, matchSlot{first: o.storeMarker()})
	}
	if (!state.step.isPair() || isPartnerFilled == (state.step.Kind == plan.AndStep)) && !o.isRepeatedElapse(m) {
		o.elapsedMatches = append(o.elapsedMatches, m)
	}
}

// restartAfterTimeout restarts the group of step from tooOldMatches.
func (o *patternOperator) restartAfterTimeout(step *compiledStep) {
	switch start, matches := step.groupStart, o.tooOldMatches; {
	case start == nil:
	case !step.isPair():
		if step.closesGroup && step != start {
			for _, m := range matches {
				o.restartGroup(start, m)
			}
		}
		o.promoteStep(start)
	case len(matches) > 0:
		o.restartGroup(start, matches[len(matches)-1])
		o.promoteStep(start)
	}
}

// advanceElapsedMatches reports whether there was an elapsed match. A first step that closes no group then stops.
func (o *patternOperator) advanceElapsedMatches(state *operandState, deadline int64) bool {
	step := state.step
	for _, m := range o.elapsedMatches {
		m.setTimestamp(deadline)
		o.advanceMatch(step, m)
	}
	hasElapsed := len(o.elapsedMatches) > 0
	if hasElapsed && step.index == 0 && !step.closesGroup {
		state.isStopped = true
		if partner := &o.states[state.partnerSlot]; step.Kind == plan.OrStep && partner.Kind == plan.AbsenceOperand {
			partner.isStopped = true
		}
	}
	return hasElapsed
}
