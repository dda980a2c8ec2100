package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// throttlerOperator implements [window.Throttler]. Its timer is set only while it retains events.
type throttlerOperator struct {
	timedStreamFunction
	// boundary is the end of the open period, or window.Never before the first event.
	boundary int64
	// expiring holds the expired events of the open period.
	expiring []window.Event
}

func newThrottlerFactory(c *compiledStreamFunction) operatorFactory {
	return func(instance *queryInstance, next Operator) Operator {
		o := &throttlerOperator{compiledStreamFunction: c, query: instance, next: next, boundary: window.Never}
		o.initTimer(o)
		return o
	}
}

func (o *throttlerOperator) ProcessChunk(chunk []window.Event) {
	r := o.runtime
	if o.boundary == window.Never {
		o.boundary = o.computeFirstBoundary(r.Env.Now)
	} else if firedThrough := r.getFiredThrough(&o.timer); !o.timer.IsSet() && o.boundary <= firedThrough {
		o.boundary = window.GetNextBoundary(firedThrough, o.boundary, o.Args.Period)
	}
	isOverdue := o.boundary <= r.Env.Now // only under boundary-race; the chunk then expires with the closing period
	if isOverdue {
		o.boundary = window.AddDuration(o.boundary, o.Args.Period)
	}
	output := r.acquireBuffer()
	for _, event := range chunk {
		event.Row = append(o.freeRows.cloneRow(event.Row), value.OfLong(o.boundary))
		output.appendCopy(event)
		event.Kind, event.Time = window.Expired, o.boundary
		o.expiring = append(o.expiring, event)
	}
	if isOverdue {
		o.expireEvents(output)
	} else {
		r.setTimer(&o.timer, o.boundary)
	}
	r.forwardBuffer(output, o.next)
}

// computeFirstBoundary follows the extension, which takes a start of -1 as absent,
// and whose negative remainder lengthens a first period that precedes the start.
func (o *throttlerOperator) computeFirstBoundary(now int64) int64 {
	periodStart := now
	if o.Args.HasStart && o.Args.Start != -1 {
		periodStart = window.AddDuration(now, -((now - o.Args.Start) % o.Args.Period))
	}
	return window.AddDuration(periodStart, o.Args.Period)
}

func (o *throttlerOperator) FireTimer() {
	o.beginTick()
	output := o.runtime.acquireBuffer()
	o.boundary = window.AddDuration(o.boundary, o.Args.Period)
	o.expireEvents(output)
	o.runtime.forwardBuffer(output, o.next)
}

func (o *throttlerOperator) expireEvents(output *buffer) {
	for _, event := range o.expiring {
		o.moveToBuffer(event, output)
	}
	clear(o.expiring)
	o.expiring = o.expiring[:0]
	o.runtime.setTimer(&o.timer, window.Never)
}

func (o *throttlerOperator) getRetainedEvents() trace.RetainedEvents {
	return o.newRetainedEvents(slices.Clone(o.expiring))
}
