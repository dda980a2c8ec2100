package window

import "github.com/windowsim/windowsim/window/deviation"

var slidingExternalTimeType = Type{
	Name:        "SLIDING_EXTERNAL_TIME",
	ClassicName: "externalTime",
	Signatures:  [][]*Parameter{{timeParameter, periodParameter}},
	GetProperties: func(args *Args) Properties {
		return Properties{EmitsExpired: true, ExpiresByAge: true, UsesExternalTime: true, Timings: []Timing{getPeriodTiming(args)}}
	},
	ListDeviations: func(*Args, *Context) []*deviation.Deviation {
		return deviationList{deviation.NullCrash, deviation.TimeOverflow}
	},
	New: func(a *Args, s Setup) Window {
		w := &slidingExternalTime{timeIndex: a.Time, period: a.Period, hasElapsed: hasElapsed}
		if s.Variants.Contains(deviation.TimeOverflow) {
			w.hasElapsed = func(span, since, t int64) bool { return since-t+span <= 0 }
		}
		return selectNullCrash(w, s, a.Time, "SLIDING_EXTERNAL_TIME got a null time")
	},
}

// slidingExternalTime retains an event until one arrives whose time attribute is a period later.
// Events expire in arrival order, so a late event waits for the earlier arrivals.
type slidingExternalTime struct {
	clockless
	slidingBuffer
	timeIndex  int
	period     int64
	hasElapsed func(span, since, t int64) bool
}

func (w *slidingExternalTime) Add(_ int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		if e.Row[w.timeIndex].IsNull() {
			continue
		}
		t := e.Row[w.timeIndex].Int()
		for w.events.length > 0 && w.hasElapsed(w.period, w.events.getFront().Row[w.timeIndex].Int(), t) {
			w.events.emitFront(Expired, t, out)
		}
		w.appendEvent(e, out)
	}
}
