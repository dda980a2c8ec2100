package window

import (
	"iter"
	"math"
	"slices"

	"github.com/windowsim/windowsim/window/value"
)

var (
	startAttributeParameter = newAttributeParameter("start", value.Long, func(args *Args, index int) {
		args.StartAttribute, args.HasStartAttribute = index, true
	})
	timeoutParameter = newDurationParameter("timeout", 0, func(args *Args, millis int64) { args.Timeout = millis })
	replaceParameter = newFlagParameter("replace", func(args *Args, flag bool) { args.Replace = flag })
)

var tumblingExternalTimeType = Type{
	Name:        "TUMBLING_EXTERNAL_TIME",
	ClassicName: "externalTimeBatch",
	Signatures: [][]*Parameter{
		{timeParameter, periodParameter},
		{timeParameter, periodParameter, startParameter},
		{timeParameter, periodParameter, startAttributeParameter},
		{timeParameter, periodParameter, startParameter, timeoutParameter},
		{timeParameter, periodParameter, startAttributeParameter, timeoutParameter},
		{timeParameter, periodParameter, startParameter, timeoutParameter, replaceParameter},
		{timeParameter, periodParameter, startAttributeParameter, timeoutParameter, replaceParameter},
	},
	GetProperties: func(args *Args) Properties {
		properties := getBatchProperties(args)
		properties.SiddhiJoin.ExpiresOnDemand = true
		properties.UsesExternalTime, properties.ClosesBatchOnNextEvent = true, true
		properties.Timings = []Timing{getPeriodTiming(args)}
		if args.Timeout > 0 { // a timeout emits the open batch, and expires what it emitted before
			properties.UsesClock, properties.RepeatsExpired = true, true
			properties.Timings = append(properties.Timings, Timing{Millis: args.Timeout})
		}
		properties.SupportsFold = args.Timeout == 0
		return properties
	},
	ListDeviations: listExternalBatchDeviations,
	New:            func(a *Args, s Setup) Window { return newTumblingExternalTime(a, s, nil) },
}

func newTumblingExternalTime(args *Args, setup Setup, unique *uniqueExternalBatch) Window {
	mode := selectBatchMode(false, setup.Fold && args.Timeout == 0)
	w := tumblingExternalTime{mode: mode, unique: unique, args: args, watermark: math.MinInt64, deadline: Never}
	if !setup.Variants.IsEmpty() || setup.TimerClock != nil {
		return newDeviatingExternalBatch(w, setup)
	}
	return &w
}

// tumblingExternalTime closes a batch when an event's own time attribute reaches the batch's end.
// From the first event on, a batch is always open.
type tumblingExternalTime struct {
	batchBuffer
	// unique is set in unique:TUMBLING_EXTERNAL_TIME. It holds the events, and batchBuffer only counts them.
	unique    *uniqueExternalBatch
	args      *Args
	origin    int64
	watermark int64 // the maximum event time so far
	// The open batch ends at firstEventTime + millisToEnd, which can overflow int64.
	firstEventTime, millisToEnd int64
	// openedAt is clock time. deadline is Never while a timeout would emit no new event.
	openedAt, deadline int64
	// resetRow is the first row that arrived after a batch was last emitted for the first time.
	resetRow value.Row
}

func (w *tumblingExternalTime) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		if e.Row[w.args.Time].IsNull() {
			continue
		}
		switch t := e.Row[w.args.Time].Int(); {
		case w.openCount == 0:
			w.origin, w.watermark = w.chooseOrigin(e.Row), t
			w.openBatch(t, now)
		case w.closeIfEnded(t, out):
			w.openBatch(t, now)
		}
		w.appendToBatch(e, now, out)
	}
}

// closeIfEnded advances the watermark, and closes the open batch if eventTime has reached its end.
func (w *tumblingExternalTime) closeIfEnded(eventTime int64, out *Output) (hasEnded bool) {
	w.watermark = max(w.watermark, eventTime)
	if hasEnded = hasElapsed(w.millisToEnd, w.firstEventTime, eventTime); hasEnded {
		w.closeUnlessEmitted(out)
	}
	return hasEnded
}

// openBatch opens the batch that contains eventTime.
func (w *tumblingExternalTime) openBatch(eventTime, now int64) {
	w.firstEventTime, w.millisToEnd = eventTime, getMillisToBoundary(eventTime, w.origin, w.args.Period)
	w.openedAt, w.deadline = now, Never
}

func (w *tumblingExternalTime) getBatchEnd() int64 {
	return addSaturating(w.firstEventTime, w.millisToEnd)
}

func (w *tumblingExternalTime) appendToBatch(e *Event, now int64, out *Output) {
	if w.resetRow == nil && w.mode != foldMode {
		w.resetRow = e.Row
	}
	if w.args.Replace {
		e = &Event{Row: slices.Clone(e.Row), Time: e.Time, ID: e.ID}
		e.Row[w.args.Time] = value.OfLong(w.getBatchEnd())
	}
	if w.unique == nil {
		w.appendEvent(e, out)
	} else {
		w.openCount++
		w.unique.insertEvent(e, w.resetRow, out)
	}
	if w.args.Timeout > 0 && w.deadline == Never {
		w.deadline = GetNextBoundary(now, w.openedAt, w.args.Timeout)
	}
}

func (w *tumblingExternalTime) chooseOrigin(first value.Row) int64 {
	switch a := w.args; {
	case a.HasStartAttribute && !first[a.StartAttribute].IsNull():
		return first[a.StartAttribute].Int()
	case a.HasStart && !a.HasStartAttribute:
		return a.Start
	default:
		return first[a.Time].Int()
	}
}

func (w *tumblingExternalTime) closeUnlessEmitted(out *Output) {
	switch {
	case w.unique != nil:
		w.unique.emitBatch(w.takeResetSource(), false, out)
	case w.mode != deferredMode || w.hasPendingEvents():
		w.closeBatch(w.watermark, w.takeResetSource(), out)
		out.EndChunk()
	}
	w.openCount = 0
}

// hasPendingEvents reports whether the open batch has an event that has not been emitted.
func (w *tumblingExternalTime) hasPendingEvents() bool {
	return w.emittedCount < w.events.length || w.unique != nil && len(w.unique.pending.events) > 0
}

// takeResetSource returns the source of the next reset. It keeps resetRow if a timeout has emitted part of the open batch.
func (w *tumblingExternalTime) takeResetSource() Event {
	source := Event{Row: w.resetRow, Time: w.watermark}
	hasTimedOut := w.emittedCount > w.events.length-w.openCount
	if w.unique != nil {
		hasTimedOut = w.unique.hasTimedOut
	}
	if !hasTimedOut {
		w.resetRow = nil
	}
	return source
}

func (w *tumblingExternalTime) Tick(_ int64, out *Output) {
	if w.unique == nil {
		w.emitOpenBatch(w.watermark, w.takeResetSource(), out)
	} else {
		w.unique.emitBatch(w.takeResetSource(), true, out)
	}
	w.deadline = Never
}

func (w *tumblingExternalTime) IterateRetainedEvents() iter.Seq[Event] {
	if w.unique != nil {
		return w.unique.iterateEvents()
	}
	return w.batchBuffer.IterateRetainedEvents()
}

func (w *tumblingExternalTime) Deadline() int64 { return w.deadline }

func (w *tumblingExternalTime) GetBatchInterval() (from, to int64, ok bool) {
	return addSaturating(w.firstEventTime, w.millisToEnd-w.args.Period), w.getBatchEnd(), w.openCount > 0
}
