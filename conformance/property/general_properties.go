package property

import (
	"cmp"
	"math"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/window/value"
)

// The properties that apply to both tumbling and sliding windows.
var (
	conservationProperty = propertyDefinition{
		name: "conservation", check: checkConservation,
		rule: "every input that is due is emitted exactly once as current, and once as expired",
	}
	orderProperty = propertyDefinition{
		name: "order", check: checkOrder,
		rule: "rows are emitted in arrival order, at non-decreasing instants",
	}
	shiftProperty = propertyDefinition{
		name: "shift", check: checkShift,
		rule: "shifting all inputs in time, by a multiple of the period if the boundaries are fixed, shifts the output equally",
	}
	isolationProperty = propertyDefinition{
		name: "isolation", check: checkIsolation,
		rule: "one key's rows do not depend on other keys' events",
	}
	steppingProperty = propertyDefinition{
		name: "stepping", check: checkStepping, hasUnrelatedSends: true,
		rule: "events on an unrelated stream, which only advance the clock, do not change the output",
	}
)

// computeExpectedRows returns the reference model's rows for v, which is currentRowsView or expiredRowsView.
func (p *propertyRun) computeExpectedRows(v view) emissions {
	switch c := p.call; {
	case c.computeBatches != nil:
		return computeTumblingRows(c, p.events, v)
	case c.computeExpirations != nil:
		return computeSlidingRows(c, p.events, v)
	case v == currentRowsView:
		return computeDelayedRows(p.events, c.period)
	}
	return nil
}

// checkExactRows checks that every event is emitted and expired at the instant that the reference model computes.
func checkExactRows(p *propertyRun) {
	p.assertRows(p.observeView(currentRowsView), p.computeExpectedRows(currentRowsView))
	p.assertRows(p.observeView(expiredRowsView), p.computeExpectedRows(expiredRowsView))
}

// checkConservation checks which events are emitted, and ignores their instants and order.
func checkConservation(p *propertyRun) {
	for _, v := range []view{currentRowsView, expiredRowsView} {
		s, unmatched := p.observeView(v), p.computeExpectedRows(v)
		var expected emissions
		for _, actual := range s.rows {
			if i := slices.IndexFunc(unmatched, func(e conformance.Emission) bool { return getEventID(e) == getEventID(actual) }); i >= 0 {
				expected = append(expected, conformance.Emission{At: actual.At, Row: unmatched[i].Row})
				unmatched = slices.Delete(unmatched, i, i+1)
			}
		}
		p.assertRows(s, append(expected, unmatched...))
	}
}

func checkOrder(p *propertyRun) {
	views := []view{currentRowsView, expiredRowsView}
	if p.call.isKeyed || p.call.expiresByRank || p.call.expiresByKey {
		views = views[:1] // these windows do not expire events in arrival order
	}
	for _, v := range views {
		s := p.observeView(v)
		expected := slices.Clone(s.rows)
		slices.SortStableFunc(expected, func(a, b conformance.Emission) int { return cmp.Compare(getEventID(a), getEventID(b)) })
		earliest := p.start
		for i := range expected {
			if id := getEventID(expected[i]); id >= 0 && id < len(p.events) {
				earliest = max(earliest, p.events[id].at)
			}
			earliest = max(earliest, s.rows[i].At)
			expected[i].At = earliest
		}
		p.assertRows(s, expected)
	}
}

func checkShift(p *propertyRun) {
	offset := p.shiftMillis
	if p.call.hasStart {
		offset = (1 + offset%7) * p.call.period
	}
	shifted := slices.Clone(p.events)
	for i := range shifted {
		shifted[i].at += offset
		if p.call.usesExternalTime {
			shifted[i].externalTime += offset
		}
	}
	for _, v := range []view{aggregatesView, expiredRowsView} {
		expected := slices.Clone(p.observeView(v).rows)
		for i := range expected {
			expected[i].At += offset
		}
		p.assertRows(p.observeVariant(v, p.call, shifted, nil), expected)
	}
}

func checkIsolation(p *propertyRun) {
	key := p.events[len(p.events)-1].key
	keyEvents := filterItems(p.events, func(e event) bool { return e.key == key })
	views := []view{aggregatesView, expiredRowsView}
	if p.call.usesCronSchedule {
		views = views[:1] // a batch expires when the next one is emitted, regardless of its keys
	}
	for _, v := range views {
		expected := filterItems(p.observeView(v).rows, func(e conformance.Emission) bool { return getEventKey(e) == key })
		p.assertRows(p.observeVariant(v, p.call, keyEvents, nil), expected)
	}
}

func checkStepping(p *propertyRun) {
	for _, v := range []view{aggregatesView, expiredRowsView} {
		expected := p.observeView(v).rows
		p.assertRows(p.observeVariant(v, p.call, p.events, p.unrelatedSends), expected)
	}
}

// computeAggregateRow returns the row of aggregatesView for the group whose newest event is e, by naive recomputation.
func computeAggregateRow(e event, retained []event, at int64) conformance.Emission {
	row := e.toEmission(at)
	var values []int64
	for _, member := range retained {
		if member.key == e.key {
			values = append(values, member.value)
		}
	}
	var total, squares int64
	for _, v := range values {
		total, squares = total+v, squares+v*v
	}
	n := int64(len(values))
	slices.Sort(values)
	row.Row = append(row.Row,
		value.OfLong(n), value.OfLong(total), value.OfDouble(float64(total)/float64(n)),
		value.OfDouble(math.Sqrt(float64(n*squares-total*total))/float64(n)),
		value.OfLong(values[0]), value.OfLong(values[n-1]), value.OfLong(int64(len(slices.Compact(values)))),
	)
	return row
}
