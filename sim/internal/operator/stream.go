package operator

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
)

// Stream is the operator of a stream, table or named window.
type Stream struct {
	*plan.Stream
	runtime   *Runtime
	isWatched bool
	readers   []Operator

	window      *windowOperator      // set for a named window
	table       *table               // set for a table
	aggregation *aggregationOperator // set for an incremental aggregation

	inputBuffer inputBuffer
	// receivesDeferredRows and hasStolenRows are set only under the Siddhi semantics.
	receivesDeferredRows, hasStolenRows bool
	// lastWriter is the query that most recently wrote to the stream.
	lastWriter *compiledQuery
}

// ProcessChunk receives current events that the app has created.
func (s *Stream) ProcessChunk(chunk []window.Event) { s.receiveChunk(chunk, true) }

// receiveChunk receives current events. isEmitted is false for sent events, which are not reported as output.
func (s *Stream) receiveChunk(chunk []window.Event, isEmitted bool) {
	switch {
	case s.window != nil:
		s.runtime.fireDueTimers(s.window)
		s.window.ProcessChunk(chunk)
	case s.table != nil:
		for _, event := range chunk {
			s.table.insertEvent(event, isEmitted)
		}
	default:
		s.flushInputBuffer()
		if isEmitted {
			s.reportRows(chunk...)
		}
		s.forwardToReaders(chunk)
	}
}

// reportRows passes the rows to Config.Emit if the stream is watched.
func (s *Stream) reportRows(chunk ...window.Event) {
	if !s.isWatched {
		return
	}
	for _, event := range chunk {
		if s.runtime.IsStopped() {
			return
		}
		s.runtime.config.Emit(s.runtime.GetInstant(), s.Stream, event.Row)
	}
}

func (s *Stream) forwardToReaders(chunk []window.Event) {
	s.runtime.forwardToAll(s.readers, chunk)
}

func (r *Runtime) forwardToAll(readers []Operator, chunk []window.Event) {
	for _, reader := range readers {
		if r.IsStopped() {
			return
		}
		reader.ProcessChunk(chunk)
	}
}

// namedWindowOutput forwards the events of a named window whose kinds its OUTPUT clause lists.
type namedWindowOutput Stream

func (o *namedWindowOutput) ProcessChunk(chunk []window.Event) {
	stream := (*Stream)(o)
	output := o.runtime.acquireBuffer()
	for _, event := range chunk {
		if event.Kind&o.OutputKinds != 0 {
			output.Events = append(output.Events, event)
		}
	}
	if len(output.Events) > 0 {
		stream.reportRows(output.Events...)
		stream.forwardToReaders(output.Events)
	}
	o.runtime.releaseBuffer(output)
}
