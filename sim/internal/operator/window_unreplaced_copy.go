package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// selectUnreplacedCopy selects [deviation.UnreplacedCopy], and reports whether q needs a columnCopier before its window.
// Each copy of the time attribute in q.Select, except the first, then reads the column that the columnCopier appends.
func selectUnreplacedCopy(q *compiledQuery) bool {
	stream, isStream := q.Source.(*plan.StreamSource)
	if !isStream {
		return false
	}
	w := stream.Input.GetWindow()
	if w == nil || !w.Args.Replace {
		return false
	}
	var copyIndexes []int
	for i, column := range listSelectedColumns(q.Query, len(stream.Input.ListAttributes())) {
		if column == w.Args.Time {
			copyIndexes = append(copyIndexes, i)
		}
	}
	if len(copyIndexes) < 2 || !q.runtime.selectVariant(deviation.UnreplacedCopy, w.Syntax.Pos) {
		return false
	}
	q.Select = slices.Clone(q.Select)
	for _, i := range copyIndexes[1:] {
		item := *q.Select[i]
		item.Eval = func(env *expr.Env) value.Value { return env.Input[len(env.Input)-1] }
		q.Select[i] = &item
	}
	return true
}

// columnCopier appends a copy of one column to each row.
type columnCopier struct {
	runtime     *Runtime
	columnIndex int
	next        Operator
}

func newColumnCopierFactory(r *Runtime, columnIndex int) operatorFactory {
	return func(_ *queryInstance, next Operator) Operator {
		return &columnCopier{runtime: r, columnIndex: columnIndex, next: next}
	}
}

func (o *columnCopier) ProcessChunk(chunk []window.Event) {
	extended := o.runtime.acquireBuffer()
	for _, event := range chunk {
		row := extended.allocateRow(len(event.Row) + 1)
		row[copy(row, event.Row)] = event.Row[o.columnIndex]
		event.Row = row
		extended.Events = append(extended.Events, event)
	}
	o.next.ProcessChunk(extended.Events)
	o.runtime.releaseBuffer(extended)
}
