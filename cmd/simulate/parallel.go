package main

import (
	"context"
	"iter"
	"runtime"
)

// maxBufferedResults is the number of results per worker that may be buffered behind a slow item.
const maxBufferedResults = 128

// heapBallastBytes is allocated and never accessed. With small files the live heap is so small that
// the garbage collector would otherwise run every few files, and use nearly half the CPU time.
const heapBallastBytes = 32 << 20

// mapInParallel applies work to items concurrently, and yields the results in item order until ctx is done.
func mapInParallel[Item, Result any](ctx context.Context, workerCount int, items []Item, work func(Item) Result) iter.Seq[Result] {
	type task struct {
		item Item
		done chan Result
	}
	return func(yield func(Result) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		if len(items) > maxBufferedResults {
			defer runtime.KeepAlive(make([]byte, heapBallastBytes))
		}
		// pending is a ring buffer of the dispatched tasks.
		pending := make([]task, min(len(items), workerCount*maxBufferedResults))
		queue := make(chan task, len(pending))
		defer close(queue)
		for range min(workerCount, len(items)) {
			go func() {
				for t := range queue {
					var result Result
					if ctx.Err() == nil {
						result = work(t.item)
					}
					t.done <- result
				}
			}()
		}
		for i := range pending {
			pending[i] = task{items[i], make(chan Result, 1)}
			queue <- pending[i]
		}
		for i := range items {
			t := &pending[i%len(pending)]
			if result := <-t.done; ctx.Err() != nil || !yield(result) {
				return
			}
			if next := i + len(pending); next < len(items) {
				t.item = items[next]
				queue <- *t
			}
		}
	}
}
