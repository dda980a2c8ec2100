package eventlog

import (
	"container/heap"

	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// addReorderBuffer sorts the rows of fetch, which are at most in.Reorder late. The sort is stable.
func addReorderBuffer(fetch fetchFunc, in *Input) fetchFunc {
	s := &reorderBuffer{fetch: fetch, maxLateness: in.Reorder, width: len(in.Stream.Attributes), latest: window.MinInstant}
	return s.fetchBatch
}

// reorderBuffer retains each row until no later record can precede it.
type reorderBuffer struct {
	fetch       fetchFunc
	maxLateness int64
	width       int
	latest      int64
	isExhausted bool

	// Most rows arrive in order, and are queued in inOrder. At one instant, they all arrived before the late rows.
	inOrder      batch
	late         lateRowHeap
	arrivalCount int64
	freeList     []*lateRow

	out batch
}

func (s *reorderBuffer) fetchBatch() (batch, error) {
	s.out = s.out.truncateAll()
	for len(s.out.times) == 0 && !s.isExhausted {
		in, err := s.fetch()
		if err != nil {
			return batch{}, err
		}
		for i, at := range in.times {
			s.retainRow(at, in.getTimestamp(i), in.values[i*s.width:][:s.width])
		}
		if s.isExhausted = len(in.times) == 0; s.isExhausted {
			s.releaseRows(window.MaxInstant)
		} else {
			s.releaseRows(s.latest - min(s.maxLateness, window.MaxInstant-window.MinInstant+1))
		}
	}
	return s.out, nil
}

func (s *reorderBuffer) retainRow(at int64, timestamp []int64, row value.Row) {
	if at >= s.latest {
		s.latest = at
		s.inOrder.appendRow(at, timestamp, row)
		return
	}
	var h *lateRow
	if last := len(s.freeList) - 1; last >= 0 {
		h, s.freeList = s.freeList[last], s.freeList[:last]
	} else {
		h = new(lateRow)
	}
	*h = lateRow{at, s.arrivalCount, append(h.timestamp[:0], timestamp...), append(h.row[:0], row...)}
	heap.Push(&s.late, h)
	s.arrivalCount++
}

// releaseRows moves the rows with an instant of at most watermark to out.
func (s *reorderBuffer) releaseRows(watermark int64) {
	for {
		queue, firstLate := &s.inOrder, window.Never
		if len(s.late) > 0 {
			firstLate = s.late[0].at
		}
		for len(queue.times) > 0 && queue.times[0] <= min(firstLate, watermark) {
			timestamp := queue.getTimestamp(0)
			s.out.appendRow(queue.times[0], timestamp, queue.values[:s.width])
			*queue = batch{queue.times[1:], queue.timestamps[len(timestamp):], queue.values[s.width:]}
		}
		if firstLate > watermark {
			return
		}
		h := heap.Pop(&s.late).(*lateRow)
		s.out.appendRow(h.at, h.timestamp, h.row)
		s.freeList = append(s.freeList, h)
	}
}

type lateRow struct {
	at, arrival int64
	timestamp   []int64
	row         value.Row
}

// lateRowHeap is ordered by time, then by arrival.
type lateRowHeap []*lateRow

func (h lateRowHeap) Len() int      { return len(h) }
func (h lateRowHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *lateRowHeap) Push(row any) { *h = append(*h, row.(*lateRow)) }

func (h lateRowHeap) Less(i, j int) bool {
	return h[i].at < h[j].at || h[i].at == h[j].at && h[i].arrival < h[j].arrival
}

func (h *lateRowHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
