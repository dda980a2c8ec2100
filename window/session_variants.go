package window

import (
	"slices"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

func listSessionDeviations(args *Args, c *Context) []*deviation.Deviation {
	return deviationList{deviation.StuckSession}.
		appendIf(c.IsNamed, deviation.NamedSession).
		appendIf(args.HasKey, deviation.NullCrash)
}

func findSessionRejection(_ *Args, c *Context) *Rejection {
	if !slices.Contains(c.ConstantTypes, value.Int) {
		return nil
	}
	return &Rejection{deviation.StuckSession, "SESSION: expected a gap and a latency of type long, such as 500 millisec, got an int"}
}

const nullSessionKeyMessage = "SESSION got a null key"

func newSession(args *Args, setup Setup) Window {
	if setup.Variants.Contains(deviation.NamedSession) {
		return &crashingNamedSession{sessionWindow{args: args}}
	}
	return &sessionWindow{
		args: args, markHashOrder: setup.MarkHashOrder, isTailFiltered: setup.IsTailFiltered, recordAssignment: setup.RecordAssignment,
		isStuck: setup.Variants.Contains(deviation.StuckSession), crashesOnNull: args.HasKey && setup.Variants.Contains(deviation.NullCrash),
	}
}

// crashingNamedSession is the variant of SESSION for [deviation.NamedSession].
type crashingNamedSession struct{ sessionWindow }

func (*crashingNamedSession) Add(int64, []Event, *Output) {
	deviation.NamedSession.ThrowException("a named SESSION window got an event")
}
