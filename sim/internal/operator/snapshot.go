package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// snapshotOperator implements OUTPUT SNAPSHOT. Events only update the aggregates, and each tick selects the rows again.
type snapshotOperator struct {
	selector
	rateTimer
	*compiledSnapshot
	next Operator
	// events holds the window's events or, without a window, the latest event of each group.
	events      *store.Store
	latestByKey value.Map[*store.Entry]
}

type compiledSnapshot struct {
	layout store.Layout
	snapshotLifetime
	hasWindow bool
	// isOnePerGroup is true if only the oldest event of each group yields a row. groupIndexID then finds it.
	isOnePerGroup bool
	groupIndexID  int
}

// snapshotLifetime decides whether the ticks of one snapshot query can end.
type snapshotLifetime struct {
	snapshotGroup scheduler.Group
	// isTimeDependent is true if the result of HAVING can change without an event.
	isTimeDependent bool
	// upstreamGroups caches the timer groups that can change the events.
	upstreamGroups []*scheduler.Group
}

func newSnapshotFactory(q *compiledQuery) sourceFactory {
	w := q.inputs[0].window
	compiled := &compiledSnapshot{
		snapshotGroup: scheduler.Group{Rank: q.timerGroup.Rank, IsRepeating: true}, hasWindow: w != nil,
		isTimeDependent: q.Having != nil && getTraitsAfterWindow(q.Query)&(nonRepeatableTraits&^expr.CanFault) != 0,
	}
	hasNoAggregate := func(item *expr.Expr) bool { return !item.ContainsNode((*expr.Expr).IsAggregate) }
	if w != nil && len(q.Aggregates) > 0 && (len(q.GroupBy) > 0 || !slices.ContainsFunc(q.Select, hasNoAggregate)) {
		compiled.isOnePerGroup, compiled.groupIndexID = true, compiled.layout.AddColumnIndex(q.GroupBy)
	}
	// The snapshot retains a row whose expiry it does not receive, so the window must not reuse that row.
	// A variant can lose an expired event, or emit it before the current event.
	if w != nil && (!w.Properties.EmitsExpired || len(q.Inputs[0].ListFiltersAfterWindow()) > 0 || q.hasVariants()) {
		w.finalKind = 0
	}
	newSelector := newSelectorFactory(q, q.Source.GetEventKinds()&window.Expired != 0)
	return func(instance *queryInstance, next Operator) sourceOperator {
		o := &snapshotOperator{
			selector: newSelector(instance), compiledSnapshot: compiled, next: next, events: store.NewWindowContent(&compiled.layout),
		}
		o.rateTimer = newRateTimer(instance, o, &compiled.snapshotGroup)
		return o
	}
}

func (o *snapshotOperator) getInputOperator(*plan.Input) Operator { return o }

func (o *snapshotOperator) getRetainedEvents() trace.RetainedEvents { return trace.RetainedEvents{} }

func (o *snapshotOperator) ProcessChunk(chunk []window.Event) {
	for i := range chunk {
		event := &chunk[i]
		if event.Kind == window.Reset {
			o.resetGroups()
			continue
		}
		if g := o.updateAggregates(event); g != nil {
			o.groups.releaseIfUnused(g)
		}
		o.updateEvents(*event)
	}
	if o.events.Len() > 0 {
		o.scheduleNextTick()
	}
}

func (o *snapshotOperator) updateEvents(event window.Event) {
	switch {
	case o.hasWindow && event.Kind == window.Current:
		o.events.AddEvent(event)
	case o.hasWindow:
		o.events.RemoveRow(event.Row)
	case event.Kind == window.Current:
		key := o.groups.getGroupKey(event.Row)
		if latest, found := o.latestByKey.Get(key); found {
			copy(latest.Event.Row, event.Row)
			latest.Event.Time, latest.Event.ID = event.Time, event.ID
			return
		}
		event.Row = slices.Clone(event.Row)
		o.latestByKey.Set(key, o.events.AddEvent(event))
	}
}

func (o *snapshotOperator) FireTimer() {
	o.beginTick()
	r := o.query.runtime
	output := r.acquireBuffer()
	o.appendAllCandidates(output)
	o.finishCandidates(output)
	switch hasRows := len(output.Events) > 0; {
	case hasRows:
		o.repeatOrStop(&o.rateTimer)
	case o.isTimeDependent && o.events.Len() > 0 && (!r.IsDraining || r.Timers.HasPendingTimers()):
		o.scheduleNextTick() // the clock or a table may yet make HAVING true
	}
	r.forwardBuffer(output, o.next)
}

func (o *snapshotOperator) appendAllCandidates(output *buffer) {
	rowCount := o.events.Len()
	if o.isOnePerGroup {
		rowCount = o.events.CountKeys(o.groupIndexID)
	}
	for entry := range o.events.GetEntries().IterateEntries() {
		switch event := &entry.Event; {
		case len(output.candidates) == rowCount:
			return
		case o.isOnePerGroup && !entry.IsFirstInBucket(o.groupIndexID):
		case o.query.IsGrouped():
			g := o.groups.activateGroup(event.Row)
			o.appendCandidate(event, g, output)
			o.groups.releaseIfUnused(g)
		default:
			o.appendCandidate(event, nil, output)
		}
	}
}

// repeatOrStop follows a tick that has rows. It sets the timer again, unless a draining run would then never end.
func (l *snapshotLifetime) repeatOrStop(timer *rateTimer) {
	if r := timer.instance.runtime; r.IsDraining && l.isFinal(timer.instance.compiledQuery) {
		r.Stop(&EndlessError{Pos: timer.GetPosition(), Subject: "this SNAPSHOT"})
	} else {
		timer.scheduleNextTick()
	}
}

// isFinal reports whether no pending timer can remove the snapshot's rows.
func (l *snapshotLifetime) isFinal(q *compiledQuery) bool {
	r := q.runtime
	if r.hasActivePatterns() {
		return false
	}
	if !r.Timers.HasPendingTimers() || l.isTimeDependent || r.app.IsDownstreamOfCycle(q.Query) {
		return !r.Timers.HasPendingTimers()
	}
	if l.upstreamGroups == nil {
		l.upstreamGroups = r.listUpstreamTimerGroups(q.Query)
	}
	return !slices.ContainsFunc(l.upstreamGroups, (*scheduler.Group).HasPendingTimers)
}

// listUpstreamTimerGroups returns the timer groups of q, and of the queries and named windows that feed it.
func (r *Runtime) listUpstreamTimerGroups(q *plan.Query) (timerGroups []*scheduler.Group) {
	for _, upstream := range append(r.app.ListUpstreamQueries(q.ListReadStreams()...), q) {
		timerGroups = append(timerGroups, &r.queries[upstream.ID].timerGroup)
		for _, stream := range upstream.ListReadStreams() {
			if w := r.GetStream(stream).window; w != nil {
				timerGroups = append(timerGroups, w.timerGroup)
			}
		}
	}
	return timerGroups
}
