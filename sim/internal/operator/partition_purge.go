package operator

import (
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// partitionPurger implements @purge. Each routed event starts an endless series of checks, one interval apart.
// The timer is set only to the first check that can find an idle instance.
type partitionPurger struct {
	*plan.Purge
	partition *compiledPartition
	timer     scheduler.Timer
	checks    scheduler.PhaseSet
	// oldest and newest are the ends of the list of all instances, in order of their last arrival.
	oldest, newest *partitionInstance
}

// purgeState is the part of a partition instance that only a partitionPurger uses.
type purgeState struct {
	lastArrival  int64 // on the app's clock
	older, newer *partitionInstance
	isPurged     bool
}

func newPartitionPurger(p *compiledPartition) *partitionPurger {
	r, o := p.runtime, &partitionPurger{Purge: p.Purge, partition: p, checks: scheduler.NewPhaseSet(p.Purge.IntervalMillis)}
	// The checks follow the instances' timers. Siddhi runs them as it runs triggers, so a sweep puts them before those.
	group := &scheduler.Group{Rank: r.getQueryRank(p.Queries[0]), IsRepeating: true}
	o.timer = r.Timers.NewLastTimer(o, group, scheduler.Class{Rank: beforeSweep.Rank - 1 - int32(p.Queries[0].ID), Kind: scheduler.TriggerTimer})
	return o
}

func (o *partitionPurger) GetPosition() source.Pos { return o.Syntax.Pos }

// recordArrival precedes the delivery of an event that is routed to instance by its key.
func (o *partitionPurger) recordArrival(instance *partitionInstance) {
	r := o.partition.runtime
	if instance.lastArrival = r.Env.Now; instance != o.newest {
		o.unlinkInstance(instance)
		if instance.older = o.newest; o.newest == nil {
			o.oldest = instance
		} else {
			o.newest.newer = instance
		}
		o.newest = instance
	}
	if o.checks.AddInstant(r.GetInstant()) || !o.timer.IsSet() {
		o.scheduleCheck()
	}
}

// unlinkInstance removes instance from the list, if it is in it.
func (o *partitionPurger) unlinkInstance(instance *partitionInstance) {
	if instance.older != nil {
		instance.older.newer = instance.newer
	} else if o.oldest == instance {
		o.oldest = instance.newer
	}
	if instance.newer != nil {
		instance.newer.older = instance.older
	} else if o.newest == instance {
		o.newest = instance.older
	}
	instance.older, instance.newer = nil, nil
}

// scheduleCheck moves the timer to the first future check that can remove the oldest instance, unless it is set earlier.
func (o *partitionPurger) scheduleCheck() {
	if o.oldest == nil {
		return
	}
	r := o.partition.runtime
	after := r.GetInstant()
	switch playback := r.playback; {
	case playback == nil:
		after = max(after, window.AddDuration(o.oldest.lastArrival, o.IdleMillis-1))
	case o.isIdle(o.oldest):
	case playback.HasHeartbeat && playback.IncrementMillis > 0 && playback.idleSince != window.Never:
		remainingMillis := window.AddDuration(o.oldest.lastArrival, o.IdleMillis) - r.Env.Now
		heartbeatCount := min(remainingMillis/playback.IncrementMillis, (window.MaxInstant-window.MinInstant)/playback.IdleMillis)
		after = max(after, playback.idleSince+heartbeatCount*playback.IdleMillis)
	default:
		return // only a sent event can move the clock
	}
	if deadline := o.checks.FindInstantAfter(after); deadline <= window.MaxInstant && deadline < o.timer.Deadline {
		r.setTimer(&o.timer, deadline)
	}
}

// isIdle reports whether a check removes instance. Siddhi requires more than the idle period. Its checks
// run slightly late, so exactly that period suffices, except in playback, where the clock does not move meanwhile.
func (o *partitionPurger) isIdle(instance *partitionInstance) bool {
	r := o.partition.runtime
	elapsedMillis := r.Env.Now - instance.lastArrival
	return elapsedMillis > o.IdleMillis || elapsedMillis == o.IdleMillis && r.playback == nil
}

func (o *partitionPurger) FireTimer() {
	p := o.partition
	for o.oldest != nil && o.isIdle(o.oldest) {
		o.removeInstance(o.oldest)
	}
	if 2*p.purgedCount > len(p.instances) {
		p.listInstances()
	}
	p.runtime.setTimer(&o.timer, window.Never)
	if p.runtime.Env.Now < window.MaxInstant {
		o.scheduleCheck()
	}
}

func (o *partitionPurger) removeInstance(instance *partitionInstance) {
	p, r := o.partition, o.partition.runtime
	for i := range instance.queries {
		q := &instance.queries[i]
		if r.isTracing() {
			q.recordQueryTrace(trace.Record{Kind: trace.Purged, Interval: trace.Interval{From: instance.lastArrival, To: r.Env.Now}})
		}
		for _, operator := range q.timedOperators {
			if w, isWindow := operator.(*windowOperator); isWindow {
				w.discardState()
			}
			r.setTimer(operator.getTimer(), window.Never)
		}
	}
	o.unlinkInstance(instance)
	delete(p.instancesByKey, instance.key)
	instance.isPurged, instance.queries = true, nil
	p.purgedCount++
}

func (o *windowOperator) discardState() {
	state := o.state
	if throwing, isWrapped := state.(*throwingWindow); isWrapped {
		state = throwing.Window
	}
	if discardable, sharesState := state.(window.Discardable); sharesState {
		discardable.DiscardState(o.runtime.Env.Now)
	}
}
