package operator

import (
	"slices"

	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

// group holds the accumulators of one GROUP BY key.
type group struct {
	accumulators []aggregate.Accumulator
	// lastEvent is the latest event of a folded batch.
	lastEvent window.Event
	// activeIndex is the index in groupTable.active, or -1.
	activeIndex int32
	// candidateIndex is the index of the group's row among the candidates of chunk number chunkSerial.
	candidateIndex int32
	chunkSerial    int64
	key            value.Row
	// havingState is used only by runningHavingFold.
	havingState havingState
}

// compiledGroups holds what the group tables of one query share.
type compiledGroups struct {
	keyColumns []int
	keyBuffer  value.Row
	// hasTextKeys is true if keys that have the same text are one group.
	hasTextKeys     bool
	aggregates      aggregateUpdater
	supportsRemoval bool
	freeGroups      freeList[*group]
	// chunkSerial identifies the chunk that is being selected. It starts at 1.
	chunkSerial int64
}

// getGroupKey returns the key of a source row, valid until the next call.
func (c *compiledGroups) getGroupKey(row value.Row) value.Row {
	if c.hasTextKeys {
		return normalizeTextKey(append(c.keyBuffer[:0], c.getKeyValues(row)...))
	}
	return c.getKeyValues(row)
}

// getKeyValues returns the key attributes of a source row. If they are the key of any group, it is that of the row.
func (c *compiledGroups) getKeyValues(row value.Row) value.Row {
	if len(c.keyColumns) == 1 {
		return row[c.keyColumns[0] : c.keyColumns[0]+1]
	}
	for i, column := range c.keyColumns {
		c.keyBuffer[i] = row[column]
	}
	return c.keyBuffer
}

func (c *compiledGroups) acquireGroup(key value.Row) *group {
	g, ok := c.freeGroups.popItem()
	if !ok {
		g = &group{accumulators: c.aggregates.newAccumulators(c.supportsRemoval), activeIndex: -1}
	}
	g.key, g.chunkSerial = append(g.key[:0], key...), 0
	return g
}

// groupTable holds the groups of one query instance that have state.
type groupTable struct {
	*compiledSelector
	byKey value.Map[*group]
	// active lists the groups that have received an event since the last reset. A reset visits only these.
	active []*group
	// single caches the group of a query without GROUP BY, while it is active.
	single *group
}

// activateGroup finds or creates the group of a source row.
func (t *groupTable) activateGroup(row value.Row) *group {
	if t.single != nil {
		return t.single
	}
	key := t.getGroupKey(row)
	g, found := t.byKey.Get(key)
	if !found {
		g = t.acquireGroup(key)
		t.byKey.Set(key, g)
	}
	if g.activeIndex < 0 {
		g.activeIndex = int32(len(t.active))
		t.active = append(t.active, g)
		if len(key) == 0 {
			t.single = g
		}
	}
	return g
}

func (t *groupTable) resetAllGroups() {
	for _, g := range t.active {
		g.resetState()
		t.releaseIfUnused(g)
	}
	t.active, t.single = t.active[:0], nil
}

func (g *group) resetState() {
	g.activeIndex = -1
	resetAccumulators(g.accumulators)
}

// releaseIfUnused deletes a group whose accumulators are in their initial state, unless it has a row in the current chunk.
func (t *groupTable) releaseIfUnused(g *group) {
	if g.chunkSerial == t.chunkSerial || slices.ContainsFunc(g.accumulators, func(a aggregate.Accumulator) bool { return !a.IsInitial() }) {
		return
	}
	if g.activeIndex >= 0 {
		moved := t.active[len(t.active)-1]
		t.active[g.activeIndex], moved.activeIndex = moved, g.activeIndex
		t.active, t.single, g.activeIndex = t.active[:len(t.active)-1], nil, -1
	}
	t.byKey.Delete(g.key)
	t.freeGroups.pushItem(g)
}
