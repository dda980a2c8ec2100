package operator

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
)

// selectOperator runs the select stage on each chunk of a single input.
type selectOperator struct {
	selector
	next Operator
}

func newSelectFactory(q *compiledQuery) sourceFactory {
	newSelector := newSelectorFactory(q, q.Source.GetEventKinds()&window.Expired != 0)
	return func(instance *queryInstance, next Operator) sourceOperator {
		return &selectOperator{selector: newSelector(instance), next: next}
	}
}

func (o *selectOperator) getInputOperator(*plan.Input) Operator { return o }

func (o *selectOperator) ProcessChunk(chunk []window.Event) {
	r := o.query.runtime
	output := r.acquireBuffer()
	o.selectRows(chunk, output)
	r.forwardBuffer(output, o.next)
}
