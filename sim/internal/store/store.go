// Package store holds rows in insertion order with hash indexes:
// a table, or the content of a window as a join or a snapshot sees it.
package store

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// Store is an ordered, indexed set of events.
type Store struct {
	layout     *Layout
	entries    List
	entryCount int
	addedCount int64
	// searchedCount is the value of addedCount at the last call of MarkAllSearched.
	searchedCount int64
	// hasNewSearch is true if MarkAllSearched has been called since the last ConsumeSearch.
	hasNewSearch bool
	// firstUnsortedSerial is 0 unless SetSortedCount has been called.
	firstUnsortedSerial int64
	indexes             []hashIndex
	// entriesByRow finds the entry of an expiring event, which has the same row slice as its current event.
	entriesByRow map[*value.Value]*Entry
}

type hashIndex struct {
	buckets value.Map[List]
	// isDisabled is set once computing a key has faulted. Only a scan then faults where production would.
	isDisabled bool
}

// Entry is a stored event.
type Entry struct {
	Event window.Event
	// IsMarked is free for the caller's use.
	IsMarked  bool
	serial    int64
	orderNode listNode
	// bucketNodes holds one node per index.
	bucketNodes []listNode
}

// IsFirstInBucket reports whether the entry is the oldest with its key in the index.
func (e *Entry) IsFirstInBucket(indexID int) bool { return e.bucketNodes[indexID].previous.next == nil }

// IsNewest reports whether the entry is the last in insertion order.
func (e *Entry) IsNewest() bool { return e.orderNode.next == nil }

// New returns an empty store.
func New(layout *Layout) *Store { return &Store{layout: layout} }

// NewWindowContent returns an empty store that supports [Store.RemoveRow].
func NewWindowContent(layout *Layout) *Store {
	return &Store{layout: layout, entriesByRow: map[*value.Value]*Entry{}}
}

// Len returns the number of entries.
func (s *Store) Len() int { return s.entryCount }

// GetEntries returns all entries, oldest first.
func (s *Store) GetEntries() List { return s.entries }

// CountKeys returns the number of distinct keys in the index.
func (s *Store) CountKeys(indexID int) int {
	if s.entryCount == 0 {
		return 0
	}
	return s.indexes[indexID].buckets.Len()
}

// FindByKey returns the entries that have key in the index.
func (s *Store) FindByKey(indexID int, key value.Row) (bucket List) {
	if s.entryCount > 0 {
		bucket, _ = s.indexes[indexID].buckets.Get(key)
	}
	return bucket
}

// AddEvent stores event and retains its row.
func (s *Store) AddEvent(event window.Event) *Entry {
	if s.indexes == nil {
		s.indexes = make([]hashIndex, len(s.layout.indexes))
	}
	entry := s.layout.acquireEntry()
	s.entryCount++
	s.addedCount++
	entry.Event, entry.serial = event, s.addedCount
	s.entries.appendNode(&entry.orderNode)
	for indexID := range s.indexes {
		s.addToIndex(entry, indexID)
	}
	if s.entriesByRow != nil {
		s.entriesByRow[&event.Row[0]] = entry
	}
	return entry
}

// RemoveRow removes the entry that was added with this row slice, and reports whether there was one.
func (s *Store) RemoveRow(row value.Row) bool {
	entry := s.entriesByRow[&row[0]]
	if entry != nil {
		delete(s.entriesByRow, &row[0])
		s.RemoveEntry(entry)
	}
	return entry != nil
}

// MarkAllSearched marks the present entries for [Store.FindSearchedEntry], in constant time.
func (s *Store) MarkAllSearched() { s.searchedCount, s.hasNewSearch = s.addedCount, true }

// ConsumeSearch reports whether MarkAllSearched has been called since the previous call.
func (s *Store) ConsumeSearch() bool {
	hasNewSearch := s.hasNewSearch
	s.hasNewSearch = false
	return hasNewSearch
}

// ReplaceRow stores event in the entry that was added with the row slice old. The entry keeps its insertion order.
func (s *Store) ReplaceRow(old value.Row, event window.Event) {
	entry := s.entriesByRow[&old[0]]
	delete(s.entriesByRow, &old[0])
	for indexID := range s.indexes {
		s.removeFromIndex(entry, indexID)
	}
	entry.Event, s.entriesByRow[&event.Row[0]] = event, entry
	for indexID := range s.indexes {
		s.addToIndex(entry, indexID)
	}
}

// MarkSearchedThrough marks entry and the older entries instead.
func (s *Store) MarkSearchedThrough(entry *Entry) { s.searchedCount = entry.serial }

// FindSearchedEntry returns the entry that was added with this row slice before the last MarkAllSearched, or nil.
func (s *Store) FindSearchedEntry(row value.Row) *Entry {
	if entry := s.entriesByRow[&row[0]]; entry != nil && entry.serial <= s.searchedCount {
		return entry
	}
	return nil
}

// RemoveEntry removes entry and returns its row, which the store no longer references.
func (s *Store) RemoveEntry(entry *Entry) value.Row {
	s.entryCount--
	s.entries.removeNode(&entry.orderNode)
	for indexID := range s.indexes {
		s.removeFromIndex(entry, indexID)
	}
	row := entry.Event.Row
	s.layout.releaseEntry(entry)
	return row
}

// OverwriteRow copies row into entry. The entry keeps its insertion order, but is last in a bucket that it moves to.
func (s *Store) OverwriteRow(entry *Entry, row value.Row) {
	changedIndexIDs := make([]int, 0, 8)
	for indexID, index := range s.layout.indexes {
		if slices.ContainsFunc(index.columns, func(column int) bool { return !value.Equal(row[column], entry.Event.Row[column]) }) {
			s.removeFromIndex(entry, indexID)
			changedIndexIDs = append(changedIndexIDs, indexID)
		}
	}
	copy(entry.Event.Row, row)
	for _, indexID := range changedIndexIDs {
		s.addToIndex(entry, indexID)
	}
}

func (s *Store) addToIndex(entry *Entry, indexID int) {
	key, ok := s.layout.indexes[indexID].computeKey(entry.Event.Row)
	index := &s.indexes[indexID]
	if index.isDisabled = index.isDisabled || !ok; index.isDisabled {
		return
	}
	bucket, found := index.buckets.Get(key)
	if bucket.appendNode(&entry.bucketNodes[indexID]); !found {
		index.buckets.Set(key, bucket)
	}
}

func (s *Store) removeFromIndex(entry *Entry, indexID int) {
	index := &s.indexes[indexID]
	if index.isDisabled {
		return
	}
	key, _ := s.layout.indexes[indexID].computeKey(entry.Event.Row)
	original, _ := index.buckets.Get(key)
	bucket := original
	switch bucket.removeNode(&entry.bucketNodes[indexID]); {
	case bucket.first == nil:
		index.buckets.Delete(key)
	case bucket != original:
		index.buckets.Set(key, bucket)
	}
}

// SetSortedCount applies the layout's order only to the first sortedCount additions. Later ones follow in insertion order.
func (s *Store) SetSortedCount(sortedCount int64) { s.firstUnsortedSerial = sortedCount + 1 }

// SortEntries sorts entries by the layout's order, and then by insertion.
func (s *Store) SortEntries(entries []*Entry) {
	if len(entries) > 1 {
		compareRows := value.Order.CompareRows
		if s.layout.UsesUTF16Order {
			compareRows = value.Order.CompareRowsUTF16
		}
		slices.SortFunc(entries, func(a, b *Entry) int {
			if s.firstUnsortedSerial > 0 && max(a.serial, b.serial) >= s.firstUnsortedSerial {
				return cmp.Compare(a.serial, b.serial)
			}
			return cmp.Or(compareRows(s.layout.Order, a.Event.Row, b.Event.Row), cmp.Compare(a.serial, b.serial))
		})
	}
}
