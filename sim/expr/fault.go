package expr

import (
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
)

// Fault is an evaluation for which production would throw an exception and drop the event.
type Fault struct {
	Pos     source.Pos
	At      int64
	Message string
	Effect  FaultEffect
	// Deviation is nil if the fault occurs under both semantics.
	Deviation *deviation.Deviation

	exceedsLimit bool
}

// FaultEffect is what a [Fault] does in production.
type FaultEffect uint8

// The effects.
const (
	LosesEvent FaultEffect = iota
	Hangs
	RejectsApp
)

// IsUnavoidable reports whether the fault occurs on every input: see [deviation.Deviation.LosesEveryEvent].
func (f *Fault) IsUnavoidable() bool { return f.Deviation != nil && f.Deviation.LosesEveryEvent }

// Err returns the error that ends the run: the fault itself, or a *source.Error
// if the evaluation exceeded a simulator limit, which implies nothing about production.
func (f *Fault) Err() error {
	if f.exceedsLimit {
		return source.Errorf(f.Pos, "%s", f.Message)
	}
	return f
}

// FormatMessage returns the message without the position. instant is At in the caller's notation.
func (f *Fault) FormatMessage(instant string) string {
	message := f.Message
	if f.Deviation != nil {
		message += " (" + f.Deviation.Name + ")"
	}
	switch f.Effect {
	case Hangs:
		return "at " + instant + ", " + message + "; production would hang"
	case RejectsApp:
		return message + "; production would not load this worker"
	}
	return "at " + instant + ", " + message + "; production would lose this event"
}

func (f *Fault) Error() string { return f.Pos.String() + ": " + f.Message }
