package operator

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/source"
)

// maxPatternEntryCount limits the list nodes and deadlines of all patterns of an app.
const maxPatternEntryCount = 1_000_000

// patternTotals is the state that the patterns of one run share.
type patternTotals struct {
	compiled   []*compiledPattern
	entryCount int
	// activeThrough is the last instant at which the timers of patterns keep a draining run alive, if hasTimers is true.
	activeThrough int64
	hasTimers     bool
	lastMatchID   int32
}

// addEntries counts list nodes and deadlines, and ends the run if they exceed the limit.
func (c *compiledPattern) addEntries(delta int) {
	c.entryCount += delta
	if c.runtime.patterns.entryCount += delta; c.runtime.patterns.entryCount > maxPatternEntryCount {
		c.runtime.stopAtPatternLimit()
	}
}

func (r *Runtime) stopAtPatternLimit() {
	if r.IsStopped() {
		return
	}
	largest := slices.MaxFunc(r.patterns.compiled, func(a, b *compiledPattern) int { return cmp.Compare(a.entryCount, b.entryCount) })
	q, fix := largest.compiledQuery, "add WITHIN to the pattern, so that old partial matches expire"
	if largest.HasWithin {
		fix = "shorten the pattern's WITHIN, or narrow the filters of its first step"
	}
	r.Stop(source.Errorf(q.Syntax.Pos, "the partial matches and deadlines of patterns exceed the limit of %d; %s has %d",
		maxPatternEntryCount, q.GetDisplayName(), largest.entryCount).WithFix("%s", fix))
}

func (o *patternOperator) recordEventTime(instant int64) {
	if o.quietMillis > 0 {
		o.lastEventTime = instant
		o.extendActivity(instant)
	}
}

func (o *patternOperator) extendActivity(instant int64) {
	if totals := &o.runtime.patterns; !totals.hasTimers || totals.activeThrough < instant+o.quietMillis {
		totals.activeThrough, totals.hasTimers = instant+o.quietMillis, true
	}
}

// recordCompletionTime ends a draining run if timers alone complete a match so late that they will do so indefinitely.
func (o *patternOperator) recordCompletionTime() {
	r := o.runtime
	if o.firingTimer == nil {
		return
	}
	if o.extendActivity(r.Env.Now); r.IsDraining && r.Env.Now > o.lastEventTime+o.quietMillis+o.withinMillis {
		r.Stop(&EndlessError{Pos: o.firingTimer.GetPosition(), Subject: "this absence"})
	}
}

// hasActivePatterns reports whether the timer of a pattern can still complete a match without another event.
func (r *Runtime) hasActivePatterns() bool {
	return r.patterns.hasTimers && r.Env.Now <= r.patterns.activeThrough
}

// isDrained reports whether the timers of patterns are all that remains of a draining run, and can no longer emit.
func (r *Runtime) isDrained() bool {
	return r.IsDraining && !r.hasActivePatterns() && !r.Timers.HasPendingTimers()
}
