package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/window"
)

// foldWindowOperator drives a window in fold mode. That window retains nothing, so no row is copied.
type foldWindowOperator windowOperator

func newFoldWindowFactory(compiled *compiledWindow) operatorFactory {
	compiled.isFolded, compiled.finalKind = true, 0
	return func(instance *queryInstance, next Operator) Operator {
		return (*foldWindowOperator)(compiled.newOperator(instance, next))
	}
}

func (o *foldWindowOperator) ProcessChunk(chunk []window.Event) {
	r := o.runtime
	if o.timer.IsSet() && o.timer.Deadline > r.Env.Now { // only the timer closes this batch
		o.next.ProcessChunk(chunk)
		return
	}
	output := r.acquireBuffer()
	o.state.Add(r.Env.Now, chunk, &output.Output)
	r.setTimer(&o.timer, o.state.Deadline())
	r.forwardBuffer(output, o.next)
}

// getFoldTimer returns the timer before which the query must receive its rows, or nil if it needs each on arrival.
func (q *queryInstance) getFoldTimer() *scheduler.Timer {
	isNonRepeatable := func(filter *expr.Expr) bool { return filter.Traits&nonRepeatableTraits != 0 }
	w := q.inputOperators[0].window
	if w == nil || !w.isFolded || slices.ContainsFunc(q.Inputs[0].ListFiltersBeforeWindow(), isNonRepeatable) {
		return nil
	}
	return &w.timer
}
