package window

import (
	"slices"

	"github.com/windowsim/windowsim/window/deviation"
)

// losesPartitionState reports whether Siddhi discards the state of a TUMBLING window after each chunk.
func losesPartitionState(c *Context) bool { return c.IsPartitioned && !c.OutputsExpired && !c.IsJoined }

func listTumblingDeviations(args *Args, c *Context) []*deviation.Deviation {
	return deviationList{}.appendIf(args.N > 0 && c.OutputsExpired || losesPartitionState(c), deviation.LatePieceExpiry)
}

func newTumbling(args *Args, setup Setup) Window {
	switch w := (tumbling{maxCount: args.N}); {
	case !setup.Variants.Contains(deviation.LatePieceExpiry):
		return &w
	case losesPartitionState(setup.Context):
		return &statelessTumbling{w}
	default:
		return &latePieceTumbling{tumbling: w}
	}
}

// discardPreviousBatch implements [deviation.EmptyChunk]. The next batch then has an implicit reset.
func (w *tumbling) discardPreviousBatch() {
	for w.emittedCount = 0; w.events.length > 0; {
		w.events.dropFront()
	}
}

// latePieceTumbling is the variant of TUMBLING(n) for [deviation.LatePieceExpiry].
// Each batch starts with a reset, but all batches of one chunk expire at the start of the next chunk.
type latePieceTumbling struct {
	tumbling
	// resetSource is the first event of the previous batch.
	resetSource Event
}

func (w *latePieceTumbling) Add(now int64, chunk []Event, out *Output) {
	if len(chunk) == 0 {
		w.discardPreviousBatch()
		w.resetSource = Event{}
		return
	}
	w.expireEmitted(0, now, out)
	for batch := range slices.Chunk(chunk, w.maxCount) {
		out.emitReset(w.resetSource)
		w.resetSource = batch[0]
		for i := range batch {
			w.events.pushEvent(&batch[i])
			out.emitCurrent(&batch[i])
		}
		w.emittedCount += len(batch)
		out.EndChunk()
	}
}

// statelessTumbling is the variant of TUMBLING in a partition for [deviation.LatePieceExpiry].
// No event expires, and a reset occurs only between two batches of one chunk.
type statelessTumbling struct{ tumbling }

func (w *statelessTumbling) Add(_ int64, chunk []Event, out *Output) {
	for i := range chunk {
		if i > 0 && w.maxCount > 0 && i%w.maxCount == 0 {
			out.EndChunk()
			out.emitReset(chunk[i-w.maxCount])
		}
		out.emitCurrent(&chunk[i])
	}
}
