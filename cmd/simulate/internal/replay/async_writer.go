package replay

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/value"
)

const (
	// batchValueCount is the number of values that justifies waking the writer goroutine.
	batchValueCount = 8192
	batchCount      = 4
)

// outputBatch contains emitted rows, with the values of all rows in one slice.
type outputBatch struct {
	headers []rowHeader
	values  []value.Value
	// needsFlush makes the writer flush its buffers after this batch.
	needsFlush bool
}

type rowHeader struct {
	at     int64
	stream *plan.Stream
}

// asyncWriter formats and writes rows on its own goroutine, so that the simulation only copies them.
type asyncWriter struct {
	current       *outputBatch
	pending, free chan *outputBatch
	done          chan struct{}
}

// startAsyncWriter owns out until drainBatches returns. It calls cancel if a write fails.
func startAsyncWriter(out *output, cancel func()) *asyncWriter {
	w := &asyncWriter{current: new(outputBatch), pending: make(chan *outputBatch, batchCount), free: make(chan *outputBatch, batchCount), done: make(chan struct{})}
	for range batchCount - 1 {
		w.free <- new(outputBatch)
	}
	go func() {
		defer close(w.done)
		for batch := range w.pending {
			if out.writeBatch(batch); batch.needsFlush {
				out.flushDestinations()
			}
			if out.err != nil {
				cancel()
			}
			w.free <- batch
		}
	}()
	return w
}

// appendRow copies row into the current batch. When the batch reaches batchValueCount
// values, it sends the batch to the writer goroutine and returns true.
func (w *asyncWriter) appendRow(at int64, stream *plan.Stream, row value.Row) (flushed bool) {
	batch := w.current
	batch.headers, batch.values = append(batch.headers, rowHeader{at, stream}), append(batch.values, row...)
	if flushed = len(batch.values) >= batchValueCount; flushed {
		w.sendBatch(false)
	}
	return flushed
}

func (w *asyncWriter) sendBatch(needsFlush bool) {
	w.current.needsFlush = needsFlush
	w.pending <- w.current
	batch := <-w.free
	// Clearing reacquires the cache lines from the other core in bulk.
	clear(batch.headers)
	clear(batch.values)
	batch.headers, batch.values = batch.headers[:0], batch.values[:0]
	w.current = batch
}

// drainBatches writes the remaining rows, and waits until the writer goroutine exits.
func (w *asyncWriter) drainBatches() {
	w.sendBatch(true)
	close(w.pending)
	<-w.done
}
