package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// This file implements stale-index, under which each index contains its own set of rows.
// A secondary index keeps the rows of one key in a hash set, by their attributes and their timestamp.

// writeKey sets the hidden columns of index in storedRow from the attributes in row.
func (index *keyIndex) writeKey(storedRow, row value.Row) {
	for i, column := range index.columns {
		storedRow[index.storedColumns[i]] = row[column]
	}
	storedRow[index.storedColumns[len(index.columns)]] = value.OfBool(true)
}

// findIndexedEntry returns the first entry that index contains under the key of row, or nil.
func (t *table) findIndexedEntry(index *keyIndex, row value.Row) *store.Entry {
	index.writeKey(t.rowBuffer, row)
	indexID := t.layout.AddColumnIndex(index.storedColumns)
	return t.rows.FindByKey(indexID, t.layout.GetKey(indexID, t.rowBuffer)).GetFirst()
}

// addToIndexes stores a copy of the row in each index in turn, so an exception leaves it in the earlier ones.
// A row with a duplicate primary key enters the secondary indexes. replaced is the entry that an upsert overwrites, or nil.
func (t *table) addToIndexes(event window.Event, replaced *store.Entry, isEmitted bool) {
	row := event.Row
	event.Row = t.freeRows.cloneRow(t.rowBuffer)
	clear(event.Row[copy(event.Row, row):])
	t.writeInsertedColumns(event, t.incomingTypes)
	isStored := false
	defer func() {
		if replaced != nil {
			t.releaseIfUnindexed(replaced)
		}
		if isStored {
			t.recordInsertion(t.rows.AddEvent(event), isEmitted)
		}
	}()
	for _, index := range t.keyIndexes {
		t.throwOnNullKey(row, index)
		t.acceptKeyType(index)
		switch {
		case index.isPrimary && replaced != nil:
			t.removeFromIndex(index, replaced)
		case index.isPrimary && t.findByPrimaryKey(t.getPrimaryKey(row)) != nil:
			continue
		case replaced != nil && t.findIndexedEntry(index, row) == nil:
			deviation.StaleIndex.ThrowException("an upsert gave " + t.stream.Name + "." + t.stream.Attributes[index.columns[0]].Name + " a value that its index does not contain")
		case replaced != nil:
			t.removeIfKeyEquals(index, replaced, row)
		}
		if index.isPrimary || t.findEqualEntry(index, event.Row) == nil {
			index.writeKey(event.Row, row)
			isStored = true
		}
	}
}

func (t *table) removeFromIndex(index *keyIndex, entry *store.Entry) {
	copy(t.rowBuffer, entry.Event.Row)
	t.rowBuffer[index.storedColumns[len(index.columns)]] = value.Value{}
	t.rows.OverwriteRow(entry, t.rowBuffer)
}

// removeIfKeyEquals removes entry from a secondary index if it is indexed under the key of row, and its hash code is unchanged.
// Otherwise it removes another row that equals entry.
func (t *table) removeIfKeyEquals(index *keyIndex, entry *store.Entry, row value.Row) {
	if value.Equal(entry.Event.Row[index.storedColumns[0]], row[index.columns[0]]) && t.hasInsertedHashCode(entry) {
		t.removeFromIndex(index, entry)
		return
	}
	if !value.Equal(entry.Event.Row[index.columns[0]], row[index.columns[0]]) {
		return
	}
	copy(t.rowBuffer, entry.Event.Row)
	t.writeInsertedColumns(window.Event{Row: t.rowBuffer, Time: entry.Event.Time}, nil)
	if equal := t.findEqualEntry(index, t.rowBuffer); equal != nil && equal != entry {
		t.removeFromIndex(index, equal)
		t.releaseIfUnindexed(equal)
	}
}

func (t *table) releaseIfUnindexed(entry *store.Entry) {
	if !slices.ContainsFunc(t.keyIndexes, func(index *keyIndex) bool { return t.isIndexed(index, entry) }) {
		t.freeRows.pushItem(t.rows.RemoveEntry(entry))
	}
}

// removeFromIndexes removes entry from searched, which is nil after a scan.
// From each other index it removes what is stored under the entry's present attributes.
func (t *table) removeFromIndexes(entry *store.Entry, searched *keyIndex) {
	if primary := t.getPrimaryIndex(); primary != nil && primary != searched {
		t.throwOnMistypedKey(primary, t.mistypedCells[storedCell{entry, primary.columns[0]}])
		owner := t.findIndexedEntry(primary, entry.Event.Row)
		switch {
		case owner == nil && searched == nil && len(t.keyIndexes) > 1:
			deviation.StaleIndex.ThrowException("a row to delete from " + t.stream.Name + " is not stored under its primary key")
		case owner == nil:
		case searched == nil || owner == entry:
			entry = owner
			t.removeFromIndex(primary, owner)
		default:
			t.removeFromIndex(primary, owner)
			t.releaseIfUnindexed(owner)
		}
	}
	defer t.releaseIfUnindexed(entry)
	if searched != nil {
		t.removeFromIndex(searched, entry)
	}
	for _, index := range t.listSecondaryIndexes() {
		if index != searched {
			t.throwOnNullKey(entry.Event.Row, index)
			t.throwOnMistypedKey(index, t.mistypedCells[storedCell{entry, index.columns[0]}])
			t.removeIfKeyEquals(index, entry, entry.Event.Row)
		}
	}
}

// retainOtherRows deletes by !=. Siddhi clears all indexes, and adds back the rows of searched that are not in found.matches.
func (t *table) retainOtherRows(searched *keyIndex, found *buffer) {
	for entry := range t.rows.GetEntries().IterateEntries() {
		if !t.isIndexed(searched, entry) {
			found.matches = append(found.matches, entry)
		}
	}
	for _, entry := range found.matches {
		t.freeRows.pushItem(t.rows.RemoveEntry(entry))
	}
	for entry := range t.rows.GetEntries().IterateEntries() {
		for _, index := range t.keyIndexes {
			if !index.isPrimary || t.findIndexedEntry(index, entry.Event.Row) == nil {
				copy(t.rowBuffer, entry.Event.Row)
				index.writeKey(t.rowBuffer, entry.Event.Row)
				t.writeInsertedColumns(window.Event{Row: t.rowBuffer, Time: entry.Event.Time}, t.listTypes(entry, nil))
				t.rows.OverwriteRow(entry, t.rowBuffer)
			}
		}
	}
}

func (t *table) writeInsertedColumns(stored window.Event, types []value.Type) {
	if width := len(t.stream.Attributes); t.insertedColumns != nil {
		copy(stored.Row[t.insertedColumns[0]:], stored.Row[:width])
		stored.Row[t.insertedColumns[width]] = value.OfLong(stored.Time)
		stored.Row[t.hashCodeColumn] = t.computeRowHashCode(stored.Row, types)
	}
}

// isUnchanged reports whether entry has the attributes with which it entered the secondary indexes.
func (t *table) isUnchanged(entry *store.Entry) bool {
	row, width := entry.Event.Row, len(t.stream.Attributes)
	return slices.EqualFunc(row[:width], row[t.insertedColumns[0]:][:width], value.Equal)
}

// hasInsertedHashCode reports whether a hash set still finds entry. An update can keep the hash code, as from 0L to -1L.
func (t *table) hasInsertedHashCode(entry *store.Entry) bool {
	return value.Equal(entry.Event.Row[t.hashCodeColumn], t.computeRowHashCode(entry.Event.Row, t.listTypes(entry, nil)))
}

// clearIndexes removes all rows, including those that only a secondary index contains.
func (t *table) clearIndexes() {
	for t.rows.Len() > 0 {
		t.freeRows.pushItem(t.rows.RemoveEntry(t.rows.GetEntries().GetFirst()))
	}
}

// countVisibleRows returns the number of distinct rows that a scan finds.
func (t *table) countVisibleRows() int {
	entries := slices.DeleteFunc(slices.Collect(t.rows.GetEntries().IterateEntries()), func(entry *store.Entry) bool { return !t.isVisible(entry) })
	if t.hasPrimaryKey {
		return len(entries)
	}
	return len(t.deleteEqualMatches(entries))
}

// findEqualEntry returns the entry of a secondary index with the attributes and the timestamp of storedRow, or nil.
func (t *table) findEqualEntry(index *keyIndex, storedRow value.Row) *store.Entry {
	indexID := t.layout.AddColumnIndex(t.insertedColumns)
	for entry := range t.rows.FindByKey(indexID, t.layout.GetKey(indexID, storedRow)).IterateEntries() {
		if t.isIndexed(index, entry) && t.isUnchanged(entry) {
			return entry
		}
	}
	return nil
}

// deleteEqualMatches keeps one of the matches that updates have made equal, because Siddhi collects them in a set.
func (t *table) deleteEqualMatches(matches []*store.Entry) []*store.Entry {
	if len(matches) < 2 || t.insertedColumns == nil || !slices.ContainsFunc(matches, func(entry *store.Entry) bool { return !t.isUnchanged(entry) }) {
		return matches
	}
	if !t.hasPrimaryKey { // a scan fills that set in the order of the first index
		column := t.keyIndexes[0].storedColumns[0]
		slices.SortStableFunc(matches, func(a, b *store.Entry) int { return value.Compare(a.Event.Row[column], b.Event.Row[column]) })
	}
	var seen value.Map[struct{}]
	return slices.DeleteFunc(matches, func(entry *store.Entry) bool {
		key := append(append(t.rowBuffer[:0], t.getEvent(entry).Row...), value.OfLong(entry.Event.Time))
		_, isSeen := seen.Get(key)
		seen.Set(key, struct{}{})
		return isSeen
	})
}
