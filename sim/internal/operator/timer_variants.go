package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

// Siddhi sweeps the named windows, and then each query: the windows of its inputs, and then its output rate.
// A rate that does not race keeps the documented order, which is before the windows.
const (
	documentedRateRank = 0
	firstWindowRank    = 1 // also the rank of a pattern's first timer
	racingRateRank     = ranksPerQuery - 1
	ranksPerQuery      = 256
)

func (r *Runtime) getSweepRank(queryID, rankInQuery int) int32 {
	return int32(len(r.app.Streams) + queryID*ranksPerQuery + rankInQuery)
}

func (r *Runtime) isNamedWindowTimer(timer *scheduler.Timer) bool {
	return timer.Class.Rank >= 0 && int(timer.Class.Rank) < len(r.app.Streams)
}

// markDeferredStreams finds the streams that are downstream of a window, a timed absence or an output rate.
// Only they receive rows from a timer, or rows with old timestamps.
func (r *Runtime) markDeferredStreams() {
	var pending []*plan.Stream
	markTarget := func(q *plan.Query) {
		if target := r.GetStream(q.Target); !target.receivesDeferredRows && target.Kind != plan.Table {
			target.receivesDeferredRows, pending = true, append(pending, q.Target)
		}
	}
	for _, q := range r.app.Queries {
		isDeferring := func(input *plan.Input) bool {
			f := input.GetStreamFunction()
			return input.GetWindow() != nil || input.Stream.Kind == plan.NamedWindow || f != nil && (f.Properties.DefersCurrent || f.Properties.UsesClock)
		}
		if q.Rate != nil || len(listTimerPositions(q)) > 0 || slices.ContainsFunc(q.Inputs, isDeferring) {
			markTarget(q)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, reader := range r.app.ListReaders(pending[0]) {
			markTarget(reader)
		}
	}
}

func (r *Runtime) readsDeferredRows(input *plan.Input) bool {
	return input.Stream.Kind == plan.NamedWindow || r.GetStream(input.Stream).receivesDeferredRows
}

// receivesOldTimestamps reports whether an event can arrive at the window with a timestamp before the clock.
func (c *compiledWindow) receivesOldTimestamps() bool {
	r := c.runtime
	switch q := c.location.Query; {
	case !r.config.StampsOnArrival, r.playback != nil && r.playback.HasHeartbeat:
		return true
	case q != nil:
		return r.readsDeferredRows(q.Inputs[c.location.InputIndex])
	}
	return r.GetStream(c.location.Stream).receivesDeferredRows
}

// listTimerPositions returns the positions of the clauses of q that have a timer.
func listTimerPositions(q *plan.Query) (positions []source.Pos) {
	for _, input := range q.Inputs {
		if f := input.GetStreamFunction(); f != nil && (f.Properties.UsesClock || f.Function.HasSilentTimer) {
			positions = append(positions, f.Syntax.Pos)
		}
		if w := input.GetWindow(); w != nil && w.Properties.UsesClock {
			positions = append(positions, w.Syntax.Pos)
		}
	}
	if pattern := q.GetPattern(); pattern != nil {
		for _, operand := range pattern.Operands {
			if operand.IsTimedAbsence() {
				positions = append(positions, operand.Syntax.Stream.Pos)
			}
		}
	}
	if q.HasRateTimer() {
		positions = append(positions, q.Rate.Pos)
	}
	return positions
}

// selectQueryRace reports whether rows reach the timed operators of q without firing their due timers first.
func (r *Runtime) selectQueryRace(q *plan.Query) bool {
	if r.config.Semantics.Mode != semantics.Siddhi {
		return false
	}
	if p := q.Partition; p != nil && p.Purge != nil && q == p.Queries[0] {
		r.selectPurgeRace(p)
	}
	positions := listTimerPositions(q)
	if len(positions) == 0 {
		return false
	}
	isOtherTimedQuery := func(other *plan.Query) bool { return other != q && len(listTimerPositions(other)) > 0 }
	canRace := slices.ContainsFunc(q.Inputs, r.readsDeferredRows) ||
		slices.ContainsFunc(q.Inputs, func(input *plan.Input) bool { return r.canBeDueOnArrival(input.GetWindow()) }) ||
		len(positions) > 1 && (q.HasRateTimer() || q.Partition != nil) ||
		q.Partition != nil && slices.ContainsFunc(q.Partition.Queries, isOtherTimedQuery) ||
		q.Partition != nil && q.Partition.Purge != nil || // a purge can leave a shared boundary overdue
		slices.ContainsFunc(q.Inputs, func(input *plan.Input) bool { return r.followsStartTrigger(input.GetWindow()) })
	return r.selectRace(canRace, positions[0])
}

// selectPurgeRace selects [deviation.BoundaryRace] if a timer can route a row to p just as a check of its @purge is due.
// Siddhi runs the check after the timers of all queries.
func (r *Runtime) selectPurgeRace(p *plan.Partition) {
	for _, key := range p.Keys {
		if r.GetStream(key.Stream).receivesDeferredRows {
			r.selectRace(true, p.Purge.Syntax.Pos)
			return
		}
	}
}

// canBeDueOnArrival reports whether a late event can set the timer of w to an instant that has passed.
func (r *Runtime) canBeDueOnArrival(w *plan.Window) bool {
	return w != nil && !r.config.StampsOnArrival && w.Properties.TimesByTimestamp()
}

// followsStartTrigger reports whether w has a schedule that can fire at the start, where a start trigger precedes it.
func (r *Runtime) followsStartTrigger(w *plan.Window) bool {
	return w != nil && w.Args.Cron != nil && slices.ContainsFunc(r.app.Streams, isStartTrigger)
}

func isStartTrigger(stream *plan.Stream) bool {
	return stream.Schedule != nil && stream.Schedule.Cron == nil && stream.Schedule.IntervalMillis == 0
}

// selectRace selects [deviation.BoundaryRace] if canRace. In playback, any timer can be overdue when a row arrives.
func (r *Runtime) selectRace(canRace bool, pos source.Pos) bool {
	if !canRace {
		return r.playback != nil
	}
	isSelected := r.selectVariant(deviation.BoundaryRace, pos)
	if isSelected {
		r.enableSweeper()
	}
	return isSelected
}

func (r *Runtime) enableSweeper() {
	if r.sweeper == nil {
		r.sweeper = &timerSweeper{runtime: r, turn: beforeSweep}
	}
}

// selectTimerClass sets timerClass. A named window ignores isQueryRacing.
func (c *compiledWindow) selectTimerClass(isQueryRacing bool) {
	r := c.runtime
	if q := c.location.Query; q != nil {
		c.timerClass = scheduler.Class{Rank: r.getSweepRank(q.ID, firstWindowRank+c.location.InputIndex), IsRacing: isQueryRacing}
	} else if c.Properties.UsesClock {
		canRace := r.GetStream(c.location.Stream).receivesDeferredRows || r.followsStartTrigger(c.Window) || r.canBeDueOnArrival(c.Window)
		c.timerClass = scheduler.Class{Rank: int32(c.location.Stream.ID), IsRacing: r.selectRace(canRace, c.Syntax.Pos)}
	}
	if c.Args.Cron != nil {
		c.timerClass.Kind, c.timerClass.IsRacing = scheduler.CronTimer, c.timerClass.IsRacing || r.playback != nil
	}
}

// getTimerClock returns the [window.Setup.TimerClock] of o.
func (o *windowOperator) getTimerClock() window.TimerClock {
	if o.timerClass.IsRacing {
		return o
	}
	return nil
}

func (q *compiledQuery) getRateTimerClass() scheduler.Class {
	if q.isRacing {
		return scheduler.Class{Rank: q.runtime.getSweepRank(q.ID, racingRateRank), IsRacing: true}
	}
	return scheduler.Class{Rank: q.runtime.getSweepRank(q.ID, documentedRateRank)}
}

func (r *Runtime) getTriggerTimerClass(stream *plan.Stream) scheduler.Class {
	if isStartTrigger(stream) {
		return scheduler.Class{Rank: startTriggerRank, Kind: scheduler.TriggerTimer}
	}
	return scheduler.Class{Rank: r.getSweepRank(len(r.app.Queries), stream.ID), Kind: scheduler.TriggerTimer}
}

// addTimerHashOrderMarks marks the instants at which timers fire that Siddhi keeps in one hash table:
// those of the named windows, of the start triggers, or of one operator's partition instances with one deadline.
func (r *Runtime) addTimerHashOrderMarks() {
	type firing struct {
		timer    *scheduler.Timer
		deadline int64
	}
	lastFirings, fireTimer := map[int32]firing{}, r.fireTimer
	r.fireTimer = func(timer *scheduler.Timer) {
		rank, current := timer.Class.Rank, firing{timer, timer.Deadline}
		if r.isNamedWindowTimer(timer) {
			rank = 0
		} else if r.sweeper != nil {
			current.deadline = timer.Turn.Deadline
		}
		if last, exists := lastFirings[rank]; exists && last.timer != timer && last.deadline == current.deadline {
			r.markHashOrder()
		}
		lastFirings[rank] = current
		fireTimer(timer)
	}
}

// countTickPhase records the ticks of a new partition instance, which Siddhi runs even while they have no row.
func (q *queryInstance) countTickPhase(origin int64) {
	if r := q.runtime; q.partition == nil || r.sweeper == nil || r.config.Semantics.OnHashOrder == nil {
		return
	}
	if q.tickPhaseCounts == nil {
		q.tickPhaseCounts = map[int64]int{}
	}
	q.tickPhaseCounts[window.GetNextBoundary(0, origin, q.Rate.Every)]++
}

// markSharedTick marks a tick that the simultaneous tick of another instance can defer to a later sweep.
func (t *rateTimer) markSharedTick() {
	if q := t.instance; q.tickPhaseCounts != nil && q.tickPhaseCounts[window.GetNextBoundary(0, t.origin, q.Rate.Every)] > 1 {
		q.runtime.markHashOrder()
	}
}
