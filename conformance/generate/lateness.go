package generate

import (
	"slices"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window"
)

// selectLatenessBounds returns the bounds in the domain of s. A direction without a bound is generated only if
// an observed send has it, and then reaches at least past two periods of any window.
func selectLatenessBounds(s *scenario.Scenario, observedSends []input.Send) (maxLateness, maxEarliness int64) {
	selectBound := func(declared *int64, sign int64) (bound int64) {
		if declared != nil {
			return *declared
		}
		for _, send := range observedSends {
			bound = max(bound, sign*send.Lateness)
		}
		if bound == 0 {
			return 0
		}
		return max(bound, 2*min(s.App.GetMaxPeriod(), window.MaxInstant)+1)
	}
	return selectBound(s.MaxLateness, 1), selectBound(s.MaxEarliness, -1)
}

// assignLateness gives some sends their own timestamp. It favours the timestamps that are one period
// away from their arrival or from the timestamp of an earlier event, and the instants next to those.
func (g *Generator) assignLateness(random RandomSource, start int64, sends []input.Send, schedules []timerSchedule) {
	if g.maxLateness == 0 && g.maxEarliness == 0 {
		return // without a call of random, so that the other timelines of a seed do not depend on this function
	}
	rarity, maxLateness := random.PickOne(1, 2, 3, 8), min(g.maxLateness, start-window.MinInstant)
	for i := range sends {
		if !random.isOneIn(rarity) {
			continue
		}
		send, period := &sends[i], random.PickOne(schedules...).period
		maxEarliness := min(g.maxEarliness, (window.MaxInstant-send.At)/2)
		sign, bound := int64(1), maxLateness
		if maxLateness == 0 || maxEarliness > 0 && random.isOneIn(3) {
			sign, bound = -1, maxEarliness
		}
		distance := random.PickOne(1, bound, roundDuration(min(bound, 2*period)*int64(1+random(8))/8), period+random.PickOne[int64](0, -1, 1))
		if i > 0 && random.isOneIn(3) {
			earlier := sends[random.PickOne(i-1, random(i))].GetTimestamp()
			distance = sign*(send.At-earlier) + period*random.PickOne[int64](0, 1, 2, -1) + random.PickOne[int64](0, -1, 1)
		}
		send.Lateness = sign * min(max(distance, 0), bound)
	}
}

// reduceLateness stamps each event on arrival or, if the timeline then passes, moves its timestamp closer to its arrival.
func (s *shrinker) reduceLateness() {
	for i := 0; i < len(s.best) && s.attemptCount < maxShrinkAttempts; i++ {
		lateness, sign := s.best[i].Lateness, int64(1)
		if lateness < 0 {
			sign = -1
		}
		for _, reduction := range s.listGapReductions(sign * lateness) {
			candidate := slices.Clone(s.best)
			if candidate[i].Lateness -= sign * reduction; s.tryCandidate(candidate) {
				break
			}
		}
	}
}
