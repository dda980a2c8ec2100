package store

import (
	"cmp"
	"iter"
)

// List is a doubly linked list of entries. The zero List is empty.
type List struct{ first *listNode }

// listNode is embedded in its entry. The first node's previous is the last node, whose next is nil.
type listNode struct {
	previous, next *listNode
	entry          *Entry
}

// GetFirst returns the first entry, or nil.
func (l List) GetFirst() *Entry {
	if l.first == nil {
		return nil
	}
	return l.first.entry
}

// IterateEntries yields the entries in order. The list must not change meanwhile.
func (l List) IterateEntries() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for node := l.first; node != nil && yield(node.entry); {
			node = node.next
		}
	}
}

func (l *List) appendNode(node *listNode) {
	node.previous, node.next = node, nil
	if l.first == nil {
		l.first = node
		return
	}
	node.previous, l.first.previous.next, l.first.previous = l.first.previous, node, node
}

func (l *List) removeNode(node *listNode) {
	cmp.Or(node.next, l.first).previous = node.previous
	if node == l.first {
		l.first = node.next
	} else {
		node.previous.next = node.next
	}
}
