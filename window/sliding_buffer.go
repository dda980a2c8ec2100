package window

import (
	"iter"
	"math"
)

// slidingBuffer is the state that all sliding windows share: a queue of events that have been emitted as current.
type slidingBuffer struct{ events eventQueue }

func (s *slidingBuffer) appendEvent(e *Event, out *Output) {
	s.events.pushEvent(e)
	out.emitCurrent(e)
}

// expireIfFull expires the oldest event if the queue has n events.
func (s *slidingBuffer) expireIfFull(n int, now int64, out *Output) {
	if s.events.length == n {
		s.events.emitFront(Expired, now, out)
	}
}

func (s *slidingBuffer) IterateRetainedEvents() iter.Seq[Event] {
	return s.events.iterateEvents(math.MaxInt)
}
