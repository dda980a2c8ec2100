package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// subscribeReader adds the reader of the query or partition at pos.
func (s *Stream) subscribeReader(reader Operator, pos source.Pos) {
	first := s.FirstPartition
	if first != nil && first.Pos.Offset < pos.Offset && (s.IsWritten || s.Kind == plan.NamedWindow) && s.runtime.selectVariant(deviation.StolenRows, pos) {
		reader, s.hasStolenRows = &firstRowOperator{stream: s, next: reader}, true
	}
	s.readers = append(s.readers, reader)
}

// firstRowOperator is the variant of [deviation.StolenRows]. A partition unlinks the events of a chunk
// as it routes them, so later readers see only the first. A sent batch is an array, and stays intact.
type firstRowOperator struct {
	stream *Stream
	next   Operator
}

func (o *firstRowOperator) ProcessChunk(chunk []window.Event) {
	if !o.stream.isDeliveringSentChunk() {
		chunk = chunk[:1]
	}
	o.next.ProcessChunk(chunk)
}

func (s *Stream) isDeliveringSentChunk() bool {
	return s.runtime.depth == 0 && s.Kind == plan.PlainStream
}

// subscribeRouter subscribes the router of a complete partition to stream, or a variant of it.
func (s *Stream) subscribeRouter(router *partitionRouter) {
	r, partition := s.runtime, router.partition.Syntax
	var reader Operator = router
	switch {
	case r.config.Semantics.Mode != semantics.Siddhi:
	case !plan.IsRoutedBySiddhi(partition, s.Stream) && r.selectVariant(deviation.UnroutedStream, partition.Pos):
		return
	case router.key == nil:
	case slices.ContainsFunc(router.key.Ranges, isOperatorFreeCondition) && r.selectVariant(deviation.BareRangeCondition, partition.Pos):
		r.rejectApp(deviation.BareRangeCondition, partition.Pos, "a range of "+s.Name+" has a bare attribute or constant as its condition")
	case hasRepeatedLabel(router.key.Ranges) && r.selectVariant(deviation.RepeatedRangeLabel, partition.Pos):
		reader = &repeatedLabelRouter{partitionRouter: router, stream: s}
	}
	s.subscribeReader(reader, partition.Pos)
}

func isOperatorFreeCondition(keyRange plan.Range) bool {
	return keyRange.Condition.Opcode == expr.OpLiteral || keyRange.Condition.Opcode == expr.OpColumn
}

func hasRepeatedLabel(ranges []plan.Range) bool {
	labels := map[string]bool{}
	for _, keyRange := range ranges {
		labels[keyRange.Label] = true
	}
	return len(labels) < len(ranges)
}

// repeatedLabelRouter is the variant of [deviation.RepeatedRangeLabel], for an event whose consecutive matches have one label.
type repeatedLabelRouter struct {
	*partitionRouter
	stream *Stream
}

func (o *repeatedLabelRouter) ProcessChunk(chunk []window.Event) {
	r := o.partition.runtime
	keyed := r.acquireBuffer()
	if len(chunk) == 1 {
		o.appendKeyedEvents(chunk[0], keyed)
		for _, key := range keyed.partitionKeys {
			o.partition.getInstance(key).deliverChunk(o.routes, chunk)
		}
	} else {
		o.appendDistinctEvents(chunk, keyed)
		o.forwardRuns(keyed)
	}
	r.releaseBuffer(keyed)
}

// appendDistinctEvents appends each event once for each run of matches with one label.
// In a sent batch, Siddhi links such an event to itself, and only a further event of that label removes the cycle.
func (o *repeatedLabelRouter) appendDistinctEvents(chunk []window.Event, keyed *buffer) {
	hasCycle := false
	reportCycle := func() {
		if hasCycle && o.stream.isDeliveringSentChunk() {
			deviation.RepeatedRangeLabel.ReportHang("an event of a batch matches two ranges with one label")
		}
	}
	for _, event := range chunk {
		start := len(keyed.Events)
		o.appendKeyedEvents(event, keyed)
		end := start
		for _, key := range keyed.partitionKeys[start:] {
			continuesRun := end > 0 && value.Equal(key, keyed.partitionKeys[end-1])
			if !continuesRun {
				reportCycle()
			}
			if hasCycle = continuesRun && end > start; !hasCycle {
				keyed.partitionKeys[end] = key
				end++
			}
		}
		keyed.Events, keyed.partitionKeys = keyed.Events[:end], keyed.partitionKeys[:end]
	}
	reportCycle()
}
