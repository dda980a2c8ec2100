package window

var slidingTimeLengthType = Type{
	Name:        "SLIDING_TIME_LENGTH",
	ClassicName: "timeLength",
	Signatures:  [][]*Parameter{{periodParameter, newCountParameter(1)}},
	GetProperties: func(args *Args) Properties {
		return Properties{EmitsExpired: true, ExpiresByAge: true, UsesClock: true, UsesCount: true, Timings: []Timing{getPeriodTiming(args)}}
	},
	ListDeviations: listLateTimerDeviations,
	New: func(a *Args, s Setup) Window {
		return addLateTimer(&slidingTimeLength{period: a.Period, maxCount: a.N}, a, s, false)
	},
}

// slidingTimeLength is a slidingTime that retains at most maxCount events.
type slidingTimeLength struct {
	slidingTime
	maxCount int
}

func (w *slidingTimeLength) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		w.expireDueEvents(now, out)
		w.expireIfFull(w.maxCount, now, out)
		w.appendEvent(e, out)
	}
}
