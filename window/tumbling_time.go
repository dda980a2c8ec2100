package window

var tumblingTimeType = Type{
	Name:        "TUMBLING_TIME",
	ClassicName: "timeBatch",
	Signatures: [][]*Parameter{
		{periodParameter},
		{periodParameter, startParameter},
		{periodParameter, currentParameter},
		{periodParameter, startParameter, currentParameter},
	},
	GetProperties: func(args *Args) Properties {
		properties := getBatchProperties(args)
		properties.SiddhiJoin = accumulatingJoin
		properties.UsesClock, properties.SupportsFold = true, !args.Current
		properties.Timings = []Timing{getPeriodTiming(args)}
		return properties
	},
	ListDeviations: listTimeBatchDeviations,
	New: func(a *Args, s Setup) Window {
		if variant := newDeviatingTimeBatch(a, s); variant != nil {
			return variant
		}
		return &tumblingTime{
			mode:      selectBatchMode(a.Current, s.Fold),
			period:    a.Period,
			origin:    a.Start,
			hasOrigin: a.HasStart,
			deadline:  Never,
		}
	},
}

// tumblingTime closes a batch at every origin + k*period on the clock.
type tumblingTime struct {
	batchBuffer
	period    int64
	origin    int64
	hasOrigin bool
	// deadline is the next boundary, or Never while the window is empty: idle time costs nothing.
	deadline int64
}

func (w *tumblingTime) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		w.appendEvent(&chunk[i], out)
	}
	if w.deadline == Never && w.openCount > 0 {
		w.scheduleFirstBoundary(now)
	}
}

func (w *tumblingTime) scheduleFirstBoundary(now int64) {
	if !w.hasOrigin {
		w.origin, w.hasOrigin = now, true
	}
	w.deadline = GetNextBoundary(now, w.origin, w.period)
}

func (w *tumblingTime) Tick(now int64, out *Output) {
	w.closeBatch(now, w.getFirstOpenEvent(), out)
	if w.events.length > 0 {
		w.deadline = AddDuration(w.deadline, w.period)
		return
	}
	w.deadline = Never
	w.events.releaseIfEmpty()
}

func (w *tumblingTime) Deadline() int64 { return w.deadline }

func (w *tumblingTime) GetBatchInterval() (from, to int64, ok bool) {
	return addSaturating(w.deadline, -w.period), w.deadline, w.deadline != Never
}
