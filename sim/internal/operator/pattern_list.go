package operator

import (
	"cmp"
	"slices"
)

// linkKind selects one of the doubly linked lists that can contain a node.
type linkKind uint8

const (
	startLink     linkKind = iota // the time index by start
	timestampLink                 // the time index by timestamp
	orderLink                     // the matchList
	bucketLink                    // the key bucket
	linkCount
)

// matchNode is one reference to a match in a matchList.
type matchNode struct {
	match       *match
	list        *matchList
	nextOfMatch *matchNode
	// serial increases along the list.
	serial int64
	links  [linkCount]struct{ previous, next *matchNode }

	// The remaining fields are valid while the list has an index. The arrays are indexed by startLink and timestampLink.
	bucket      *keyBucket
	times       [2]int64
	heapIndexes [2]int32
}

// nodeChain is an intrusive doubly linked list.
type nodeChain struct{ first, last *matchNode }

func (c *nodeChain) linkNode(node *matchNode, kind linkKind) {
	node.links[kind].previous, node.links[kind].next = c.last, nil
	if c.last == nil {
		c.first = node
	} else {
		c.last.links[kind].next = node
	}
	c.last = node
}

func (c *nodeChain) unlinkNode(node *matchNode, kind linkKind) {
	link := &node.links[kind]
	if link.previous == nil {
		c.first = link.next
	} else {
		link.previous.links[kind].next = link.next
	}
	if link.next == nil {
		c.last = link.previous
	} else {
		link.next.links[kind].previous = link.previous
	}
}

func (c *nodeChain) appendNodes(nodes []*matchNode, kind linkKind) []*matchNode {
	for node := c.first; node != nil; node = node.links[kind].next {
		nodes = append(nodes, node)
	}
	return nodes
}

// matchList is the staged or the pending list of one operand.
type matchList struct {
	nodeChain
	operand *compiledOperand
	// index is nil until the list has been longer than the index threshold.
	index     *matchIndex
	length    int32
	isPending bool
}

func (l *matchList) isEmpty() bool { return l.first == nil }

// appendMatch adds a reference to m at the end of the list.
func (l *matchList) appendMatch(m *match) {
	c := l.operand.pattern
	node, isReused := c.freeNodes.popItem()
	if !isReused {
		node = new(matchNode)
	}
	node.match, node.nextOfMatch, m.firstNode = m, m.firstNode, node
	l.attachNode(node)
	c.addEntries(1)
}

func (l *matchList) attachNode(node *matchNode) {
	if node.list, node.serial = l, 0; l.last != nil {
		node.serial = l.last.serial + 1
	}
	l.linkNode(node, orderLink)
	switch l.length++; {
	case l.index != nil:
		l.index.addNode(node)
	case int(l.length) > l.operand.pattern.runtime.getIndexThreshold():
		l.index = newMatchIndex(l)
	}
}

func (l *matchList) detachNode(node *matchNode) {
	l.unlinkNode(node, orderLink)
	if l.length--; l.index != nil {
		l.index.removeNode(node)
	}
}

// removeNode frees node. Its match stays valid until the next event or timer.
func (l *matchList) removeNode(node *matchNode) {
	c, m := l.operand.pattern, node.match
	l.detachNode(node)
	reference := &m.firstNode
	for *reference != node {
		reference = &(*reference).nextOfMatch
	}
	*reference = node.nextOfMatch
	c.freeNodes.pushItem(node)
	c.releaseMatch(m)
	c.addEntries(-1)
}

// removeMatch removes the first reference to m, if there is one.
func (l *matchList) removeMatch(m *match) {
	var first *matchNode
	for node := m.firstNode; node != nil; node = node.nextOfMatch {
		if node.list == l && (first == nil || node.serial < first.serial) {
			first = node
		}
	}
	if first != nil {
		l.removeNode(first)
	}
}

// sortByListOrder sorts nodes of one list, and removes duplicates.
func sortByListOrder(nodes []*matchNode) []*matchNode {
	if len(nodes) < 2 {
		return nodes
	}
	slices.SortFunc(nodes, func(a, b *matchNode) int { return cmp.Compare(a.serial, b.serial) })
	return slices.Compact(nodes)
}

// Each of the following methods returns, in list order, a superset of the nodes that an operation can affect.
// The result is valid until the next such call.

// listAllNodes is the result for a list without an index.
func (l *matchList) listAllNodes() []*matchNode {
	c := l.operand.pattern
	c.candidateNodes = l.appendNodes(c.candidateNodes[:0], orderLink)
	return c.candidateNodes
}

// listExpiryCandidates covers the matches that are too old at instant.
func (l *matchList) listExpiryCandidates(instant int64) []*matchNode {
	if l.index == nil {
		return l.listAllNodes()
	}
	c := l.operand.pattern
	c.candidateNodes = l.index.appendTooOld(c.candidateNodes[:0], instant)
	return sortByListOrder(c.candidateNodes)
}

// listTimerCandidates covers the matches that are too old or due at deadline.
func (l *matchList) listTimerCandidates(deadline int64) []*matchNode {
	if l.index == nil {
		return l.listAllNodes()
	}
	c := l.operand.pattern
	c.candidateNodes = l.index.appendTooOld(c.candidateNodes[:0], deadline)
	c.candidateNodes = l.index.byTimestamp.appendThrough(c.candidateNodes, deadline-min(l.operand.ForMillis, maxPatternMillis))
	return sortByListOrder(c.candidateNodes)
}

// listTestCandidates covers the matches on which a test of the event in the filter row has an effect.
func (l *matchList) listTestCandidates(eventTime int64) []*matchNode {
	if l.index == nil || !l.index.hasKeys {
		return l.listAllNodes()
	}
	c := l.operand.pattern
	c.candidateNodes = l.index.appendKeyMatches(c.candidateNodes[:0])
	if !c.variants.testsTooOldMatches {
		c.candidateNodes = l.index.appendTooOld(c.candidateNodes, eventTime)
	}
	return sortByListOrder(c.candidateNodes)
}
