package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// inputBufferSize is small enough for the rows to stay in the first-level cache.
const inputBufferSize = 128

// inputBuffer collects sent rows into larger chunks. While every reader of a stream folds into a batch
// that only its timer closes, a sent row has no visible effect until a timer fires, so its delivery can wait.
type inputBuffer struct {
	// foldTimers holds the timer of each reader that can receive its rows late.
	foldTimers []*scheduler.Timer
	// isEnabled is true if all readers have a fold timer.
	isEnabled  bool
	isActive   bool
	events     []window.Event
	eventCount int
}

func (s *Stream) enableInputBuffer() {
	s.inputBuffer.isEnabled = len(s.readers) > 0 && len(s.inputBuffer.foldTimers) == len(s.readers) && !s.hasStolenRows
}

// startBuffering activates the buffer if every reader has an open batch.
func (s *Stream) startBuffering() {
	b := &s.inputBuffer
	isUnset := func(timer *scheduler.Timer) bool { return !timer.IsSet() }
	if !b.isActive && !slices.ContainsFunc(b.foldTimers, isUnset) {
		b.isActive = true
		s.runtime.bufferingStreams = append(s.runtime.bufferingStreams, s)
	}
}

// stopBuffering delivers all buffered rows. It must precede the firing of a timer.
func (r *Runtime) stopBuffering() {
	for _, stream := range r.bufferingStreams {
		stream.flushInputBuffer()
		stream.inputBuffer.isActive = false
	}
	r.bufferingStreams = r.bufferingStreams[:0]
}

// TryBufferRow sets the clock to arrivalTime and copies row into the buffer.
// It returns false, and does nothing, if the row needs [Stream.SendChunk].
func (s *Stream) TryBufferRow(arrivalTime int64, row value.Row) bool {
	r, b := s.runtime, &s.inputBuffer
	if !b.isActive || !r.CanSkipTo(arrivalTime) || len(row) != len(s.Attributes) || r.remainingEvents == 0 || r.IsStopped() {
		return false
	}
	r.Env.Now = arrivalTime
	r.remainingEvents--
	if b.eventCount == len(b.events) {
		b.events = append(b.events, window.Event{Row: make(value.Row, len(row)), Kind: window.Current})
	}
	event := &b.events[b.eventCount]
	stampEvent(event, event.Row, arrivalTime)
	for i, stored := 0, event.Row[:len(row)]; i < len(row); i++ { // copy would call the garbage collector's bulk barrier
		stored[i] = row[i]
	}
	if b.eventCount++; b.eventCount == inputBufferSize {
		s.flushInputBuffer()
	}
	return true
}

// TrySendBufferableRows delivers, as one chunk and without copying, the rows of batch from index start
// that [Stream.TryBufferRow] would accept. It returns their number.
func (s *Stream) TrySendBufferableRows(batch *input.RowBatch, start int) (rowCount int) {
	r := s.runtime
	if !s.inputBuffer.isActive || !r.CanSkipTo(batch.Times[start]) {
		return 0
	}
	s.flushInputBuffer()
	times := batch.Times[start:]
	chunk := r.getSentEvents(int(min(int64(len(times)), inputBufferSize, r.remainingEvents)))
	width, values := len(s.Attributes), batch.Values[start*len(s.Attributes):]
	now, lastInstant := r.Env.Now, min(r.Timers.NextDeadline-1, window.MaxInstant)
	for ; rowCount < len(chunk) && times[rowCount] >= now && times[rowCount] <= lastInstant; rowCount++ {
		now = times[rowCount]
		stampEvent(&chunk[rowCount], values[rowCount*width:][:width], now)
	}
	if len(batch.Timestamps) > 0 {
		for i, timestamp := range batch.Timestamps[start:][:rowCount] {
			chunk[i].Time = timestamp
		}
	}
	r.Env.Now, r.remainingEvents = now, r.remainingEvents-int64(rowCount)
	s.forwardToReaders(chunk[:rowCount])
	return rowCount
}

func (s *Stream) flushInputBuffer() {
	if b := &s.inputBuffer; b.eventCount > 0 {
		chunk := b.events[:b.eventCount]
		b.eventCount = 0
		s.forwardToReaders(chunk)
	}
}
