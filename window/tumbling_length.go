package window

import "github.com/windowsim/windowsim/window/value"

var tumblingLengthType = Type{
	Name:        "TUMBLING_LENGTH",
	ClassicName: "lengthBatch",
	Signatures:  [][]*Parameter{{countParameter}, {countParameter, currentParameter}},
	GetProperties: func(args *Args) Properties {
		properties := getBatchProperties(args)
		if properties.SiddhiJoin = accumulatingJoin; args.N == 0 {
			properties.SiddhiJoin = SiddhiJoin{ExpiresOnDemand: true}
		}
		properties.UsesCount = true
		properties.ClosesBatchOnNextEvent = args.Current && args.N > 0
		properties.SupportsFold = !args.Current && args.N > 0
		return properties
	},
	New: func(a *Args, s Setup) Window {
		return &tumblingLength{mode: selectBatchMode(a.Current, s.Fold), maxCount: a.N}
	},
}

// tumblingLength closes a batch of maxCount events when it is full or, in streaming mode, when the next event arrives.
type tumblingLength struct {
	clockless
	batchBuffer
	maxCount       int
	hasClosedBatch bool
}

func (w *tumblingLength) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		switch {
		case w.maxCount == 0:
			out.emitAndExpire(e, now, now)
		case w.mode == streamingMode:
			w.closeIfFull(e, now, out)
			w.appendEvent(e, out)
		default:
			w.appendEvent(e, out)
			w.closeIfFull(e, now, out)
		}
		out.EndChunk()
	}
}

func (w *tumblingLength) closeIfFull(arriving *Event, now int64, out *Output) {
	if w.openCount == w.maxCount {
		w.closeBatch(now, Event{Row: w.getResetRow(arriving), Time: now}, out)
		w.hasClosedBatch = true
	}
}

// getResetRow returns the first row that arrived after the event that caused the previous reset.
func (w *tumblingLength) getResetRow(arriving *Event) value.Row {
	switch {
	case w.mode != streamingMode || !w.hasClosedBatch:
		return w.getFirstOpenEvent().Row
	case w.maxCount == 1:
		return arriving.Row
	}
	return w.events.getEvent(1).Row
}
