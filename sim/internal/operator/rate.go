package operator

import (
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// isRateKeyed reports whether the query's rate limiter distinguishes groups.
// The select stage then appends the group key to each row, and the limiter removes it.
func isRateKeyed(q *compiledQuery) bool {
	return q.isStaleSnapshot || q.Rate != nil && (q.Rate.Mode == query.RateFirst || q.Rate.Mode == query.RateLast)
}

func hasSnapshotRate(q *plan.Query) bool { return q.Rate != nil && q.Rate.Mode == query.RateSnapshot }

// splitGroupKey separates a selected event from the group key at the end of its row.
func (q *queryInstance) splitGroupKey(keyed window.Event) (event window.Event, key value.Row) {
	keyed.Row, key = keyed.Row[:len(q.Select)], keyed.Row[len(q.Select):]
	return keyed, key
}

func (q *queryInstance) recordSuppressed(event window.Event) {
	if q.runtime.isTracing() && event.Kind != window.Reset {
		q.recordQueryTrace(trace.Record{Kind: trace.Suppressed, Event: event})
	}
}

// rateTimer ticks at the query's output rate, counted from the creation of its instance.
// It is set only while a tick has work to do.
type rateTimer struct {
	instance *queryInstance
	timer    scheduler.Timer
	origin   int64
	// isUninitialized is true while the timer of an instance with a corrupted key does not tick.
	isUninitialized bool
}

func newRateTimer[Owner interface {
	scheduler.Owner
	timedOperator
}](instance *queryInstance, owner Owner, timerGroup *scheduler.Group) rateTimer {
	instance.timedOperators = append(instance.timedOperators, owner)
	r := instance.runtime
	instance.countTickPhase(r.GetInstant())
	return rateTimer{
		instance: instance, timer: r.Timers.NewTimer(owner, timerGroup, instance.getRateTimerClass()), origin: r.GetInstant(),
		isUninitialized: instance.partition != nil && instance.partition.hasCorruptedKey,
	}
}

func (t *rateTimer) GetPosition() source.Pos { return t.instance.Rate.Pos }

func (t *rateTimer) getTimer() *scheduler.Timer { return &t.timer }

func (t *rateTimer) scheduleNextTick() {
	if r := t.instance.runtime; !t.timer.IsSet() && !t.isUninitialized {
		r.setTimer(&t.timer, window.GetNextBoundary(max(r.getFiredThrough(&t.timer), t.origin), t.origin, t.instance.Rate.Every))
		if r.playback != nil && r.Env.Now-t.origin >= t.instance.Rate.Every {
			t.markSharedTick() // a deferred tick waits for the next event, and then emits the rows that arrive now
		}
	}
}

// beginTick clears the timer that has fired.
func (t *rateTimer) beginTick() {
	r := t.instance.runtime
	r.setTimer(&t.timer, window.Never)
	t.markSharedTick()
	if r.isTracing() {
		t.instance.recordQueryTrace(trace.Record{Kind: trace.RateTimerFired})
	}
}
