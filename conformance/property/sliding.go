package property

import (
	"cmp"
	"slices"
)

// The properties of windows that forward events individually. listWindowsUnderTest adds one checkExactRows per window.
var (
	slidingAggregatesProperty = propertyDefinition{
		name: "aggregates", check: checkSlidingAggregates,
		rule: "each row equals a recomputation over its group's events in the window",
	}
	delayProperty = propertyDefinition{
		name: "delay", check: checkExactRows,
		rule: "an event is emitted exactly one period after its arrival, and never expires",
	}
)

// expiration is the expiry of an event. The aggregates of the events with id >= firstExcludingID exclude it.
type expiration struct {
	event
	at               int64
	firstExcludingID int
}

// newTimerExpiration returns an expiration that precedes the inputs of the instant at.
func newTimerExpiration(e event, at int64, events []event) expiration {
	firstExcludingID, _ := slices.BinarySearchFunc(events, at, func(e event, at int64) int { return cmp.Compare(e.at, at) })
	return expiration{e, at, firstExcludingID}
}

func expireByAgeOrCapacity(c windowCall, events []event) (expirations []expiration) {
	for i, e := range events {
		d := expiration{e, never, len(events)}
		if c.period > 0 {
			d = newTimerExpiration(e, e.at+c.period, events)
		}
		if c.count > 0 && i+c.count < d.firstExcludingID {
			d = expiration{e, events[i+c.count].at, i + c.count}
		}
		if d.at != never {
			expirations = append(expirations, d)
		}
	}
	return expirations
}

// expireOldestWhile expires the oldest event, on each arrival, while shouldExpire is true of the retained events.
func expireOldestWhile(events []event, shouldExpire func(retained []event) bool) (expirations []expiration) {
	oldestIndex := 0
	for i, arrival := range events {
		for ; oldestIndex <= i && shouldExpire(events[oldestIndex:i+1]); oldestIndex++ {
			expirations = append(expirations, expiration{events[oldestIndex], arrival.at, max(i, oldestIndex+1)})
		}
	}
	return expirations
}

func expireByExternalAge(c windowCall, events []event) []expiration {
	return expireOldestWhile(events, func(retained []event) bool {
		return retained[0].externalTime+c.period <= retained[len(retained)-1].externalTime
	})
}

func expireByCondition(c windowCall, events []event) []expiration {
	return expireOldestWhile(events, func(retained []event) bool { return !c.condition.isTrue(retained) })
}

func expireBySessionGap(c windowCall, events []event) (expirations []expiration) {
	var sessions [][]event
	previousIndexes := map[int]int{}
	newest := map[string]int{}
	for _, e := range events {
		key := ""
		if c.isKeyed {
			key = e.key
		}
		if i, ok := newest[key]; ok && e.at < sessions[i][len(sessions[i])-1].at+c.period {
			sessions[i] = append(sessions[i], e)
		} else {
			if ok {
				previousIndexes[len(sessions)] = i
			}
			newest[key], sessions = len(sessions), append(sessions, []event{e})
		}
	}
	getEnd := func(session []event) int64 { return session[len(session)-1].at + c.period }
	for i := range sessions { // a session that ends just as its predecessor expires takes over that one's events
		if previous, ok := previousIndexes[i]; ok && getEnd(sessions[i]) == getEnd(sessions[previous])+c.latency {
			sessions[i], sessions[previous] = slices.Concat(sessions[previous], sessions[i]), nil
		}
	}
	for _, session := range sessions {
		for _, e := range session {
			expirations = append(expirations, newTimerExpiration(e, session[len(session)-1].at+c.period+c.latency, events))
		}
	}
	slices.SortStableFunc(expirations, func(a, b expiration) int { return cmp.Compare(a.at, b.at) })
	return expirations
}

func expireByRank(c windowCall, events []event) (expirations []expiration) {
	var retained []event
	for i, e := range events {
		retained = append(retained, e)
		slices.SortStableFunc(retained, func(a, b event) int {
			if c.isDescending {
				a, b = b, a
			}
			return cmp.Compare(a.value, b.value)
		})
		if len(retained) > c.count {
			expirations, retained = append(expirations, expiration{retained[c.count], e.at, i + 1}), retained[:c.count]
		}
	}
	return expirations
}

func computeDelayedRows(events []event, delayMillis int64) (expected emissions) {
	for _, e := range events {
		expected = append(expected, e.toEmission(e.at+delayMillis))
	}
	return expected
}

func computeSlidingRows(c windowCall, events []event, v view) (expected emissions) {
	if v == currentRowsView {
		return computeDelayedRows(listAdmittedEvents(c, events), 0)
	}
	for _, d := range c.computeExpirations(c, events) {
		expected = append(expected, d.toEmission(d.at))
	}
	return expected
}

func checkSlidingAggregates(p *propertyRun) {
	expirations := p.call.computeExpirations(p.call, p.events)
	var expected emissions
	admitted := listAdmittedEvents(p.call, p.events)
	for i, arrival := range admitted {
		retained := filterItems(admitted[:i+1], func(e event) bool {
			return !slices.ContainsFunc(expirations, func(d expiration) bool { return d.id == e.id && d.firstExcludingID <= arrival.id })
		})
		expected = append(expected, computeAggregateRow(arrival, retained, arrival.at))
	}
	p.assertRows(p.observeView(aggregatesView), expected)
}
