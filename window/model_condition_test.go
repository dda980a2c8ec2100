package window

import (
	"slices"

	"pgregory.net/rapid"
)

// predicate is a condition over the window's events. An unqualified attribute reads the event at.
type predicate func(events chunk, at Event) bool

func generatePredicate(t *rapid.T) predicate {
	limit := rapid.Int64Range(0, 12).Draw(t, "limit")
	predicates := []predicate{
		func(events chunk, _ Event) bool { return int64(len(events)) <= limit },
		func(events chunk, _ Event) bool { return sumOfAmounts(events) <= limit },
		func(events chunk, _ Event) bool { return events[len(events)-1].Time-events[0].Time < limit },
		func(_ chunk, at Event) bool { return at.Row[amountIndex].Int() != limit%4 },
		func(events chunk, at Event) bool { return at.Time-events[0].Time < limit },
	}
	return predicates[rapid.IntRange(0, len(predicates)-1).Draw(t, "predicate")]
}

func sumOfAmounts(events chunk) (sum int64) {
	for _, e := range events {
		sum += e.Row[amountIndex].Int()
	}
	return sum
}

// listCondition is a Condition that stores the window's events, and checks the arguments of each call against them.
type listCondition struct {
	t      *rapid.T
	test   predicate
	events chunk
}

func (c *listCondition) Add(e Event) { c.events = append(c.events, e) }

func (c *listCondition) CommitUpdate() {}

func (c *listCondition) Reset() { c.events = nil }

func (c *listCondition) Remove(e Event) {
	c.assertSameEvent("removed", e, c.events[0])
	c.events = slices.Delete(c.events, 0, 1)
}

func (c *listCondition) IsTrue(at, first, last Event) bool {
	c.assertSameEvent("first", first, c.events[0])
	c.assertSameEvent("last", last, c.events[len(c.events)-1])
	return c.test(c.events, at)
}

func (c *listCondition) assertSameEvent(role string, got, expected Event) {
	if got.ID != expected.ID || got.Time != expected.Time {
		c.t.Fatalf("the %s event is %+v, expected %+v", role, got, expected)
	}
}
