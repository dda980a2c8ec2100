package operator

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

// filterOperator forwards the events that satisfy all conditions, and all resets.
type filterOperator struct {
	*compiledFilter
	query *queryInstance
	next  Operator
}

type compiledFilter struct {
	inputIndex int
	conditions []*expr.Expr
	// untestedKinds is the event kinds that always pass. It is empty in the variant of filtered-reset.
	untestedKinds window.Kind
}

func newFilterFactory(q *compiledQuery, spec *plan.Input, conditions []*expr.Expr) operatorFactory {
	compiled := &compiledFilter{inputIndex: spec.Index, conditions: conditions, untestedKinds: window.Reset}
	if q.selectVariants.enabled.Contains(deviation.FilteredReset) {
		compiled.untestedKinds = 0
	}
	return func(instance *queryInstance, next Operator) Operator {
		return &filterOperator{compiledFilter: compiled, query: instance, next: next}
	}
}

func (o *filterOperator) ProcessChunk(chunk []window.Event) {
	r := o.query.runtime
	passed := r.acquireBuffer()
	for i := range chunk {
		if event := &chunk[i]; event.Kind&o.untestedKinds != 0 || event.IsImplicitReset() || o.matchesEvent(r, event) {
			passed.Events = append(passed.Events, *event)
		}
	}
	r.forwardBuffer(passed, o.next)
}

func (o *filterOperator) matchesEvent(r *Runtime, event *window.Event) bool {
	r.Env.Input, r.Env.Time = event.Row, event.Time
	for _, condition := range o.conditions {
		if !condition.IsTrue(&r.Env) {
			if r.isTracing() {
				r.recordTrace(trace.Record{Kind: trace.Filtered, Location: o.query.getLocation(o.inputIndex), Event: *event, Condition: condition})
			}
			return false
		}
	}
	return true
}
