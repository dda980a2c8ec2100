package window

import (
	"iter"
	"math"

	"github.com/windowsim/windowsim/window/deviation"
)

var delayType = Type{
	Name:        "DELAY",
	ClassicName: "delay",
	Signatures:  [][]*Parameter{{periodParameter}},
	GetProperties: func(args *Args) Properties {
		return Properties{
			DefersCurrent: true, JoinsPendingEvents: true, UsesClock: true, Timings: []Timing{getPeriodTiming(args)},
			Deviations: []*deviation.Deviation{deviation.DelayHang},
		}
	},
	ListDeviations: listLateTimerDeviations,
	New: func(a *Args, s Setup) Window {
		var w Window = &delayWindow{period: a.Period}
		if s.Variants.Contains(deviation.LateTimer) {
			w = addLateTimer(&flushingDelay{period: a.Period}, a, s, true)
		}
		if s.Variants.Contains(deviation.DelayHang) {
			w = &hangingDelay{Window: w, period: a.Period, maxTimestamp: math.MinInt64}
		}
		return w
	},
}

// delayWindow emits an event when its timestamp is one period old. No event expires.
type delayWindow struct {
	pending eventQueue
	period  int64
}

func (w *delayWindow) Add(_ int64, chunk []Event, _ *Output) {
	for i := range chunk {
		w.pending.pushEvent(&chunk[i])
	}
}

func (w *delayWindow) Tick(now int64, out *Output) {
	w.emitDueEvents(now, out)
	w.pending.releaseIfEmpty()
}

func (w *delayWindow) emitDueEvents(now int64, out *Output) {
	w.pending.emitDueEvents(Current, w.period, now, out)
}

func (w *delayWindow) Deadline() int64 { return w.pending.getFrontDeadline(w.period) }

func (w *delayWindow) IterateRetainedEvents() iter.Seq[Event] { return w.pending.iterateEvents(0) }
