package sim

import (
	"fmt"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// Now returns the current instant of the timeline.
func (r *Run) Now() int64 { return r.runtime.GetInstant() }

// AdvanceTo moves the clock to the instant at, and fires the timers up to and including it.
func (r *Run) AdvanceTo(at int64) error {
	r.Stop(checkInstant(at))
	if at < r.Now() {
		r.Stop(fmt.Errorf("the clock cannot go back from %d to %d", r.Now(), at))
	}
	r.runtime.FireTimersThrough(at)
	if !r.runtime.IsStopped() {
		r.runtime.SkipTo(at)
	}
	return r.runtime.GetError()
}

// Drain fires timers until none can emit. It returns an [EndlessError] for an app that would never stop.
func (r *Run) Drain() error {
	state := r.runtime
	state.FireTimersThrough(r.Now())
	if trigger := state.FindActiveTrigger(); trigger != nil {
		r.Stop(&EndlessError{Pos: trigger.Pos, Subject: "the trigger " + trigger.Name})
	}
	state.IsDraining = true
	state.FireTimersThrough(window.MaxInstant)
	state.IsDraining = false
	if timer := state.FindPendingTimer(); timer != nil {
		r.Stop(source.Errorf(timer.Owner.GetPosition(), "this waits for an instant past the limit of the year 9999").
			WithFix("shorten its period, or set a last instant with until"))
	}
	return state.GetError()
}

// Finish is AdvanceTo, or Drain if until is window.Never. If that succeeds, it returns the first fault that lost an event.
func (r *Run) Finish(until int64) (err error) {
	if until == window.Never {
		err = r.Drain()
	} else {
		err = r.AdvanceTo(until)
	}
	if fault := r.runtime.FirstLostEvent; err == nil && fault != nil {
		return fault
	}
	return err
}

// StopTriggers prevents all triggers from firing after the current instant.
func (r *Run) StopTriggers() {
	r.runtime.FireTimersThrough(r.Now())
	r.runtime.StopTriggers()
}

func checkInstant(at int64) error {
	if !window.IsInstant(at) {
		return fmt.Errorf("the instant %d lies outside the limit of the years 1 to 9999", at)
	}
	return nil
}
