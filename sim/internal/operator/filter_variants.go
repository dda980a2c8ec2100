package operator

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
)

// siddhiEventFilter follows a batch window, and drops the events that only the documented window emits:
// implicit resets, and expired events that a reset makes redundant. Only a variant can observe the difference.
type siddhiEventFilter struct {
	runtime      *Runtime
	droppedKinds window.Kind
	next         Operator
}

// appendSiddhiEventFilter appends the filter to the stages of input if the query's variants need it.
// A join drops these events itself.
func appendSiddhiEventFilter(stages []operatorFactory, q *compiledQuery, input *plan.Input) []operatorFactory {
	if q.selectVariants.enabled.IsEmpty() || q.IsSnapshot() && !q.isStaleSnapshot || q.GetJoin() != nil || !input.GetWindow().Properties.EmitsBatches {
		return stages
	}
	var droppedKinds window.Kind
	if q.omitsExpiredEvents(input) {
		droppedKinds = window.Expired
	}
	return append(stages, func(_ *queryInstance, next Operator) Operator {
		return &siddhiEventFilter{runtime: q.runtime, droppedKinds: droppedKinds, next: next}
	})
}

func (o *siddhiEventFilter) ProcessChunk(chunk []window.Event) {
	passed := o.runtime.acquireBuffer()
	for i := range chunk {
		if event := &chunk[i]; event.Kind&o.droppedKinds == 0 && !event.IsImplicitReset() {
			passed.Events = append(passed.Events, *event)
		}
	}
	o.runtime.forwardBuffer(passed, o.next)
}
