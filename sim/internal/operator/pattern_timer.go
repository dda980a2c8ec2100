package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// absenceTimer is the FIFO queue of deadlines of one timed absence. The front of the queue is its timer.
type absenceTimer struct {
	state *operandState
	timer scheduler.Timer
	// order is the index among the timers of the pattern.
	order     int
	deadlines fifoQueue[int64]
	// lastDeadline is the deadline that was scheduled last.
	lastDeadline int64
	// idleCount is the number of consecutive deadlines that only scheduled themselves again.
	// Once that covers the queue, the timer is suspended, so that idle time costs nothing.
	idleCount   int
	isSuspended bool
}

func newAbsenceTimer(state *operandState, order int) *absenceTimer {
	o, t := state.operator, &absenceTimer{state: state, order: order, lastDeadline: unsetTime}
	rank := o.runtime.getSweepRank(o.query.ID, min(firstWindowRank+order, racingRateRank-1))
	t.timer = o.runtime.Timers.NewTimer(t, &o.timerGroup, scheduler.Class{Rank: rank, IsRacing: o.query.isRacing})
	o.query.timedOperators = append(o.query.timedOperators, t)
	return t
}

func (t *absenceTimer) GetPosition() source.Pos { return t.state.Syntax.Stream.Pos }

func (t *absenceTimer) getTimer() *scheduler.Timer { return &t.timer }

// getRetainedEvents returns nothing: see patternOperator.appendPartialMatches.
func (t *absenceTimer) getRetainedEvents() trace.RetainedEvents { return trace.RetainedEvents{} }

func (t *absenceTimer) getQueue() []int64 { return t.deadlines.items[t.deadlines.frontIndex:] }

// scheduleFrom appends the deadline at which the FOR duration ends if it begins at instant.
func (t *absenceTimer) scheduleFrom(instant int64) {
	t.lastDeadline = window.AddDuration(instant, t.state.ForMillis)
	t.deadlines.pushItem(t.lastDeadline)
	if t.state.pattern.addEntries(1); !t.timer.IsSet() {
		t.updateTimer()
	}
}

func (t *absenceTimer) popDeadline() int64 {
	deadline := *t.deadlines.getFront()
	t.deadlines.dropFront()
	t.state.pattern.addEntries(-1)
	return deadline
}

func (t *absenceTimer) updateTimer() {
	deadline := window.Never
	if queue := t.getQueue(); len(queue) > 0 && !t.isSuspended {
		deadline = queue[0]
	}
	t.state.pattern.runtime.moveTimer(&t.timer, deadline)
}

// scheduleAbsences schedules each timed absence of step from instant.
func (o *patternOperator) scheduleAbsences(step *compiledStep, instant int64) {
	for slot := step.firstSlot; slot <= step.primarySlot; slot++ {
		if timer := o.states[slot].timer; timer != nil {
			timer.scheduleFrom(instant)
		}
	}
}

func (t *absenceTimer) FireTimer() {
	state, o, r := t.state, t.state.operator, t.state.pattern.runtime
	if r.activeQueryID = o.query.ID; r.isDrained() || !r.countEvents(1) {
		r.moveTimer(&t.timer, window.Never)
		return
	}
	o.recycleMatches()
	o.completedMatches = o.completedMatches[:0]
	queueLength, deadline := len(t.getQueue()), t.popDeadline()
	if !state.isStopped {
		// In a sequence, the timer of a first step or of a group can affect other matches than the operand's.
		isIdle := state.hasNoMatches() && state.lastHit == unsetTime && deadline == r.Env.Now && r.playback == nil &&
			(!o.IsSequence || state.step.index > 0 && state.step.groupStart == nil) && (state.step.index > 0 || state.step.isPair())
		o.firingTimer = t
		o.applyDeadline(state, deadline)
		o.firingTimer = nil
		t.countIdleDeadline(isIdle && len(t.getQueue()) == queueLength)
	}
	t.updateTimer()
	o.selectCompletedMatches()
}

func (t *absenceTimer) countIdleDeadline(isIdle bool) {
	if t.idleCount++; !isIdle {
		t.idleCount = 0
	}
	t.isSuspended = t.idleCount > 0 && t.idleCount >= len(t.getQueue())
}

// resumeTimers must precede the staging of a match at step. It advances the deadlines of a suspended timer
// by the whole periods that have passed.
func (o *patternOperator) resumeTimers(step *compiledStep) {
	if !step.hasAbsence {
		return
	}
	for _, state := range []*operandState{&o.states[step.firstSlot], &o.states[step.primarySlot]} {
		t := state.timer
		if t == nil {
			continue
		}
		if t.idleCount = 0; !t.isSuspended {
			continue
		}
		firedThrough, queue := o.runtime.getFiredThrough(&t.timer), t.getQueue()
		if o.firingTimer != nil && o.firingTimer.order < t.order {
			firedThrough = o.runtime.Env.Now - 1
		}
		for i, deadline := range queue {
			queue[i] = max(deadline, window.GetNextBoundary(firedThrough, deadline, state.ForMillis))
		}
		slices.Sort(queue)
		t.lastDeadline, t.isSuspended = queue[len(queue)-1], false
		t.updateTimer()
	}
}

func (s *operandState) hasNoMatches() bool { return s.staged.isEmpty() && s.pending.isEmpty() }

// getWaitStart returns the instant at which the FOR duration of m began, or unsetTime if m has none.
func (c *compiledOperand) getWaitStart(m *match) int64 {
	if c.step.isPair() && m.isFilled(c.Index) {
		return unsetTime
	}
	return m.timestamp
}
