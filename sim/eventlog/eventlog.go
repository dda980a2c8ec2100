// Package eventlog streams recorded events from CSV, TSV and JSON files, plain or compressed.
//
// One goroutine splits a log into blocks of complete records, several decode them, and the caller receives
// them in order. The rows and the first error are therefore the same on any number of cores.
//
// The API of this package is not stable.
package eventlog

import (
	"cmp"
	"context"
	"io"
	"iter"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// defaultMaxRecordSize is the limit on one record, in bytes.
const defaultMaxRecordSize = 16 << 20

// Reader reads logs. Every field is optional, and the callbacks run on the caller's goroutine.
type Reader struct {
	Stdin io.Reader
	// Progress receives the number of file bytes read since its last call.
	Progress func(bytes int64)
	// Idle is called before blocking on input, which is unbounded for a pipe.
	Idle func()
	// Remark receives a message about a log that is unusual but valid.
	Remark func(text string)
	// Until ends the iteration after the first batch that has a row after this instant.
	// A log is then read further only to verify the assumptions with which its rows were decoded.
	Until *int64

	// Only tests override these defaults.
	maxRecordSize, blockSize int
}

// IterateSends is [Reader.IterateRowBatches] with the default options, one row at a time.
func IterateSends(inputs []Input) iter.Seq2[input.Send, error] {
	return Reader{}.iterateSends(context.Background(), inputs)
}

func (r Reader) iterateSends(ctx context.Context, inputs []Input) iter.Seq2[input.Send, error] {
	return func(yield func(input.Send, error) bool) {
		rows := make([]value.Row, 1)
		for rowBatch, err := range r.IterateRowBatches(ctx, inputs) {
			if err != nil {
				yield(input.Send{}, err)
				return
			}
			for i, at := range rowBatch.Times {
				if rows[0] = rowBatch.GetRow(i); !yield(input.Send{At: at, Stream: rowBatch.Stream, Rows: rows, Lateness: rowBatch.GetLateness(i)}, nil) {
					return
				}
			}
		}
	}
}

// IterateRowBatches yields the rows of all logs by time, and at one instant in the order of inputs. It ends at the first
// error. A batch has at least one row, and is borrowed until the next iteration; its strings and objects may be retained.
func (r Reader) IterateRowBatches(ctx context.Context, inputs []Input) iter.Seq2[input.RowBatch, error] {
	r.maxRecordSize = cmp.Or(r.maxRecordSize, defaultMaxRecordSize)
	r.blockSize = cmp.Or(r.blockSize, max(minBlockSize, maxBlockSize/max(1, len(inputs))))
	return func(yield func(input.RowBatch, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		cursors, pipelines := make([]cursor, len(inputs)), make([]*pipeline, len(inputs))
		for i := range inputs {
			pipelines[i] = r.startPipeline(ctx, &inputs[i])
			cursors[i] = cursor{stream: inputs[i].Stream, fetch: pipelines[i].fetchBatch}
			if inputs[i].Reorder > 0 {
				cursors[i].fetch = addReorderBuffer(cursors[i].fetch, &inputs[i])
			}
		}
		isPastUntil := false
		err := mergeCursors(cursors, func(rowBatch input.RowBatch, _ error) bool {
			if !yield(rowBatch, nil) {
				return false
			}
			isPastUntil = r.Until != nil && rowBatch.Times[len(rowBatch.Times)-1] > *r.Until
			return !isPastUntil
		})
		for i := 0; isPastUntil && err == nil && i < len(pipelines); i++ {
			err = pipelines[i].verifyAssumptions()
		}
		if err != nil {
			yield(input.RowBatch{}, err)
		}
	}
}

// batch contains rows and their instants, with the values of all rows in one slice.
type batch struct {
	times []int64
	// timestamps is empty for a log without a timestamp column.
	timestamps []int64
	values     []value.Value
}

// appendRow takes the row's timestamp as a slice of at most one element.
func (b *batch) appendRow(at int64, timestamp []int64, row value.Row) {
	b.times = append(b.times, at)
	b.timestamps = append(b.timestamps, timestamp...)
	b.values = append(b.values, row...)
}

// getTimestamp returns the timestamp argument of appendRow for the row at index.
func (b *batch) getTimestamp(index int) []int64 {
	if len(b.timestamps) == 0 {
		return nil
	}
	return b.timestamps[index : index+1]
}

// truncateAll returns an empty batch with the memory of b.
func (b *batch) truncateAll() batch { return batch{b.times[:0], b.timestamps[:0], b.values[:0]} }

// fetchFunc returns the next rows of a log, borrowed until the next call. An empty batch is the end of the log.
type fetchFunc func() (batch, error)

// cursor contains the rows of one log that are fetched and not yet yielded.
type cursor struct {
	batch
	stream      *plan.Stream
	fetch       fetchFunc
	isExhausted bool
}

// peekInstant returns the next row's instant, or window.Never.
func (c *cursor) peekInstant() (at int64, err error) {
	if len(c.times) == 0 && !c.isExhausted {
		c.batch, err = c.fetch()
		c.isExhausted = len(c.times) == 0
	}
	if c.isExhausted {
		return window.Never, err
	}
	return c.times[0], nil
}

func mergeCursors(cursors []cursor, yield func(input.RowBatch, error) bool) error {
	for {
		c, last, err := findEarliestCursor(cursors)
		if c == nil {
			return err
		}
		rowBatch := input.RowBatch{Stream: c.stream, Times: c.times, Timestamps: c.timestamps, Values: c.values}.TruncateAfter(last)
		c.batch = batch{c.times[len(rowBatch.Times):], c.timestamps[len(rowBatch.Timestamps):], c.values[len(rowBatch.Values):]}
		if !yield(rowBatch, nil) {
			return nil
		}
	}
}

// findEarliestCursor returns the cursor with the next row, and the last instant through which its rows precede those of the others.
func findEarliestCursor(cursors []cursor) (first *cursor, last int64, err error) {
	firstAt, last := window.Never, window.Never
	for i := range cursors {
		at, err := cursors[i].peekInstant()
		if err != nil {
			return nil, 0, err
		}
		if at < firstAt {
			first, firstAt, last = &cursors[i], at, firstAt-1
		} else {
			last = min(last, at)
		}
	}
	return first, last, nil
}
