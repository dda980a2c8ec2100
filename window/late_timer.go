package window

import (
	"math"

	"github.com/windowsim/windowsim/window/deviation"
)

func listLateTimerDeviations(_ *Args, context *Context) []*deviation.Deviation {
	return deviationList{}.appendIf(context.ReceivesOldTimestamps, deviation.LateTimer)
}

// lateTimerWindow is the variant of [deviation.LateTimer], for a window that acts when a timestamp is one period old.
// Siddhi requests a timer when an event arrives, and serves the requests in FIFO order.
type lateTimerWindow struct {
	Window
	period int64
	// timers holds the timestamps that requested a timer. It omits those that would fire together with an earlier request.
	timers eventQueue
	// requestsOnlyIfNewer is true if only a timestamp above maxTimestamp requests a timer.
	requestsOnlyIfNewer bool
	maxTimestamp        int64
	// discardsEmptyState is true if an empty window forgets maxTimestamp.
	discardsEmptyState bool
}

// addLateTimer wraps w if setup selects the variant.
func addLateTimer(w Window, args *Args, setup Setup, requestsOnlyIfNewer bool) Window {
	if !setup.Variants.Contains(deviation.LateTimer) {
		return w
	}
	return &lateTimerWindow{
		Window: w, period: args.Period, requestsOnlyIfNewer: requestsOnlyIfNewer, maxTimestamp: math.MinInt64,
		discardsEmptyState: setup.Context.DiscardsEmptyState,
	}
}

func (w *lateTimerWindow) Add(now int64, chunk []Event, out *Output) {
	w.Window.Add(now, chunk, out)
	for i := range chunk {
		timestamp := chunk[i].Time
		if w.requestsOnlyIfNewer && timestamp <= w.maxTimestamp {
			continue
		}
		w.maxTimestamp = timestamp
		if w.timers.length == 0 || w.timers.getEvent(w.timers.length-1).Time < timestamp {
			w.timers.pushEvent(&Event{Time: timestamp})
		}
	}
}

func (w *lateTimerWindow) Tick(now int64, out *Output) {
	w.timers.dropDueEvents(w.period, now)
	w.timers.releaseIfEmpty()
	w.Window.Tick(now, out)
	if w.discardsEmptyState && w.Window.Deadline() == Never {
		w.maxTimestamp = math.MinInt64
	}
}

func (w *lateTimerWindow) Deadline() int64 { return w.timers.getFrontDeadline(w.period) }

// flushingDelay is DELAY under [deviation.LateTimer]: each arriving event also emits the queued events that are due.
type flushingDelay struct{ delayWindow }

func (w *flushingDelay) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		w.emitDueEvents(now, out)
		w.pending.pushEvent(&chunk[i])
	}
}
