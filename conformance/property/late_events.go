package property

import (
	"slices"

	"github.com/windowsim/windowsim/conformance/generate"
)

// The properties of events that have their own timestamp.
var (
	sessionLatenessProperty = propertyDefinition{
		name: "lateness", check: checkSessionLateness, adjustCall: removeLatency,
		rule: "if all events are equally late, the sessions are those of a gap that is shorter by the lateness",
	}
	sessionDropProperty = propertyDefinition{
		name: "drop", check: checkSessionDrop, adjustCall: removeLatency,
		rule: "an event that is more than the gap older than its key's open session changes no row",
	}
)

func removeLatency(c *windowCall, _ generate.RandomSource) { c.latency = 0 }

func checkSessionLateness(p *propertyRun) {
	lateness, stamped, shortened := p.call.period/2, slices.Clone(p.events), p.call
	for i := range stamped {
		stamped[i].lateness = lateness
	}
	shortened.period -= lateness
	p.assertRows(p.observeVariant(expiredRowsView, p.call, stamped, nil), computeSlidingRows(shortened, p.events, expiredRowsView))
}

func checkSessionDrop(p *propertyRun) {
	var withStaleCopies []event
	for _, e := range p.events {
		stale := e
		stale.lateness = e.at - p.events[0].at + p.call.period + 1
		withStaleCopies = append(withStaleCopies, e, stale)
	}
	for _, v := range []view{currentRowsView, expiredRowsView} {
		p.assertRows(p.observeVariant(v, p.call, withStaleCopies, nil), p.computeExpectedRows(v))
	}
}
