package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// Config holds the settings of a [Runtime].
type Config struct {
	Start int64
	// Emit receives each row that the app puts on a stream in Watch.
	Watch    []*plan.Stream
	Emit     func(at int64, stream *plan.Stream, row value.Row)
	MaxDepth int
	Tracer   trace.Tracer
	NoFold   bool
	// StampsOnArrival promises that no sent event has its own timestamp.
	StampsOnArrival bool

	Semantics   semantics.Options
	OnLostEvent func(*expr.Fault)

	// patternIndexThreshold is the list length above which a pattern indexes its matches, or 0 for the default.
	patternIndexThreshold int
}

// Runtime is the operator graph of one run, and the state that all operators share.
type Runtime struct {
	// Env also holds the virtual clock.
	Env    expr.Env
	Timers scheduler.Scheduler
	// IsDraining is true while the run continues past its last input with no last instant.
	IsDraining bool
	// Sites lists the variants that the builder has selected.
	Sites []semantics.Site
	// FirstLostEvent is the first avoidable fault after which the run continued.
	FirstLostEvent *expr.Fault

	app    *plan.App
	config Config
	err    error

	streams    []Stream         // by Stream.ID
	queries    []*compiledQuery // by Query.ID
	instances  []*queryInstance // the queries outside partitions
	partitions []*compiledPartition
	triggers   []*triggerOperator
	patterns   patternTotals
	inLookups  map[*expr.Expr]*inLookup

	maxEvents, remainingEvents int64
	// aggregationBytes is the estimated memory of all incremental aggregations.
	aggregationBytes int64
	// depth is the number of queries that are feeding each other in the current call.
	depth int
	// activeQueryID is the query that is being built or executed, or noQuery. siteQueryIDs holds its value for each site.
	activeQueryID int
	siteQueryIDs  []int
	// fireTimer calls the timer's owner.
	fireTimer func(*scheduler.Timer)
	// sweeper and playback are nil unless their variants are selected.
	sweeper  *timerSweeper
	playback *playbackClock
	// timelineOffset is the timeline's instant minus Env.Now.
	timelineOffset int64

	freeBuffers      freeList[*buffer]
	sentEvents       []window.Event
	bufferingStreams []*Stream

	lastEventID int32
	record      trace.Record
}

const noQuery = -1

// GetStream returns the operator of a stream, table or named window.
func (r *Runtime) GetStream(stream *plan.Stream) *Stream { return &r.streams[stream.ID] }

// IsStopped reports whether an error or a fault has ended the run.
func (r *Runtime) IsStopped() bool { return r.err != nil || r.Env.Fault != nil }

// Stop ends the run with err, unless err is nil or the run has ended.
func (r *Runtime) Stop(err error) {
	if !r.IsStopped() {
		r.err = err
	}
}

// GetError returns the error that ended the run, or nil.
func (r *Runtime) GetError() error {
	if r.err == nil && r.Env.Fault != nil {
		return r.Env.Fault.Err()
	}
	return r.err
}

// ListRetainedEvents returns the content of the named windows, then of the queries, then of the partitions.
func (r *Runtime) ListRetainedEvents() (all []trace.RetainedEvents) {
	for i := range r.streams {
		if w := r.streams[i].window; w != nil {
			all = append(all, w.getRetainedEvents())
		}
	}
	for _, instance := range r.instances {
		all = instance.appendRetainedEvents(all)
	}
	for _, partition := range r.partitions {
		for _, instance := range partition.listInstances() {
			for i := range instance.queries {
				all = instance.queries[i].appendRetainedEvents(all)
			}
		}
	}
	return slices.DeleteFunc(all, func(retained trace.RetainedEvents) bool { return len(retained.Events)+len(retained.Matches) == 0 })
}
