package operator

import (
	"math"

	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

// selectStaleSnapshot reports whether q is a snapshot that repeats saved rows.
func selectStaleSnapshot(q *compiledQuery) bool {
	if !q.IsSnapshot() || !q.runtime.selectVariant(deviation.StaleSnapshot, q.Rate.Pos) {
		return false
	}
	if q.EventKinds != window.All {
		q.runtime.rejectApp(deviation.StaleSnapshot, q.Syntax.Action.Pos, "OUTPUT SNAPSHOT: expected all events, got "+query.FormatEventKinds(q.EventKinds)+" events")
	}
	return true
}

// configureStaleSnapshot makes the select stage pass what Siddhi's snapshot limiters receive.
func (c *compiledSelector) configureStaleSnapshot(q *compiledQuery) {
	if len(q.GroupBy) > 0 {
		c.compareRows, c.offset, c.unlimitedKinds = nil, 0, 0
	} else {
		c.passesResets, c.unlimitedKinds = true, window.Expired
	}
}

// uncollapsedSelectOperator runs the select stage with one row per event, even if the query aggregates.
type uncollapsedSelectOperator selectOperator

func newUncollapsedSelectFactory(q *compiledQuery) sourceFactory {
	newSelect := newSelectFactory(q)
	return func(instance *queryInstance, next Operator) sourceOperator {
		return (*uncollapsedSelectOperator)(newSelect(instance, next).(*selectOperator))
	}
}

func (o *uncollapsedSelectOperator) getInputOperator(*plan.Input) Operator { return o }

func (o *uncollapsedSelectOperator) ProcessChunk(chunk []window.Event) {
	r := o.query.runtime
	output := r.acquireBuffer()
	for i := range chunk {
		o.collectChunk(chunk[i:i+1], output)
	}
	o.finishCandidates(output)
	r.forwardBuffer(output, o.next)
}

// staleSnapshotLimiter is the variant of stale-snapshot. It saves selected rows, and repeats them at each tick.
type staleSnapshotLimiter struct {
	rateTimer
	*snapshotLifetime
	saved savedRows
	// tickingKinds is the kinds of event whose timestamp can cause a tick before the timer does.
	tickingKinds window.Kind
	// earliestTick follows the last tick that an event has caused. Siddhi leaves the deadlines before it
	// in the timer's queue, where they emit nothing, but still order the partition instances in a sweep.
	earliestTick int64
	next         Operator
}

func newStaleSnapshotFactory(q *compiledQuery) operatorFactory {
	lifetime := &snapshotLifetime{snapshotGroup: scheduler.Group{Rank: q.timerGroup.Rank, IsRepeating: true}}
	newSavedRows, tickingKinds := selectSavedRows(q), window.All|window.Reset
	if q.inputs[0].window == nil && len(q.GroupBy) > 0 {
		tickingKinds = window.Current
	}
	return func(instance *queryInstance, next Operator) Operator {
		l := &staleSnapshotLimiter{snapshotLifetime: lifetime, saved: newSavedRows(), tickingKinds: tickingKinds, earliestTick: math.MinInt64, next: next}
		l.rateTimer = newRateTimer(instance, l, &lifetime.snapshotGroup)
		return l
	}
}

func (l *staleSnapshotLimiter) getRetainedEvents() trace.RetainedEvents {
	return trace.RetainedEvents{}
}

func (l *staleSnapshotLimiter) ProcessChunk(chunk []window.Event) {
	r := l.instance.runtime
	output := r.acquireBuffer()
	l.scheduleNextTick()
	for _, event := range chunk {
		if l.isUninitialized && event.Kind&l.tickingKinds != 0 {
			// Siddhi's next tick is still 0, so this event causes that tick, and all ticks since then are overdue.
			l.isUninitialized, l.origin = false, 0
			l.saved.appendRows(output)
			r.moveTimer(&l.timer, l.instance.Rate.Every)
			l.saved.applyEvent(event)
			continue
		}
		if tick := max(r.getRequestedDeadline(&l.timer), l.earliestTick); event.Time >= tick && event.Kind&l.tickingKinds != 0 {
			l.saved.appendRows(output)
			l.earliestTick = window.AddDuration(tick, l.instance.Rate.Every)
		}
		l.saved.applyEvent(event)
	}
	r.countEvents(len(output.Events))
	r.forwardBuffer(output, l.next)
}

func (l *staleSnapshotLimiter) FireTimer() {
	r := l.instance.runtime
	if deadline := r.getRequestedDeadline(&l.timer); deadline < l.earliestTick {
		r.moveTimer(&l.timer, window.AddDuration(deadline, l.instance.Rate.Every))
		return
	}
	l.beginTick()
	output := r.acquireBuffer()
	l.saved.appendRows(output)
	r.countEvents(len(output.Events))
	if len(output.Events) > 0 {
		l.instance.throwOnRepeatedCorruption()
		l.repeatOrStop(&l.rateTimer)
	}
	r.forwardBuffer(output, l.next)
}
