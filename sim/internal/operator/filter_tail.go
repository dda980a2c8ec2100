package operator

import (
	"slices"

	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// filterTail tracks whether the filter before a window has removed the last event of a chunk.
// Siddhi's chunk then still ends in that event, and loses whatever the window appends.
type filterTail struct {
	lastRow   *value.Value
	isRemoved bool
}

// chunkObserver calls observeChunk on each chunk that it forwards.
type chunkObserver struct {
	observeChunk func([]window.Event)
	next         Operator
}

func (o *chunkObserver) ProcessChunk(chunk []window.Event) {
	o.observeChunk(chunk)
	o.next.ProcessChunk(chunk)
}

// appendsToArrivingChunk reports whether a variant of the window appends its output to the chunk that it receives.
func (c *compiledWindow) appendsToArrivingChunk() bool {
	isStreamingTimeBatch := c.context != nil && !c.context.IsJoined && c.Args.Current && c.Properties.UsesClock
	return isStreamingTimeBatch || c.variants.Contains(deviation.StuckSession) && c.Args.Latency > 0
}

// trackFilterTail surrounds filterStages, which precede the window, with observers if a variant of the window needs them.
func (c *compiledWindow) trackFilterTail(filterStages []operatorFactory) []operatorFactory {
	if len(filterStages) == 0 || !c.appendsToArrivingChunk() {
		return filterStages
	}
	tail := new(filterTail)
	c.isTailFiltered = func() bool { return tail.isRemoved }
	newObserver := func(observeLastRow func(*value.Value)) []operatorFactory {
		observeChunk := func(chunk []window.Event) { observeLastRow(&chunk[len(chunk)-1].Row[0]) }
		return []operatorFactory{func(_ *queryInstance, next Operator) Operator { return &chunkObserver{observeChunk, next} }}
	}
	return slices.Concat(
		newObserver(func(row *value.Value) { tail.lastRow = row }),
		filterStages,
		newObserver(func(row *value.Value) { tail.isRemoved = row != tail.lastRow }),
	)
}
