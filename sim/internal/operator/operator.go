// Package operator executes a plan. The builder turns each query into a chain of operators:
//
//	input → filter → window → filter → select, join or snapshot → rate limiter → output → target
//
// Each choice between implementations is made once, in builder.go. A compiled* type holds what the
// partition instances of a query share; an *Operator type holds the state of one instance.
package operator

import (
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// Operator is one processing step.
type Operator interface {
	// ProcessChunk handles the events and forwards its output, depth first.
	// The chunk and its rows are valid only during the call.
	ProcessChunk(chunk []window.Event)
}

// operatorFactory creates the operator of one query instance, which forwards its output to next.
type operatorFactory func(instance *queryInstance, next Operator) Operator

// sourceFactory creates the operator at which the inputs of one query instance meet.
type sourceFactory func(instance *queryInstance, next Operator) sourceOperator

// sourceOperator runs a query's source and its select stage.
type sourceOperator interface {
	// getInputOperator returns the operator that receives the output of the input's last stage.
	getInputOperator(input *plan.Input) Operator
}

// timedOperator is an operator with a timer.
type timedOperator interface {
	getTimer() *scheduler.Timer
	// getRetainedEvents returns the events that the operator has yet to emit or expire.
	getRetainedEvents() trace.RetainedEvents
}
