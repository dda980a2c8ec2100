package window

import "github.com/windowsim/windowsim/window/value"

// Args holds the arguments of any window. Each window reads the fields that its parameters bind.
type Args struct {
	Period  int64
	Timeout int64
	Latency int64
	N       int

	Start    int64
	HasStart bool

	Current        bool
	IncludeTrigger bool
	Replace        bool

	// Time, Key and StartAttribute are attribute indexes.
	Time              int
	Key               int
	HasKey            bool
	StartAttribute    int
	HasStartAttribute bool

	Support, ErrorBound float64
	Reorder             ReorderArgs

	Order value.Order
	Cron  Schedule
}

// Schedule is a set of instants, such as those that a cron expression matches.
type Schedule interface {
	// Next returns the first instant after t, or Never.
	Next(t int64) int64
}
