// Package window implements the windows as state machines. The caller passes chunks of events and the
// current time; a window returns chunks and its next deadline. The package never reads a clock.
package window

import (
	"iter"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// Window is one window instance. The time passed to it must never decrease, and before an Add
// the caller must have called Tick for every deadline up to that instant.
type Window interface {
	// Add processes a chunk of current events that arrives at now, and appends its output to out.
	// The window retains the rows, which must not be modified afterwards, but not the chunk.
	// An expired event has the same row slice as its current event.
	Add(now int64, chunk []Event, out *Output)
	// Tick fires the timer. Call it when now has reached Deadline.
	Tick(now int64, out *Output)
	// Deadline returns the instant of the next Tick, or Never if only an event can cause output.
	Deadline() int64
	// IterateRetainedEvents yields the retained events: with kind Current if they have yet
	// to be emitted, and with kind Expired if they have yet to expire.
	IterateRetainedEvents() iter.Seq[Event]
}

// clockless is embedded by the windows that have no timer.
type clockless struct{}

func (clockless) Tick(int64, *Output) {}

func (clockless) Deadline() int64 { return Never }

// Periodic is a window whose batches cover intervals of time.
type Periodic interface {
	// GetBatchInterval returns the half-open interval of the open batch, in clock time or event time.
	// ok is false while no batch is open.
	GetBatchInterval() (from, to int64, ok bool)
}

// Discardable is a window that shares state with other partition instances.
type Discardable interface {
	// DiscardState is the last call on a window whose instance is purged.
	DiscardState(now int64)
}

// Interruptible is a window whose output can lag behind its state when an exception interrupts Add.
type Interruptible interface {
	// CompleteOutput appends the events that the interrupted Add has retained but not emitted.
	// A window whose join content includes events on arrival expires those that it has not retained.
	CompleteOutput(out *Output)
}

// Condition is the predicate of an expression window. The window adds and removes the events that it covers.
type Condition interface {
	Add(Event)
	Remove(Event)
	Reset()
	// CommitUpdate follows an Add or a Remove that no IsTrue follows, for a predicate that defers its updates.
	CommitUpdate()
	// IsTrue evaluates the predicate. An unqualified attribute reads the event at.
	IsTrue(at, first, last Event) bool
}

// Setup holds what a window instance needs besides its arguments.
type Setup struct {
	// Condition is for the expression windows.
	Condition Condition
	// EvaluateKey returns the values of the arguments with [Parameter.IsKey] for an event. They are valid until the next call.
	EvaluateKey func(*Event) value.Row
	// Fold makes a window with [Properties.SupportsFold] retain nothing. It emits each event as current
	// when it enters the batch, and a reset when a non-empty batch closes. No event expires.
	// While such a window has a future deadline, only Tick closes the batch, so the caller may omit Add until then.
	Fold bool
	// Variants selects the deviations of Siddhi that the window reproduces. The zero value is the documented behaviour.
	Variants deviation.Set
	// Context is required if Variants has a result of [Type.ListDeviations].
	Context *Context
	// MarkHashOrder, if set, is called when Siddhi would order the window's output by a hash table.
	MarkHashOrder func()
	// IsTailFiltered, if set, reports during Add whether a filter has removed the last event of the original chunk.
	IsTailFiltered func() bool
	// RecordAssignment, if set, is called by a window with [Properties.ExpiresGroups] for each arriving event, in order.
	RecordAssignment func(Assignment)
	// TimerClock is set if the caller may call Add before a Tick that is due, as under [deviation.BoundaryRace],
	// or if the timer does not follow the time that is passed to Add.
	TimerClock TimerClock
	// SharedBoundary is common to all partition instances. [deviation.SharedPartitionTimer] requires it.
	SharedBoundary *Boundary
	// SharedTimeouts, if set, is common to all partition instances.
	SharedTimeouts *TimeoutPhases
	// SharedUniqueState is common to all partition instances, and Timer is this instance's. Variants of the unique windows require them.
	SharedUniqueState *SharedUniqueState
	Timer             Timer
	// Content, if set, is updated by a window with [Properties.MaintainsContent].
	Content Content
}

// Timer is the caller's timer for one window instance.
type Timer interface {
	// RefreshDeadline reads the instance's Deadline again, after another instance has changed it.
	RefreshDeadline()
}
