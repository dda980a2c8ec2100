package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// inlineSelectList evaluates a select list on every event, including resets and the kinds that are not inserted.
// It implements skipped-aggregate, reset-event and discarded-row. All instances of a query share it.
type inlineSelectList struct {
	inlineAggregates
	query   *compiledQuery
	updater *aggregateUpdater
	// isUsed is, per call, whether an event has updated it since its last reset.
	// It is nil with GROUP BY or in a partition, where Siddhi deletes a state once it is initial.
	isUsed []bool
	// skippedGroups holds the inactive groups in which a reset has skipped a call, so that a later reset of that call
	// visits only these. An entry can be stale, because groups are reused.
	skippedGroups map[tableCall]map[*group]struct{}

	// The event that is being evaluated, and its destination.
	event  *window.Event
	groups *groupTable
	group  *group
}

// tableCall identifies one aggregate call in one query instance.
type tableCall struct {
	groups *groupTable
	index  int
}

func newInlineSelectList(q *compiledQuery, groups *compiledGroups) *inlineSelectList {
	l := &inlineSelectList{query: q, updater: &groups.aggregates, skippedGroups: map[tableCall]map[*group]struct{}{}}
	l.inlineAggregates = newInlineAggregates(l, q.selectVariants.isSkippable)
	if len(q.GroupBy) == 0 && q.Partition == nil {
		l.isUsed = make([]bool, len(q.Aggregates))
	}
	return l
}

// evaluateEvent fills candidate from a current or expired event. The caller tests HAVING on an inserted row if testsHaving is true.
func (l *inlineSelectList) evaluateEvent(s *selector, candidate *candidateRow, event *window.Event, testsHaving bool) {
	if l.query.IsGrouped() {
		candidate.group = s.groups.activateGroup(event.Row)
		s.recordAggregated(event, candidate.group)
	}
	l.event, l.group = event, candidate.group
	l.beginEvent(&l.query.runtime.Env)
	isInserted := event.Kind&l.query.EventKinds != 0
	if isInserted {
		s.fillCandidate(candidate, event)
	} else {
		l.evaluateAndDiscard(deviation.DiscardedRow, candidate.event.Row)
	}
	l.finishEvent()
	if having := l.query.Having; having != nil && l.query.IsGrouped() && having.Traits&expr.CanFault != 0 && (!isInserted || !testsHaving) {
		l.evaluateDiscardedHaving(candidate.event.Row)
	}
}

// evaluateReset resets the aggregates that the select list reaches.
func (l *inlineSelectList) evaluateReset(s *selector, event *window.Event) {
	if event.IsImplicitReset() {
		s.resetGroups()
		return
	}
	l.event, l.groups = event, &s.groups
	l.beginEvent(&l.query.runtime.Env)
	l.evaluateAndDiscard(deviation.ResetEvent, nil)
	l.finishEvent()
	if !slices.ContainsFunc(l.calls, func(call inlineCall) bool { return !call.isUpdated }) {
		s.resetGroups()
		return
	}
	for _, g := range s.groups.active {
		l.recordSkippedCalls(g)
		g.activeIndex = -1
		s.groups.releaseIfUnused(g)
	}
	s.groups.active, s.groups.single = s.groups.active[:0], nil
}

// recordSkippedCalls adds g to skippedGroups for each call that the reset has skipped.
func (l *inlineSelectList) recordSkippedCalls(g *group) {
	for index := range l.calls {
		if l.calls[index].isUpdated || g.accumulators[index].IsInitial() {
			continue
		}
		key := tableCall{l.groups, index}
		if l.skippedGroups[key] == nil {
			l.skippedGroups[key] = map[*group]struct{}{}
		}
		l.skippedGroups[key][g] = struct{}{}
	}
}

// evaluateAndDiscard evaluates the select list, into row unless that is nil, for an event that yields no output row.
func (l *inlineSelectList) evaluateAndDiscard(cause *deviation.Deviation, row value.Row) {
	defer attributeFault(cause, l.query.selectVariants.enabled.Contains(cause))
	env := &l.query.runtime.Env
	env.SwapCallStates()
	defer env.SwapCallStates()
	env.Input, env.Time = l.event.Row, l.event.Time
	for i, item := range l.query.Select {
		if result := item.Eval(env); row != nil {
			row[i] = result
		}
	}
}

func (l *inlineSelectList) evaluateDiscardedHaving(row value.Row) {
	if !l.query.selectVariants.enabled.Contains(deviation.DiscardedRow) {
		return
	}
	defer attributeFault(deviation.DiscardedRow, true)
	env := &l.query.runtime.Env
	env.SwapCallStates()
	defer env.SwapCallStates()
	env.Output = row
	l.query.Having.Eval(env)
}

func (l *inlineSelectList) updateCall(index int) value.Value {
	if l.event.Kind == window.Reset {
		return l.resetCall(index)
	}
	if l.isUsed != nil {
		l.isUsed[index] = true
	}
	return l.updater.applyEventToCall(l.group.accumulators[index], index, l.event)
}

// resetCall resets one call in all groups. Its result is null if no group has a state for the call.
func (l *inlineSelectList) resetCall(index int) (result value.Value) {
	call := l.query.Aggregates[index]
	if l.isUsed != nil && l.isUsed[index] {
		l.isUsed[index] = false
		result = getResetResult(call, nil)
	}
	resetGroup := func(g *group) {
		// Siddhi takes the result from any one group. Taking the least makes it independent of the order of the groups.
		if accumulator := g.accumulators[index]; !accumulator.IsInitial() {
			if candidate := getResetResult(call, accumulator); value.Compare(candidate, result) < 0 {
				result = candidate
			}
			accumulator.Reset()
		}
	}
	for _, g := range l.groups.active {
		resetGroup(g)
	}
	key := tableCall{l.groups, index}
	for g := range l.skippedGroups[key] {
		if current, _ := l.groups.byKey.Get(g.key); current == g && g.activeIndex < 0 {
			resetGroup(g)
			l.groups.releaseIfUnused(g)
		}
	}
	delete(l.skippedGroups, key)
	return result
}

// getResetResult returns the value of a call with a state on a reset. accumulator is nil if that state is initial.
func getResetResult(call *expr.Aggregate, accumulator aggregate.Accumulator) value.Value {
	switch f := call.Function; {
	case f.IsCount() || f.IsSum && call.Arg.Type.IsInteger():
		return value.OfLong(0)
	case f.IsLogical:
		return value.OfBool(false)
	case f.IgnoresExpiry && accumulator != nil:
		return accumulator.GetResult()
	}
	return value.Value{}
}
