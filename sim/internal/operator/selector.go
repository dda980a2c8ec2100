package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// selector is the select stage of one query instance: aggregates, select list, HAVING, ORDER BY, OFFSET and LIMIT.
// The select, join, fold and snapshot operators embed it.
type selector struct {
	query  *queryInstance
	groups groupTable
}

// compiledSelector holds what the selectors of one query share. Variants replace its steps.
type compiledSelector struct {
	compiledGroups
	collectCandidates func(s *selector, chunk []window.Event, output *buffer)
	// finalHaving is tested on the rows that remain at the end of a chunk. It is nil if there is none.
	finalHaving *expr.Expr
	// compareRows is nil if the rows are not sorted.
	compareRows func(a, b value.Row) int
	// unlimitedKinds is the event kinds that LIMIT counts but does not drop.
	unlimitedKinds window.Kind
	offset         int64
	// passesResets is true if the rate limiter receives the resets that Siddhi emits.
	passesResets bool
	// sortsBetweenResets is true if a reset ends a run of rows that ORDER BY sorts.
	sortsBetweenResets bool
}

// candidateRow is a selected row before HAVING, ORDER BY and LIMIT.
type candidateRow struct {
	event     window.Event
	sourceRow value.Row
	group     *group
}

// newSelectorFactory returns the constructor of q's selectors. supportsRemoval is false if no event can expire.
func newSelectorFactory(q *compiledQuery, supportsRemoval bool) func(*queryInstance) selector {
	compiled := &compiledSelector{
		keyColumns: q.GroupBy, keyBuffer: make(value.Row, len(q.GroupBy)), chunkSerial: 1,
		aggregates: newAggregateUpdater(&q.runtime.Env, q.Aggregates, q.selectVariants.aggregateVariants), supportsRemoval: supportsRemoval,
		collectCandidates: (*selector).collectCandidates, finalHaving: q.Having, offset: q.Offset,
	}
	if len(q.OrderBy) > 0 {
		compiled.compareRows = q.OrderBy.CompareRows
	}
	compiled.applyVariants(q)
	compiled.compareRows = guardMistypedOrder(q, compiled.compareRows)
	return func(instance *queryInstance) selector {
		return selector{query: instance, groups: groupTable{compiledSelector: compiled}}
	}
}

// nonRepeatableTraits are the traits for which it matters when, or how often, an expression is evaluated.
const nonRepeatableTraits = expr.ReadsClock | expr.ReadsTable | expr.CanFault | expr.HasCallState

// getTraitsAfterWindow combines the traits of all that a single-input query evaluates downstream of its window.
func getTraitsAfterWindow(q *plan.Query) (traits expr.Traits) {
	for _, expression := range slices.Concat(q.Inputs[0].ListFiltersAfterWindow(), q.Select) {
		traits |= expression.Traits
	}
	if q.Having != nil {
		traits |= q.Having.Traits
	}
	return traits
}

// selectRows appends the output rows of one chunk to output.
func (s *selector) selectRows(chunk []window.Event, output *buffer) {
	s.collectChunk(chunk, output)
	s.finishCandidates(output)
}

// collectChunk appends the candidates of one chunk, and releases their groups.
func (s *selector) collectChunk(chunk []window.Event, output *buffer) {
	groups, start := &s.groups, len(output.candidates)
	groups.chunkSerial++
	groups.collectCandidates(s, chunk, output)
	groups.chunkSerial++
	if s.query.IsGrouped() {
		for i := start; i < len(output.candidates); i++ {
			if g := output.candidates[i].group; g != nil {
				groups.releaseIfUnused(g)
			}
		}
	}
}

// collectCandidates updates the aggregates, and appends a candidate for each inserted event, or for each group.
func (s *selector) collectCandidates(chunk []window.Event, output *buffer) {
	groups := &s.groups
	for i := range chunk {
		event := &chunk[i]
		if event.Kind == window.Reset {
			s.resetGroups()
			s.passReset(event, output)
			continue
		}
		g := s.updateAggregates(event)
		switch {
		case event.Kind&s.query.EventKinds == 0:
			s.skipEvent(event, g)
		case g != nil && g.chunkSerial == groups.chunkSerial:
			s.replaceCandidate(&output.candidates[g.candidateIndex], event)
		default:
			if g != nil {
				g.chunkSerial, g.candidateIndex = groups.chunkSerial, int32(len(output.candidates))
			}
			s.appendCandidate(event, g, output)
		}
	}
}

// passReset appends a candidate for reset, with a row of nulls, if the rate limiter or ORDER BY needs it.
func (s *selector) passReset(reset *window.Event, output *buffer) {
	if (s.groups.passesResets || s.groups.sortsBetweenResets) && !reset.IsImplicitReset() {
		event := &s.allocateCandidate(nil, output).event
		clear(event.Row)
		event.Time, event.Kind = reset.Time, window.Reset
	}
}

func (s *selector) resetGroups() {
	if s.query.runtime.isTracing() && s.query.IsGrouped() {
		s.query.recordQueryTrace(trace.Record{Kind: trace.GroupsReset})
	}
	s.groups.resetAllGroups()
}

// updateAggregates applies event to its group, and returns the group. It returns nil if the query is not grouped.
func (s *selector) updateAggregates(event *window.Event) *group {
	if !s.query.IsGrouped() {
		return nil
	}
	g := s.groups.activateGroup(event.Row)
	if event.Kind == window.Current {
		s.groups.aggregates.addEvent(g.accumulators, event)
	} else {
		s.groups.aggregates.removeEvent(g.accumulators, event)
	}
	s.recordAggregated(event, g)
	return g
}

func (s *selector) recordAggregated(event *window.Event, g *group) {
	if s.query.runtime.isTracing() {
		s.query.recordQueryTrace(trace.Record{Kind: trace.Aggregated, Event: *event, GroupKey: g.key})
	}
}

// skipEvent handles an event of a kind that the query does not insert.
func (s *selector) skipEvent(event *window.Event, g *group) {
	if s.query.runtime.isTracing() {
		s.query.recordQueryTrace(trace.Record{Kind: trace.KindExcluded, Event: *event})
	}
	if g != nil {
		s.groups.releaseIfUnused(g)
	}
}

func (s *selector) appendCandidate(event *window.Event, g *group, output *buffer) {
	s.evaluateSelectList(s.allocateCandidate(g, output), event)
}

func (s *selector) allocateCandidate(g *group, output *buffer) *candidateRow {
	// The extra capacity is for the group key that a rate limiter may need.
	row := output.allocateRow(len(s.query.Select) + len(s.query.GroupBy))[:len(s.query.Select)]
	output.candidates = append(output.candidates, candidateRow{event: window.Event{Row: row}, group: g})
	return &output.candidates[len(output.candidates)-1]
}

// replaceCandidate collapses a group's rows: the later row takes the position of the earlier.
func (s *selector) replaceCandidate(candidate *candidateRow, event *window.Event) {
	s.recordCollapsed(candidate)
	s.evaluateSelectList(candidate, event)
}

func (s *selector) recordCollapsed(candidate *candidateRow) {
	if s.query.runtime.isTracing() {
		s.query.recordQueryTrace(trace.Record{Kind: trace.Collapsed, Event: candidate.event})
	}
}

// evaluateSelectList fills candidate from event and the current aggregates of its group.
func (s *selector) evaluateSelectList(candidate *candidateRow, event *window.Event) {
	if candidate.group != nil {
		s.query.runtime.Env.Accumulators = candidate.group.accumulators
	}
	s.fillCandidate(candidate, event)
}

// fillCandidate evaluates the select list with the accumulators that are in the environment.
func (s *selector) fillCandidate(candidate *candidateRow, event *window.Event) {
	r := s.query.runtime
	r.Env.Input, r.Env.Time = event.Row, event.Time
	for i, item := range s.query.Select {
		candidate.event.Row[i] = item.Eval(&r.Env)
	}
	candidate.sourceRow, candidate.event.Time, candidate.event.Kind = event.Row, event.Time, event.Kind
	if r.isTracing() {
		candidate.event.ID = r.newEventID()
		s.query.recordQueryTrace(trace.Record{Kind: trace.Selected, Event: candidate.event, GroupKey: s.groups.getGroupKey(event.Row)}, event.ID)
	}
}

// finishCandidates applies HAVING, ORDER BY, OFFSET and LIMIT, and moves the remaining candidates to output.Events.
func (s *selector) finishCandidates(output *buffer) {
	q, r := s.query, s.query.runtime
	candidates := output.candidates
	r.countEvents(len(candidates))
	if s.groups.finalHaving != nil {
		candidates = slices.DeleteFunc(candidates, func(candidate candidateRow) bool {
			output.isLastRowRejected = candidate.event.Kind != window.Reset && !s.evaluateHaving(&candidate)
			return output.isLastRowRejected
		})
	}
	if s.groups.compareRows != nil {
		sortRunsByKind(candidates, s.groups.compareRows)
	}
	record := q.selectionRecord
	if record != nil {
		record.hasCandidates, q.selectionRecord = len(candidates) > 0, nil
	}
	appendsGroupKey, offset := isRateKeyed(q.compiledQuery), s.groups.offset
	for i := range candidates {
		candidate := &candidates[i]
		if candidate.event.Kind == window.Reset {
			offset++ // OFFSET and LIMIT do not count it
			if s.groups.passesResets {
				output.Events = append(output.Events, candidate.event)
			}
			continue
		}
		if index := int64(i) - offset; index < 0 || q.Limit != plan.NoLimit && index >= q.Limit && candidate.event.Kind&s.groups.unlimitedKinds == 0 {
			output.isLastRowTruncated = index >= 0
			if r.isTracing() {
				q.recordQueryTrace(trace.Record{Kind: trace.Truncated, Event: candidate.event, Count: i + 1})
			}
			continue
		}
		if record != nil {
			record.sources = append(record.sources, window.Event{Row: candidate.sourceRow, Time: candidate.event.Time, Kind: window.Current})
		}
		if appendsGroupKey {
			candidate.event.Row = append(candidate.event.Row, s.groups.getGroupKey(candidate.sourceRow)...)
		}
		output.Events = append(output.Events, candidate.event)
	}
	output.candidates = output.candidates[:0]
}

func (s *selector) evaluateHaving(candidate *candidateRow) bool {
	r := s.query.runtime
	r.Env.Input, r.Env.Output, r.Env.Time = candidate.sourceRow, candidate.event.Row, candidate.event.Time
	isTrue := s.query.Having.IsTrue(&r.Env)
	if r.isTracing() {
		s.query.recordQueryTrace(trace.Record{Kind: trace.HavingEvaluated, Event: candidate.event, Condition: s.query.Having, IsTrue: isTrue})
	}
	return isTrue
}

// sortRunsByKind sorts each run of consecutive rows of one event kind separately.
func sortRunsByKind(candidates []candidateRow, compareRows func(a, b value.Row) int) {
	for len(candidates) > 0 {
		end := 1
		for end < len(candidates) && candidates[end].event.Kind == candidates[0].event.Kind {
			end++
		}
		slices.SortStableFunc(candidates[:end], func(a, b candidateRow) int { return compareRows(a.event.Row, b.event.Row) })
		candidates = candidates[end:]
	}
}
