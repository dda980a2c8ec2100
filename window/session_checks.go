package window

import (
	"slices"
	"sort"
)

// sessionChecks holds the pending instants at which a SESSION window looks for due sessions.
type sessionChecks struct {
	// endChecks holds each instant as the Time of an event, in ascending order. Under
	// [deviation.StuckSession] it is Siddhi's FIFO queue of all checks, in which a later instant blocks an earlier one.
	endChecks eventQueue
	// latencyChecks is ascending from the index firstLatencyIndex. The elements before that index have been dropped.
	latencyChecks     []int64
	firstLatencyIndex int
}

func (c *sessionChecks) isEmpty() bool { return c.endChecks.length == 0 && len(c.latencyChecks) == 0 }

func (c *sessionChecks) getCapacity() int { return max(len(c.endChecks.ring), cap(c.latencyChecks)) }

// scheduleEndCheck adds a check for the end of an open session, unless a later check is pending.
func (c *sessionChecks) scheduleEndCheck(instant int64, isFIFO bool) {
	if length := c.endChecks.length; length > 0 {
		if last := c.endChecks.getEvent(length - 1).Time; last == instant || last > instant && !isFIFO {
			return
		}
	}
	if length := len(c.latencyChecks); length == 0 || c.latencyChecks[length-1] < instant {
		c.endChecks.pushEvent(&Event{Time: instant})
	}
}

// scheduleLatencyCheck adds a check for the expiry of a closed session.
func (c *sessionChecks) scheduleLatencyCheck(instant int64, isFIFO bool) {
	if isFIFO {
		c.scheduleEndCheck(instant, true)
	} else if index, isPending := slices.BinarySearch(c.latencyChecks[c.firstLatencyIndex:], instant); !isPending {
		c.latencyChecks = slices.Insert(c.latencyChecks, c.firstLatencyIndex+index, instant)
	}
}

// findFirstCheck returns the earliest check at or after minInstant, or Never.
func (c *sessionChecks) findFirstCheck(minInstant int64) int64 {
	first, length := Never, c.endChecks.length
	if length > 0 && c.endChecks.getEvent(length-1).Time == minInstant { // the usual case with a single key
		return minInstant
	}
	if index := sort.Search(length, func(i int) bool { return c.endChecks.getEvent(i).Time >= minInstant }); index < length {
		first = c.endChecks.getEvent(index).Time
	}
	pending := c.latencyChecks[c.firstLatencyIndex:]
	if index, _ := slices.BinarySearch(pending, minInstant); index < len(pending) {
		first = min(first, pending[index])
	}
	return first
}

func (c *sessionChecks) dropChecksThrough(lastInstant int64) {
	for c.endChecks.length > 0 && c.endChecks.getFront().Time <= lastInstant {
		c.endChecks.dropFront()
	}
	for c.firstLatencyIndex < len(c.latencyChecks) && c.latencyChecks[c.firstLatencyIndex] <= lastInstant {
		c.firstLatencyIndex++
	}
	if 2*c.firstLatencyIndex > len(c.latencyChecks) {
		c.latencyChecks, c.firstLatencyIndex = slices.Delete(c.latencyChecks, 0, c.firstLatencyIndex), 0
	}
}
