package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// table holds the rows of one table.
type table struct {
	stream *Stream
	layout *store.Layout
	rows   *store.Store
	// primaryIndexID is valid if hasPrimaryKey.
	primaryIndexID int
	hasPrimaryKey  bool
	freeRows       rowFreeList

	// keyIndexes is empty for a table that Siddhi keeps as a linked list.
	keyIndexes []*keyIndex
	// rejectsNullKeys selects null-key, and keepsStaleKeys selects stale-index, which uses rowBuffer.
	rejectsNullKeys, keepsStaleKeys bool
	rowBuffer                       value.Row
	// insertedColumns is the hidden columns that hold a row and its timestamp as they were inserted, if there is a secondary index.
	insertedColumns []int
	// hashCodeColumn is the hidden column with the hash code of the row as it was inserted. It exists with insertedColumns.
	hashCodeColumn int
	// detachesTail selects lost-inserts. While isTailDetached, Siddhi appends to a row that it has deleted.
	detachesTail, isTailDetached bool
	// mistypedCells is nil unless set-type is selected. It holds the type that SET assigned.
	mistypedCells map[storedCell]value.Type
	// incomingTypes holds the same for the row that is being inserted, by column. It is value.Null for a correct type.
	incomingTypes []value.Type
}

func newKeylessTable(stream *Stream) *table {
	layout := new(store.Layout)
	return &table{stream: stream, layout: layout, rows: store.New(layout)}
}

func newTable(stream *Stream) *table {
	t := newKeylessTable(stream)
	if t.hasPrimaryKey = len(stream.Key) > 0; t.hasPrimaryKey {
		t.primaryIndexID = t.layout.AddColumnIndex(slices.Sorted(slices.Values(stream.Key)))
	}
	t.selectTableVariants()
	return t
}

// getBinding says where IN and a table change read the stored row.
func (t *table) getBinding() store.RowBinding {
	return store.RowBinding{Slot: expr.Stored, TableID: t.stream.ID, Width: len(t.stream.Attributes), Variants: t.stream.runtime.Env.Variants}
}

// getEvent returns the event of entry without the hidden columns of stale-index.
func (t *table) getEvent(entry *store.Entry) window.Event {
	event := entry.Event
	event.Row = event.Row[:len(t.stream.Attributes)]
	return event
}

// newLookup prepares the search for the rows that satisfy condition.
func (t *table) newLookup(condition *expr.Expr) *store.Lookup {
	return store.NewLookup(t.layout, condition, t.getBinding())
}

// getPrimaryKey returns the key of row, or nil if the row cannot conflict with another.
func (t *table) getPrimaryKey(row value.Row) value.Row {
	if !t.hasPrimaryKey {
		return nil
	}
	key := t.layout.GetKey(t.primaryIndexID, row)
	if t.stream.KeyIsGenerated && key[0].IsNull() {
		return nil
	}
	return key
}

// findByPrimaryKey returns the stored row with key, or nil.
func (t *table) findByPrimaryKey(key value.Row) *store.Entry {
	if key == nil {
		return nil
	}
	indexID := t.primaryIndexID
	if t.keepsStaleKeys {
		indexID, key = t.layout.AddColumnIndex(t.keyIndexes[0].storedColumns), append(append(t.rowBuffer[:0], key...), value.OfBool(true))
	}
	return t.rows.FindByKey(indexID, key).GetFirst()
}

// insertEvent stores a copy of the row, unless its primary key exists.
func (t *table) insertEvent(event window.Event, isEmitted bool) {
	r := t.stream.runtime
	switch {
	case t.isTailDetached:
		return
	case t.keepsStaleKeys:
		t.addToIndexes(event, nil, isEmitted)
		return
	case t.rejectsNullKeys:
		t.throwOnNullKey(event.Row, t.keyIndexes...)
	}
	if existing := t.findByPrimaryKey(t.getPrimaryKey(event.Row)); existing != nil {
		if r.isTracing() {
			r.recordTrace(trace.Record{Kind: trace.KeyConflicted, Stream: t.stream.Stream, Event: event}, existing.Event.ID)
		}
		return
	}
	event.Row = t.freeRows.cloneRow(event.Row)
	t.recordInsertion(t.rows.AddEvent(event), isEmitted)
}

func (t *table) recordInsertion(entry *store.Entry, isEmitted bool) {
	if t.resetTypes(entry); !t.isVisible(entry) {
		return
	}
	r, event := t.stream.runtime, t.getEvent(entry)
	if r.isTracing() {
		r.recordTrace(trace.Record{Kind: trace.Inserted, Stream: t.stream.Stream, Event: event})
	}
	if isEmitted {
		t.stream.reportRows(event)
	}
}

// IterateTableRows yields the rows of a table in insertion order, and nothing for another kind of stream.
func (s *Stream) IterateTableRows(yield func(value.Row) bool) {
	if s.table == nil {
		return
	}
	for entry := range s.table.rows.GetEntries().IterateEntries() {
		if s.table.isVisible(entry) && !yield(s.table.getEvent(entry).Row) {
			return
		}
	}
}
