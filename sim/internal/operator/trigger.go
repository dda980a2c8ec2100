package operator

import (
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// triggerOperator sends the current instant to a trigger's stream on its schedule.
type triggerOperator struct {
	stream *Stream
	timer  scheduler.Timer
}

func newTriggerOperator(stream *Stream, rank int) *triggerOperator {
	r, o := stream.runtime, &triggerOperator{stream: stream}
	o.timer = r.Timers.NewTimer(o, &scheduler.Group{Rank: rank}, r.getTriggerTimerClass(stream.Stream))
	switch start := r.GetInstant(); {
	case stream.Schedule.Cron != nil:
		r.setTimer(&o.timer, o.getNextDeadline(start-1))
	case stream.Schedule.IntervalMillis > 0:
		r.setTimer(&o.timer, o.getNextDeadline(start))
	default:
		r.setTimer(&o.timer, start)
	}
	return o
}

func (o *triggerOperator) getNextDeadline(after int64) int64 {
	switch schedule := o.stream.Schedule; {
	case schedule.Cron != nil:
		return schedule.Cron.Next(after)
	case schedule.IntervalMillis > 0:
		return window.AddDuration(after, schedule.IntervalMillis)
	}
	return window.Never
}

func (o *triggerOperator) GetPosition() source.Pos { return o.stream.Pos }

func (o *triggerOperator) FireTimer() {
	r := o.stream.runtime
	r.setTimer(&o.timer, o.getNextDeadline(r.GetInstant()))
	if !r.countEvents(1) {
		return
	}
	output := r.acquireBuffer()
	output.appendCopy(window.Event{Row: value.Row{value.OfLong(r.Env.Now)}, Time: r.Env.Now, Kind: window.Current})
	if r.isTracing() {
		r.recordSentEvents(o.stream.Stream, output.Events)
	}
	r.forwardBuffer(output, o.stream)
}

// FindActiveTrigger returns the first trigger that will fire again, or nil.
func (r *Runtime) FindActiveTrigger() *plan.Stream {
	for _, trigger := range r.triggers {
		if trigger.timer.IsSet() {
			return trigger.stream.Stream
		}
	}
	return nil
}

// StopTriggers cancels all future firings of the triggers.
func (r *Runtime) StopTriggers() {
	for _, trigger := range r.triggers {
		r.setTimer(&trigger.timer, window.Never)
	}
}
