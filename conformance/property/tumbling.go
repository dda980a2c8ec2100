package property

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
)

// The properties of windows that emit batches.
var (
	alignmentProperty = propertyDefinition{
		name: "alignment", check: checkAlignment,
		rule: "batches close only an integer number of periods from the origin",
	}
	membershipProperty = propertyDefinition{
		name: "membership", check: checkExactRows,
		rule: "a batch contains exactly its own events, and an event on a boundary opens the next",
	}
	silenceProperty = propertyDefinition{
		name: "silence", check: checkSilence,
		rule: "an empty period emits no current row",
	}
	batchAggregatesProperty = propertyDefinition{
		name: "aggregates", check: checkBatchAggregates,
		rule: "each row equals a recomputation over its batch and group",
	}
	streamingProperty = propertyDefinition{
		name: "streaming", check: checkStreaming,
		rule: "in streaming mode, the last row of a batch and group equals the batch mode's row",
	}
	timeoutProperty = propertyDefinition{
		name: "timeout", check: checkTimeout,
		rule: "with a timeout, every event is emitted within the timeout",
		adjustCall: func(c *windowCall, random generate.RandomSource) {
			randomizeStart(c, random)
			c.timeout = random.PickOne(c.period, 1+c.period/3, 2*c.period)
		},
	}
)

// batch is a list of events that are emitted together. closesAt and expiresAt (batch mode only) can be never.
type batch struct {
	events              []event
	closesAt, expiresAt int64
}

// splitBatches starts a new batch at each event for which opensBatch is true.
// A batch closes when the next one opens, and expires when the next one closes.
func splitBatches(events []event, opensBatch func(open []event, e event) bool) (batches []batch) {
	for _, e := range events {
		n := len(batches)
		if n > 0 && !opensBatch(batches[n-1].events, e) {
			batches[n-1].events = append(batches[n-1].events, e)
			continue
		}
		if n > 0 {
			batches[n-1].closesAt = e.at
		}
		batches = append(batches, batch{events: []event{e}, closesAt: never})
	}
	return assignExpirations(batches)
}

// assignExpirations makes each batch expire when the next one closes.
func assignExpirations(batches []batch) []batch {
	expiresAt := never
	for i, b := range slices.Backward(batches) {
		batches[i].expiresAt, expiresAt = expiresAt, b.closesAt
	}
	return batches
}

// closeCompleteBatches closes each batch for which isComplete is true at the instant of its last event.
func closeCompleteBatches(batches []batch, isComplete func([]event) bool) []batch {
	for i, b := range batches {
		if isComplete(b.events) {
			batches[i].closesAt = b.events[len(b.events)-1].at
		}
	}
	return assignExpirations(batches)
}

func batchBySchedule(c windowCall, events []event) []batch {
	getPeriodEnd := func(e event) int64 { return c.getNextBoundary(e.at, events[0].at) }
	batches := splitBatches(events, func(open []event, e event) bool { return getPeriodEnd(e) != getPeriodEnd(open[0]) })
	for i, b := range batches {
		batches[i].closesAt = getPeriodEnd(b.events[0])
	}
	return assignExpirations(batches)
}

func batchByPeriod(c windowCall, events []event) []batch {
	batches := batchBySchedule(c, events)
	for i, b := range batches {
		batches[i].expiresAt = b.closesAt + c.period
	}
	return batches
}

func batchByLength(c windowCall, events []event) []batch {
	batches := splitBatches(events, func(open []event, _ event) bool { return len(open) == c.count })
	return closeCompleteBatches(batches, func(open []event) bool { return len(open) == c.count && !c.isStreaming })
}

func batchByChunk(c windowCall, events []event) []batch {
	batches := splitBatches(events, func(open []event, e event) bool { return len(open) == c.count || e.at != open[0].at })
	return closeCompleteBatches(batches, func([]event) bool { return true })
}

func batchByExternalTime(c windowCall, events []event) []batch {
	return splitBatches(events, func(open []event, e event) bool {
		return e.externalTime >= c.getNextBoundary(open[0].externalTime, events[0].externalTime)
	})
}

func batchByCondition(c windowCall, events []event) []batch {
	// A trigger event closes with its batch if includeTrigger is set or no batch is open. One that opens a batch is not tested.
	untested := map[int]bool{}
	isComplete := func(open []event) bool {
		if len(open) == 1 {
			return !untested[open[0].id] && !c.condition.isTrue(open)
		}
		return !c.condition.isTrue(open)
	}
	return closeCompleteBatches(splitBatches(events, func(open []event, e event) bool {
		if isComplete(open) {
			return true
		}
		untested[e.id] = !c.includeTrigger && !c.condition.isTrue(append(slices.Clone(open), e))
		return untested[e.id]
	}), isComplete)
}

func computeTumblingRows(c windowCall, events []event, v view) (expected emissions) {
	for _, b := range c.computeBatches(c, events) {
		for _, e := range b.events {
			current, expired := b.closesAt, b.expiresAt
			if c.isStreaming {
				current, expired = e.at, b.closesAt
			}
			if v == currentRowsView && current != never {
				expected = append(expected, e.toEmission(current))
			} else if v == expiredRowsView && expired != never {
				expected = append(expected, e.toEmission(expired))
			}
		}
	}
	return expected
}

func checkAlignment(p *propertyRun) {
	views := []view{expiredRowsView, currentRowsView}
	if p.call.isStreaming {
		views = views[:1]
	}
	for _, v := range views {
		s := p.observeView(v)
		expected := slices.Clone(s.rows)
		for i, e := range expected {
			expected[i].At = p.call.getNextBoundary(e.At-1, p.events[0].at)
		}
		p.assertRows(s, expected)
	}
}

func checkSilence(p *propertyRun) {
	for _, v := range []view{currentRowsView, aggregatesView} {
		s := p.observeView(v)
		p.assertRows(s, filterItems(s.rows, func(row conformance.Emission) bool {
			return slices.ContainsFunc(p.events, func(e event) bool {
				return p.call.isStreaming && e.at == row.At || !p.call.isStreaming && row.At-p.call.period <= e.at && e.at < row.At
			})
		}))
	}
}

// listLastEventPerKey returns the newest event of each key, in the order of the keys' first arrival.
func listLastEventPerKey(events []event) (last []event) {
	for _, e := range events {
		if i := slices.IndexFunc(last, func(retained event) bool { return retained.key == e.key }); i >= 0 {
			last[i] = e
		} else {
			last = append(last, e)
		}
	}
	return last
}

func checkBatchAggregates(p *propertyRun) {
	var expected emissions
	for _, b := range p.call.computeBatches(p.call, p.events) {
		switch {
		case p.call.isStreaming:
			for i, e := range b.events {
				expected = append(expected, computeAggregateRow(e, b.events[:i+1], e.at))
			}
		case b.closesAt != never:
			for _, e := range listLastEventPerKey(b.events) {
				expected = append(expected, computeAggregateRow(e, b.events, b.closesAt))
			}
		}
	}
	p.assertRows(p.observeView(aggregatesView), expected)
}

func checkStreaming(p *propertyRun) {
	streamingCall, batchCall := p.call, p.call
	streamingCall.isStreaming, batchCall.isStreaming = true, false
	streamed := p.observeVariant(aggregatesView, streamingCall, p.events, nil).rows
	var expected emissions
	for _, b := range batchCall.computeBatches(batchCall, p.events) {
		for _, e := range listLastEventPerKey(b.events) {
			i := slices.IndexFunc(streamed, func(row conformance.Emission) bool { return getEventID(row) == e.id })
			switch {
			case b.closesAt == never:
			case i < 0:
				expected = append(expected, computeAggregateRow(e, b.events, b.closesAt))
			default:
				expected = append(expected, conformance.Emission{At: b.closesAt, Row: streamed[i].Row})
			}
		}
	}
	p.assertRows(p.observeVariant(aggregatesView, batchCall, p.events, nil), expected)
}

func checkTimeout(p *propertyRun) {
	s := p.observeView(currentRowsView)
	expected := slices.Clone(s.rows)
	for _, e := range p.events {
		deadline := e.at + p.call.timeout
		if !slices.ContainsFunc(s.rows, func(row conformance.Emission) bool { return getEventID(row) == e.id && row.At <= deadline }) {
			expected = append(expected, e.toEmission(deadline))
		}
	}
	slices.SortStableFunc(expected, func(a, b conformance.Emission) int { return cmp.Compare(a.At, b.At) })
	p.assertRows(s, expected)
}
