package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// Check runs a scenario on an engine, and compares the rows as the clock advances.
// Memory grows with the rows of one instant, not with the length of the run.
// On the core, a scenario that selects no semantics also fails if the rows of the two semantics differ.
// A scenario that causes a fault on the core fails on every engine, because a real engine would silently drop the event.
func Check(ctx context.Context, engine Engine, s *scenario.Scenario, options Options) *Verdict {
	v := &Verdict{Scenario: s}
	if !options.SkipValidation {
		if v.Err = s.ValidateChecks(); v.Err != nil {
			return v
		}
	}
	core, isCore := engine.(Core)
	core.MaxEvents = cmp.Or(core.MaxEvents, options.MaxEvents, input.DefaultMaxEvents)
	job := NewJob(s)
	job.Semantics = s.SelectSemantics(options.Semantics)
	var err error
	if !isCore {
		job.Until, err = core.computeEndInstant(ctx, s, job)
	}
	switch {
	case isCore || isFault(err):
		engine, job.Until = core, s.Until
	case err != nil:
		v.setOutcome(err)
		return v
	}
	c := newComparison(v, job, core.MaxEvents)
	c.enableExpectations()
	if options.Timeline != NoTimeline {
		c.timeline = newTimelineRecorder(v, job)
	}
	v.Semantics = job.Semantics.Mode
	if isCore && v.Semantics == semantics.Unset {
		v.setOutcome(c.runBothSemantics(ctx, core))
	} else {
		v.setOutcome(c.runComparison(ctx, engine))
	}
	return v
}

// runBothSemantics compares the rows of one documented run with the expectations, and with those of a Siddhi run.
func (c *comparison) runBothSemantics(ctx context.Context, core Core) error {
	search := newDifferenceSearch(c.job, NewDifferenceOptions(c.scenario, core.MaxEvents))
	if search == nil {
		return c.runComparison(ctx, core)
	}
	comparer := search.newRunComparer(core, c.job.Semantics.IsDisabled)
	err := c.runComparison(ctx, comparer)
	if err != nil && !isFault(err) {
		return err
	}
	var searchErr error
	c.collector.Difference, searchErr = search.completeSearch(ctx, comparer)
	return cmp.Or(ctx.Err(), err, searchErr)
}

// ShowScenario runs a scenario on the core without comparing rows. The outcome is Shown, unless there
// is a fault or an error; a difference between the semantics does not change it.
// [Timeline.VisitLines] visits the entire timeline, regardless of its length.
func ShowScenario(ctx context.Context, s *scenario.Scenario, options Options) *Verdict {
	core, job := Core{MaxEvents: cmp.Or(options.MaxEvents, input.DefaultMaxEvents)}, NewJob(s)
	job.Semantics = s.SelectSemantics(options.Semantics)
	if len(s.App.Requested) > 0 {
		job.Watch = s.App.Requested
	}
	run := func(timeline *timelineRecorder) error {
		c := newComparison(timeline.verdict, job, core.MaxEvents)
		c.timeline = timeline
		return c.runComparison(ctx, core)
	}
	v := &Verdict{Scenario: s, Semantics: job.Semantics.Mode}
	if v.setOutcome(run(newTimelineRecorder(v, job))); v.Outcome == Passed {
		v.Outcome = Shown
	}
	if v.Outcome != Errored && v.Semantics == semantics.Unset {
		var err error
		if v.Difference, err = FindDifference(ctx, job, NewDifferenceOptions(s, core.MaxEvents)); err != nil && !isFault(err) {
			v.setOutcome(err)
		}
	}
	if v.Timeline.CountTruncatedLines() > 0 {
		v.Timeline.replay = func(visit func(Line)) error {
			if err := run(newStreamingRecorder(s, v.Timeline.Columns, visit)); !isFault(err) {
				return err
			}
			return nil
		}
	}
	return v
}

// NewLoadErrorVerdict returns the verdict for a file that failed to load. Its scenario has only a name and a position.
func NewLoadErrorVerdict(path string, err error) *Verdict {
	return &Verdict{Scenario: &scenario.Scenario{Name: path, Pos: source.NewFile(path, "").GetPosition(0)}, Err: err}
}

func (v *Verdict) setOutcome(err error) {
	v.Fault, _ = errors.AsType[*expr.Fault](err)
	switch {
	case errors.Is(err, ErrUnsupported):
		*v = Verdict{Scenario: v.Scenario, Outcome: Skipped, Err: err}
	case err != nil && v.Fault == nil:
		*v = Verdict{Scenario: v.Scenario, Outcome: Errored, Err: annotateError(v.Scenario, err)}
	case len(v.Mismatches) > 0 || v.HasFaultOrViolation():
		v.Outcome = Failed
	default:
		v.Outcome = Passed
	}
}

func isFault(err error) bool {
	_, ok := errors.AsType[*expr.Fault](err)
	return ok
}

// annotateError adds a position and a suggested fix to an error from a run.
func annotateError(s *scenario.Scenario, err error) error {
	if _, hasPosition := errors.AsType[*source.Error](err); hasPosition {
		return err
	}
	if endless, ok := errors.AsType[*sim.EndlessError](err); ok {
		return source.Errorf(endless.Pos, "%s emits indefinitely, so the scenario must set until", endless.Subject).
			WithFix("set until to the last instant to check")
	}
	if _, ok := errors.AsType[*sim.EventLimitError](err); ok {
		err = fmt.Errorf("%w; raise it with --max-events", err)
	}
	if _, isScenarioError := errors.AsType[scenarioError](err); isScenarioError || s.Pos.File == nil {
		return err
	}
	return scenarioError{s.Pos, err}
}

// scenarioError applies to an entire scenario, so it quotes no source line.
type scenarioError struct {
	pos source.Pos
	error
}

func (e scenarioError) Error() string { return e.pos.String() + ": " + e.error.Error() }
func (e scenarioError) Unwrap() error { return e.error }
