package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/window"
)

// GetInstant returns the current instant of the timeline. It differs from the app's clock only in playback.
func (r *Runtime) GetInstant() int64 { return r.Env.Now + r.timelineOffset }

// SkipTo moves the timeline to instant. The timers up to it must have fired.
func (r *Runtime) SkipTo(instant int64) {
	if r.playback == nil {
		r.Env.Now = instant
		return
	}
	r.playback.skipHeartbeats(instant)
	r.playback.setInstant(instant)
}

// FindPendingTimer returns the next timer that the timeline would fire if it were unbounded, or nil.
func (r *Runtime) FindPendingTimer() *scheduler.Timer {
	timers := &r.Timers
	if p := r.playback; p != nil && (p.idleSince == window.Never || p.IncrementMillis == 0) {
		timers = &p.timers
	}
	if timers.NextDeadline == window.Never {
		return nil
	}
	return timers.GetNextTimer()
}

// setTimer sets the timer, or clears it if deadline is window.Never. A past deadline fires in the current instant.
func (r *Runtime) setTimer(timer *scheduler.Timer, deadline int64) {
	if deadline != timer.Deadline {
		r.moveTimer(timer, deadline)
	}
}

func (r *Runtime) moveTimer(timer *scheduler.Timer, deadline int64) {
	switch {
	case r.sweeper != nil:
		r.sweeper.moveTimer(timer, deadline)
	case deadline <= r.Env.Now:
		r.Timers.SetDeadline(timer, r.Env.Now, r.depth)
	default:
		r.Timers.SetDeadline(timer, deadline, 0)
	}
}

// FireTimersThrough moves the clock to each deadline up to and including lastInstant, and fires its timer.
func (r *Runtime) FireTimersThrough(lastInstant int64) {
	switch {
	case r.playback != nil:
		r.playback.fireTimersThrough(lastInstant)
	case r.sweeper != nil:
		r.sweeper.fireTimersThrough(lastInstant)
	default:
		r.fireTimersInDocumentedOrder(lastInstant)
	}
}

func (r *Runtime) fireTimersInDocumentedOrder(lastInstant int64) {
	for r.Timers.NextDeadline <= lastInstant && !r.IsStopped() {
		r.stopBuffering()
		timer := r.Timers.GetNextTimer()
		r.Env.Now, r.depth = timer.Deadline, int(timer.Depth)
		r.fireTimer(timer)
	}
	r.depth = 0
}

// fireDueTimers fires the operators' timers that are due, ahead of the scheduler's order. Earlier operators go first.
// A row that another timer emits on a boundary therefore opens the next period, as a sent row does.
func (r *Runtime) fireDueTimers(operators ...timedOperator) {
	isDue := func(operator timedOperator) bool {
		timer := operator.getTimer()
		return timer.Deadline <= r.Env.Now && !timer.Class.IsRacing
	}
	for !r.IsStopped() {
		index := slices.IndexFunc(operators, isDue)
		if index < 0 {
			return
		}
		r.fireTimer(operators[index].getTimer())
	}
}
