package window

import (
	"iter"
	"unsafe"
	"weak"
)

// maxIdleCapacity is the largest capacity that an empty window keeps. It avoids an allocation
// per event at low rates, and is small enough for a million partition keys.
const maxIdleCapacity = 16

// eventQueue is a FIFO ring buffer. The zero value is empty and holds no memory.
type eventQueue struct {
	ring   []Event // its length is 0 or a power of two
	head   int
	length int
	// releasedRing points weakly to the ring that releaseIfEmpty dropped. The next push reuses it
	// unless it has been collected, so a busy window keeps its ring and an idle one does not.
	releasedRing     weak.Pointer[Event]
	releasedCapacity int
}

// getEvent returns the event at index i, where index 0 is the oldest event.
func (q *eventQueue) getEvent(i int) *Event { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

func (q *eventQueue) getFront() *Event { return &q.ring[q.head] }

func (q *eventQueue) pushEvent(e *Event) {
	if q.length == len(q.ring) {
		q.growRing()
	}
	q.getEvent(q.length).copyFrom(e, Current, e.Time)
	q.length++
}

func (q *eventQueue) growRing() {
	if start := q.releasedRing.Value(); start != nil {
		*q = eventQueue{ring: unsafe.Slice(start, q.releasedCapacity)}
		return
	}
	ring := make([]Event, max(1, 2*len(q.ring)))
	moved := copy(ring, q.ring[q.head:])
	copy(ring[moved:], q.ring[:q.head])
	q.ring, q.head = ring, 0
}

func (q *eventQueue) dropFront() {
	q.getFront().Row = nil
	q.head = (q.head + 1) & (len(q.ring) - 1)
	q.length--
}

// emitFront moves the oldest event to out.
func (q *eventQueue) emitFront(kind Kind, timestamp int64, out *Output) {
	out.emitEvent(q.getFront(), kind, timestamp)
	q.dropFront()
}

// releaseIfEmpty drops the ring of an empty queue if it exceeds maxIdleCapacity.
func (q *eventQueue) releaseIfEmpty() {
	if q.length == 0 && len(q.ring) > maxIdleCapacity {
		*q = eventQueue{releasedRing: weak.Make(&q.ring[0]), releasedCapacity: len(q.ring)}
	}
}

// isFrontDue reports whether the oldest event's timestamp lies a period or more before now.
func (q *eventQueue) isFrontDue(period, now int64) bool {
	return q.length > 0 && hasElapsed(period, q.getFront().Time, now)
}

// emitDueEvents moves each due event to out, with the timestamp now.
func (q *eventQueue) emitDueEvents(kind Kind, period, now int64, out *Output) {
	for q.isFrontDue(period, now) {
		q.emitFront(kind, now, out)
	}
}

func (q *eventQueue) dropDueEvents(period, now int64) {
	for q.isFrontDue(period, now) {
		q.dropFront()
	}
}

// getFrontDeadline returns the first instant at which isFrontDue is true.
func (q *eventQueue) getFrontDeadline(period int64) int64 {
	if q.length == 0 {
		return Never
	}
	return AddDuration(q.getFront().Time, period)
}

// iterateEvents implements [Window.IterateRetainedEvents]. The first emittedCount events have been emitted as current.
func (q *eventQueue) iterateEvents(emittedCount int) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for i := range q.length {
			e := *q.getEvent(i)
			if i < emittedCount {
				e.Kind = Expired
			}
			if !yield(e) {
				return
			}
		}
	}
}
