package window

import (
	"iter"

	"github.com/windowsim/windowsim/window/value"
)

// Kind is the type of an event. The kinds are bit flags, so a Kind can also be a set.
type Kind uint8

// The kinds of event.
const (
	Current Kind = 1 << iota // the row enters its window and the aggregates
	Expired                  // the row leaves its window
	Reset                    // clears the aggregates; see [Event.IsImplicitReset] for its row

	All = Current | Expired
)

// Event is a row with a timestamp and a kind.
type Event struct {
	Row  value.Row
	Time int64 // milliseconds since the epoch
	ID   int32 // an identifier for the caller's use, which windows preserve
	Kind Kind
}

// IsImplicitReset reports whether e is a reset that Siddhi does not emit. It has no row.
// Any other reset has the row and the timestamp that it has in Siddhi, which only variants read.
func (e *Event) IsImplicitReset() bool { return e.Kind == Reset && e.Row == nil }

// copyFrom copies field by field. Copying the struct just after its fields were written
// causes a store-forwarding stall that costs more than the rest of a window's work.
func (e *Event) copyFrom(from *Event, kind Kind, timestamp int64) {
	e.Row, e.Time, e.ID, e.Kind = from.Row, timestamp, from.ID, kind
}

// Output collects the chunks that a window emits. A cleared and reused Output does not allocate.
type Output struct {
	// Events is all chunks, one after another.
	Events    []Event
	chunkEnds []int
	// Duplicates lists the events that Add has replaced or dropped because of their key.
	Duplicates []Duplicate
	// Infrequent lists the events that a window with [Properties.CountsKeys] has not emitted as current.
	Infrequent []Event
}

// EndChunk ends the current chunk, unless it is empty. The last chunk needs no call.
func (o *Output) EndChunk() {
	if n := len(o.Events); n > 0 && (len(o.chunkEnds) == 0 || o.chunkEnds[len(o.chunkEnds)-1] < n) {
		o.chunkEnds = append(o.chunkEnds, n)
	}
}

// IterateChunks yields the chunks in order.
func (o *Output) IterateChunks() iter.Seq[[]Event] {
	return func(yield func([]Event) bool) {
		for from, i := 0, 0; from < len(o.Events); i++ {
			to := len(o.Events)
			if i < len(o.chunkEnds) {
				to = o.chunkEnds[i]
			}
			if !yield(o.Events[from:to]) {
				return
			}
			from = to
		}
	}
}

// DeleteEvents removes the events for which shouldDelete returns true, and the chunks that become empty.
// It calls shouldDelete once per event, in order.
func (o *Output) DeleteEvents(shouldDelete func(*Event) bool) {
	events, chunkEnds := o.Events, o.chunkEnds
	o.Events, o.chunkEnds = events[:0], chunkEnds[:0]
	for i := range events {
		if !shouldDelete(&events[i]) {
			o.Events = append(o.Events, events[i])
		}
		if len(chunkEnds) > 0 && chunkEnds[0] == i+1 {
			chunkEnds = chunkEnds[1:]
			o.EndChunk()
		}
	}
}

// Clear empties the output and keeps its memory.
func (o *Output) Clear() {
	if len(o.Events) > 1 { // a single event is overwritten by the next one
		clear(o.Events)
	}
	o.Events, o.chunkEnds = o.Events[:0], o.chunkEnds[:0]
	if len(o.Infrequent) > 0 {
		clear(o.Infrequent)
		o.Infrequent = o.Infrequent[:0]
	}
	if len(o.Duplicates) > 0 {
		clear(o.Duplicates)
		o.Duplicates = o.Duplicates[:0]
	}
}

func (o *Output) emitCurrent(e *Event) { o.emitEvent(e, Current, e.Time) }

func (o *Output) emitExpired(e *Event, timestamp int64) { o.emitEvent(e, Expired, timestamp) }

// emitReset emits a reset with the row of source, or an implicit reset if source has none.
func (o *Output) emitReset(source Event) { o.emitEvent(&Event{Row: source.Row}, Reset, source.Time) }

func (o *Output) emitEvent(e *Event, kind Kind, timestamp int64) {
	o.Events = append(o.Events, Event{})
	o.Events[len(o.Events)-1].copyFrom(e, kind, timestamp)
}

// emitAndExpire is the output of a window of length 0 for one event.
func (o *Output) emitAndExpire(e *Event, now, resetTime int64) {
	o.emitCurrent(e)
	o.emitExpired(e, now)
	o.emitReset(Event{Row: e.Row, Time: resetTime})
}
