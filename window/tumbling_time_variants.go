package window

import "github.com/windowsim/windowsim/window/deviation"

func listTimeBatchDeviations(args *Args, context *Context) []*deviation.Deviation {
	return deviationList{}.
		appendIf(args.HasStart && args.Start > context.StartTime, deviation.LateFirstBatch).
		appendIf(context.IsPartitioned, deviation.SharedPartitionTimer)
}

// Boundary is the end of the open period of TUMBLING_TIME. The zero value is that of a window before its first event.
type Boundary struct {
	next int64
	// timerOwner is the only instance whose timer fires at next.
	timerOwner boundaryOwner
	// hasLostTimer is true from the purge of timerOwner until an event crosses next.
	// isCatchingUp is then true while next is still overdue.
	hasLostTimer, isCatchingUp bool
	// formerOwner is the instance whose catch-up another instance's event has ended, or nil.
	// Its timer at formerDeadline has not fired yet. In playback, the clock can pass next before it does.
	formerOwner    boundaryOwner
	formerDeadline int64
}

// boundaryOwner is a window instance that sets no timer while it is empty.
type boundaryOwner interface{ isEmpty() bool }

// boundaryTracker moves the boundary of one window instance, under any variants.
type boundaryTracker struct {
	args     *Args
	boundary *Boundary
	// timerClock is set if an event can arrive at a boundary before the timer.
	timerClock        TimerClock
	hasLateFirstBatch bool
}

func newBoundaryTracker(args *Args, setup Setup) boundaryTracker {
	tracker := boundaryTracker{
		args: args, boundary: setup.SharedBoundary,
		timerClock: setup.TimerClock, hasLateFirstBatch: setup.Variants.Contains(deviation.LateFirstBatch),
	}
	if !setup.Variants.Contains(deviation.SharedPartitionTimer) {
		tracker.boundary = new(Boundary)
	}
	return tracker
}

// deviatingTimeBatch holds the variants of TUMBLING_TIME. They differ in where the boundary is and in what crosses it.
type deviatingTimeBatch struct {
	batchBuffer
	boundaryTracker
	isTailFiltered func() bool
}

// newDeviatingTimeBatch returns nil if setup selects no variant.
func newDeviatingTimeBatch(args *Args, setup Setup) *deviatingTimeBatch {
	hasLateFirstBatch, isShared := setup.Variants.Contains(deviation.LateFirstBatch), setup.Variants.Contains(deviation.SharedPartitionTimer)
	if !hasLateFirstBatch && !isShared && setup.TimerClock == nil {
		return nil
	}
	return &deviatingTimeBatch{
		mode: selectBatchMode(args.Current, setup.Fold), boundaryTracker: newBoundaryTracker(args, setup), isTailFiltered: setup.IsTailFiltered,
	}
}

func (w *deviatingTimeBatch) Add(now int64, chunk []Event, out *Output) {
	switch b := w.boundary; {
	case b.timerOwner == nil:
		b.next, b.timerOwner = w.getFirstBoundary(now), w
	case b.hasLostTimer || b.isCatchingUp:
		w.resumeTimer(now, w)
	case b.next <= now && b.timerOwner.isEmpty():
		w.skipIdleBoundaries(now)
	}
	for i := range chunk {
		w.appendEvent(&chunk[i], out)
	}
	if w.timerClock != nil || w.boundary.isCatchingUp {
		arrivalCount := len(out.Events)
		w.closeOverdueBatch(now, out)
		if w.isTailFiltered != nil && w.isTailFiltered() { // Siddhi appends the expired events and the reset to the removed event
			out.Events = out.Events[:arrivalCount]
		}
	}
}

// DiscardState implements [Discardable].
func (w *deviatingTimeBatch) DiscardState(now int64) { w.discardTimer(now, w) }

// discardTimer follows the purge of instance. Siddhi keeps the shared boundary, but no timer advances it any more.
func (w *boundaryTracker) discardTimer(now int64, instance boundaryOwner) {
	if w.boundary.formerOwner == instance {
		w.boundary.formerOwner = nil
	}
	if b := w.boundary; b.timerOwner == instance {
		if b.next <= now && instance.isEmpty() {
			w.skipIdleBoundaries(now)
		}
		b.hasLostTimer, b.isCatchingUp = true, false
	}
}

// resumeTimer gives a lost timer to instance if its event crosses the boundary.
func (w *boundaryTracker) resumeTimer(now int64, instance boundaryOwner) {
	if b := w.boundary; b.hasLostTimer && b.next <= now {
		b.timerOwner, b.hasLostTimer, b.isCatchingUp = instance, false, true
	}
}

// reclaimTimer precedes the handling of a timer of instance. A former owner whose timer crosses the boundary is the owner again.
func (w *boundaryTracker) reclaimTimer(now int64, instance boundaryOwner) {
	if b := w.boundary; b.formerOwner == instance {
		if b.formerOwner = nil; b.next <= now {
			b.timerOwner, b.hasLostTimer, b.isCatchingUp = instance, false, true
		}
	}
}

// tryEndCatchUp passes all overdue boundaries of a resumed timer at once, if instance has nothing to emit.
func (w *boundaryTracker) tryEndCatchUp(now int64, instance boundaryOwner) bool {
	b := w.boundary
	if !b.isCatchingUp || !instance.isEmpty() {
		return false
	}
	b.next, b.isCatchingUp = GetNextBoundary(now, b.next, w.args.Period), false
	return true
}

func (w *boundaryTracker) getFirstBoundary(now int64) int64 {
	if !w.args.HasStart {
		return AddDuration(now, w.args.Period)
	}
	millisToBoundary := getMillisToBoundary(now, w.args.Start, w.args.Period)
	boundary := AddDuration(now, millisToBoundary)
	if w.hasLateFirstBatch && now < w.args.Start && millisToBoundary < w.args.Period {
		return AddDuration(boundary, w.args.Period) // Java's remainder is negative before the start
	}
	return boundary
}

// skipIdleBoundaries has the effect of the timers that an empty window does not set.
func (w *boundaryTracker) skipIdleBoundaries(now int64) {
	if w.timerClock != nil {
		now = w.timerClock.GetFiredThrough()
	}
	w.boundary.next = max(w.boundary.next, GetNextBoundary(now, w.boundary.next, w.args.Period))
}

func (w *deviatingTimeBatch) Tick(now int64, out *Output) {
	w.reclaimTimer(now, w)
	w.closeOverdueBatch(now, out)
}

func (w *deviatingTimeBatch) closeOverdueBatch(now int64, out *Output) {
	if now < w.boundary.next || w.tryEndCatchUp(now, w) {
		return
	}
	w.closeBatch(now, w.getFirstOpenEvent(), out)
	w.events.releaseIfEmpty()
	w.advanceBoundary(now, w)
}

// advanceBoundary passes one boundary on behalf of instance.
func (w *boundaryTracker) advanceBoundary(now int64, instance boundaryOwner) {
	// While the boundary is overdue, the previous owner's timer is the earlier one, and that instance continues.
	b, passed := w.boundary, w.boundary.next
	if b.next = AddDuration(passed, w.args.Period); now < b.next {
		if b.isCatchingUp && b.timerOwner != instance {
			b.formerOwner, b.formerDeadline = b.timerOwner, passed
		}
		b.timerOwner, b.isCatchingUp = instance, false
	}
}

func (w *deviatingTimeBatch) isEmpty() bool { return w.openCount == 0 && w.events.length == 0 }

func (w *deviatingTimeBatch) Deadline() int64 { return w.getDeadline(w) }

func (w *deviatingTimeBatch) GetBatchInterval() (from, to int64, ok bool) { return w.getInterval(w) }

func (w *boundaryTracker) getDeadline(instance boundaryOwner) int64 {
	if w.boundary.formerOwner == instance {
		return w.boundary.formerDeadline
	}
	if b := w.boundary; b.timerOwner != instance || b.hasLostTimer || instance.isEmpty() && !b.isCatchingUp {
		return Never
	}
	return w.boundary.next
}

func (w *boundaryTracker) getInterval(instance boundaryOwner) (from, to int64, ok bool) {
	return addSaturating(w.boundary.next, -w.args.Period), w.boundary.next, w.getDeadline(instance) != Never
}
