package operator

import (
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// buffer is the memory of one chunk in transit. Delivery is depth first,
// so buffers are acquired and released in stack order, and a steady state allocates none.
type buffer struct {
	window.Output
	candidates    []candidateRow
	matches       []*store.Entry
	partitionKeys []value.Value
	values        []value.Value

	// isLastRowRejected and isLastRowTruncated report whether HAVING or LIMIT dropped the last row of the last selected chunk.
	isLastRowRejected, isLastRowTruncated bool
	// linkedCount is the number of a join's rows that lost-join-rows keeps, or 0 if it loses none.
	linkedCount int
}

func (r *Runtime) acquireBuffer() *buffer {
	if b, ok := r.freeBuffers.popItem(); ok {
		return b
	}
	return &buffer{}
}

func (r *Runtime) releaseBuffer(b *buffer) {
	b.clearContent()
	r.freeBuffers.pushItem(b)
}

// forwardBuffer sends the buffer's events, if it has any, to next, and releases the buffer.
func (r *Runtime) forwardBuffer(b *buffer, next Operator) {
	if len(b.Events) > 0 {
		next.ProcessChunk(b.Events)
	}
	r.releaseBuffer(b)
}

func (b *buffer) clearContent() {
	b.Clear()
	b.candidates, b.matches, b.partitionKeys, b.values = b.candidates[:0], b.matches[:0], b.partitionKeys[:0], b.values[:0]
}

// allocateRow returns a row with unspecified values, valid until the buffer is cleared.
func (b *buffer) allocateRow(width int) value.Row {
	if cap(b.values)-len(b.values) < width {
		// Earlier rows stay in the old array, so nothing is copied.
		b.values = make([]value.Value, 0, max(width, 2*cap(b.values)))
	}
	start := len(b.values)
	b.values = b.values[:start+width]
	return b.values[start : start+width : start+width]
}

// appendCopy appends event with a copy of its row.
func (b *buffer) appendCopy(event window.Event) {
	row := b.allocateRow(len(event.Row))
	copy(row, event.Row)
	event.Row = row
	b.Events = append(b.Events, event)
}

// freeList holds objects for reuse.
type freeList[T any] []T

func (l *freeList[T]) popItem() (item T, ok bool) {
	last := len(*l) - 1
	if last < 0 {
		return item, false
	}
	item, *l = (*l)[last], (*l)[:last]
	return item, true
}

func (l *freeList[T]) pushItem(item T) { *l = append(*l, item) }

// rowFreeList holds rows that are no longer referenced.
type rowFreeList struct{ freeList[value.Row] }

// cloneRow copies row, into a free row if there is one.
func (l *rowFreeList) cloneRow(row value.Row) value.Row {
	free, _ := l.popItem()
	return append(free[:0], row...)
}
