package window

import (
	"iter"

	"github.com/windowsim/windowsim/window/value"
)

// keyedQueue is a doubly linked FIFO queue with at most one event per key. Its events are the window's content.
type keyedQueue struct {
	content     Content
	first, last *keyedNode
	nodeByKey   value.Map[*keyedNode]
	// maxLength is the greatest length since nodeByKey was created.
	maxLength int
	// firstFree is a list of at most maxIdleCapacity more nodes than the queue has.
	firstFree *keyedNode
	freeCount int
}

type keyedNode struct {
	Event
	key            value.Value
	previous, next *keyedNode
}

func (q *keyedQueue) getLength() int { return q.nodeByKey.Len() }

// findNode returns the node of key, or nil.
func (q *keyedQueue) findNode(key value.Value) *keyedNode {
	node, _ := q.nodeByKey.Get(value.Row{key})
	return node
}

// pushEvent requires a key that is not in the queue.
func (q *keyedQueue) pushEvent(key value.Value, e *Event) {
	node := q.firstFree
	if node == nil {
		node = new(keyedNode)
	} else {
		q.firstFree, q.freeCount = node.next, q.freeCount-1
	}
	node.copyFrom(e, Expired, e.Time)
	if node.key, node.previous, node.next = key, q.last, nil; q.last == nil {
		q.first = node
	} else {
		q.last.next = node
	}
	q.last = node
	q.nodeByKey.Set(value.Row{key}, node)
	q.maxLength = max(q.maxLength, q.getLength())
	q.content.AddToContent(e)
}

func (q *keyedQueue) removeNode(node *keyedNode) {
	if node.previous == nil {
		q.first = node.next
	} else {
		node.previous.next = node.next
	}
	if node.next == nil {
		q.last = node.previous
	} else {
		node.next.previous = node.previous
	}
	q.nodeByKey.Delete(value.Row{node.key})
	q.content.RemoveFromContent(node.Row)
	*node = keyedNode{next: q.firstFree}
	for q.firstFree, q.freeCount = node, q.freeCount+1; q.freeCount > q.getLength()+maxIdleCapacity; q.freeCount-- {
		q.firstFree = q.firstFree.next
	}
}

func (q *keyedQueue) expireNode(node *keyedNode, now int64, out *Output) {
	out.emitExpired(&node.Event, now)
	q.removeNode(node)
}

// expireKey expires the event of key, if there is one, because arriving replaces it.
func (q *keyedQueue) expireKey(key value.Value, arriving *Event, now int64, out *Output) {
	if node := q.findNode(key); node != nil {
		out.expireReplaced(&node.Event, arriving, now)
		q.removeNode(node)
	}
}

// releaseIfEmpty drops the capacity left from a peak. A value.Map does not shrink by itself.
func (q *keyedQueue) releaseIfEmpty() {
	if q.first == nil && q.maxLength > maxIdleCapacity {
		*q = keyedQueue{content: q.content}
	}
}

func (q *keyedQueue) IterateRetainedEvents() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for node := q.first; node != nil && yield(node.Event); {
			node = node.next
		}
	}
}
