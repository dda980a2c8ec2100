package operator

import (
	"container/heap"
	"math"
)

// timeIndex orders nodes by an instant. Nodes that arrive in order go to a queue, at constant cost, and the others to a heap.
type timeIndex struct {
	kind  linkKind
	queue nodeChain
	nodes []*matchNode // the heap
}

// These values of matchNode.heapIndexes mark a node that is not in the heap.
const (
	queuedNode = -1 - iota
	omittedNode
)

// addNode omits a node whose instant is math.MaxInt64, which no search reaches.
func (x *timeIndex) addNode(node *matchNode, instant int64) {
	switch node.times[x.kind] = instant; {
	case instant == math.MaxInt64:
		node.heapIndexes[x.kind] = omittedNode
	case x.queue.last == nil || x.queue.last.times[x.kind] <= instant:
		node.heapIndexes[x.kind] = queuedNode
		x.queue.linkNode(node, x.kind)
	default:
		heap.Push(x, node)
	}
}

func (x *timeIndex) removeNode(node *matchNode) {
	switch index := node.heapIndexes[x.kind]; index {
	case omittedNode:
	case queuedNode:
		x.queue.unlinkNode(node, x.kind)
	default:
		heap.Remove(x, int(index))
	}
}

// appendThrough appends the nodes whose instant is at most lastInstant, in no particular order.
func (x *timeIndex) appendThrough(nodes []*matchNode, lastInstant int64) []*matchNode {
	for node := x.queue.first; node != nil && node.times[x.kind] <= lastInstant; node = node.links[x.kind].next {
		nodes = append(nodes, node)
	}
	return x.appendSubtree(nodes, 0, lastInstant)
}

func (x *timeIndex) appendSubtree(nodes []*matchNode, root int, lastInstant int64) []*matchNode {
	if root >= len(x.nodes) || x.nodes[root].times[x.kind] > lastInstant {
		return nodes
	}
	nodes = x.appendSubtree(append(nodes, x.nodes[root]), 2*root+1, lastInstant)
	return x.appendSubtree(nodes, 2*root+2, lastInstant)
}

func (x *timeIndex) Len() int { return len(x.nodes) }

func (x *timeIndex) Less(i, j int) bool { return x.nodes[i].times[x.kind] < x.nodes[j].times[x.kind] }

func (x *timeIndex) Swap(i, j int) {
	x.nodes[i], x.nodes[j] = x.nodes[j], x.nodes[i]
	x.nodes[i].heapIndexes[x.kind], x.nodes[j].heapIndexes[x.kind] = int32(i), int32(j)
}

func (x *timeIndex) Push(element any) {
	node := element.(*matchNode)
	node.heapIndexes[x.kind], x.nodes = int32(len(x.nodes)), append(x.nodes, node)
}

func (x *timeIndex) Pop() any {
	last := len(x.nodes) - 1
	node := x.nodes[last]
	x.nodes = x.nodes[:last]
	return node
}
