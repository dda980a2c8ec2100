package window

import "github.com/windowsim/windowsim/window/deviation"

// Properties describes the behaviour of a window with given arguments.
// The runtime and the analyses read these declarations, and never a window's name.
type Properties struct {
	// EmitsBatches is true if the window closes batches, each with a reset.
	EmitsBatches bool
	// EmitsResets is true if any output is a reset.
	EmitsResets bool
	// HasOnlyImplicitResets is true if Siddhi empties the aggregates by expired events alone: see [Event.IsImplicitReset].
	HasOnlyImplicitResets bool
	// EmitsExpired is true if any output is an expired event.
	EmitsExpired bool
	// ExpiresByAge is true if each event expires once it is Args.Period old, on the clock or on the external time.
	ExpiresByAge bool
	// ExpiresGroups is true if the window expires the events of one key together.
	ExpiresGroups bool
	// CountsKeys is true if the window counts the events of each key, and replaces a key's event without expiring it.
	// The key is the attribute at Args.Key, or else the whole row.
	CountsKeys bool
	// ExpiresUnemitted is true if an event can expire without having been current.
	ExpiresUnemitted bool
	// RepeatsExpired is true if an event can be emitted again after it has expired.
	RepeatsExpired bool
	// DefersCurrent is true if an event can become current later than it arrives.
	DefersCurrent bool
	// LosesBatchOnEmptyChunk is true if Add implements [deviation.EmptyChunk] for a chunk without events.
	LosesBatchOnEmptyChunk bool
	// ClosesBatchOnNextEvent is true if a batch closes when an event arrives that belongs to the next batch.
	ClosesBatchOnNextEvent bool
	// JoinsPendingEvents is true if a join sees the events that are not current yet,
	// instead of those that are current and have not expired.
	JoinsPendingEvents bool
	// MaintainsContent is true if the window updates [Setup.Content], because its output does not determine what a join sees.
	MaintainsContent bool
	// IsBatchInSiddhi is true if Siddhi takes a window without batches for a batch window, whose events need not expire.
	IsBatchInSiddhi bool
	// AlwaysExpires is true if Siddhi's batch window emits expired events even if the query inserts none.
	AlwaysExpires bool
	// RetainsExpiredUnder, if set, is a variant that reads a row after it has expired, or expires it again.
	RetainsExpiredUnder *deviation.Deviation
	// SiddhiJoin declares the deviations of a join with the window.
	SiddhiJoin SiddhiJoin

	// UsesClock is true if the window ever has a deadline.
	UsesClock bool
	// UsesExternalTime is true if the window measures time by the attribute at Args.Time.
	UsesExternalTime bool
	// UsesCount is true if the window acts when it retains Args.N events, which in a unique window have different keys.
	UsesCount bool
	// Timings lists the durations and schedules after which the window emits or expires events.
	Timings []Timing

	// SupportsFold is true if the window implements [Setup.Fold].
	SupportsFold bool
	// Deviations lists the variants that the window implements with these arguments, in any context.
	Deviations []*deviation.Deviation
}

// Timing is a duration or a schedule, on the clock or on the external time.
type Timing struct {
	Millis int64
	// Origin is an instant at which a period starts. Without it, periods start at an event.
	Origin    int64
	HasOrigin bool
	// Cron replaces Millis if it is set.
	Cron Schedule
}

// GetEventKinds returns the kinds of row that the window emits.
func (p *Properties) GetEventKinds() Kind {
	if p.EmitsExpired {
		return All
	}
	return Current
}

// TimesByTimestamp reports whether the window's deadlines count from the timestamps of its events, not from their arrival.
func (p *Properties) TimesByTimestamp() bool { return p.UsesClock && !p.EmitsBatches }

// GetFinalKind returns the kind with which the window emits a row for the last time, or 0 if that is unknown.
func (p *Properties) GetFinalKind() Kind {
	switch {
	case p.RepeatsExpired:
		return 0
	case p.EmitsExpired:
		return Expired
	}
	return Current
}

// getBatchProperties returns the properties that all tumbling windows share.
func getBatchProperties(args *Args) Properties {
	return Properties{EmitsBatches: true, EmitsResets: true, EmitsExpired: true, DefersCurrent: !args.Current}
}

// getPeriodTiming describes Args.Period, aligned to Args.Start if that is set.
func getPeriodTiming(args *Args) Timing {
	return Timing{Millis: args.Period, Origin: args.Start, HasOrigin: args.HasStart}
}
