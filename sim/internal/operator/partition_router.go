package operator

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// partitionRouter delivers the events of one outer stream to the instances of a partition.
type partitionRouter struct {
	partition *compiledPartition
	// key is nil for a stream that is broadcast to every instance.
	key    *plan.PartitionKey
	routes []route
}

func (o *partitionRouter) ProcessChunk(chunk []window.Event) {
	p := o.partition
	if o.key == nil {
		instances := p.listInstances()
		if len(instances) > 1 {
			p.runtime.markHashOrder()
		}
		for _, instance := range instances {
			instance.deliverChunk(o.routes, chunk)
		}
		return
	}
	keyed := p.runtime.acquireBuffer()
	for _, event := range chunk {
		o.appendKeyedEvents(event, keyed)
	}
	o.forwardRuns(keyed)
	p.runtime.releaseBuffer(keyed)
}

// forwardRuns forwards each run of consecutive events with one key as a chunk.
func (o *partitionRouter) forwardRuns(keyed *buffer) {
	for start, end := 0, 0; start < len(keyed.Events); start = end {
		key := keyed.partitionKeys[start]
		for end = start + 1; end < len(keyed.Events) && value.Equal(keyed.partitionKeys[end], key); {
			end++
		}
		o.partition.getInstance(key).deliverChunk(o.routes, keyed.Events[start:end])
	}
}

// appendKeyedEvents appends event once for each of its partition keys.
func (o *partitionRouter) appendKeyedEvents(event window.Event, keyed *buffer) {
	r, initialCount := o.partition.runtime, len(keyed.Events)
	appendWithKey := func(key value.Value) {
		keyed.Events, keyed.partitionKeys = append(keyed.Events, event), append(keyed.partitionKeys, key)
	}
	r.Env.Input, r.Env.Time = event.Row, event.Time
	if o.key.Value != nil {
		if key := o.key.Value.Eval(&r.Env); !key.IsNull() {
			appendWithKey(key)
		}
	}
	for _, keyRange := range o.key.Ranges {
		if keyRange.Condition.IsTrue(&r.Env) {
			appendWithKey(value.OfString(keyRange.Label))
		}
	}
	if r.isTracing() && len(keyed.Events) == initialCount {
		r.recordTrace(trace.Record{Kind: trace.Unrouted, Stream: o.key.Stream, Event: event, PartitionKey: o.key})
	}
}
