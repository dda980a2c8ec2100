package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// AddToContent implements [window.Content].
func (o *windowOperator) AddToContent(event *window.Event) {
	if o.joinContent.hasContent() {
		o.getContent().rows.AddEvent(*event)
	}
}

// ReplaceInContent implements [window.Content].
func (o *windowOperator) ReplaceInContent(old value.Row, event *window.Event) {
	if o.joinContent.hasContent() {
		o.getContent().rows.ReplaceRow(old, *event)
	}
}

// RemoveFromContent implements [window.Content].
func (o *windowOperator) RemoveFromContent(row value.Row) {
	if o.joinContent.hasContent() {
		o.getContent().rows.RemoveRow(row)
	}
}

// ConsumeSearch implements [window.Content].
func (o *windowOperator) ConsumeSearch() bool {
	return o.joinContent.hasContent() && o.getContent().rows.ConsumeSearch()
}

// RefreshDeadline implements [window.Timer].
func (o *windowOperator) RefreshDeadline() { o.runtime.setTimer(&o.timer, o.state.Deadline()) }

// processDuplicates traces the duplicates of one call of Add, and reuses their rows.
func (o *windowOperator) processDuplicates(duplicates []window.Duplicate) {
	for i := range duplicates {
		duplicate := &duplicates[i]
		if r := o.runtime; r.isTracing() {
			kind := trace.DuplicateDropped
			if duplicate.IsReplaced {
				kind = trace.WindowReplaced
			}
			r.recordTrace(trace.Record{Kind: kind, Location: o.getLocation(), Event: duplicate.Removed, IsTrue: duplicate.WasCurrent}, duplicate.KeptID)
		}
		if duplicate.IsRowFree {
			o.freeRows.pushItem(duplicate.Removed.Row)
		}
	}
}

// markReadAttributes implements [window.Context.IsAttributeRead]. It marks all attributes for a join, or for the nil query of a named window.
func markReadAttributes(q *plan.Query, attributeCount int) []bool {
	if q == nil || q.GetJoin() != nil {
		return slices.Repeat([]bool{true}, attributeCount)
	}
	isRead := make([]bool, attributeCount)
	for _, column := range q.GroupBy {
		isRead[column] = true
	}
	for root := range q.IterateExpressions() {
		root.VisitNodes(func(e *expr.Expr) {
			if e.Column != nil && e.Column.Slot == expr.Input && e.Column.Index < attributeCount {
				isRead[e.Column.Index] = true
			}
		})
	}
	return isRead
}
