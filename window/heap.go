package window

// heap is a binary heap with the first item at index 0. Unlike container/heap, it does not box items.
// All calls on one heap must pass the same order.
type heap[T any] []T

func (h *heap[T]) pushItem(item T, isBefore func(a, b *T) bool) {
	*h = append(*h, item)
	items := *h
	for i := len(items) - 1; i > 0; {
		parent := (i - 1) / 2
		if !isBefore(&items[i], &items[parent]) {
			return
		}
		items[i], items[parent] = items[parent], items[i]
		i = parent
	}
}

func (h *heap[T]) popTop(isBefore func(a, b *T) bool) T {
	items, last := *h, len(*h)-1
	top := items[0]
	items[0] = items[last]
	clear(items[last:])
	*h = items[:last]
	h.siftDownTop(isBefore)
	return top
}

// siftDownTop restores the order after the top item has changed.
func (h *heap[T]) siftDownTop(isBefore func(a, b *T) bool) {
	items := *h
	for i, child := 0, 1; child < len(items); i, child = child, 2*child+1 {
		if child+1 < len(items) && isBefore(&items[child+1], &items[child]) {
			child++
		}
		if !isBefore(&items[child], &items[i]) {
			return
		}
		items[i], items[child] = items[child], items[i]
	}
}
