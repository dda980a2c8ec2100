package operator

import (
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// ProcessChunk applies the events of the operand's stream to all operands that read it.
// No row is delivered before the end of the chunk.
func (s *operandState) ProcessChunk(chunk []window.Event) {
	o, r := s.operator, s.operator.runtime
	o.completedMatches = o.completedMatches[:0] // an exception can leave some behind
	if len(s.streamSlots) > 1 {
		rows := r.acquireBuffer()
		o.collectRows(s.streamSlots, chunk, rows)
		for outputChunk := range rows.IterateChunks() {
			o.query.deferredOutput.next.ProcessChunk(outputChunk)
		}
		r.releaseBuffer(rows)
		return
	}
	for i := 0; i < len(chunk) && !r.IsStopped(); i++ {
		o.prepareForEvent(s.streamSlots, chunk[i].Time)
		o.testPendingMatches(s, &chunk[i])
		o.finishEventTrace(s.Index, &chunk[i])
	}
	o.selectCompletedMatches()
}

// collectRows appends one chunk to rows for each event and operand for which the rate limiter releases rows.
func (o *patternOperator) collectRows(streamSlots []int, chunk []window.Event, rows *buffer) {
	output := o.query.deferredOutput
	output.rows = rows
	defer func() {
		if output.rows = nil; o.lostRows != nil {
			o.lostRows.overwriteRepeatedRows(rows)
			o.lostRows.deleteLostRows(rows, &o.matchPool)
		}
	}()
	for i := 0; i < len(chunk) && !o.runtime.IsStopped(); i++ {
		o.prepareForEvent(streamSlots, chunk[i].Time)
		for _, slot := range streamSlots {
			if o.testPendingMatches(&o.states[slot], &chunk[i]); len(o.completedMatches) > 0 {
				o.selectCompletedMatches()
				if rows.EndChunk(); o.lostRows != nil {
					o.lostRows.endChunk()
				}
			}
		}
		o.finishEventTrace(streamSlots[0], &chunk[i])
	}
}

func (o *patternOperator) completeMatch(m *match) {
	if o.isRepeatedCompletion(m) {
		return
	}
	m.isCompleted, m.pinCount, o.completedMatches = true, m.pinCount+1, append(o.completedMatches, m)
	o.recordCompletionTime()
}

// selectCompletedMatches passes each completed match to the select stage, as a chunk of its own.
func (o *patternOperator) selectCompletedMatches() {
	matches := o.completedMatches
	if len(matches) == 0 {
		return
	}
	o.completedMatches = nil // a cycle of queries can re-enter the pattern
	for _, m := range matches {
		if !o.runtime.IsStopped() {
			o.selectMatch(m)
		}
		if o.lostRows != nil && o.query.Rate == nil && len(o.query.GroupBy) == 0 {
			o.lostRows.linkRow(m, o.query.deferredOutput.rows)
		}
		m.pinCount--
		o.releaseMatch(m)
	}
	o.completedMatches = matches[:0]
}

func (o *patternOperator) selectMatch(m *match) {
	r := o.runtime
	input, output := r.acquireBuffer(), r.acquireBuffer()
	event := window.Event{Row: input.allocateRow(len(o.filterRow)), Time: m.getEventTime(), Kind: window.Current}
	if o.fillSelectedRow(event.Row, m); m.isExpired {
		event.Kind = window.Expired
	}
	if r.isTracing() {
		event.ID = r.newEventID()
		o.recordMatch(trace.Record{Kind: trace.MatchCompleted, Event: event}, len(o.operands)-1, m)
	}
	input.Events = append(input.Events, event)
	o.selectRows(input.Events, output)
	r.forwardBuffer(output, o.next)
	r.releaseBuffer(input)
}
