package window

var tumblingType = Type{
	Name:        "TUMBLING",
	ClassicName: "batch",
	Signatures:  [][]*Parameter{{}, {countParameter}},
	GetProperties: func(args *Args) Properties {
		properties := getBatchProperties(args)
		properties.SiddhiJoin = SiddhiJoin{
			OmitsResets: true, ExpiresOnDemand: true, ContentWithoutExpiry: EmptyContent, KeepsSearchedTimestamps: true,
		}
		properties.UsesCount, properties.LosesBatchOnEmptyChunk = args.N > 0, true
		return properties
	},
	ListDeviations: listTumblingDeviations,
	New:            newTumbling,
}

// tumbling makes a batch of each arriving chunk or, if maxCount is positive, of each maxCount events of it.
type tumbling struct {
	clockless
	batchBuffer
	maxCount int
}

func (w *tumbling) Add(now int64, chunk []Event, out *Output) {
	if len(chunk) == 0 {
		w.discardPreviousBatch()
	}
	for i := range chunk {
		e := &chunk[i]
		w.appendEvent(e, out)
		if w.openCount == w.maxCount || i == len(chunk)-1 {
			w.closeBatch(now, w.getResetSource(), out)
			out.EndChunk()
		}
	}
}

// getResetSource returns the first event of the previous batch. The first batch has an implicit reset.
func (w *tumbling) getResetSource() Event {
	if w.emittedCount == 0 {
		return Event{}
	}
	return *w.events.getFront()
}
