// Package trace defines the records that describe each step of a run. Its API is not stable.
package trace

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/value"
)

// Tracer receives the records of a run, in order. A record and its slices are valid only during the call.
//
// In a traced run, each sent row, join pair, completed match, selected row and updated row gets an event ID, counting from 1.
// It keeps that ID through windows, rate limiters, streams and tables.
type Tracer interface{ RecordTrace(*Record) }

// Kind identifies the step that a [Record] describes.
type Kind uint8

// The kinds, in processing order. Each comment names the fields that are set besides At, Location and Event.
const (
	Sent             Kind = iota // the timeline or a trigger sent it to Stream
	Unrouted                     // PartitionKey assigns it to no partition instance
	Purged                       // no Event: @purge removed the instance of Query's partition; Interval is its idle time
	Filtered                     // the filter Condition is not true in Env
	WindowEntered                // a window received it; Interval is the batch that is open after its chunk, and Assignment its session
	WindowFired                  // no Event: a window's timer fires; Interval is the batch that is open before
	WindowEmitted                // a window emitted it as current, expired or a reset
	WindowReplaced               // the later event ParentIDs[0] with the same key replaced it in a window; IsTrue if it has been current
	DuplicateDropped             // it was dropped, because the earlier event ParentIDs[0] has the same key

	InfrequentDropped  // a frequency window does not emit it as current
	Deduplicated       // a stream function dropped it, because the event ParentIDs[0] has the same GroupKey
	HeldForReordering  // a stream function retains it; Interval is the slack, and ends at the greatest time
	DiscardedLate      // a stream function dropped it; Interval is from its time to the last released time
	FunctionTimerFired // no Event: a stream function's timer fires

	BucketsSelected // it searches the aggregation at InputIndex; Interval is its WITHIN, and Granularity its PER
	BucketRead      // that search matched this row of the bucket Interval; ParentIDs has the latest of its events

	Unmatched // a join or table change found no match among Count rows; Condition is its ON, or nil
	Joined    // a join created it; ParentIDs has one entry per input, 0 for the nulls of an outer join

	// The pattern kinds set MatchID. InputIndex is the operand, and ParentIDs lists the match's events in slot order, without those of absences.
	// Before MatchCompleted, it has only the first and last event of a long count, and Count is the number omitted.

	MatchCreated   // no Event: an empty match starts at the first step, or EVERY copies a match
	MatchAdvanced  // it passed the operand's filters and is now in the match
	MatchMissed    // the operand's filter Condition is not true in Env
	MatchSkipped   // no MatchID: an index shows that it fails an equality filter for Count matches
	MatchUntested  // no MatchID: no match waits for it at any operand that reads its stream
	MatchTimedOut  // no Event: WITHIN dropped the match
	MatchViolated  // it passed the filters of an absence
	MatchDiscarded // no Event: a sequence dropped the match, because the next event did not continue it
	AbsenceElapsed // no Event: the FOR duration of the operand ended without a violation
	MatchCompleted // the match became this event of the select stage

	Aggregated      // it was added to the aggregates of GroupKey or, if expired, removed from them
	GroupsReset     // no Event: a reset cleared all groups
	KindExcluded    // the query does not insert events of its kind
	Selected        // the select list created it from ParentIDs[0], an event of GroupKey
	Collapsed       // the next Selected row replaces it
	HavingEvaluated // IsTrue is the result of the HAVING Condition in Env
	Truncated       // OFFSET or LIMIT dropped it; Count is its row number in the chunk

	RateTimerFired // no Event: the timer of a rate limiter or snapshot fires
	Suppressed     // OUTPUT FIRST or LAST dropped it
	QueryEmitted   // its query sent it to the target

	Inserted      // the table Stream stored it
	KeyConflicted // the table Stream rejected its duplicate key; for an insertion, ParentIDs[0] has that key
	Updated       // a stored row's new version; ParentIDs is the query's row and the old version
	Deleted       // a stored row; ParentIDs[0] is the query's row

	Bucketed // the aggregation Stream added it; Event.Time is the time that selects its buckets
)

// Record describes one step of a run.
type Record struct {
	Kind Kind
	At   int64
	Location
	Event window.Event

	ParentIDs    []int32
	MatchID      int32 // counts from 1 in each run
	GroupKey     value.Row
	Interval     Interval
	Granularity  calendar.Granularity
	Assignment   window.Assignment
	Count        int
	PartitionKey *plan.PartitionKey
	Condition    *expr.Expr
	IsTrue       bool
	// Env is the environment of Condition. Copy it before evaluating in it, so that a fault does not stop the run.
	Env *expr.Env
}

// Location is a part of the running app: one input of a query, or a stream, named window or table.
type Location struct {
	Query      *plan.Query
	InputIndex int
	Stream     *plan.Stream
	// InstanceKey is the partition key, as a string, of a query in a partition.
	InstanceKey string
}

// GetInput returns the input at InputIndex. Query must be set.
func (l Location) GetInput() *plan.Input { return l.Query.Inputs[l.InputIndex] }

// Interval is the half-open time range of a batch. It is zero for a window that has none.
type Interval struct{ From, To int64 }

// RetainedEvents is the content of one window, rate limiter or pattern operand at one instant.
type RetainedEvents struct {
	Location
	IsRateLimiter bool
	// IsStreamFunction is true for the content of the input's stream function.
	IsStreamFunction bool
	// Events is as [window.Window.IterateRetainedEvents] yields it. The rows are valid until the run continues.
	Events []window.Event
	// Deadline is window.Never if only a later event can release them.
	Deadline int64
	Interval Interval
	// Matches contains the partial matches that wait at the pattern operand InputIndex. Events is then empty.
	Matches []PartialMatch
}

// PartialMatch is a match that has not completed.
type PartialMatch struct {
	ID int32
	// Slots contains the events of each operand, in slot order. The rows are valid until the run continues.
	Slots [][]window.Event
	// Deadline is the instant at which the operand's FOR duration ends, or window.Never.
	Deadline int64
}
