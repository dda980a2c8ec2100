package window

// Assignment is what a session window did with one arriving event.
type Assignment struct {
	Outcome Outcome
	// Start and End bound the session that holds the event or, if none does, the open session of its key.
	Start, End int64
}

// Outcome classifies an [Assignment]. It is zero for a window without sessions.
type Outcome uint8

// The outcomes.
const (
	OpenedSession       Outcome = iota + 1
	JoinedOpenSession           // the timestamp is at most one gap from the open session
	JoinedClosedSession         // the session has ended, and waits for the latency
	MergedSessions              // the event connects the closed session with the open one
	NotRetained                 // the timestamp is after the open session's end: the event is current, and never expires
	Dropped                     // the timestamp is too old for both sessions
)
