package operator

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

func (r *Runtime) isTracing() bool { return r.config.Tracer != nil }

func (r *Runtime) newEventID() int32 {
	r.lastEventID++
	return r.lastEventID
}

// recordTrace passes record to the tracer. The caller checks isTracing first, so that an untraced run builds no record.
func (r *Runtime) recordTrace(record trace.Record, parentIDs ...int32) {
	if r.IsStopped() {
		return
	}
	record.At, record.Env, record.ParentIDs = r.GetInstant(), &r.Env, r.record.ParentIDs[:0]
	record.ParentIDs = append(record.ParentIDs, parentIDs...)
	r.record = record
	r.config.Tracer.RecordTrace(&r.record)
}

func (r *Runtime) recordEachEvent(record trace.Record, events []window.Event) {
	for _, record.Event = range events {
		r.recordTrace(record)
	}
}

func (r *Runtime) recordSentEvents(stream *plan.Stream, events []window.Event) {
	for i := range events {
		events[i].ID = r.newEventID()
	}
	r.recordEachEvent(trace.Record{Kind: trace.Sent, Stream: stream}, events)
}

// getLocation returns the trace location of one input of the query instance.
func (q *queryInstance) getLocation(inputIndex int) trace.Location {
	location := trace.Location{Query: q.Query, InputIndex: inputIndex}
	if q.partition != nil {
		location.InstanceKey = q.partition.key
	}
	return location
}

// recordQueryTrace records a step downstream of the query's inputs.
func (q *queryInstance) recordQueryTrace(record trace.Record, parentIDs ...int32) {
	record.Location = q.getLocation(0)
	q.runtime.recordTrace(record, parentIDs...)
}
