package operator

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
)

// inputOperator is the entry of one input of a query instance.
type inputOperator struct {
	query  *queryInstance
	spec   *plan.Input
	window *windowOperator // the window among its stages, or nil
	next   Operator
}

func (o *inputOperator) ProcessChunk(chunk []window.Event) {
	r := o.query.runtime
	if r.Timers.NextDeadline <= r.Env.Now {
		r.fireDueTimers(o.query.timedOperators...)
	}
	o.query.lastInput, r.activeQueryID = o.spec, o.query.ID
	o.next.ProcessChunk(chunk)
}

// selfJoinOperator passes each event to the left side of a join, and then to the right.
type selfJoinOperator queryInstance

func (o *selfJoinOperator) ProcessChunk(chunk []window.Event) {
	for i := range chunk {
		for side := range o.inputOperators {
			o.inputOperators[side].ProcessChunk(chunk[i : i+1])
		}
	}
}
