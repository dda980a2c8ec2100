package store

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window/value"
)

// Layout is shared by the stores of one table or window, in all partition instances.
// All indexes must be added before the first event.
type Layout struct {
	// Order sorts the matches of a lookup. Ties are in insertion order.
	Order value.Order
	// UsesUTF16Order makes Order compare strings as Java does.
	UsesUTF16Order bool
	indexes        []*indexDefinition
	// freeEntries is a free list, linked through orderNode.next.
	freeEntries *listNode
}

// indexDefinition computes one key of a stored row.
type indexDefinition struct {
	// columns lists the attributes that the key depends on. Without keyExpressions, they are the key.
	columns        []int
	keyExpressions []*expr.Expr
	// env exposes rowBuffer to keyExpressions.
	env       *expr.Env
	rowBuffer value.Row
	keyBuffer value.Row
}

// AddColumnIndex returns the ID of the index on columns, and adds it if it does not exist.
func (l *Layout) AddColumnIndex(columns []int) (indexID int) {
	isSame := func(index *indexDefinition) bool {
		return index.keyExpressions == nil && slices.Equal(index.columns, columns)
	}
	if indexID = slices.IndexFunc(l.indexes, isSame); indexID >= 0 {
		return indexID
	}
	return l.addIndex(&indexDefinition{columns: columns, keyBuffer: make(value.Row, len(columns))})
}

// ListLeadingColumns returns the indexes 0 to count-1.
func ListLeadingColumns(count int) []int {
	columns := make([]int, count)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// GetKey returns the key of row in a column index. It is valid until the next use of that index.
func (l *Layout) GetKey(indexID int, row value.Row) value.Row {
	key, _ := l.indexes[indexID].computeKey(row)
	return key
}

func (l *Layout) addIndex(index *indexDefinition) (indexID int) {
	l.indexes = append(l.indexes, index)
	return len(l.indexes) - 1
}

func (l *Layout) acquireEntry() *Entry {
	if node := l.freeEntries; node != nil {
		l.freeEntries = node.next
		return node.entry
	}
	entry := &Entry{bucketNodes: make([]listNode, len(l.indexes))}
	entry.orderNode.entry = entry
	for i := range entry.bucketNodes {
		entry.bucketNodes[i].entry = entry
	}
	return entry
}

func (l *Layout) releaseEntry(entry *Entry) {
	entry.Event.Row = nil
	entry.orderNode.next, l.freeEntries = l.freeEntries, &entry.orderNode
}

// computeKey returns the key of row, valid until the next call. ok is false if an expression faults.
func (d *indexDefinition) computeKey(row value.Row) (key value.Row, ok bool) {
	if d.keyExpressions == nil {
		for i, column := range d.columns {
			d.keyBuffer[i] = row[column]
		}
		return d.keyBuffer, true
	}
	copy(d.rowBuffer, row)
	return d.keyBuffer, EvaluateKey(d.keyBuffer, d.keyExpressions, d.env)
}

// EvaluateKey fills key and reports whether no expression faulted. It restores env.Fault.
func EvaluateKey(key value.Row, expressions []*expr.Expr, env *expr.Env) bool {
	earlierFault, throwsFaults := env.Fault, env.ThrowsFaults
	env.ThrowsFaults = false
	for i, expression := range expressions {
		key[i] = expression.Eval(env)
		if expression.Type.IsFloating() && !key[i].IsNull() {
			key[i] = value.OfDouble(key[i].Float() + 0) // -0.0 == 0.0, but they are different keys
		}
	}
	ok := env.Fault == earlierFault
	env.Fault, env.ThrowsFaults = earlierFault, throwsFaults
	return ok
}
