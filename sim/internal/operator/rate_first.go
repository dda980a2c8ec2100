package operator

import (
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// selectFirstMiscount reports whether OUTPUT FIRST takes resets for rows, or never restarts a count of 1.
func selectFirstMiscount(q *compiledQuery) bool {
	if q.Rate == nil || q.Rate.Mode != query.RateFirst {
		return false
	}
	receivesResets := !q.IsGrouped() && getAggregateUsage(q, nil).HasResets
	return (receivesResets || receivesEmptyChunks(q) || q.Rate.ByEvents && q.Rate.Every == 1) && q.runtime.selectVariant(deviation.FirstMiscount, q.Rate.Pos)
}

// receivesEmptyChunks reports whether q has FIRST with an interval, and Siddhi passes it a chunk whose one row was truncated.
func receivesEmptyChunks(q *compiledQuery) bool {
	return !q.Rate.ByEvents && len(q.Aggregates) > 0 && len(q.GroupBy) == 0 && q.GetJoin() == nil && (q.Offset > 0 || q.Limit == 0)
}

// firstPerCountLimiter implements OUTPUT FIRST EVERY n EVENTS.
type firstPerCountLimiter struct {
	query      *queryInstance
	next       Operator
	countByKey value.Map[int64]
	// period is the count at which a group starts again, or 0 for never.
	period int64
}

func newFirstPerCountLimiter(instance *queryInstance, next Operator) Operator {
	l := &firstPerCountLimiter{query: instance, next: next, period: instance.Rate.Every}
	if instance.isFirstMiscounted && l.period == 1 {
		l.period = 0
	}
	return l
}

func (l *firstPerCountLimiter) ProcessChunk(chunk []window.Event) {
	r := l.query.runtime
	output := r.acquireBuffer()
	for _, keyed := range chunk {
		event, key := l.query.splitGroupKey(keyed)
		count, _ := l.countByKey.Get(key)
		if count == 0 {
			output.appendUnlessReset(event)
		} else {
			l.query.recordSuppressed(event)
		}
		if count++; count == l.period {
			l.countByKey.Delete(key)
		} else {
			l.countByKey.Set(key, count)
		}
	}
	r.forwardBuffer(output, l.next)
}

// firstPerIntervalLimiter implements OUTPUT FIRST EVERY interval. It needs no timer.
type firstPerIntervalLimiter struct {
	query *queryInstance
	next  Operator
	// suppressedKeys holds each group key that has emitted recently. Its timestamp is the end of the suppression.
	suppressedKeys *store.Store
	keyIndexID     int
	freeKeys       rowFreeList
}

func newFirstPerIntervalFactory(q *compiledQuery) operatorFactory {
	layout := new(store.Layout)
	keyIndexID := layout.AddColumnIndex(store.ListLeadingColumns(len(q.GroupBy)))
	return func(instance *queryInstance, next Operator) Operator {
		return &firstPerIntervalLimiter{query: instance, next: next, suppressedKeys: store.New(layout), keyIndexID: keyIndexID}
	}
}

func (l *firstPerIntervalLimiter) ProcessChunk(chunk []window.Event) {
	r, keys := l.query.runtime, l.suppressedKeys
	for keys.Len() > 0 && keys.GetEntries().GetFirst().Event.Time <= r.Env.Now {
		l.freeKeys.pushItem(keys.RemoveEntry(keys.GetEntries().GetFirst()))
	}
	output := r.acquireBuffer()
	for _, keyed := range chunk {
		if event, key := l.query.splitGroupKey(keyed); keys.FindByKey(l.keyIndexID, key).GetFirst() != nil {
			l.query.recordSuppressed(event)
		} else {
			keys.AddEvent(window.Event{Row: l.freeKeys.cloneRow(key), Time: window.AddDuration(r.Env.Now, l.query.Rate.Every)})
			if l.query.isFirstMiscounted && receivesEmptyChunks(l.query.compiledQuery) {
				deviation.FirstMiscount.ThrowException("OUTPUT FIRST got a chunk that OFFSET or LIMIT had emptied")
			}
			output.appendUnlessReset(event)
		}
	}
	r.forwardBuffer(output, l.next)
}

// appendUnlessReset appends the first event of a period. Under first-miscount, that can be a reset, which has no output row.
func (b *buffer) appendUnlessReset(event window.Event) {
	if event.Kind != window.Reset {
		b.Events = append(b.Events, event)
	}
}
