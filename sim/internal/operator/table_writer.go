package operator

import (
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// tableWriter applies the rows of a DELETE, UPDATE or UPDATE OR INSERT to its table. All instances share it.
type tableWriter struct {
	*compiledQuery
	table       *table
	lookup      *store.Lookup
	assignments []plan.Assignment

	// search replaces lookup if a variant of a keyed table applies.
	search    *keyedSearch
	typeCheck *typeCheck
	// readsNewValues selects set-order. nullRow is the stored row that SET reads under keyed-set-null.
	readsNewValues bool
	nullRow        value.Row
	// pending writes to the rows that deferred-insert has not inserted yet.
	pending *tableWriter
	// hasNullCondition is true if ON was null for a pending row of this chunk, under null-key.
	hasNullCondition bool
}

func newTableWriter(q *compiledQuery) Operator {
	target := q.runtime.GetStream(q.Target).table
	return selectWriterVariants(&tableWriter{compiledQuery: q, table: target, lookup: target.newLookup(q.Change.On), assignments: q.Change.Set})
}

// ProcessChunk applies the rows in order. Each sees the changes of those before it.
func (w *tableWriter) ProcessChunk(chunk []window.Event) {
	r, action := w.runtime, w.Change.Kind
	scratch := r.acquireBuffer()
	if w.pending != nil {
		w.pending.table.clearIndexes()
		w.hasNullCondition = false
	}
	for _, event := range chunk {
		scratch.clearContent()
		r.Env.Output, r.Env.Time = event.Row, event.Time
		w.throwOnMistypedRow(event, scratch)
		if action == query.Delete && w.search != nil {
			w.deleteByIndex(event, w.search.root)
			continue
		}
		w.findMatches(scratch)
		switch {
		case r.IsStopped():
		case len(scratch.matches) == 0 && w.pending != nil:
			w.deferInsertion(event, scratch)
		case len(scratch.matches) == 0 && action == query.Upsert:
			w.table.insertEvent(event, true)
		case len(scratch.matches) == 0:
			w.recordChange(trace.Record{Kind: trace.Unmatched, Event: event, Count: w.table.rows.Len(), Condition: w.Change.On})
		case action == query.Delete:
			w.deleteRows(event, scratch.matches, nil)
		default:
			w.updateRows(event, scratch)
		}
	}
	if w.pending != nil {
		w.insertPendingRows()
	}
	r.releaseBuffer(scratch)
}

func (w *tableWriter) findMatches(scratch *buffer) {
	env := &w.runtime.Env
	if w.search != nil {
		scratch.matches = w.search.findAllMatches(scratch.matches)
	} else {
		for entry := range w.lookup.FindCandidates(w.table.rows, env).IterateEntries() {
			env.Stored[w.Target.ID] = entry.Event.Row
			if w.Change.On.IsTrue(env) {
				scratch.matches = append(scratch.matches, entry)
			}
		}
	}
	w.table.rows.SortEntries(scratch.matches)
}

// deleteRows deletes matches. searched is the index that found them, or nil.
func (w *tableWriter) deleteRows(cause window.Event, matches []*store.Entry, searched *keyIndex) {
	t := w.table
	for _, match := range matches {
		if match.Event.Row == nil { // stale-index has deleted it in place of an earlier match
			continue
		}
		w.recordChange(trace.Record{Kind: trace.Deleted, Event: t.getEvent(match)}, cause.ID)
		if t.detachesTail {
			t.isTailDetached = t.rows.Len() > 1 && (t.isTailDetached || match.IsNewest())
		}
		if t.keepsStaleKeys {
			t.removeFromIndexes(match, searched)
		} else {
			t.freeRows.pushItem(t.rows.RemoveEntry(match))
		}
	}
}

// updateRows computes all new rows before it stores any, because a key conflict cancels the update.
func (w *tableWriter) updateRows(cause window.Event, scratch *buffer) {
	r := w.runtime
	for i, match := range scratch.matches {
		scratch.appendCopy(match.Event)
		switch storedRow := &r.Env.Stored[w.Target.ID]; {
		case w.nullRow != nil:
			*storedRow = w.nullRow
		case w.readsNewValues:
			*storedRow = scratch.Events[i].Row
		default:
			*storedRow = match.Event.Row
		}
		for _, assignment := range w.assignments {
			scratch.Events[i].Row[assignment.Index] = assignment.Value.Eval(&r.Env)
		}
	}
	if !r.countEvents(len(scratch.matches) - 1) { // the select stage has counted one row
		return
	}
	if w.table.keepsStaleKeys {
		w.updateIndexedRows(cause, scratch.matches, scratch.Events)
		return
	}
	if w.hasKeyConflict(scratch.matches, scratch.Events) {
		w.recordChange(trace.Record{Kind: trace.KeyConflicted, Event: cause})
		return
	}
	for i, match := range scratch.matches {
		w.overwriteRow(cause, match, scratch.Events[i].Row)
	}
}

func (w *tableWriter) overwriteRow(cause window.Event, match *store.Entry, row value.Row) {
	r, t := w.runtime, w.table
	t.rows.OverwriteRow(match, row)
	if t.mistypedCells != nil {
		t.recordTypes(match, w.assignments)
	}
	t.isTailDetached = t.isTailDetached && !match.IsNewest()
	if r.isTracing() {
		previousID := match.Event.ID
		match.Event.ID = r.newEventID()
		w.recordChange(trace.Record{Kind: trace.Updated, Event: t.getEvent(match)}, cause.ID, previousID)
	}
	t.stream.reportRows(t.getEvent(match))
}

// hasKeyConflict reports whether replacing matches with updated would leave two rows with one primary key.
func (w *tableWriter) hasKeyConflict(matches []*store.Entry, updated []window.Event) bool {
	markEntries(matches, true)
	defer markEntries(matches, false)
	var newKeys value.Map[struct{}]
	for i, event := range updated {
		key := w.table.getPrimaryKey(event.Row)
		if key == nil {
			continue
		}
		_, isDuplicate := newKeys.Get(key)
		if existing := w.table.findByPrimaryKey(key); isDuplicate || existing != nil && !existing.IsMarked && !w.changesKeyType(existing) {
			return true
		}
		if i+1 < len(updated) {
			newKeys.Set(key, struct{}{})
		}
	}
	return false
}

func (w *tableWriter) recordChange(record trace.Record, parentIDs ...int32) {
	if w.runtime.isTracing() {
		record.Location = trace.Location{Query: w.Query, Stream: w.Target}
		w.runtime.recordTrace(record, parentIDs...)
	}
}
