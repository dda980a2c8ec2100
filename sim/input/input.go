// Package input defines the rows that enter a run. Its API is not stable, except for what [Send] exposes to engines.
package input

import (
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/value"
)

// The limits on the number of events in a run.
const (
	DefaultMaxEvents int64 = 20_000_000
	Unlimited        int64 = math.MaxInt64
)

// Send is a list of rows that arrive on a stream at one instant: one by one, or as one chunk if Batch is set.
type Send struct {
	At     int64
	Stream *plan.Stream
	Rows   []value.Row
	Batch  bool
	// Lateness is At minus the rows' timestamp, in milliseconds. It is negative for a timestamp in the future.
	Lateness int64
}

// GetTimestamp returns the timestamp of the rows.
func (s Send) GetTimestamp() int64 { return s.At - s.Lateness }

// HasTimestamps reports whether a send has a timestamp that differs from its arrival time.
func HasTimestamps(sends []Send) bool {
	return slices.ContainsFunc(sends, func(send Send) bool { return send.Lateness != 0 })
}

// RowBatch is a list of rows that arrive on a stream one by one, each at its own instant, as in a log.
type RowBatch struct {
	Stream *plan.Stream
	Times  []int64
	// Timestamps is empty if each row's timestamp is its arrival time. Otherwise, it has the length of Times.
	Timestamps []int64
	// Values holds the rows contiguously.
	Values []value.Value
}

// GetRow returns the row that arrives at Times[index].
func (b *RowBatch) GetRow(index int) value.Row {
	width := len(b.Stream.Attributes)
	return b.Values[index*width:][:width:width]
}

// GetLateness returns the [Send.Lateness] of the row that arrives at Times[index].
func (b *RowBatch) GetLateness(index int) int64 {
	if len(b.Timestamps) == 0 {
		return 0
	}
	return b.Times[index] - b.Timestamps[index]
}

// TruncateAfter returns the rows that precede the first one later than lastInstant.
func (b RowBatch) TruncateAfter(lastInstant int64) RowBatch {
	if rowCount := slices.IndexFunc(b.Times, func(at int64) bool { return at > lastInstant }); rowCount >= 0 {
		b.Times, b.Values = b.Times[:rowCount], b.Values[:rowCount*len(b.Stream.Attributes)]
		b.Timestamps = b.Timestamps[:min(rowCount, len(b.Timestamps))]
	}
	return b
}
