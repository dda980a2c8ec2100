package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// selectVariantSet is the variants of one query's select stage, and of the filters between its windows and that stage.
type selectVariantSet struct{ aggregateVariants }

// observableTraits are the traits with which evaluating an expression has an effect even if its result is discarded.
const observableTraits = expr.CanFault | expr.HasCallState

// chooseSelectVariants selects the variants that can change the rows of q.
func chooseSelectVariants(q *compiledQuery) (variants selectVariantSet) {
	r, syntax, calls := q.runtime, q.Syntax, listAggregateCalls(q.Select...)
	usage := getAggregateUsage(q, calls)
	variants.aggregateVariants = r.selectAggregateVariants(calls, usage)
	selectVariant := func(d *deviation.Deviation, pos source.Pos) {
		if r.selectVariant(d, pos) {
			variants.enabled.Insert(d)
		}
	}
	if w := findWindowOfEmptyChunks(q); w != nil {
		selectVariant(deviation.EmptyChunk, w.Syntax.Pos)
	}
	if filter := findFilterOfResets(q); filter != nil {
		selectVariant(deviation.FilteredReset, filter.Syntax.GetStart())
	}
	if index := slices.IndexFunc(q.GroupBy, func(column int) bool { return q.ListSourceAttributes()[column].Type == value.String }); index >= 0 {
		selectVariant(deviation.TextKey, syntax.GroupBy[index].GetStart())
	}
	// Without a reset, the aggregates keep an event that a filter passes as current and rejects as expired.
	if w := q.Inputs[0].GetWindow(); w != nil && w.Properties.HasOnlyImplicitResets && len(calls) > 0 {
		if filters := q.Inputs[0].ListFiltersAfterWindow(); slices.ContainsFunc(filters, func(e *expr.Expr) bool { return e.Traits != 0 }) {
			selectVariant(deviation.UnmatchedExpiry, w.Syntax.Pos)
		}
	}
	if !q.IsSnapshot() {
		if q.IsGrouped() && q.Having != nil && canVaryWithinGroup(q.Query, q.Having, variants.listConstantColumns(q.Query)) {
			selectVariant(deviation.RunningHaving, syntax.Having.GetStart())
		}
		chooseRowVariants(q, usage, selectVariant)
	} else if q.isStaleSnapshot {
		variants.enabled.Insert(deviation.StaleSnapshot)
		chooseRowVariants(q, usage, selectVariant)
	}
	return variants
}

// chooseRowVariants calls selectVariant for the deviations that affect how rows are evaluated, sorted and limited.
func chooseRowVariants(q *compiledQuery, usage aggregate.Usage, selectVariant func(*deviation.Deviation, source.Pos)) {
	syntax := q.Syntax
	faultTraits := expr.CanFault
	if q.GetPattern() != nil {
		faultTraits |= expr.ReadsTable // joined-in
	}
	canFault := func(e *expr.Expr) bool { return e != nil && e.Traits&faultTraits != 0 }
	if index := slices.IndexFunc(q.Select, canFault); index >= 0 && usage.HasResets {
		selectVariant(deviation.ResetEvent, q.Select[index].Syntax.GetStart())
	}
	evaluated := append(slices.Clip(q.Select), q.Having)
	if index := slices.IndexFunc(evaluated, canFault); index >= 0 && (q.IsGrouped() || q.Source.GetEventKinds()&^q.EventKinds != 0) {
		selectVariant(deviation.DiscardedRow, evaluated[index].Syntax.GetStart())
	}
	if len(q.Aggregates) > 0 && len(q.GroupBy) == 0 {
		return // a chunk has at most one row, which Siddhi limits as documented
	}
	if q.Limit != plan.NoLimit && !q.IsSnapshot() && q.EventKinds&q.Source.GetEventKinds()&window.Expired != 0 {
		selectVariant(deviation.ExpiredLimit, syntax.Limit.Pos)
	}
	if index := slices.IndexFunc(q.OrderBy, func(key value.SortKey) bool { return q.Output[key.Index].Type == value.String }); index >= 0 {
		selectVariant(deviation.UTF16Order, syntax.OrderBy[index].Ref.GetStart())
	}
	if w := q.Inputs[0].GetWindow(); len(q.OrderBy) > 0 && !q.IsGrouped() && q.GetJoin() == nil && usage.HasResets && !w.Properties.EmitsBatches {
		selectVariant(deviation.SplitOrder, syntax.OrderBy[0].Ref.GetStart())
	}
}

// getAggregateUsage describes the events that reach the aggregates of q in Siddhi.
func getAggregateUsage(q *compiledQuery, calls []aggregateCall) aggregate.Usage {
	isJoin := q.GetJoin() != nil
	usage := aggregate.Usage{HasRemovals: q.Source.GetEventKinds()&window.Expired != 0, ExpectsRemovals: q.expectsExpiredEvents()}
	isMatched := !isJoin && getTraitsAfterWindow(q.Query) == 0 && !slices.ContainsFunc(calls, aggregateCall.canSkipUpdate)
	for _, input := range q.Inputs {
		w := input.GetWindow()
		if w == nil {
			isMatched, usage.ExpectsRemovals = false, usage.ExpectsRemovals || input.HasExpiringFunction()
			usage.HasResets = usage.HasResets || isJoin && input.Stream.Kind.EmitsEvents() && input.Stream.Kind != plan.NamedWindow
			continue
		}
		properties := &w.Properties
		usage.HasResets = usage.HasResets || emitsSiddhiResets(w) || isJoin && properties.SiddhiJoin.Content == window.UnsearchableContent
		usage.ExpectsRemovals = usage.ExpectsRemovals || !properties.EmitsBatches && !properties.ExpiresGroups && !properties.IsBatchInSiddhi
		// A window that reads attributes can throw, and later expire an event that it has not emitted.
		readsAttributes := w.Condition != nil || properties.UsesExternalTime || len(w.Args.Order) > 0 || len(w.Keys) > 0
		isMatched = isMatched && !readsAttributes && !properties.EmitsResets && !properties.ExpiresGroups && !properties.ExpiresUnemitted
	}
	if !isJoin && q.omitsExpiredEvents(q.Inputs[0]) {
		usage.HasRemovals = false
	}
	usage.HasUnmatchedRemovals = usage.HasRemovals && !isMatched
	return usage
}

func emitsSiddhiResets(w *plan.Window) bool {
	return w != nil && w.Properties.EmitsResets && !w.Properties.HasOnlyImplicitResets
}

// expectsExpiredEvents reports whether Siddhi signals to the query's windows and aggregates that expired events are needed.
func (q *compiledQuery) expectsExpiredEvents() bool {
	return q.EventKinds != window.Current || q.IsSnapshot()
}

// omitsExpiredEvents reports whether Siddhi's window on input emits no expired events, because its resets suffice.
func (q *compiledQuery) omitsExpiredEvents(input *plan.Input) bool {
	w := input.GetWindow()
	return emitsSiddhiResets(w) && w.Properties.EmitsBatches && !w.Properties.AlwaysExpires && !q.expectsExpiredEvents()
}

// findFilterOfResets returns the first filter that receives resets, or nil if there is none or nothing depends on them.
func findFilterOfResets(q *compiledQuery) *expr.Expr {
	if len(q.Aggregates) == 0 && q.Rate == nil && !sortsBetweenResets(q) && getTraitsAfterWindow(q.Query)&nonRepeatableTraits == 0 {
		return nil
	}
	for _, input := range q.Inputs {
		if filters := input.ListFiltersAfterWindow(); len(filters) > 0 && emitsSiddhiResets(input.GetWindow()) {
			return filters[0]
		}
	}
	return nil
}

// listConstantColumns returns the attributes that have one value within a group.
func (v *selectVariantSet) listConstantColumns(q *plan.Query) []int {
	if v.enabled.Contains(deviation.TextKey) {
		return nil
	}
	return q.GroupBy
}

// canVaryWithinGroup reports whether e can have different values for two events of one group in one chunk.
func canVaryWithinGroup(q *plan.Query, e *expr.Expr, constantColumns []int) bool {
	return e.Traits&(expr.ReadsTimestamp|expr.HasCallState) != 0 || e.ContainsNode(func(node *expr.Expr) bool {
		switch column := node.Column; {
		case column != nil && column.Slot == expr.Output:
			return canVaryWithinGroup(q, q.Select[column.Index], constantColumns)
		case column != nil && column.Slot == expr.Input:
			return !slices.Contains(constantColumns, column.Index)
		}
		return node.IsAggregate()
	})
}

// needsInlineAggregates reports whether aggregates must be updated while the select list is evaluated.
func (v *selectVariantSet) needsInlineAggregates() bool {
	return slices.ContainsFunc([]*deviation.Deviation{deviation.SkippedAggregate, deviation.ResetEvent, deviation.DiscardedRow}, v.enabled.Contains)
}

// allowsFold reports whether folding changes no row under these variants.
func (v *selectVariantSet) allowsFold(w *plan.Window) bool {
	// Without resets, the rounding error of a batch remains, and computing it needs the expired events.
	keepsDrift := w.Properties.HasOnlyImplicitResets && v.enabled.Contains(deviation.Drift)
	return !keepsDrift && !v.needsInlineAggregates() && !v.enabled.Contains(deviation.FilteredReset) && !v.enabled.Contains(deviation.NullCrash)
}
