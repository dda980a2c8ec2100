package generate

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
)

// scheduleAnchor is the instant from which a timerSchedule counts its periods.
type scheduleAnchor uint8

const (
	anchorEvent scheduleAnchor = iota // the first event that reaches the window, or each that it retains
	anchorOrigin
	anchorStart
)

// timerSchedule is a series of instants at which an app acts.
type timerSchedule struct {
	anchor         scheduleAnchor
	origin, period int64
	cron           window.Schedule
}

// timingAnalysis describes the time-dependent behaviour of an app.
type timingAnalysis struct {
	// schedules contains those of the windows, patterns, rate limiters and triggers.
	schedules []timerSchedule
	// tickMillis is the shortest interval at which the app can emit without input, or 0.
	tickMillis int64
	// maxLatency is a duration within which an event leaves every window and rate limiter on its path.
	maxLatency int64
	// clockRangeStart is the latest start of a constant WITHIN over an aggregation without BY, or 0.
	clockRangeStart int64
}

func analyzeTiming(app *plan.App) timingAnalysis {
	var a timingAnalysis
	var pathLatency, triggerLatency int64 // a trigger may have to read a row from a table, at any point of the row's path
	latencies := map[*plan.Stream]int64{}
	for _, s := range app.Streams {
		pathLatency = max(pathLatency, a.addStream(app, s, latencies))
		if s.Schedule != nil {
			schedule := timerSchedule{anchor: anchorStart, period: s.Schedule.IntervalMillis, cron: s.Schedule.Cron}
			triggerLatency = window.AddDuration(triggerLatency, a.addTickingSchedule(schedule))
		}
	}
	if _, isAcyclic := app.SortStreams(); !isAcyclic { // there is no longest path, so all periods count
		pathLatency = 0
		for _, schedule := range a.schedules {
			pathLatency = window.AddDuration(pathLatency, 2*schedule.period)
		}
	}
	for _, p := range app.Partitions {
		if p.Purge != nil { // a purge emits nothing, so it adds no latency
			a.addSchedule(timerSchedule{period: p.Purge.IdleMillis})
			a.addSchedule(timerSchedule{period: window.AddDuration(p.Purge.IdleMillis, p.Purge.IntervalMillis)})
		}
	}
	a.maxLatency = min(window.AddDuration(pathLatency, triggerLatency), window.MaxInstant)
	return a
}

// addStream adds the schedules upstream of s, and returns the maximum latency of a path to s.
// latencies contains the visited streams. A seed selects schedules by index, so their depth-first order must not change.
func (a *timingAnalysis) addStream(app *plan.App, s *plan.Stream, latencies map[*plan.Stream]int64) int64 {
	if latency, isVisited := latencies[s]; isVisited {
		return latency
	}
	latencies[s] = 0
	var latency int64
	for _, q := range app.ListWriters(s) {
		var inputLatency int64
		for _, input := range q.ListReadStreams() {
			inputLatency = max(inputLatency, a.addStream(app, input, latencies))
		}
		latency = max(latency, window.AddDuration(inputLatency, a.addQuery(q)))
	}
	latencies[s] = window.AddDuration(latency, a.addWindow(s.Window))
	return latencies[s]
}

// addQuery adds the schedules of q, and returns the duration for which q can retain an event.
func (a *timingAnalysis) addQuery(q *plan.Query) (latency int64) {
	a.addBucketSchedules(q)
	for _, in := range q.Inputs {
		if f := in.GetStreamFunction(); f != nil {
			latency += a.addWindow(f.Window)
		}
		latency += a.addWindow(in.GetWindow())
	}
	if pattern := q.GetPattern(); pattern != nil {
		latency += a.addPattern(pattern)
	}
	if q.Rate == nil || q.Rate.ByEvents {
		return latency
	}
	schedule := timerSchedule{anchor: anchorStart, period: q.Rate.Every}
	if q.Partition != nil || !q.HasRateTimer() {
		schedule.anchor = anchorEvent
	}
	if q.IsSnapshot() {
		return latency + a.addTickingSchedule(schedule)
	}
	return latency + a.addSchedule(schedule)
}

// addPattern adds WITHIN and the FOR durations. The timer of an absence in the first step or under EVERY can repeat without input.
func (a *timingAnalysis) addPattern(pattern *plan.PatternSource) (latency int64) {
	a.addSchedule(timerSchedule{period: pattern.WithinMillis})
	for _, operand := range pattern.Operands {
		containsOperand := func(g plan.PatternGroup) bool {
			return g.FirstStep <= operand.StepIndex && operand.StepIndex <= g.LastStep
		}
		if schedule := (timerSchedule{period: operand.ForMillis}); operand.StepIndex == 0 || slices.ContainsFunc(pattern.Groups, containsOperand) {
			latency += a.addTickingSchedule(schedule)
		} else {
			latency += a.addSchedule(schedule)
		}
		if operand.StepIndex == 0 {
			a.addSchedule(timerSchedule{anchor: anchorStart, period: operand.ForMillis})
		}
	}
	return latency
}

func (a *timingAnalysis) addWindow(w *plan.Window) (latency int64) {
	if w == nil {
		return 0
	}
	for _, timing := range w.Properties.Timings {
		schedule := timerSchedule{period: timing.Millis, cron: timing.Cron}
		if timing.HasOrigin {
			schedule.anchor, schedule.origin = anchorOrigin, timing.Origin
		}
		latency += a.addSchedule(schedule)
	}
	return latency
}

// addTickingSchedule adds a schedule that fires even without input.
func (a *timingAnalysis) addTickingSchedule(schedule timerSchedule) (latency int64) {
	if latency = a.addSchedule(schedule); latency > 0 && (a.tickMillis == 0 || latency/2 < a.tickMillis) {
		a.tickMillis = latency / 2
	}
	return latency
}

// addSchedule returns two periods, because a batch is emitted after one period and expires after another.
func (a *timingAnalysis) addSchedule(schedule timerSchedule) (latency int64) {
	if schedule.cron != nil {
		schedule.period = estimateCronPeriod(schedule.cron)
	}
	if schedule.period <= 0 {
		return 0
	}
	schedule.period = min(schedule.period, window.MaxInstant)
	a.schedules = append(a.schedules, schedule)
	return 2 * schedule.period
}

// estimateCronPeriod returns the longest gap among the first few instants of s, or 0 if there are none.
func estimateCronPeriod(s window.Schedule) (maxGap int64) {
	for at, i := int64(0), 0; i < 8; i++ {
		next := s.Next(at)
		if next == window.Never {
			break
		}
		maxGap, at = max(maxGap, next-at), next
	}
	return maxGap
}
