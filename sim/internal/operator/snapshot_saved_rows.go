package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// savedRows is the state of one of Siddhi's snapshot limiters.
type savedRows interface {
	// applyEvent receives a selected event, whose row ends with its group key.
	applyEvent(event window.Event)
	// appendRows appends copies of the rows of one tick.
	appendRows(output *buffer)
}

// savedRowLayout is what the savedRows of all instances of a query share.
type savedRowLayout struct {
	layout store.Layout
	// selectCount is the width of an output row, and the index of the group key.
	selectCount  int
	groupIndexID int
	isGrouped    bool
	freeRows     rowFreeList

	// aggregateColumns lists the items that are one aggregate call. An expression around a call does not count.
	aggregateColumns []int
	// comparedColumns identifies the saved row that an expired row removes.
	comparedColumns []int
	matchIndexID    int
	// throwsOnMatch is true if Siddhi's comparison throws once comparedColumns are equal.
	throwsOnMatch bool
}

// selectSavedRows returns the constructor of the state that Siddhi keeps for q. A named window does not count as a window.
func selectSavedRows(q *compiledQuery) func() savedRows {
	l := &savedRowLayout{selectCount: len(q.Select), isGrouped: len(q.GroupBy) > 0}
	l.groupIndexID = l.layout.AddColumnIndex(store.ListLeadingColumns(len(q.Select) + len(q.GroupBy))[len(q.Select):])
	for i, item := range q.Select {
		if item.IsAggregate() {
			l.aggregateColumns = append(l.aggregateColumns, i)
		}
	}
	if hasWindow := q.inputs[0].window != nil; !hasWindow || len(l.aggregateColumns) == len(q.Select) {
		return func() savedRows {
			return &latestRows{savedRowLayout: l, rows: store.New(&l.layout), hasWindow: hasWindow}
		}
	}
	l.listComparedColumns()
	l.matchIndexID = l.layout.AddColumnIndex(l.comparedColumns)
	return func() savedRows { return &listedRows{savedRowLayout: l, rows: store.New(&l.layout)} }
}

// listComparedColumns finds the columns that Siddhi compares. To skip the aggregates, it takes the next
// element of aggregateColumns at the index of the present column, which is right only if they start at column 1.
func (l *savedRowLayout) listComparedColumns() {
	skippedColumn, skippedCount := -1, 0
	if len(l.aggregateColumns) > 0 {
		skippedColumn = l.aggregateColumns[0]
	}
	for column := range l.selectCount {
		if column != skippedColumn {
			l.comparedColumns = append(l.comparedColumns, column)
		} else if skippedCount++; skippedCount < len(l.aggregateColumns) {
			if l.throwsOnMatch = column >= len(l.aggregateColumns); l.throwsOnMatch {
				return
			}
			skippedColumn = l.aggregateColumns[column]
		}
	}
}

// latestRows saves the latest row of each group.
type latestRows struct {
	*savedRowLayout
	// Each row of rows ends with the group's number of current events minus expired events.
	rows      *store.Store
	hasWindow bool
}

func (s *latestRows) applyEvent(event window.Event) {
	if event.Kind != window.Current && !s.hasWindow {
		return
	}
	width := len(event.Row)
	entry := s.rows.FindByKey(s.groupIndexID, event.Row[s.selectCount:]).GetFirst()
	if entry == nil {
		saved := event
		saved.Row = append(s.freeRows.cloneRow(event.Row), value.OfLong(0))
		entry = s.rows.AddEvent(saved)
	}
	eventCount := entry.Event.Row[width].Int()
	switch {
	case event.Kind == window.Current:
		eventCount++
	case s.isGrouped:
		eventCount--
	default:
		eventCount = 0
	}
	copy(entry.Event.Row, event.Row)
	entry.Event.Row[width], entry.Event.Time, entry.Event.ID = value.OfLong(eventCount), event.Time, event.ID
}

func (s *latestRows) appendRows(output *buffer) {
	start := len(output.matches)
	for entry := range s.rows.GetEntries().IterateEntries() {
		if event := entry.Event; event.Row[len(event.Row)-1].Int() > 0 {
			event.Row = event.Row[:s.selectCount]
			output.appendCopy(event)
		} else {
			output.matches = append(output.matches, entry)
		}
	}
	for _, entry := range output.matches[start:] {
		s.freeRows.pushItem(s.rows.RemoveEntry(entry))
	}
}

// listedRows saves each current row until an equal row expires, and the latest aggregates of each group.
type listedRows struct {
	*savedRowLayout
	rows *store.Store
	// latestByKey holds the latest row of each group that has a saved row, if there are aggregateColumns.
	latestByKey value.Map[value.Row]
	// nullRowCount is the number of saved rows with a null in comparedColumns.
	nullRowCount int
}

func (s *listedRows) applyEvent(event window.Event) {
	switch event.Kind {
	case window.Current:
		event.Row = s.freeRows.cloneRow(event.Row)
		s.rows.AddEvent(event)
		if s.containsNull(event.Row) {
			s.nullRowCount++
		}
		s.saveAggregates(event.Row)
	case window.Expired:
		if entry := s.findMatch(event.Row); entry != nil {
			s.saveAggregates(event.Row)
			s.removeEntry(entry)
		}
	default:
		for s.rows.Len() > 0 {
			s.removeEntry(s.rows.GetEntries().GetFirst())
		}
	}
}

func (s *listedRows) containsNull(row value.Row) bool {
	return slices.ContainsFunc(s.comparedColumns, func(column int) bool { return row[column].IsNull() })
}

func (s *listedRows) hasGroup(key value.Row) bool {
	return s.rows.FindByKey(s.groupIndexID, key).GetFirst() != nil
}

func (s *listedRows) saveAggregates(row value.Row) {
	if len(s.aggregateColumns) == 0 {
		return
	}
	key := row[s.selectCount:]
	if latest, found := s.latestByKey.Get(key); found {
		copy(latest, row)
	} else if s.hasGroup(key) {
		s.latestByKey.Set(key, s.freeRows.cloneRow(row))
	}
}

func (s *listedRows) removeEntry(entry *store.Entry) {
	row := s.rows.RemoveEntry(entry)
	if s.containsNull(row) {
		s.nullRowCount--
	}
	key := row[s.selectCount:]
	if latest, found := s.latestByKey.Get(key); found && !s.hasGroup(key) {
		s.latestByKey.Delete(key)
		s.freeRows.pushItem(latest)
	}
	s.freeRows.pushItem(row)
}

// findMatch returns the oldest saved row, of any group, that equals expired in comparedColumns, or nil.
func (s *listedRows) findMatch(expired value.Row) *store.Entry {
	if len(s.aggregateColumns) > 0 && (s.isGrouped && s.nullRowCount > 0 || !s.isGrouped && s.containsNull(expired)) {
		s.throwOnComparedNull(expired)
	}
	entry := s.rows.FindByKey(s.matchIndexID, s.layout.GetKey(s.matchIndexID, expired)).GetFirst()
	if entry != nil && s.throwsOnMatch {
		deviation.StaleSnapshot.ThrowException("OUTPUT SNAPSHOT cannot remove an expired row with this order of aggregates in the select list")
	}
	return entry
}

// throwOnComparedNull throws if Siddhi's scan for expired calls a method on a null:
// on a value of the saved row with GROUP BY, and otherwise on a value of expired.
func (s *listedRows) throwOnComparedNull(expired value.Row) {
	for entry := range s.rows.GetEntries().IterateEntries() {
		receiver, argument := expired, entry.Event.Row
		if s.isGrouped {
			receiver, argument = argument, receiver
		}
		index := slices.IndexFunc(s.comparedColumns, func(column int) bool {
			return receiver[column].IsNull() || !value.Equal(receiver[column], argument[column])
		})
		if index < 0 {
			return
		}
		if receiver[s.comparedColumns[index]].IsNull() {
			deviation.StaleSnapshot.ThrowException("OUTPUT SNAPSHOT compared an expired row with a saved row, and got a null")
		}
	}
}

func (s *listedRows) appendRows(output *buffer) {
	isOnePerGroup, end := s.isGrouped && len(s.aggregateColumns) > 0, len(output.Events)+s.latestByKey.Len()
	for entry := range s.rows.GetEntries().IterateEntries() {
		if isOnePerGroup && len(output.Events) == end {
			return
		}
		if isOnePerGroup && !entry.IsFirstInBucket(s.groupIndexID) {
			continue
		}
		event := entry.Event
		latest, _ := s.latestByKey.Get(event.Row[s.selectCount:])
		event.Row = event.Row[:s.selectCount]
		output.appendCopy(event)
		for _, column := range s.aggregateColumns {
			output.Events[len(output.Events)-1].Row[column] = latest[column]
		}
	}
}
