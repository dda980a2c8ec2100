package window

var slidingTimeType = Type{
	Name:        "SLIDING_TIME",
	ClassicName: "time",
	Signatures:  [][]*Parameter{{periodParameter}},
	GetProperties: func(args *Args) Properties {
		return Properties{EmitsExpired: true, ExpiresByAge: true, UsesClock: true, Timings: []Timing{getPeriodTiming(args)}}
	},
	ListDeviations: listLateTimerDeviations,
	New:            func(a *Args, s Setup) Window { return addLateTimer(&slidingTime{period: a.Period}, a, s, true) },
}

// slidingTime retains an event until its timestamp is one period old.
type slidingTime struct {
	slidingBuffer
	period int64
}

func (w *slidingTime) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		w.expireDueEvents(now, out)
		w.appendEvent(e, out)
	}
}

func (w *slidingTime) Tick(now int64, out *Output) {
	w.expireDueEvents(now, out)
	w.events.releaseIfEmpty()
}

func (w *slidingTime) expireDueEvents(now int64, out *Output) {
	w.events.emitDueEvents(Expired, w.period, now, out)
}

func (w *slidingTime) Deadline() int64 { return w.events.getFrontDeadline(w.period) }
