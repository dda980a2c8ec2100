package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

// selectDeferredSelfJoin must follow the selection of the query's other variants.
// Deferring is observable only if an exception interrupts a chunk, or if the query's output reaches its input.
func selectDeferredSelfJoin(q *compiledQuery) bool {
	join := q.GetJoin()
	if join == nil || join.Sides[0].Stream != join.Sides[1].Stream {
		return false
	}
	canThrow := q.hasVariants() || q.combineTraits()&expr.CanFault != 0 || q.Target.Kind == plan.NamedWindow
	hasFeedback := slices.Contains(q.runtime.app.ListUpstreamQueries(q.ListReadStreams()...), q.Query)
	return (canThrow || hasFeedback) && q.runtime.selectVariant(deviation.DeferredSelfJoin, q.Syntax.Join.Pos)
}

// deferredOutput precedes the output operator of a pattern, or of a self-join under deferred-self-join.
type deferredOutput struct {
	// rows is nil unless the query is processing an input chunk, so that a timer's rows pass directly.
	rows *buffer
	next Operator
}

func (o *deferredOutput) ProcessChunk(chunk []window.Event) {
	if o.rows == nil {
		o.next.ProcessChunk(chunk)
		return
	}
	for _, event := range chunk {
		o.rows.appendCopy(event)
	}
}

// deferredSelfJoinOperator is a selfJoinOperator that emits no row until it has processed the whole chunk.
type deferredSelfJoinOperator queryInstance

func (o *deferredSelfJoinOperator) ProcessChunk(chunk []window.Event) {
	rows := o.runtime.acquireBuffer()
	o.collectRows(chunk, rows)
	for outputChunk := range rows.IterateChunks() {
		o.deferredOutput.next.ProcessChunk(outputChunk)
	}
	o.runtime.releaseBuffer(rows)
}

// collectRows appends one chunk to rows for each event and side that has output.
func (o *deferredSelfJoinOperator) collectRows(chunk []window.Event, rows *buffer) {
	o.deferredOutput.rows = rows
	defer func() { o.deferredOutput.rows = nil }()
	for i := range chunk {
		for side := range o.inputOperators {
			o.inputOperators[side].ProcessChunk(chunk[i : i+1])
			rows.EndChunk()
		}
	}
}
