package property

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
)

const siddhiAgreementRule = "the rows equal those of the core under the siddhi semantics"

// CheckSiddhiAgreement compares engine with the core under the Siddhi semantics, on the timeline and the checked streams of s.
func CheckSiddhiAgreement(ctx context.Context, engine conformance.Engine, s *scenario.Scenario) Result {
	comparer := siddhiComparer{engine: engine, template: s}
	v := conformance.Check(ctx, comparer, s, conformance.Options{Semantics: semantics.Documented})
	if d, ok := errors.AsType[*disagreementError](v.Err); ok {
		return Result{Outcome: conformance.Failed, Checks: 1, Reason: d.reason, Counterexample: d.scenario}
	}
	return Result{Outcome: v.Outcome, Checks: 1, Err: v.Err}
}

// toSiddhiAgreement returns a property with the apps and timelines of p, which compares an engine with the core instead of checking p's rule.
func (p Property) toSiddhiAgreement() Property {
	generateCase := p.generateCase
	p.Rule, p.generateFallbackCase = siddhiAgreementRule, nil
	p.generateCase = func(ctx context.Context, engine conformance.Engine, random generate.RandomSource, generateEventCount eventCountGenerator) (testCase, error) {
		generated, err := generateCase(ctx, siddhiComparer{engine: engine}, random, generateEventCount)
		evaluate := generated.evaluate
		generated.evaluate = func(sends []input.Send) (*failure, error) {
			result, err := evaluate(sends)
			if d, ok := errors.AsType[*disagreementError](err); ok {
				return &d.failure, nil
			}
			return result, err
		}
		return generated, err
	}
	return p
}

// disagreementError reports that an engine differs from the core under the Siddhi semantics.
type disagreementError struct{ failure }

func (d *disagreementError) Error() string { return d.reason }

// siddhiComparer is the core, except that it first compares engine with the Siddhi semantics on each job.
type siddhiComparer struct {
	engine conformance.Engine
	// template is the scenario that the jobs come from, or nil if they are generated.
	template *scenario.Scenario
}

func (c siddhiComparer) Run(ctx context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	return c.RunInspected(ctx, job, emit, nil)
}

func (c siddhiComparer) RunInspected(ctx context.Context, job conformance.Job, emit func(conformance.Emission), inspector conformance.Inspector) error {
	if err := c.compareJob(ctx, job); err != nil {
		return err
	}
	return conformance.Core{}.RunInspected(ctx, job, emit, inspector)
}

func (c siddhiComparer) compareJob(ctx context.Context, job conformance.Job) error {
	isHashOrdered, firstHashInstant := map[int64]bool{}, window.Never
	job.OnLostEvent, job.Semantics = nil, semantics.Options{Mode: semantics.Siddhi, OnHashOrder: func(at int64) {
		isHashOrdered[at], firstHashInstant = true, min(firstHashInstant, at)
	}}
	expected, err := conformance.CollectEmissions(ctx, conformance.Core{NoFold: true}, job)
	expectedEnd, err := describeEnd(err)
	if err != nil {
		return err
	}
	job.Semantics.OnHashOrder = nil
	actual, err := conformance.CollectEmissions(ctx, c.engine, job)
	actualEnd, err := describeEnd(err)
	if err != nil {
		if expectedEnd == rejectedEnd && !errors.Is(err, conformance.ErrUnsupported) {
			return ctx.Err()
		}
		return err
	}
	run, lastInstant := c.newTimelineRun(job), job.Until
	if c.template == nil && firstHashInstant != window.Never {
		// Hash order can change later rows, and a generated timeline cannot avoid it.
		lastInstant, actualEnd = firstHashInstant-1, expectedEnd
	}
	reason := ""
	if actualEnd != expectedEnd {
		reason = fmt.Sprintf("expected %s, got %s", expectedEnd, actualEnd)
	}
	for _, stream := range job.Watch {
		selectRows := func(rows emissions) emissions { return normalizeRows(rows, stream, lastInstant, isHashOrdered) }
		if difference := run.describeDifference(selectRows(actual), selectRows(expected)); reason == "" && difference != "" {
			reason = stream.Name + ", " + difference
		}
	}
	if reason == "" {
		return nil
	}
	return &disagreementError{failure{reason: reason, scenario: run.buildScenario(expected)}}
}

const rejectedEnd = "a rejection of the app"

// describeEnd converts the error of a run to a comparable description. It returns err if that is not a fault.
func describeEnd(err error) (string, error) {
	fault, isFault := errors.AsType[*expr.Fault](err)
	switch {
	case !isFault && err != nil:
		return "", err
	case !isFault || fault.Effect == expr.LosesEvent:
		return "a complete run", nil
	case fault.Effect == expr.Hangs:
		return fmt.Sprint("a hang at ", fault.At), nil
	}
	return rejectedEnd, nil
}

// normalizeRows returns the rows of stream through lastInstant, with those of each hash-ordered instant sorted.
func normalizeRows(rows emissions, stream *plan.Stream, lastInstant int64, isHashOrdered map[int64]bool) emissions {
	rows = filterItems(rows, func(e conformance.Emission) bool { return e.Stream == stream && e.At <= lastInstant })
	slices.SortStableFunc(rows, func(a, b conformance.Emission) int {
		if a.At == b.At && isHashOrdered[a.At] {
			return cmp.Compare(a.Row.String(), b.Row.String())
		}
		return cmp.Compare(a.At, b.At)
	})
	return rows
}

// newTimelineRun copies the sends of job, which has already run without an input error.
func (c siddhiComparer) newTimelineRun(job conformance.Job) timelineRun {
	run := timelineRun{baseScenario: scenario.Scenario{
		AppText: job.App.Streams[0].Pos.File.GetFullExcerpt(), App: job.App, Check: job.Watch,
		Start: job.Start, Until: job.Until, Tolerance: scenario.DefaultTolerance, Semantics: semantics.Siddhi,
	}}
	if c.template != nil {
		run.baseScenario = *c.template
		run.baseScenario.Until, run.baseScenario.Semantics, run.baseScenario.Accept = job.Until, semantics.Siddhi, nil
	}
	for send, err := range job.Sends {
		if err != nil {
			break
		}
		send.Rows = slices.Clone(send.Rows)
		for i, row := range send.Rows {
			send.Rows[i] = slices.Clone(row)
		}
		run.sends = append(run.sends, send)
	}
	return run
}
