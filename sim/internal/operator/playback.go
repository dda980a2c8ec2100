package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

// playbackClock is the variant of [deviation.Playback]. It separates the app's clock, Env.Now, from the timeline:
// only a sent event or a heartbeat sets that clock, and each of them causes one sweep of the timers.
type playbackClock struct {
	*plan.Playback
	runtime *Runtime
	// timers holds the timers of triggers and of CRON, which follow the timeline. firingTimer is one of them, or nil.
	timers      scheduler.Scheduler
	firingTimer *scheduler.Timer
	// idleSince is the timeline instant at which the clock was last set, or window.Never while there is no heartbeat.
	idleSince int64
	dueTimers []*scheduler.Timer
}

// selectPlayback must precede the creation of the operators.
func (r *Runtime) selectPlayback() {
	spec := r.app.Playback
	if spec == nil || spec.Rejection == "" && !spec.HasHeartbeat && r.config.StampsOnArrival && !hasTimers(r.app) || !r.selectVariant(deviation.Playback, spec.Syntax.Pos) {
		return
	}
	switch pos := spec.Syntax.Pos; {
	case spec.Rejection != "":
		r.rejectApp(deviation.Playback, pos, spec.Rejection)
	case spec.HasHeartbeat && spec.IdleMillis == 0:
		r.Stop(&expr.Fault{
			Pos: pos, At: r.Env.Now, Message: "an idle.time of 0 repeats the heartbeat without a pause", Deviation: deviation.Playback, Effect: expr.Hangs,
		})
	default:
		r.playback = &playbackClock{Playback: spec, runtime: r, timers: scheduler.New(), idleSince: window.Never}
		r.playback.setClock(0)
		r.enableSweeper()
	}
}

func hasTimers(app *plan.App) bool {
	return slices.ContainsFunc(app.Queries, func(q *plan.Query) bool { return len(listTimerPositions(q)) > 0 }) ||
		slices.ContainsFunc(app.Partitions, func(p *plan.Partition) bool { return p.Purge != nil }) ||
		slices.ContainsFunc(app.Streams, func(s *plan.Stream) bool {
			return s.Schedule != nil || s.Window != nil && s.Window.Properties.UsesClock
		})
}

// setClock sets the app's clock, and keeps the timeline instant.
func (p *playbackClock) setClock(now int64) {
	r := p.runtime
	r.timelineOffset, r.Env.Now = r.GetInstant()-now, now
}

// setInstant sets the timeline instant, and keeps the app's clock.
func (p *playbackClock) setInstant(instant int64) {
	p.runtime.timelineOffset = instant - p.runtime.Env.Now
}

// receiveTimestamp precedes the delivery of a sent chunk. A timestamp before the clock does not end the idle period.
func (p *playbackClock) receiveTimestamp(timestamp int64) {
	if timestamp >= p.runtime.Env.Now {
		p.sweepAt(timestamp)
	}
}

// sweepAt sets the clock to now, and runs one sweep.
func (p *playbackClock) sweepAt(now int64) {
	r, s := p.runtime, p.runtime.sweeper
	s.previousClock = r.Env.Now
	p.setClock(now)
	if p.HasHeartbeat {
		p.idleSince = r.GetInstant()
	}
	for _, partition := range r.partitions {
		if partition.purger != nil {
			partition.purger.scheduleCheck()
		}
	}
	for p.dueTimers = p.dueTimers[:0]; r.Timers.NextDeadline <= now; {
		timer := r.Timers.GetNextTimer()
		r.Timers.SetDeadline(timer, window.Never, 0)
		p.dueTimers = append(p.dueTimers, timer)
	}
	for _, timer := range p.dueTimers {
		timer.Turn.Sweep = 0
		r.Timers.SetDeadline(timer, now, 0)
	}
	for r.Timers.NextDeadline <= now && r.Timers.GetNextTimer().Turn.Sweep == 0 && !r.IsStopped() {
		s.takeTurn(r.Timers.GetNextTimer())
	}
	s.endSweeps()
}

// fireTimersThrough runs the heartbeats, triggers and CRON windows up to the timeline instant lastInstant.
// At one instant, CRON precedes the heartbeat, and a repeating trigger follows it.
func (p *playbackClock) fireTimersThrough(lastInstant int64) {
	for r := p.runtime; !r.IsStopped(); {
		heartbeat, deadline := p.findFiringHeartbeat(), p.timers.NextDeadline
		if min(heartbeat, deadline) > lastInstant {
			return
		}
		lastHeartbeat := deadline - 1
		if deadline == window.Never || p.timers.GetNextTimer().Class.Kind == scheduler.TriggerTimer {
			lastHeartbeat = deadline
		}
		if heartbeat <= lastHeartbeat {
			p.skipHeartbeats(heartbeat - 1)
			p.setInstant(heartbeat)
			p.sweepAt(p.getClockAfter(1))
			continue
		}
		p.skipHeartbeats(lastHeartbeat)
		p.setInstant(deadline)
		p.firingTimer = p.timers.GetNextTimer()
		r.fireTimer(p.firingTimer)
		p.firingTimer = nil
	}
}

// findFiringHeartbeat returns the timeline instant of the first heartbeat that fires a timer, or window.Never.
func (p *playbackClock) findFiringHeartbeat() int64 {
	deadline, now := p.runtime.Timers.NextDeadline, p.runtime.Env.Now
	if p.idleSince == window.Never || deadline > window.MaxInstant || deadline > now && p.IncrementMillis == 0 {
		return window.Never
	}
	heartbeatCount := int64(1)
	if deadline > now {
		heartbeatCount += (deadline - now - 1) / p.IncrementMillis
	}
	if heartbeatCount > (window.MaxInstant-p.idleSince)/p.IdleMillis {
		return window.Never
	}
	return p.idleSince + heartbeatCount*p.IdleMillis
}

// skipHeartbeats applies the heartbeats up to lastInstant in one step. None of them may fire a timer.
func (p *playbackClock) skipHeartbeats(lastInstant int64) {
	if p.idleSince < lastInstant {
		heartbeatCount := (lastInstant - p.idleSince) / p.IdleMillis
		p.idleSince += heartbeatCount * p.IdleMillis
		p.setClock(p.getClockAfter(heartbeatCount))
	}
}

// getClockAfter returns the clock after heartbeatCount heartbeats. It saturates at window.MaxInstant.
func (p *playbackClock) getClockAfter(heartbeatCount int64) int64 {
	now := p.runtime.Env.Now
	if p.IncrementMillis > 0 && heartbeatCount > (window.MaxInstant-now)/p.IncrementMillis {
		return window.MaxInstant
	}
	return now + heartbeatCount*p.IncrementMillis
}

// getFiredThrough returns the timeline instant through which the timer of a CRON window has fired.
func (p *playbackClock) getFiredThrough(timer *scheduler.Timer) int64 {
	if p.firingTimer != nil && timer.Class.Rank > p.firingTimer.Class.Rank {
		return p.runtime.GetInstant() - 1
	}
	return p.runtime.GetInstant()
}

// scheduleOverdueTicks sets the rate timers of a new instance whose first tick the clock has already passed.
// Ticks count from the timeline instant, which heartbeats can leave behind.
func (p *partitionInstance) scheduleOverdueTicks() {
	r := p.runtime
	for i := range p.queries {
		q := &p.queries[i]
		if !q.HasRateTimer() {
			continue
		}
		if firstTick := window.AddDuration(r.GetInstant(), q.Rate.Every); firstTick <= r.Env.Now {
			r.setTimer(q.timedOperators[0].getTimer(), firstTick) // the rate's operator is created first
		}
	}
}
