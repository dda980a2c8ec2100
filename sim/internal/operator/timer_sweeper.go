package operator

import (
	"math"

	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/window"
)

// timerSweeper fires the timers in Siddhi's order. Each time that its clock is set, Siddhi visits the
// windows and output rates once, in source order. That is a sweep. A timer that becomes due behind the
// sweep waits for the next one, and so do all but one of the partition instances that share a deadline.
type timerSweeper struct {
	runtime *Runtime
	// turn is that of the timer that is firing, or beforeSweep.
	turn scheduler.Turn
	// firingTimer is nil outside a sweep. firingDeadline is the deadline that it had requested.
	firingTimer    *scheduler.Timer
	firingDeadline int64
	// previousClock is the clock of the sweep before sweep 0.
	previousClock int64
	// deferredCount counts the timers that turn has moved to later sweeps.
	deferredCount int32
}

const (
	// startTriggerRank precedes all other timers, and triggerSweep follows all sweeps of an instant.
	startTriggerRank = -1
	triggerSweep     = math.MaxInt32
)

var beforeSweep = scheduler.Turn{Rank: startTriggerRank - 1}

// moveTimer is [Runtime.moveTimer] with the timer's turn.
func (s *timerSweeper) moveTimer(timer *scheduler.Timer, deadline int64) {
	r, class := s.runtime, timer.Class
	turn, timers, depth := scheduler.Turn{Rank: class.Rank, Deadline: deadline}, &r.Timers, 0
	followsSweeps := class.Kind == scheduler.TriggerTimer && class.Rank != startTriggerRank
	if followsSweeps {
		turn.Sweep = triggerSweep
	}
	switch now := r.Env.Now; {
	case class.Kind != scheduler.ClockTimer && r.playback != nil:
		timers = &r.playback.timers
	case followsSweeps:
	case deadline <= now:
		deadline, depth, turn.Sweep = now, r.depth, s.turn.Sweep
		if timer.Deadline <= now {
			turn.Sweep = timer.Turn.Sweep
		} else if class.Rank <= s.turn.Rank {
			turn.Sweep++
		}
	}
	timer.Turn = turn
	timers.SetDeadline(timer, deadline, depth)
}

// fireTimersThrough moves the clock to each deadline up to lastInstant, and sweeps until no timer is due.
func (s *timerSweeper) fireTimersThrough(lastInstant int64) {
	r := s.runtime
	s.previousClock = r.Env.Now
	for r.Timers.NextDeadline <= lastInstant && !r.IsStopped() {
		r.stopBuffering()
		timer := r.Timers.GetNextTimer()
		if timer.Deadline > r.Env.Now || timer.Turn.Rank == startTriggerRank {
			r.Env.Now, s.previousClock, s.turn = timer.Deadline, timer.Deadline-1, beforeSweep
		}
		s.takeTurn(timer)
	}
	s.endSweeps()
}

func (s *timerSweeper) endSweeps() { s.turn, s.firingTimer, s.runtime.depth = beforeSweep, nil, 0 }

// takeTurn fires timer for as long as it is due, or defers it if another instance has had this turn.
func (s *timerSweeper) takeTurn(timer *scheduler.Timer) {
	r := s.runtime
	switch {
	case timer.Turn.Sweep == triggerSweep:
		s.turn, s.previousClock = beforeSweep, r.Env.Now
	case timer.Turn == s.turn && timer.Class.Kind == scheduler.ClockTimer:
		r.markHashOrder()
		s.deferredCount++
		timer.Turn.Sweep += s.deferredCount
		r.Timers.SetDeadline(timer, timer.Deadline, int(timer.Depth))
		return
	default:
		s.turn, s.deferredCount = timer.Turn, 0
	}
	for timer.Deadline <= r.Env.Now && !r.IsStopped() {
		s.firingTimer, s.firingDeadline, r.depth = timer, timer.Turn.Deadline, int(timer.Depth)
		r.fireTimer(timer)
	}
}

// getRequestedDeadline returns the deadline that timer was set to. Timer.Deadline is the clock instead while it is overdue.
func (r *Runtime) getRequestedDeadline(timer *scheduler.Timer) int64 {
	if r.sweeper != nil && timer.IsSet() {
		return timer.Turn.Deadline
	}
	return timer.Deadline
}

// getFiredThrough implements [window.TimerClock] for timer.
func (r *Runtime) getFiredThrough(timer *scheduler.Timer) int64 {
	switch s := r.sweeper; {
	case s == nil:
	case timer.Class.Kind == scheduler.CronTimer && r.playback != nil:
		return r.playback.getFiredThrough(timer)
	case timer == s.firingTimer:
		return s.firingDeadline
	case timer.Class.IsRacing && s.firingTimer != nil && s.turn.Sweep == 0 && timer.Class.Rank > s.turn.Rank:
		return s.previousClock
	}
	return r.Env.Now
}

// GetFiredThrough implements [window.TimerClock].
func (o *windowOperator) GetFiredThrough() int64 {
	r := o.runtime
	if s := r.sweeper; o.query == nil && s.firingTimer != nil && s.firingTimer != &o.timer && r.isNamedWindowTimer(s.firingTimer) {
		r.markHashOrder() // Siddhi sweeps the named windows in hash order
	}
	return r.getFiredThrough(&o.timer)
}

var _ window.TimerClock = (*windowOperator)(nil)
