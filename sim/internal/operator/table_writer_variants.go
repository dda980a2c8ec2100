package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// getSetPos returns the position of a table change's SET clause, or else that of its ON clause.
func getSetPos(q *plan.Query) source.Pos {
	if set := q.Syntax.Action.Set; len(set) > 0 {
		return set[0].Target.GetStart()
	}
	return q.Syntax.Action.On.GetStart()
}

// selectWriterVariants configures w, and returns it or the operator that replaces it.
func selectWriterVariants(w *tableWriter) Operator {
	r, t, change, pos := w.runtime, w.table, w.Change, w.Syntax.Action.On.GetStart()
	root := t.planSearch(change.On, t.getBinding())
	isUpsertByKey := change.Kind == query.Upsert && root.isEquality() && root.index.isPrimary && root.comparisons[0].probe != nil
	if isUpsertByKey && !w.isEquivalentToOverwrite() && r.selectVariant(deviation.UpsertOverwrites, getSetPos(w.Query)) {
		w.assignments = nil
		return (*overwritingWriter)(w)
	}
	var candidates []*deviation.Deviation
	if !isUpsertByKey {
		candidates = t.listKeyOrderDeviations(root)
	}
	if (change.Kind == query.Delete || t.keepsStaleKeys) && root.containsNode(isMisreadByDelete) {
		candidates = append(candidates, deviation.KeyedDelete)
	}
	w.search = t.newKeyedSearch(root, t.getBinding(), pos, candidates...)
	w.typeCheck = t.newTypeCheck(change.On, t.getBinding(), nil)
	w.selectSetOrder()
	if change.Kind == query.Upsert && !isUpsertByKey && r.selectVariant(deviation.DeferredInsert, pos) {
		pending := *w
		pending.table = newKeylessTable(t.stream)
		pending.lookup, pending.search = pending.table.newLookup(change.On), nil
		if pending.typeCheck = pending.table.newTypeCheck(change.On, t.getBinding(), nil); slices.ContainsFunc(change.Set, isConverted) {
			pending.table.enableTypeTracking()
		}
		w.pending = &pending
	}
	readsStoredRow := func(assignment plan.Assignment) bool {
		return assignment.Value.ContainsNode(t.getBinding().IsStoredColumn)
	}
	if len(t.keyIndexes) > 0 && slices.ContainsFunc(change.Set, readsStoredRow) && r.selectVariant(deviation.KeyedSetNull, getSetPos(w.Query)) {
		w.nullRow = make(value.Row, len(t.stream.Attributes))
	}
	return w
}

// isEquivalentToOverwrite reports whether an upsert by the primary key replaces the row with the output row's key.
func (w *tableWriter) isEquivalentToOverwrite() bool {
	isCopy := func(assignment plan.Assignment) bool {
		column := assignment.Value.Column
		return column != nil && column.Slot == expr.Output && column.Index == assignment.Index
	}
	copiedCount := 0
	for i, attribute := range w.Target.Attributes {
		index := slices.IndexFunc(w.Change.Set, func(assignment plan.Assignment) bool { return assignment.Index == i })
		isKey := slices.Contains(w.Target.Key, i)
		isMatched := !isKey || requiresEquality(w.Change.On, i, &expr.Column{Slot: expr.Output, Index: i, Type: attribute.Type})
		if isMatched && (index < 0 && isKey || index >= 0 && isCopy(w.Change.Set[index])) {
			copiedCount++
		}
	}
	return copiedCount == len(w.Target.Attributes) && len(w.table.keyIndexes) == 1
}

// selectSetOrder selects set-order if an assignment reads a column that Siddhi assigns earlier.
func (w *tableWriter) selectSetOrder() {
	// Siddhi iterates over a HashMap whose keys are the column indexes.
	capacity := 16
	for len(w.assignments) > capacity*3/4 {
		capacity *= 2
	}
	ordered := slices.SortedStableFunc(slices.Values(w.assignments), func(a, b plan.Assignment) int { return a.Index%capacity - b.Index%capacity })
	isAssigned, readsAssigned := map[int]bool{}, false
	for _, assignment := range ordered {
		readsAssigned = readsAssigned || assignment.Value.ContainsNode(func(e *expr.Expr) bool {
			return w.table.getBinding().IsStoredColumn(e) && isAssigned[e.Column.Index]
		})
		isAssigned[assignment.Index] = true
	}
	if readsAssigned && w.runtime.selectVariant(deviation.SetOrder, getSetPos(w.Query)) {
		w.assignments, w.readsNewValues = ordered, true
	}
}

// overwritingWriter is the variant of upsert-overwrites. It evaluates neither ON nor SET.
type overwritingWriter tableWriter

func (o *overwritingWriter) ProcessChunk(chunk []window.Event) {
	t := o.table
	for _, event := range chunk {
		switch existing := t.findByPrimaryKey(t.getPrimaryKey(event.Row)); {
		case existing == nil:
			t.insertEvent(event, true)
		case t.keepsStaleKeys:
			t.addToIndexes(event, existing, true)
		default:
			t.throwOnNullKey(event.Row, t.keyIndexes...)
			t.resetTypes(existing)
			(*tableWriter)(o).overwriteRow(event, existing, event.Row)
		}
	}
}

// deferInsertion is the variant of deferred-insert. An unmatched row can update only the chunk's other unmatched rows.
func (w *tableWriter) deferInsertion(event window.Event, scratch *buffer) {
	w.pending.typeCheck.throwOnMistypedRow()
	if w.hasNullCondition = w.hasNullCondition || w.isNullForPendingRow(); w.hasNullCondition {
		return
	}
	if w.pending.findMatches(scratch); len(scratch.matches) > 0 {
		w.pending.updateRows(event, scratch)
		return
	}
	w.pending.table.insertEvent(event, w.table.findByPrimaryKey(w.table.getPrimaryKey(event.Row)) == nil)
}

// isNullForPendingRow reports whether null-key applies to ON, and ON is null for a row that is not inserted yet.
func (w *tableWriter) isNullForPendingRow() bool {
	if w.search == nil || !w.search.variants.Contains(deviation.NullKey) || !w.search.root.isScan() || !w.search.root.canProbeNull() {
		return false
	}
	env := &w.runtime.Env
	for entry := range w.pending.table.rows.GetEntries().IterateEntries() {
		if env.Stored[w.Target.ID] = entry.Event.Row; w.Change.On.Eval(env).IsNull() {
			return true
		}
	}
	return false
}

// insertPendingRows ends a chunk. Siddhi compares the unmatched rows only after all updates, so an exception keeps those.
func (w *tableWriter) insertPendingRows() {
	if w.hasNullCondition {
		deviation.NullKey.ThrowException("a condition on " + w.Target.Name + " is null")
	}
	for entry := range w.pending.table.rows.GetEntries().IterateEntries() {
		w.table.insertWithTypes(entry.Event, w.pending.table.listTypes(entry, nil), false)
	}
}

// isMisreadByDelete reports whether keyed-delete applies to n.
func isMisreadByDelete(n *searchNode) bool {
	if n.kind == indexSearch {
		return !n.index.isPrimary && n.comparisons[0].opcode == expr.OpNotEqual
	}
	return n.kind == filteredSearch && n.getCost() != scanCost
}

// deleteByIndex deletes the rows that Siddhi deletes for n.
func (w *tableWriter) deleteByIndex(cause window.Event, n *searchNode) {
	r, s := w.runtime, w.search
	found := r.acquireBuffer()
	switch isMisread := s.variants.Contains(deviation.KeyedDelete) && isMisreadByDelete(n); {
	case n.kind == guardedSearch:
		if s.isTrue(n.operands[1].condition) {
			w.deleteByIndex(cause, n.operands[0])
		}
	case n.kind == constantSearch && w.table.keepsStaleKeys:
		if s.isTrue(n.condition) {
			w.table.clearIndexes()
		}
	case n.kind == complementSearch && w.table.keepsStaleKeys && n.getCost() != scanCost:
		// Siddhi compares only the number of rows that the operand finds, which can include rows that a scan does not.
		if excludedCount := s.countMatches(n.operands[0], found); excludedCount == 0 {
			w.table.clearIndexes()
		} else if excludedCount != w.table.countVisibleRows() {
			found.matches = s.appendMatches(found.matches, n, noLimit)
			w.deleteRows(cause, w.table.deleteEqualMatches(found.matches), nil)
		}
	case n.kind == unionSearch && n.getCost() != scanCost:
		found.matches = s.appendMatches(found.matches, n, noLimit) // an exception in either operand precedes all deletions
		w.deleteByIndex(cause, n.operands[0])
		w.deleteByIndex(cause, n.operands[1])
	case n.kind == indexSearch && !isCompositeRange(n):
		found.matches = s.appendIndexed(found.matches, n, n.comparisons[0].opcode, noLimit)
		if w.table.keepsStaleKeys && n.comparisons[0].opcode == expr.OpNotEqual {
			w.table.retainOtherRows(n.index, found)
		} else {
			w.deleteIndexedRows(cause, found.matches, n)
		}
		if isMisread && w.table.rows.Len() == 0 {
			deviation.KeyedDelete.ThrowException("DELETE with != found no row of " + w.Target.Name + " to keep")
		}
	default:
		if found.matches = s.appendMatches(found.matches, n, noLimit); !isMisread {
			w.deleteRows(cause, w.table.deleteEqualMatches(found.matches), nil)
		}
	}
	r.releaseBuffer(found)
}

// deleteIndexedRows deletes the matches of the index search n. Another index can throw, after Siddhi has removed
// some of them from it in hash order. For an equality, it has by then removed all of them from the searched index.
func (w *tableWriter) deleteIndexedRows(cause window.Event, matches []*store.Entry, n *searchNode) {
	t, hasReturned := w.table, false
	defer func() {
		if hasReturned || len(matches) < 2 || n.index.isPrimary {
			return
		}
		w.runtime.markHashOrder()
		for _, match := range matches {
			if n.isEquality() && match.Event.Row != nil {
				t.removeFromIndex(n.index, match)
				t.releaseIfUnindexed(match)
			}
		}
	}()
	w.deleteRows(cause, matches, n.index)
	hasReturned = true
}

// updateIndexedRows is the variant of stale-index. If SET replaces a non-null key of one column by another non-null key,
// Siddhi deletes by ON and inserts copies. It applies each other update in place, and leaves the indexes as they are.
func (w *tableWriter) updateIndexedRows(cause window.Event, matches []*store.Entry, updated []window.Event) {
	t, width := w.table, len(w.Target.Attributes)
	index := w.findChangedIndex(matches, updated)
	if index != nil && t.hasPrimaryKey && len(matches) > 1 {
		w.runtime.markHashOrder() // Siddhi tests and inserts the new keys in the order of its search
	}
	if index != nil && index.isPrimary && w.hasKeyConflict(matches, updated) {
		w.recordChange(trace.Record{Kind: trace.KeyConflicted, Event: cause})
		return
	}
	if index == nil {
		for i, match := range matches {
			w.overwriteRow(cause, match, updated[i].Row)
		}
		return
	}
	var types [][]value.Type
	for i := 0; t.mistypedCells != nil && i < len(matches); i++ {
		types = append(types, t.listTypes(matches[i], w.assignments))
	}
	w.deleteByIndex(cause, w.search.root)
	for i, match := range matches {
		if match.Event.Row != nil { // an index still contains it
			copy(updated[i].Row[width:], match.Event.Row[width:])
			if t.rows.OverwriteRow(match, updated[i].Row); types != nil {
				t.recordTypes(match, w.assignments)
			}
		}
	}
	for i, event := range updated {
		if event.Row = event.Row[:width]; types != nil {
			t.insertWithTypes(event, types[i], true)
		} else {
			t.insertEvent(event, true)
		}
	}
}

// findChangedIndex returns the first single-column index in which a non-null key changes to another non-null key, or nil.
func (w *tableWriter) findChangedIndex(matches []*store.Entry, updated []window.Event) *keyIndex {
	for column := range w.Target.Attributes {
		index := w.table.findColumnIndex(column)
		for i := 0; index != nil && i < len(matches); i++ {
			if before, after := matches[i].Event.Row[column], updated[i].Row[column]; !before.IsNull() && !after.IsNull() &&
				(!value.Equal(before, after) || w.changesType(matches[i], column)) {
				return index
			}
		}
	}
	return nil
}
