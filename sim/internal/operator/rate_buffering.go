package operator

import (
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// bufferingLimiter implements OUTPUT ALL and OUTPUT LAST. It retains rows until an event count or the next tick.
type bufferingLimiter struct {
	rateTimer
	next          Operator
	retained      buffer
	receivedCount int64
	// indexByKey locates each group's retained row, for LAST.
	indexByKey value.Map[int]
}

func newBufferingLimiter(instance *queryInstance, next Operator) Operator {
	l := &bufferingLimiter{next: next}
	l.rateTimer = newRateTimer(instance, l, &instance.timerGroup)
	return l
}

func (l *bufferingLimiter) ProcessChunk(chunk []window.Event) {
	r, rate := l.instance.runtime, l.instance.Rate
	output := r.acquireBuffer()
	for _, event := range chunk {
		if rate.Mode == query.RateLast {
			l.retainAsLast(event)
		} else {
			l.retained.appendCopy(event)
		}
		if l.receivedCount++; rate.ByEvents && l.receivedCount == rate.Every {
			l.moveRetainedRows(output)
		}
	}
	if !rate.ByEvents {
		l.scheduleNextTick()
	}
	r.forwardBuffer(output, l.next)
}

func (l *bufferingLimiter) retainAsLast(keyed window.Event) {
	_, key := l.instance.splitGroupKey(keyed)
	index, found := l.indexByKey.Get(key)
	if !found {
		l.indexByKey.Set(key, len(l.retained.Events))
		l.retained.appendCopy(keyed)
		return
	}
	earlier := &l.retained.Events[index]
	suppressed, _ := l.instance.splitGroupKey(*earlier)
	l.instance.recordSuppressed(suppressed)
	copy(earlier.Row, keyed.Row)
	earlier.Time, earlier.ID = keyed.Time, keyed.ID
}

func (l *bufferingLimiter) moveRetainedRows(output *buffer) {
	for _, keyed := range l.retained.Events {
		event, key := l.instance.splitGroupKey(keyed)
		output.appendCopy(event)
		l.indexByKey.Delete(key)
	}
	l.retained.clearContent()
	l.receivedCount = 0
}

func (l *bufferingLimiter) FireTimer() {
	l.beginTick()
	r := l.instance.runtime
	output := r.acquireBuffer()
	l.moveRetainedRows(output)
	r.forwardBuffer(output, l.next)
}

func (l *bufferingLimiter) getRetainedEvents() trace.RetainedEvents {
	retained := trace.RetainedEvents{Location: l.instance.getLocation(0), IsRateLimiter: true, Deadline: l.timer.Deadline}
	for _, keyed := range l.retained.Events {
		event, _ := l.instance.splitGroupKey(keyed)
		retained.Events = append(retained.Events, event)
	}
	return retained
}
