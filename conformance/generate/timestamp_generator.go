package generate

import (
	"slices"

	"github.com/windowsim/windowsim/window"
)

const (
	hourMillis = 60 * 60 * 1000
	dayMillis  = 24 * hourMillis
)

// minTickBudget is the number of ticks that a timeline may always span in an app that is never idle.
const minTickBudget = 2000

// timestampGenerator generates the event times of one timeline.
type timestampGenerator struct {
	random          RandomSource
	isTypical       bool
	schedules       []timerSchedule
	start           int64
	latest          int64 // the upper bound of all timestamps
	eventCount      int   // the approximate number of timestamps to generate
	eventsPerPeriod int   // the approximate number of events in one period
	burstRemaining  int   // the number of further events at the previous timestamp
	fixedGap        int64 // if positive, the gap between all events
	timestamps      []int64
}

func (g *Generator) newTimestampGenerator(random RandomSource, start int64, eventCount int) *timestampGenerator {
	generator := &timestampGenerator{
		random: random, isTypical: g.isTypical, schedules: g.timing.schedules, start: start,
		latest: start + (window.MaxInstant-start)/4, eventCount: eventCount, timestamps: make([]int64, 0, eventCount),
	}
	if len(generator.schedules) == 0 {
		generator.schedules = []timerSchedule{{period: defaultPeriodMillis}}
	}
	generator.eventsPerPeriod = random.PickOne(2, 3, 5, eventCount/2+1, 2*eventCount+1)
	if tick := g.timing.tickMillis; tick > 0 && tick < (generator.latest-start)/minTickBudget {
		generator.latest = min(generator.latest, start+max(minTickBudget*tick, g.timing.maxLatency))
	}
	if g.isTypical {
		return generator
	}
	if random(8) == 3 {
		generator.burstRemaining = eventCount / random.PickOne(1, 2)
	}
	if len(g.constantSchedules) > 0 && random(2) == 1 {
		generator.schedules = append(slices.Clip(generator.schedules), random.PickOne(g.constantSchedules...))
	}
	if g.allowsLongGaps && random(8) == 2 {
		period := random.PickOne(generator.schedules...).period
		generator.fixedGap = random.PickOne(period, period-1, period/2)
	}
	if g.allowsLongGaps && random(4) == 1 {
		generator.schedules = append(slices.Clip(generator.schedules), timerSchedule{anchor: anchorOrigin, period: random.PickOne[int64](dayMillis, hourMillis, 31*dayMillis, 365*dayMillis)})
	}
	return generator
}

// generateNext returns the timestamp of the next event, which is not earlier than the previous one.
func (g *timestampGenerator) generateNext() int64 {
	now := g.getLatestTimestamp()
	next := now
	switch schedule := &g.schedules[g.random(len(g.schedules))]; {
	case g.isTypical:
		next = g.generateTypical(schedule, now)
	case g.fixedGap > 0 && len(g.timestamps) > 0:
		next += g.fixedGap
	case g.burstRemaining > 0 && len(g.timestamps) > 0:
		g.burstRemaining--
	default:
		next = g.generateEdgeCase(schedule, now)
	}
	return g.appendTimestamp(next)
}

// getLatestTimestamp returns the previous event's timestamp, or the start if there is none.
func (g *timestampGenerator) getLatestTimestamp() int64 {
	if len(g.timestamps) == 0 {
		return g.start
	}
	return g.timestamps[len(g.timestamps)-1]
}

// appendTimestamp records and returns next, or a replacement if next is out of range.
func (g *timestampGenerator) appendTimestamp(next int64) int64 {
	if now := g.getLatestTimestamp(); next < now || next > g.latest {
		next = now + g.generateFraction(g.latest-now)/2
	}
	g.timestamps = append(g.timestamps, next)
	return next
}

// generateEdgeCase favours bursts, boundaries, the instants next to them and long idle gaps.
func (g *timestampGenerator) generateEdgeCase(schedule *timerSchedule, now int64) int64 {
	if !g.random.isOneIn(g.eventsPerPeriod) {
		return now + g.random.PickOne(0, 1, g.generateFraction(schedule.period/int64(g.eventsPerPeriod)), g.generateFraction(schedule.period/int64(g.eventsPerPeriod)))
	}
	switch g.random(8) {
	case 0:
		return now + g.generateFraction(2*schedule.period)
	case 1:
		now += schedule.period * g.random.PickOne[int64](1, 2, 3, 100)
	case 5:
		g.burstRemaining = g.random.PickOne(2, 4, g.eventCount/2)
	}
	return window.AddDuration(g.findNextBoundary(schedule, min(now, window.MaxInstant))-1, g.random.PickOne[int64](1, 1, 0, 2))
}

// generateFraction returns a random fraction of span, rounded by roundDuration.
func (g *timestampGenerator) generateFraction(span int64) int64 {
	return roundDuration(span * int64(1+g.random(8)) / 8)
}

// roundDuration truncates ms to the largest of 1 min, 1 s and 100 ms that it contains at least twice.
func roundDuration(ms int64) int64 {
	for _, unit := range []int64{60_000, 1000, 100} {
		if ms >= 2*unit {
			return ms - ms%unit
		}
	}
	return ms
}

// generateTypical advances by a moderate gap and avoids boundaries, where a real clock would cause a race.
func (g *timestampGenerator) generateTypical(schedule *timerSchedule, now int64) int64 {
	step := max(g.generateFraction(schedule.period*2/int64(g.eventsPerPeriod+1)), 1)
	adjustment := max(roundDuration(step/4), 1)
	if len(g.timestamps) == 0 {
		step = adjustment
	}
	next := now + step
	for attempt := 0; attempt < 8 && g.isBoundary(next); attempt++ {
		next += adjustment
	}
	return next
}

func (g *timestampGenerator) isBoundary(at int64) bool {
	return slices.ContainsFunc(g.schedules, func(schedule timerSchedule) bool {
		if schedule.anchor != anchorEvent || schedule.cron != nil {
			return g.findNextBoundary(&schedule, at-1) == at
		}
		_, isExpiry := slices.BinarySearch(g.timestamps, at-schedule.period)
		return isExpiry || len(g.timestamps) > 0 && (at-g.timestamps[0])%schedule.period == 0
	})
}

// findNextBoundary returns the schedule's first instant after now.
func (g *timestampGenerator) findNextBoundary(schedule *timerSchedule, now int64) int64 {
	origin := g.start
	switch n := len(g.timestamps); {
	case schedule.cron != nil:
		return schedule.cron.Next(now)
	case schedule.anchor == anchorOrigin:
		origin = schedule.origin
	case schedule.anchor == anchorEvent && n > 0:
		origin = g.timestamps[g.random.PickOne(0, n-1, g.random(n))]
	}
	return window.GetNextBoundary(now, origin, schedule.period)
}
