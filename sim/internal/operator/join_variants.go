package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

// selectTriggerVariants changes which events of a trigger side's own window reach the join.
func selectTriggerVariants(q *compiledQuery, input *plan.Input, side *compiledJoinSide) {
	r, w := q.runtime, q.inputs[input.Index].window
	if w == nil {
		return
	}
	declared, pos := w.Properties.SiddhiJoin, w.Syntax.Pos
	if declared.Content == window.UnsearchableContent && r.selectVariant(deviation.JoinContent, pos) {
		side.isWindowless, side.dropsImplicitResets = true, true
	}
	if declared.OmitsResets && len(q.Aggregates) > 0 && r.selectVariant(deviation.MissingJoinReset, pos) {
		side.dropsImplicitResets = true
	}
	observesExpired := len(q.Aggregates) > 0 || q.selectVariants.needsInlineAggregates() || !isPureCondition(q.GetJoin().On) ||
		canObserveSearch(q.GetJoin().GetOtherSide(input))
	if declared.ExpiresOnDemand && q.EventKinds == window.Current && observesExpired && r.selectVariant(deviation.EndlessBatch, pos) {
		side.droppedKinds = window.Expired
	}
}

// canObserveSearch reports whether a search of side can change later rows, for a join that inserts only current events.
func canObserveSearch(side *plan.JoinSide) bool {
	w := side.GetEffectiveWindow()
	return w != nil && (w.Properties.SiddhiJoin.Content == window.OpenBatchContent || w.Properties.SiddhiJoin.ObservesSearches ||
		w.Properties.SiddhiJoin.KeepsSearchedTimestamps && side.Stream.Kind == plan.NamedWindow)
}

// selectJoinVariants must follow the selection of the query's other variants.
func selectJoinVariants(q *compiledQuery, join *compiledJoin) {
	r, pos, left, right := q.runtime, q.Syntax.Join.Pos, &join.spec.Sides[0], &join.spec.Sides[1]
	// Siddhi creates no expired event that the INSERT does not list. Only another variant can observe that.
	join.expiresWindowless = q.EventKinds != window.Current || !q.hasVariants()
	join.searchesFirst = r.config.Semantics.Mode == semantics.Siddhi && len(q.Aggregates) > 0 &&
		getSearchTraits(join.spec)&(expr.CanFault|expr.HasCallState) == expr.CanFault
	join.selectsResets = q.hasVariants() || q.Rate != nil
	join.tracksHavingTail = q.Having != nil && !q.IsGrouped() && len(q.OrderBy) == 0
	if join.tracksHavingTail || q.Limit != plan.NoLimit && (len(q.GroupBy) > 0 || !q.IsGrouped()) {
		join.losesRows = r.selectVariant(deviation.LostJoinRows, pos)
	}
	if left.Stream == right.Stream && left.Stream.Kind == plan.NamedWindow && right.IsTrigger && r.selectVariant(deviation.SilentSelfJoin, pos) {
		join.sides[1].isTrigger = false
	}
}

// hasVariants reports whether a variant has been selected for the query so far.
func (q *compiledQuery) hasVariants() bool { return slices.Contains(q.runtime.siteQueryIDs, q.ID) }

// combineTraits returns the union of the traits of the query's expressions.
func (q *compiledQuery) combineTraits() (traits expr.Traits) {
	for expression := range q.IterateExpressions() {
		traits |= expression.Traits
	}
	return traits
}

// isTimestampObserved reports whether the timestamps of the query's events can affect a row, in it or downstream.
func isTimestampObserved(q *compiledQuery) bool {
	return q.combineTraits()&expr.ReadsTimestamp != 0 || q.Target.Kind == plan.NamedWindow || hasSnapshotRate(q.Query) ||
		q.Target.Kind != plan.Table && len(q.runtime.app.ListReaders(q.Target)) > 0
}

// markSearched records a chunk's searches of the other side. They precede any exception in the select stage.
func (o *joinOperator) markSearched(side *plan.JoinSide, chunk []window.Event) {
	searchingKinds := window.All &^ o.sides[side.Index].droppedKinds
	if slices.ContainsFunc(chunk, func(event window.Event) bool { return event.Kind&searchingKinds != 0 }) {
		o.getContent(o.spec.GetOtherSide(side.Input)).MarkAllSearched()
	}
}

// findMatchesMarkingSearched searches the content of side. If ON throws, the search has reached only the entry at which it did.
func (o *joinOperator) findMatchesMarkingSearched(side *plan.JoinSide, found *buffer) {
	env, content := &o.query.runtime.Env, o.getContent(side)
	for entry := range o.sides[side.Index].lookup.FindCandidates(content, env).IterateEntries() {
		content.MarkSearchedThrough(entry)
		if copy(o.sideRows[side.Index], entry.Event.Row); o.spec.On.IsTrue(env) {
			found.matches = append(found.matches, entry)
		}
	}
	content.MarkAllSearched()
}

// searchAllEvents evaluates ON for a whole chunk, for its exceptions alone.
// Siddhi creates all pairs of a chunk before it selects any, so an exception in ON leaves the aggregates unchanged.
func (o *joinOperator) searchAllEvents(side *plan.JoinSide, chunk []window.Event) {
	found := o.query.runtime.acquireBuffer()
	for _, event := range chunk {
		if event.Kind&window.All&^o.sides[side.Index].droppedKinds != 0 {
			found.clearContent()
			o.findMatches(side, event, found)
		}
	}
	o.query.runtime.releaseBuffer(found)
}

// joinReset passes a reset to the select stage, paired with nulls as in Siddhi.
func (o *joinOperator) joinReset(side *plan.JoinSide, reset window.Event, output *buffer) {
	if reset.Row != nil {
		clear(o.pairRow)
		copy(o.sideRows[side.Index], reset.Row)
		reset.Row = o.pairRow
	}
	pairs := o.query.runtime.acquireBuffer()
	pairs.Events = append(pairs.Events, window.Event{Row: reset.Row, Time: reset.Time, Kind: window.Reset})
	o.selectRows(pairs.Events, output)
	o.query.runtime.releaseBuffer(pairs)
}

// recordLostRows is the variant of lost-join-rows, called after the select stage has processed one event's pairs.
// Siddhi links the rows of the next event to the last pair, even if HAVING or LIMIT has unlinked that pair.
func (o *joinOperator) recordLostRows(previousCount int, output *buffer) {
	isTailDropped := output.isLastRowTruncated || o.tracksHavingTail && output.isLastRowRejected
	if output.linkedCount == 0 && len(output.Events) > previousCount && isTailDropped {
		output.linkedCount = len(output.Events)
	}
}

// getSearchTraits returns the traits of ON, WITHIN and PER. A variable WITHIN or PER can fault on an invalid value.
func getSearchTraits(join *plan.JoinSource) (traits expr.Traits) {
	for _, e := range join.ListExpressions() {
		if traits |= e.Traits; e != join.On && !e.Constant {
			traits |= expr.CanFault
		}
	}
	return traits
}
