package operator

import (
	"math"

	"github.com/windowsim/windowsim/window"
)

// unsetTime is the timestamp of a match that has none. It precedes every instant.
const unsetTime = math.MinInt64

// match is a partial or completed match. Several lists can reference it.
type match struct {
	slots     []matchSlot
	timestamp int64
	// firstNode starts the chain of the list nodes that reference the match.
	firstNode *matchNode
	// nextCompleted is the next match of the output chunk that contained this one. Only lost-match-rows sets it.
	nextCompleted *match
	id            int32
	// pinCount is the number of completions that wait for the select stage.
	pinCount               int32
	isExpired, isCompleted bool
	// isQueued is true while the match is in matchPool.unreferencedMatches.
	isQueued bool
	// hasDiscardRecord is true if the trace has reported that a sequence discards the match.
	hasDiscardRecord bool
}

// matchSlot holds the events of one operand. It is empty if first is nil.
type matchSlot struct {
	first *slotEvent
	// rest holds the later events of a count. A copy of the match shares it.
	rest *[]*slotEvent
}

// slotEvent is a copy of an event, shared by all slots that contain it.
type slotEvent struct {
	window.Event
	referenceCount int
}

// isMarker reports whether e records that an absence in a pair has elapsed. Its attributes are null.
func (e *slotEvent) isMarker() bool { return e.Row == nil }

func (s matchSlot) getLength() int {
	switch {
	case s.first == nil:
		return 0
	case s.rest == nil:
		return 1
	}
	return 1 + len(*s.rest)
}

// getEvent returns the event at index, which must be less than the slot's length.
func (s matchSlot) getEvent(index int) *slotEvent {
	if index == 0 {
		return s.first
	}
	return (*s.rest)[index-1]
}

func (m *match) isFilled(slot int) bool { return slot < len(m.slots) && m.slots[slot].first != nil }

// getEventTime returns the timestamp that expressions read, which is -1 while it is unset.
func (m *match) getEventTime() int64 {
	if m.timestamp == unsetTime {
		return -1
	}
	return m.timestamp
}

func (m *match) setTimestamp(timestamp int64) {
	m.timestamp = timestamp
	m.reindexNodes()
}

// reindexNodes must follow each change of the match's timestamp or slots.
func (m *match) reindexNodes() {
	for node := m.firstNode; node != nil; node = node.nextOfMatch {
		if index := node.list.index; index != nil {
			index.removeNode(node)
			index.addNode(node)
		}
	}
}

// matchPool allocates the matches, slot events and list nodes of one pattern, and reuses them.
type matchPool struct {
	slotCount   int
	freeMatches freeList[*match]
	freeEvents  freeList[*slotEvent]
	freeNodes   freeList[*matchNode]
	// unreferencedMatches holds the matches that have had no reference since the last call of recycleMatches.
	unreferencedMatches []*match
	// currentEvent is the copy of the event under test, or nil until a slot needs it.
	currentEvent *slotEvent
}

func (p *matchPool) allocateMatch() *match {
	m, isReused := p.freeMatches.popItem()
	if !isReused {
		m = &match{slots: make([]matchSlot, p.slotCount)}
	}
	m.timestamp, m.isExpired, m.isCompleted, m.nextCompleted = unsetTime, false, false, nil
	return m
}

// releaseMatch queues m for reuse if nothing references it. It stays valid until the next call of recycleMatches.
func (p *matchPool) releaseMatch(m *match) {
	if m.firstNode == nil && !m.isQueued {
		m.isQueued, p.unreferencedMatches = true, append(p.unreferencedMatches, m)
	}
}

// recycleMatches frees the matches that are still unreferenced. It precedes each event and timer.
func (p *matchPool) recycleMatches() {
	for _, m := range p.unreferencedMatches {
		if m.isQueued = false; m.firstNode == nil && m.pinCount == 0 {
			for i := range m.slots {
				p.releaseEvent(m.slots[i].first)
				m.slots[i] = matchSlot{}
			}
			p.freeMatches.pushItem(m)
		}
	}
	p.releaseEvent(p.currentEvent)
	p.unreferencedMatches, p.currentEvent = p.unreferencedMatches[:0], nil
}

// storeEvent returns the copy of the event under test.
func (p *matchPool) storeEvent(event *window.Event) *slotEvent {
	if p.currentEvent == nil {
		stored, isReused := p.freeEvents.popItem()
		if !isReused {
			stored = new(slotEvent)
		}
		stored.Row, stored.Time, stored.ID, stored.Kind = append(stored.Row[:0], event.Row...), event.Time, event.ID, event.Kind
		stored.referenceCount, p.currentEvent = 1, stored
	}
	return p.currentEvent
}

func (p *matchPool) storeMarker() *slotEvent {
	marker, isReused := p.freeEvents.popItem()
	if !isReused {
		marker = new(slotEvent)
	}
	*marker = slotEvent{Time: -1, Kind: window.Current}
	return marker
}

func (p *matchPool) releaseEvent(event *slotEvent) {
	if event == nil {
		return
	}
	if event.referenceCount--; event.referenceCount == 0 {
		p.freeEvents.pushItem(event)
	}
}

// setSlot replaces the content of one slot of m.
func (p *matchPool) setSlot(m *match, slot int, content matchSlot) {
	if content.first != nil {
		content.first.referenceCount++
	}
	p.releaseEvent(m.slots[slot].first)
	m.slots[slot] = content
	m.reindexNodes()
}

// appendToSlot appends event to the slot of a count, and returns the slot's length.
func (p *matchPool) appendToSlot(m *match, slot int, event *slotEvent) int {
	if content := m.slots[slot]; content.first == nil {
		p.setSlot(m, slot, matchSlot{first: event, rest: new([]*slotEvent)})
	} else {
		event.referenceCount++ // never released: the garbage collector frees the shared slice and its events
		*content.rest = append(*content.rest, event)
		m.reindexNodes()
	}
	return m.slots[slot].getLength()
}

// getStartRange returns the least and the greatest timestamp from which WITHIN measures the age of m.
// If there is none, earliest is greater than latest.
func (c *compiledPattern) getStartRange(m *match) (earliest, latest int64) {
	earliest, latest = math.MaxInt64, math.MinInt64
	for step := &c.steps[0]; step != nil && earliest > latest; step = step.next {
		for _, slot := range m.slots[step.firstSlot : step.primarySlot+1] {
			switch event := slot.first; {
			case event == nil:
			case !event.isMarker():
				earliest, latest = min(earliest, event.Time), max(latest, event.Time)
			case c.variants.expiresMarker:
				earliest = math.MinInt64
			}
		}
		if c.variants.measuresFirstStepOnly {
			break
		}
	}
	return earliest, latest
}

// isTooOld reports whether m violates WITHIN at instant.
func (c *compiledPattern) isTooOld(m *match, instant int64) bool {
	if !c.HasWithin {
		return false
	}
	earliest, latest := c.getStartRange(m)
	return earliest < instant-c.withinMillis || latest > instant+c.withinMillis
}
