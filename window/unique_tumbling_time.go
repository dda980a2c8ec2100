package window

import "github.com/windowsim/windowsim/window/deviation"

var (
	uniqueTumblingTimeType       = newUniqueTumblingTimeType("unique:TUMBLING_TIME", "unique:timeBatch", false)
	uniqueTumblingFirstTimeType  = newUniqueTumblingTimeType("unique:TUMBLING_FIRST_TIME", "unique:firstTimeBatch", true)
	uniqueTumblingTimeLengthType = newUniqueTumblingTimeType("unique:TUMBLING_TIME_LENGTH", "unique:timeLengthBatch", false, keyCountParameter)
)

func newUniqueTumblingTimeType(name, classicName string, keepsFirst bool, finalParameters ...*Parameter) Type {
	hasCount := len(finalParameters) > 0
	return Type{
		Name:        name,
		ClassicName: classicName,
		Signatures: [][]*Parameter{
			append([]*Parameter{uniqueKeyParameter, periodParameter}, finalParameters...),
			append([]*Parameter{uniqueKeyParameter, periodParameter, startParameter}, finalParameters...),
		},
		GetProperties: func(args *Args) Properties {
			properties := getUniqueBatchProperties(args)
			properties.UsesClock, properties.UsesCount, properties.Timings = true, hasCount, []Timing{getPeriodTiming(args)}
			properties.SiddhiJoin.KeepsSearchedTimestamps = true
			return properties
		},
		ListDeviations: func(args *Args, c *Context) []*deviation.Deviation {
			return deviationList(listTimeBatchDeviations(args, c)).
				appendIf(keepsFirst, deviation.NullCrash).
				appendIf(hasCount, deviation.FullBatchDrop).
				appendIf(c.IsPartitioned, deviation.SharedUniqueBatch)
		},
		New: func(a *Args, s Setup) Window {
			w := &uniqueTumblingTime{
				uniqueBatchBuffer: newUniqueBatchBuffer(s, keepsFirst, unsearchedContent{}), boundaryTracker: newBoundaryTracker(a, s),
				timer: s.Timer, locksWhenFull: s.Variants.Contains(deviation.FullBatchDrop),
			}
			if hasCount {
				w.maxCount = a.N
			}
			return w
		},
	}
}

// uniqueTumblingTime closes a batch at every boundary, and also when it has maxCount keys unless that is 0.
type uniqueTumblingTime struct {
	uniqueBatchBuffer
	boundaryTracker
	timer         Timer
	maxCount      int
	locksWhenFull bool
}

func (w *uniqueTumblingTime) Add(now int64, chunk []Event, out *Output) {
	switch b := w.boundary; {
	case b.timerOwner == nil:
		b.next, b.timerOwner = w.getFirstBoundary(now), w
	case b.hasLostTimer || b.isCatchingUp:
		w.resumeTimer(now, w)
	case b.next <= now && (w.timerClock == nil || b.timerOwner.isEmpty()):
		w.skipIdleBoundaries(now)
	}
	if owner := w.boundary.timerOwner.(*uniqueTumblingTime); owner != w && owner.open == w.open {
		defer owner.timer.RefreshDeadline()
	}
	wasLocked := w.open.isLocked
	for i := 0; i < len(chunk) && !w.open.isLocked; i++ {
		if w.insertEvent(&chunk[i], out) == w.maxCount {
			w.closeBatch(now, out)
			w.open.isLocked = w.locksWhenFull
		}
	}
	switch isOverdue := w.boundary.next <= now; {
	case isOverdue && w.open.isLocked && !wasLocked: // Siddhi passes the boundary before it locks the batch
		w.advanceBoundary(now, w)
	case isOverdue:
		w.closeOverdueBatch(now, out)
	}
}

func (w *uniqueTumblingTime) Tick(now int64, out *Output) {
	w.reclaimTimer(now, w)
	w.closeOverdueBatch(now, out)
}

func (w *uniqueTumblingTime) closeOverdueBatch(now int64, out *Output) {
	if now < w.boundary.next || w.tryEndCatchUp(now, w) {
		return
	}
	if w.open.isLocked {
		w.open.isLocked = false
	} else {
		w.closeBatch(now, out)
	}
	w.advanceBoundary(now, w)
}

// DiscardState implements [Discardable].
func (w *uniqueTumblingTime) DiscardState(now int64) { w.discardTimer(now, w) }

func (w *uniqueTumblingTime) isEmpty() bool {
	return len(w.open.events) == 0 && len(w.emitted) == 0 && !w.open.isLocked
}

func (w *uniqueTumblingTime) Deadline() int64 { return w.getDeadline(w) }

func (w *uniqueTumblingTime) GetBatchInterval() (from, to int64, ok bool) { return w.getInterval(w) }
