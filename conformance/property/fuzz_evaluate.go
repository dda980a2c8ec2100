package property

import (
	"errors"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/invariant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// coreResult is the result of running a timeline on the core.
type coreResult struct {
	rows       emissions // nil unless keepRows is true
	invariants []invariant.Result
	err        error
}

func (f *fuzzer) evaluateTimeline(sends []input.Send, useChunks bool) (*failure, error) {
	sends = sends[:min(len(sends), f.maxTimelineLength)]
	r := &timelineRun{baseScenario: f.baseScenario, sends: slices.Concat(f.fixtures, sends)}
	if useChunks {
		r.sends = slices.Concat(f.fixtures, generate.MergeIntoChunks(sends))
	}
	core, isLong := f.core, len(sends) > typicalEventCount
	if isLong && core.MaxEvents == 0 {
		core.MaxEvents = min(longTimelineEventLimit+eventLimitPerTick*f.generator.EstimateTickCount(), input.DefaultMaxEvents)
	}
	o := f.runToCompletion(core, r)
	if _, isOverLimit := errors.AsType[*sim.EventLimitError](o.err); isOverLimit && isLong {
		f.maxTimelineLength = max(len(sends)/2, typicalEventCount)
		return f.evaluateTimeline(sends, useChunks)
	}
	if o.err != nil {
		return f.convertRunError(r, o.err)
	}
	for i, result := range o.invariants {
		f.coverages[i].MergeRun(result.Coverage)
		if result.IsViolated {
			r.baseScenario.Check, r.baseScenario.Invariants = nil, r.baseScenario.Invariants[i:i+1]
			signature := fmt.Sprint("invariant ", i, result.Fault != nil)
			return &failure{signature: signature, reason: result.FormatOutcome(r.baseScenario.Notation.FormatInstant), scenario: r.buildScenario(nil), isAppFailure: true}, nil
		}
	}
	if f.comparedEngine == nil {
		return f.compareSemantics(r)
	}
	r.baseScenario.Invariants, f.hasComparedRow = nil, f.hasComparedRow || len(o.rows) > 0
	s := r.buildScenario(o.rows)
	v := conformance.Check(f.ctx, f.comparedEngine, s, conformance.Options{MaxEvents: f.core.MaxEvents})
	if v.Outcome == conformance.Failed {
		return &failure{signature: "difference", reason: "the engine's rows differ from the core's", scenario: s}, nil
	}
	return nil, v.Err
}

// compareSemantics returns a failure if no semantics is selected and the two differ on r. Its scenario expects the documented rows.
func (f *fuzzer) compareSemantics(r *timelineRun) (*failure, error) {
	job, options := r.newJob(), conformance.NewDifferenceOptions(&r.baseScenario, f.core.MaxEvents)
	if job.Semantics.Mode != semantics.Unset {
		return nil, nil
	}
	options.SkipAttribution = true
	difference, err := conformance.FindDifference(f.ctx, job, options)
	if difference == nil {
		return nil, err
	}
	r.baseScenario.Invariants = nil
	const reason = "Siddhi's rows differ from the documented rows"
	return &failure{signature: "semantics", reason: reason, scenario: r.buildScenario(f.runOnCore(f.core, r, true).rows), isAppFailure: true}, nil
}

// runToCompletion sets r's last instant, if the app needs one, and runs r on core.
func (f *fuzzer) runToCompletion(core conformance.Core, r *timelineRun) coreResult {
	quiescentInstant := f.generator.GetQuiescentInstant(r.baseScenario.Start, r.sends)
	r.baseScenario.Until = f.generator.GetLastInstant(r.baseScenario.Start, r.sends)
	if f.isNonTerminating {
		r.baseScenario.Until = quiescentInstant
	}
	o := f.runOnCore(core, r, f.comparedEngine != nil)
	if _, faulted := errors.AsType[*expr.Fault](o.err); o.err == nil || faulted || r.baseScenario.Until != window.Never {
		return o
	}
	r.baseScenario.Until = quiescentInstant
	o = f.runOnCore(core, r, f.comparedEngine != nil)
	f.isNonTerminating = o.err == nil
	return o
}

func (f *fuzzer) runOnCore(core conformance.Core, r *timelineRun, keepRows bool) (o coreResult) {
	monitor := invariant.NewMonitor(r.baseScenario.Invariants)
	job := r.newJob()
	// The monitor observes an input after the rows of earlier instants, so that it reports the first violating row.
	pendingSends := r.sends
	observeInputs := func(before int64) {
		for ; len(pendingSends) > 0 && pendingSends[0].At < before; pendingSends = pendingSends[1:] {
			for _, row := range pendingSends[0].Rows {
				monitor.ObserveRow(pendingSends[0].At, pendingSends[0].Stream, row)
			}
		}
	}
	o.err = core.Run(f.ctx, job, func(e conformance.Emission) {
		observeInputs(e.At)
		monitor.ObserveRow(e.At, e.Stream, e.Row)
		if keepRows {
			e.Row = slices.Clone(e.Row)
			o.rows = append(o.rows, e)
		}
	})
	observeInputs(window.Never)
	o.invariants = monitor.FinishRun()
	return o
}

// convertRunError converts an error that the app caused, a fault or an infinite cycle, to a failure.
func (f *fuzzer) convertRunError(r *timelineRun, err error) (*failure, error) {
	found := &failure{isAppFailure: true}
	if fault, ok := errors.AsType[*expr.Fault](err); ok {
		found.signature, found.reason = fault.Pos.String(), fault.FormatMessage(r.baseScenario.Notation.FormatInstant(fault.At))
	} else if located, ok := errors.AsType[*source.Error](err); ok {
		found.signature, found.reason = "error", located.Message
	} else if _, ok := errors.AsType[*sim.EventLimitError](err); ok {
		return nil, fmt.Errorf("on a generated timeline, %w\nraise it with --max-events", err)
	} else {
		return nil, err
	}
	// The queries upstream of an invariant run without a check, so only the other streams need one.
	r.baseScenario.Check = filterItems(r.baseScenario.Check, func(s *plan.Stream) bool {
		return !slices.ContainsFunc(r.baseScenario.Invariants, func(inv *invariant.Invariant) bool { return slices.Contains(inv.Streams, s) })
	})
	isChecked := func(e conformance.Emission) bool { return slices.Contains(r.baseScenario.Check, e.Stream) }
	if found.signature == "error" { // no row is compared, and the row count can be very large
		found.scenario = r.buildScenario(nil)
	} else {
		found.scenario = r.buildScenario(filterItems(f.runOnCore(f.core, r, true).rows, isChecked))
	}
	return found, nil
}
