package operator

import (
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// outputOperator sends a query's rows to its target as current events, and enforces the depth limit.
type outputOperator queryInstance

func (o *outputOperator) ProcessChunk(chunk []window.Event) {
	q, r := (*queryInstance)(o), o.runtime
	if r.IsStopped() {
		return
	}
	if r.depth >= r.config.MaxDepth {
		r.Stop(r.newDepthError(q.compiledQuery))
		return
	}
	for i := range chunk {
		chunk[i].Kind = window.Current
	}
	if r.isTracing() {
		r.recordEachEvent(trace.Record{Kind: trace.QueryEmitted, Location: q.getLocation(0)}, chunk)
	}
	r.depth++
	r.GetStream(q.Target).lastWriter = q.compiledQuery
	q.getTarget(q).ProcessChunk(chunk)
	r.depth, r.activeQueryID = r.depth-1, q.ID
}
