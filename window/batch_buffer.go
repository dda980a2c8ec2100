package window

import "iter"

// batchMode determines when a tumbling window emits its events.
type batchMode uint8

const (
	deferredMode  batchMode = iota // current when their batch closes, expired when the next one does
	streamingMode                  // current on arrival, expired when their batch closes
	foldMode                       // current on arrival, and then forgotten: see [Setup.Fold]
)

func selectBatchMode(current, fold bool) batchMode {
	switch {
	case current:
		return streamingMode
	case fold:
		return foldMode
	default:
		return deferredMode
	}
}

// batchBuffer is the state that all tumbling windows share. They differ only in when they close a batch.
type batchBuffer struct {
	mode batchMode
	// openCount counts the events of the open batch.
	openCount int
	// events holds the previous batch until it expires, followed by the open batch.
	events eventQueue
	// emittedCount is the number of events, from the front, that have been emitted as current.
	emittedCount int
}

// appendEvent adds an event to the open batch.
func (b *batchBuffer) appendEvent(e *Event, out *Output) {
	b.openCount++
	if b.mode != foldMode {
		b.events.pushEvent(e)
	}
	if b.mode == streamingMode {
		b.emittedCount++
	}
	if b.mode != deferredMode {
		out.emitCurrent(e)
	}
}

// getFirstOpenEvent returns the first event of the open batch, or the zero Event if none is retained.
func (b *batchBuffer) getFirstOpenEvent() Event {
	if b.openCount == 0 || b.mode == foldMode {
		return Event{}
	}
	return *b.events.getEvent(b.events.length - b.openCount)
}

// closeBatch ends the open batch, but not the output chunk. Expired events get the given timestamp.
// The reset gets the row and the timestamp of resetSource.
func (b *batchBuffer) closeBatch(timestamp int64, resetSource Event, out *Output) {
	if b.mode == deferredMode {
		b.emitOpenBatch(timestamp, resetSource, out)
	} else {
		b.expireEmitted(0, timestamp, out)
		b.resetIfOpen(resetSource, out)
	}
	b.openCount = 0
}

// emitOpenBatch expires the previously emitted events and emits the open batch, which stays open.
func (b *batchBuffer) emitOpenBatch(timestamp int64, resetSource Event, out *Output) {
	b.expireEmitted(b.openCount, timestamp, out)
	b.resetIfOpen(resetSource, out)
	for i := range b.events.length {
		out.emitCurrent(b.events.getEvent(i))
	}
	b.emittedCount = b.events.length
}

// expireEmitted expires all emitted events, and retains only the newest retainCount events.
func (b *batchBuffer) expireEmitted(retainCount int, timestamp int64, out *Output) {
	for i := range b.emittedCount {
		out.emitExpired(b.events.getEvent(i), timestamp)
	}
	b.emittedCount = 0
	for b.events.length > retainCount {
		b.events.dropFront()
	}
}

func (b *batchBuffer) resetIfOpen(source Event, out *Output) {
	if b.openCount > 0 {
		out.emitReset(source)
	}
}

func (b *batchBuffer) IterateRetainedEvents() iter.Seq[Event] {
	return b.events.iterateEvents(b.emittedCount)
}
