package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
)

// compiledQuery holds what all instances of one query share.
type compiledQuery struct {
	*plan.Query
	// Select shadows the plan's select list, whose items a variant can replace.
	Select     []*expr.Expr
	runtime    *Runtime
	timerGroup scheduler.Group
	// isRacing is [scheduler.Class.IsRacing] for all timers of the query.
	isRacing bool
	// tickPhaseCounts counts the partition instances by the phase of their ticks. It is nil unless hash order is reported.
	tickPhaseCounts map[int64]int
	// corruptsPartitionKey is true if the target is a keyCorruptingWriter.
	corruptsPartitionKey bool

	inputs         []compiledInput // by Input.Index
	newSource      sourceFactory
	newRateLimiter operatorFactory // nil if there is none
	// isStaleSnapshot selects stale-snapshot, and isFirstMiscounted selects first-miscount.
	isStaleSnapshot, isFirstMiscounted bool
	getTarget                          func(*queryInstance) Operator
	defersOutput                       bool // selects deferred-self-join
	keepsOriginalTime                  bool // selects unreplaced-copy
	selectVariants                     selectVariantSet

	// lastInput is the input that most recently received a chunk.
	lastInput *plan.Input
	// isFoldOutputLost is true while a folded query closes batches whose rows an exception has lost.
	isFoldOutputLost bool
}

type compiledInput struct {
	stages []operatorFactory
	window *compiledWindow // nil if there is none
}

// allInputs is the input index of a subscription that feeds both sides of a self-join.
const allInputs = -1

// iterateSubscriptions yields each stream or named window that the query reads events from, with its input index.
func (q *compiledQuery) iterateSubscriptions(yield func(*plan.Stream, int) bool) {
	if join := q.GetJoin(); join != nil && join.Sides[0].Stream == join.Sides[1].Stream {
		yield(join.Sides[0].Stream, allInputs)
		return
	}
	for i, input := range q.Inputs {
		isRepeated := slices.ContainsFunc(q.Inputs[:i], func(earlier *plan.Input) bool { return earlier.Stream == input.Stream })
		if input.Stream.Kind.EmitsEvents() && !isRepeated && !yield(input.Stream, input.Index) {
			return
		}
	}
}

// queryInstance is the operator chain of one query, for one partition key.
type queryInstance struct {
	*compiledQuery
	partition      *partitionInstance // nil outside a partition
	inputOperators []inputOperator    // by Input.Index
	// timedOperators is in order of creation, which is the order in which their timers fire.
	timedOperators []timedOperator
	deferredOutput *deferredOutput  // nil unless defersOutput is true or the source is a pattern
	pattern        *patternOperator // nil unless the source is a pattern
	// selectionRecord, if set, receives the outcome of the next chunk in the select stage.
	selectionRecord *selectionRecord
}

// initOperators creates the chain from the target backwards.
func (q *queryInstance) initOperators(compiled *compiledQuery, partition *partitionInstance) {
	q.compiledQuery, q.partition = compiled, partition
	var output Operator = (*outputOperator)(q)
	if q.defersOutput || q.GetPattern() != nil {
		q.deferredOutput = &deferredOutput{next: output}
		output = q.deferredOutput
	}
	if q.newRateLimiter != nil {
		output = q.newRateLimiter(q, output)
	}
	sourceStage := q.newSource(q, output)
	q.inputOperators = make([]inputOperator, len(q.Inputs))
	for i, spec := range q.Inputs {
		next := sourceStage.getInputOperator(spec)
		for _, newStage := range slices.Backward(q.inputs[i].stages) {
			next = newStage(q, next)
		}
		q.inputOperators[i].query, q.inputOperators[i].spec, q.inputOperators[i].next = q, spec, next
	}
}

// getEntryOperator returns the operator that receives the chunks of one subscription.
func (q *queryInstance) getEntryOperator(inputIndex int) Operator {
	if q.defersOutput {
		return (*deferredSelfJoinOperator)(q)
	}
	if inputIndex == allInputs {
		return (*selfJoinOperator)(q)
	}
	return &q.inputOperators[inputIndex]
}

// appendRetainedEvents appends the content of the pattern or the windows, and then that of the rate limiter.
func (q *queryInstance) appendRetainedEvents(all []trace.RetainedEvents) []trace.RetainedEvents {
	if q.pattern != nil {
		all = q.pattern.appendPartialMatches(all)
	}
	var limited []trace.RetainedEvents
	for _, timed := range q.timedOperators {
		if retained := timed.getRetainedEvents(); retained.IsRateLimiter {
			limited = append(limited, retained)
		} else {
			all = append(all, retained)
		}
	}
	return append(all, limited...)
}
