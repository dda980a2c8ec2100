package operator

import (
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// stampEvent makes event the current event of a row with the given timestamp. All sent rows pass through it.
func stampEvent(event *window.Event, row value.Row, timestamp int64) {
	event.Row, event.Time = row, timestamp
}

// getSentEvents returns a reused chunk of eventCount current events.
func (r *Runtime) getSentEvents(eventCount int) []window.Event {
	if eventCount > len(r.sentEvents) {
		r.sentEvents = slices.Repeat([]window.Event{{Kind: window.Current}}, eventCount)
	}
	return r.sentEvents[:eventCount]
}

// CanSkipTo reports whether the clock can be set to instant without firing a timer.
func (r *Runtime) CanSkipTo(instant int64) bool {
	return instant >= r.Env.Now && instant < r.Timers.NextDeadline && instant <= window.MaxInstant && r.playback == nil
}

// SendChunk sets the clock to arrivalTime and delivers rows, stamped with timestamp, as one chunk. Earlier timers must have fired.
func (s *Stream) SendChunk(arrivalTime, timestamp int64, rows []value.Row) {
	r := s.runtime
	if !r.countEvents(len(rows)) || len(rows) == 0 {
		return
	}
	if timestamp != arrivalTime && r.config.StampsOnArrival {
		r.Stop(fmt.Errorf("StampsOnArrival is set, but a row that arrives at %d has the timestamp %d", arrivalTime, timestamp))
		return
	}
	if r.playback == nil {
		r.Env.Now = arrivalTime
	} else {
		r.playback.receiveTimestamp(timestamp)
	}
	chunk := r.getSentEvents(len(rows))
	for i, row := range rows {
		if len(row) != len(s.Attributes) {
			r.Stop(fmt.Errorf("%s has %d attributes, got a row of %d", s.Name, len(s.Attributes), len(row)))
			return
		}
		stampEvent(&chunk[i], row, timestamp)
	}
	if r.isTracing() {
		r.recordSentEvents(s.Stream, chunk)
	}
	s.receiveChunk(chunk, false)
	if s.inputBuffer.isEnabled {
		s.startBuffering()
	}
	if r.Timers.NextDeadline <= arrivalTime {
		r.FireTimersThrough(arrivalTime)
	}
}
