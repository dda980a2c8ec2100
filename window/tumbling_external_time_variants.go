package window

import (
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

func listExternalBatchDeviations(args *Args, _ *Context) []*deviation.Deviation {
	hasOtherStart := args.HasStart || args.HasStartAttribute && args.StartAttribute != args.Time
	return deviationList{deviation.NullCrash, deviation.PreEpochBatch, deviation.TimeOverflow}.appendIf(hasOtherStart, deviation.LateFirstBatch)
}

// deviatingExternalBatch holds the variants of TUMBLING_EXTERNAL_TIME. They differ in where a batch ends,
// and in when its timeout occurs.
type deviatingExternalBatch struct {
	tumblingExternalTime
	crashesOnNull, hasLateFirstBatch, assumesPositiveTime, wrapsAround bool
	timerClock                                                         TimerClock
	// In playback each timeout counts from the instant at which the previous one fired, so the timer also runs while idle.
	isPlayback, hasHeartbeat bool
	idleTickCount            int
	hasStarted               bool
	// sharedTimeouts is set if an idle timeout of another partition instance can defer this one past another timer.
	sharedTimeouts *TimeoutPhases
	hasPhase       bool
	markHashOrder  func()
}

// maxIdleTickCount bounds the consecutive timeouts without output that heartbeats can cause, so that a run ends.
// Later timeouts are assumed to be exactly periodic.
const maxIdleTickCount = 1000

func newDeviatingExternalBatch(base tumblingExternalTime, setup Setup) *deviatingExternalBatch {
	variants := setup.Variants
	w := &deviatingExternalBatch{
		tumblingExternalTime: base,
		timerClock:           setup.TimerClock,
		isPlayback:           setup.Context.IsPlayback,
		hasHeartbeat:         setup.Context.HasHeartbeat,
		crashesOnNull:        variants.Contains(deviation.NullCrash),
		hasLateFirstBatch:    variants.Contains(deviation.LateFirstBatch),
		wrapsAround:          variants.Contains(deviation.TimeOverflow),
		assumesPositiveTime:  variants.Contains(deviation.PreEpochBatch),
	}
	if setup.Context.IsPartitioned && w.timerClock != nil && w.args.Timeout > 0 && !w.isPlayback && setup.MarkHashOrder != nil {
		w.sharedTimeouts, w.markHashOrder = setup.SharedTimeouts, setup.MarkHashOrder
	}
	if w.assumesPositiveTime {
		w.watermark = 0
	}
	return w
}

// isEndNegative reports whether Siddhi takes the open batch's end for its marker of a window that has not started.
func (w *deviatingExternalBatch) isEndNegative() bool {
	return w.assumesPositiveTime && w.getBatchEnd() < 0
}

func (w *deviatingExternalBatch) Add(now int64, chunk []Event, out *Output) {
	w.hasStarted = w.hasStarted && !w.isEndNegative()
	for i := range chunk {
		e := &chunk[i]
		if !w.hasStarted {
			w.startFirstBatch(e.Row, now)
		}
		if e.Row[w.args.Time].IsNull() {
			w.throwOnNull("time")
			continue
		}
		if w.closeIfEnded(e.Row[w.args.Time].Int(), out) {
			w.openDeviatingBatch(w.watermark, now)
		}
		if w.timerClock != nil && w.args.Timeout > 0 && w.deadline == Never {
			w.deadline = GetNextBoundary(max(w.timerClock.GetFiredThrough(), w.openedAt), w.openedAt, w.args.Timeout)
		}
		w.appendToBatch(e, now, out)
	}
}

func (w *deviatingExternalBatch) throwOnNull(parameterName string) {
	if w.crashesOnNull {
		deviation.NullCrash.ThrowException("TUMBLING_EXTERNAL_TIME got a null " + parameterName)
	}
}

func (w *deviatingExternalBatch) startFirstBatch(row value.Row, now int64) {
	eventTime, hasStartAttribute := row[w.args.Time], w.args.HasStartAttribute
	if hasStartAttribute && row[w.args.StartAttribute].IsNull() {
		w.throwOnNull("start")
	}
	if eventTime.IsNull() && (!hasStartAttribute || !w.crashesOnNull) {
		return
	}
	w.origin, w.hasStarted = w.chooseOrigin(row), true
	if hasStartAttribute && (w.hasLateFirstBatch || eventTime.IsNull() || eventTime.Int() >= w.origin) {
		w.openDeviatingBatch(w.origin, now)
	} else {
		w.openDeviatingBatch(eventTime.Int(), now)
	}
}

// openDeviatingBatch opens the batch of eventTime. Before the origin, Java's negative remainder adds a period.
func (w *deviatingExternalBatch) openDeviatingBatch(eventTime, now int64) {
	switch {
	case w.sharedTimeouts == nil:
	case w.hasPhase:
		w.sharedTimeouts.replacePhase(w.openedAt, now, w.args.Timeout)
	default:
		w.sharedTimeouts.addPhase(now, w.args.Timeout)
		w.hasPhase = true
	}
	w.openBatch(eventTime, now)
	if w.hasLateFirstBatch && eventTime < w.origin && w.millisToEnd < w.args.Period {
		w.millisToEnd = addSaturating(w.millisToEnd, w.args.Period)
	}
	if !w.wrapsAround {
		return
	}
	if offset := eventTime - w.origin; offset < 0 != (eventTime < w.origin) {
		w.millisToEnd = w.args.Period - offset%w.args.Period
	}
	w.firstEventTime, w.millisToEnd = w.firstEventTime+w.millisToEnd, 0
}

func (w *deviatingExternalBatch) Tick(now int64, out *Output) {
	if w.isEndNegative() {
		w.deadline = Never
		deviation.PreEpochBatch.ThrowException("TUMBLING_EXTERNAL_TIME timed out a batch that ends before 1970")
	}
	if w.sharedTimeouts != nil && w.sharedTimeouts.isDeadlineShared(now, w.args.Timeout) {
		w.markHashOrder()
	}
	if w.idleTickCount++; w.hasPendingEvents() {
		w.idleTickCount = 0
		w.tumblingExternalTime.Tick(now, out)
	}
	w.openedAt, w.deadline = now, Never
	if w.isPlayback && (!w.hasHeartbeat || w.idleTickCount < maxIdleTickCount) {
		w.deadline = AddDuration(now, w.args.Timeout)
	}
}
