package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// joinOperator pairs each event of a trigger side with the content of the other side, and selects the pairs.
type joinOperator struct {
	selector
	*compiledJoin
	sideOperators [2]joinSideOperator
	next          Operator
}

type compiledJoin struct {
	spec *plan.JoinSource
	// pairRow is the source row that ON sees, and sideRows its two parts.
	pairRow  value.Row
	sideRows [2]value.Row
	sides    [2]compiledJoinSide
	// isPure is true if evaluating ON has no side effect.
	isPure bool
	// pairedKinds is the event kinds whose pairs can affect the output.
	pairedKinds window.Kind

	// expiresWindowless is true if an event of a side without a window is paired again, as expired.
	expiresWindowless bool
	// searchesFirst is true if ON can throw, and must do so before the chunk reaches the aggregates.
	searchesFirst bool
	// selectsResets is true if a variant of a later stage can read a reset.
	selectsResets bool
	// losesRows selects lost-join-rows, and tracksHavingTail is true if HAVING can cause it.
	losesRows, tracksHavingTail bool
}

type compiledJoinSide struct {
	// lookup searches the side's content. It is nil if there is none, or if it is never searched.
	lookup *store.Lookup
	// buckets replaces lookup for an incremental aggregation.
	buckets *aggregationReader
	// keyed is set for a table with a key or an index, under the Siddhi semantics.
	keyed     *keyedJoinSide
	typeCheck *typeCheck
	// tracksSearches is true if the side's content must be told of each search.
	tracksSearches bool
	throwsOnSearch bool
	hasHashOrder   bool
	isTrigger      bool
	// isWindowless is true if each event expires, and resets the aggregates, as soon as it has been paired.
	isWindowless bool
	// droppedKinds is the kinds that a variant removes from the output of the side's window.
	droppedKinds        window.Kind
	dropsImplicitResets bool
}

// joinSideOperator receives the chunks of one side.
type joinSideOperator struct {
	join *joinOperator
	side *plan.JoinSide
}

func newJoinFactory(q *compiledQuery, spec *plan.JoinSource) sourceFactory {
	compiled := &compiledJoin{
		spec: spec, pairRow: make(value.Row, len(q.ListSourceAttributes())), pairedKinds: q.EventKinds,
		isPure: !slices.ContainsFunc(spec.ListExpressions(), func(e *expr.Expr) bool { return !isPureCondition(e) }),
	}
	if len(q.Aggregates) > 0 || q.selectVariants.needsInlineAggregates() || !compiled.isPure {
		compiled.pairedKinds = window.All
	}
	for i := range spec.Sides {
		compiled.compileSide(q, &spec.Sides[i])
	}
	newSelector := newSelectorFactory(q, true)
	selectJoinVariants(q, compiled)
	return func(instance *queryInstance, next Operator) sourceOperator {
		o := &joinOperator{selector: newSelector(instance), compiledJoin: compiled, next: next}
		o.sideOperators = [2]joinSideOperator{{o, &spec.Sides[0]}, {o, &spec.Sides[1]}}
		return o
	}
}

func isPureCondition(on *expr.Expr) bool { return on == nil || on.Traits&observableTraits == 0 }

func (c *compiledJoin) compileSide(q *compiledQuery, spec *plan.JoinSide) {
	side, width := &c.sides[spec.Index], len(spec.Stream.Attributes)
	c.sideRows[spec.Index] = c.pairRow[spec.ColumnOffset:][:width]
	side.isWindowless = q.inputs[spec.Index].window == nil && spec.Stream.Kind != plan.NamedWindow
	if side.isTrigger = spec.IsTrigger; side.isTrigger {
		selectTriggerVariants(q, spec.Input, side)
	}
	if !c.spec.GetOtherSide(spec.Input).IsTrigger {
		return
	}
	var layout *store.Layout
	binding := store.RowBinding{Slot: expr.Input, Offset: spec.ColumnOffset, Width: width, Variants: q.runtime.Env.Variants}
	if spec.Stream.Aggregation != nil {
		side.buckets = newAggregationReader(q, c, binding)
	} else if table := q.runtime.GetStream(spec.Stream).table; table != nil {
		layout, side.keyed = table.layout, table.newKeyedJoinSide(q, c.spec.On, binding, c.sideRows[spec.Index])
		side.typeCheck = table.newTypeCheck(c.spec.On, binding, c.sideRows[spec.Index])
	} else if content := enableJoinContent(q, spec.Input); content != nil {
		layout, side.tracksSearches, side.hasHashOrder = content.layout, content.tracksSearches, content.hasHashOrder
		side.throwsOnSearch = content.throwsOnSearch
	}
	if layout != nil {
		side.lookup = store.NewLookup(layout, c.spec.On, binding)
	}
}

func (o *joinOperator) getInputOperator(spec *plan.Input) Operator {
	return &o.sideOperators[spec.Index]
}

func (o *joinOperator) getContent(side *plan.JoinSide) *store.Store {
	switch stream := o.query.runtime.GetStream(side.Stream); {
	case stream.table != nil:
		return stream.table.rows
	case stream.window != nil:
		return stream.window.getContent().rows
	}
	return o.query.inputOperators[side.Index].window.getContent().rows
}

// getSearchableCount returns an upper bound of the matches that one search of side can find.
func (o *joinOperator) getSearchableCount(side *plan.JoinSide) int64 {
	switch compiled := &o.sides[side.Index]; {
	case compiled.buckets != nil:
		return compiled.buckets.aggregation.rowCount
	case compiled.lookup != nil:
		return int64(o.getContent(side).Len())
	}
	return 0
}

// ProcessChunk forwards the rows of all events in chunk as one chunk.
func (s *joinSideOperator) ProcessChunk(chunk []window.Event) {
	o, side, r := s.join, s.side, s.join.query.runtime
	compiled, other := &o.sides[side.Index], o.spec.GetOtherSide(side.Input)
	if !compiled.isTrigger {
		return
	}
	if len(chunk) > 2 && o.isPure && o.willExceedEventLimit(side, chunk) {
		r.stopAtEventLimit()
		return
	}
	if o.sides[other.Index].tracksSearches {
		o.markSearched(side, chunk)
	}
	if o.searchesFirst && len(chunk) > 1 {
		o.searchAllEvents(side, chunk)
	}
	output := r.acquireBuffer()
	output.linkedCount = 0
	for _, event := range chunk {
		if event.Kind&compiled.droppedKinds != 0 || compiled.dropsImplicitResets && event.IsImplicitReset() {
			continue
		}
		if event.Kind != window.Reset {
			o.joinEvent(side, event, output)
		}
		if compiled.isWindowless {
			if event.Kind, event.Time = window.Expired, r.Env.Now; o.expiresWindowless {
				o.joinEvent(side, event, output)
			}
			event.Kind = window.Reset
		}
		if event.Kind == window.Reset && o.selectsResets {
			o.joinReset(side, event, output)
		} else if event.Kind == window.Reset {
			o.resetGroups()
		}
	}
	if output.linkedCount > 0 {
		output.Events = output.Events[:output.linkedCount]
	}
	r.forwardBuffer(output, o.next)
}

// willExceedEventLimit counts the pairs of a chunk that might exceed the limit.
// Its rows are forwarded together, so creating them first could take gigabytes.
func (o *joinOperator) willExceedEventLimit(side *plan.JoinSide, chunk []window.Event) bool {
	r, other := o.query.runtime, o.spec.GetOtherSide(side.Input)
	if int64(len(chunk))*o.getSearchableCount(other) < r.remainingEvents/2 {
		return false
	}
	found, remainingEvents := r.acquireBuffer(), r.remainingEvents
	defer r.releaseBuffer(found)
	for _, event := range chunk {
		if event.Kind&o.pairedKinds&^o.sides[side.Index].droppedKinds == 0 || remainingEvents < 0 {
			continue
		}
		found.clearContent()
		o.findMatches(side, event, found)
		if remainingEvents -= int64(len(found.matches)); !o.query.IsGrouped() && event.Kind&o.query.EventKinds != 0 {
			remainingEvents -= int64(len(found.matches)) // each pair also creates a row
		}
	}
	return remainingEvents < 0
}

// joinEvent passes the pairs of one event to the select stage, as one chunk.
func (o *joinOperator) joinEvent(side *plan.JoinSide, event window.Event, output *buffer) {
	r := o.query.runtime
	if event.Kind&o.pairedKinds == 0 || r.IsStopped() {
		return
	}
	pairs := r.acquireBuffer()
	contentSize := o.findMatches(side, event, pairs)
	if buckets := o.sides[1-side.Index].buckets; buckets != nil && r.isTracing() {
		buckets.recordSearch(o.query, event)
	}
	if r.isTracing() && len(pairs.matches) == 0 {
		r.recordTrace(trace.Record{
			Kind: trace.Unmatched, Location: o.query.getLocation(side.Index), Event: event, Count: contentSize, Condition: o.spec.On,
		})
	}
	for _, match := range pairs.matches {
		o.appendPair(side, event, match.Event, pairs)
	}
	if len(pairs.matches) == 0 && side.IsOuter {
		o.appendPair(side, event, window.Event{}, pairs)
	}
	if len(pairs.Events) > 0 && r.countEvents(len(pairs.Events)) {
		previousCount := len(output.Events)
		output.isLastRowTruncated = false
		if o.selectRows(pairs.Events, output); o.losesRows {
			o.recordLostRows(previousCount, output)
		}
	}
	r.releaseBuffer(pairs)
}

// findMatches copies event into pairRow, fills found.matches, and returns the size of the other side's content.
func (o *joinOperator) findMatches(side *plan.JoinSide, event window.Event, found *buffer) (contentSize int) {
	env, other := &o.query.runtime.Env, o.spec.GetOtherSide(side.Input)
	copy(o.sideRows[side.Index], event.Row)
	if buckets := o.sides[other.Index].buckets; buckets != nil {
		env.Input, env.Time = o.pairRow, event.Time
		found.matches, contentSize = buckets.appendMatches(found.matches)
		return contentSize
	}
	lookup := o.sides[other.Index].lookup
	if lookup == nil {
		return 0
	}
	if o.sides[other.Index].throwsOnSearch {
		deviation.JoinContent.ThrowException("a join in a partition searched a window that has no content there")
	}
	content, otherRow, condition := o.getContent(other), o.sideRows[other.Index], o.spec.On
	env.Input, env.Time = o.pairRow, event.Time
	o.sides[other.Index].typeCheck.throwOnMistypedRow()
	keyed := o.sides[other.Index].keyed
	switch {
	case keyed != nil && keyed.search != nil:
		found.matches = keyed.search.findAllMatches(found.matches)
	case o.sides[other.Index].tracksSearches && !o.isPure:
		o.findMatchesMarkingSearched(other, found)
	default:
		for entry := range lookup.FindCandidates(content, env).IterateEntries() {
			copy(otherRow, entry.Event.Row)
			if condition == nil || condition.IsTrue(env) {
				found.matches = append(found.matches, entry)
			}
		}
	}
	if content.SortEntries(found.matches); keyed != nil {
		keyed.applyRowOrder(found.matches)
	}
	if len(found.matches) > 1 && o.sides[other.Index].hasHashOrder {
		o.query.runtime.markHashOrder()
	}
	return content.Len()
}

// appendPair appends trigger joined with match. A match without a row stands for the nulls of an outer join.
func (o *joinOperator) appendPair(side *plan.JoinSide, trigger, match window.Event, pairs *buffer) {
	r, otherIndex := o.query.runtime, o.spec.GetOtherSide(side.Input).Index
	otherRow := o.sideRows[otherIndex]
	clear(otherRow[copy(otherRow, match.Row):])
	pair := window.Event{Row: o.pairRow, Time: trigger.Time, Kind: trigger.Kind}
	if r.isTracing() {
		var parentIDs [2]int32
		pair.ID, parentIDs[side.Index], parentIDs[otherIndex] = r.newEventID(), trigger.ID, match.ID
		r.recordTrace(trace.Record{Kind: trace.Joined, Location: o.query.getLocation(side.Index), Event: pair}, parentIDs[:]...)
	}
	pairs.appendCopy(pair)
}
