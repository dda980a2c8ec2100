package window

// eventList is a singly linked list, for windows that splice sequences of events. The zero value is empty.
type eventList struct{ first, last *eventNode }

type eventNode struct {
	Event
	next *eventNode
}

func (l *eventList) isEmpty() bool { return l.first == nil }

// moveAfter moves all events of source behind predecessor, or to the front if predecessor is nil.
func (l *eventList) moveAfter(predecessor *eventNode, source *eventList) {
	if source.isEmpty() {
		return
	}
	link := &l.first
	if predecessor != nil {
		link = &predecessor.next
	}
	if source.last.next, *link = *link, source.first; predecessor == l.last {
		l.last = source.last
	}
	*source = eventList{}
}

// moveToEnd moves all events of source to the end.
func (l *eventList) moveToEnd(source *eventList) { l.moveAfter(l.last, source) }

// eventNodePool reuses nodes. It holds at most maxIdleCapacity more free nodes than there are nodes in use.
type eventNodePool struct {
	firstFree            *eventNode
	freeCount, usedCount int
}

// newList returns a list of one event.
func (p *eventNodePool) newList(e *Event) eventList {
	node := p.firstFree
	if node == nil {
		node = new(eventNode)
	} else {
		p.firstFree, node.next = node.next, nil
		p.freeCount--
	}
	p.usedCount++
	node.copyFrom(e, Expired, e.Time)
	return eventList{node, node}
}

// releaseList empties list.
func (p *eventNodePool) releaseList(list *eventList) {
	for list.first != nil {
		node := list.first
		list.first, node.next, node.Row = node.next, p.firstFree, nil
		p.firstFree, p.freeCount, p.usedCount = node, p.freeCount+1, p.usedCount-1
	}
	list.last = nil
	for ; p.freeCount > p.usedCount+maxIdleCapacity; p.freeCount-- {
		p.firstFree = p.firstFree.next
	}
}
