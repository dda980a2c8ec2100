package conformance

import (
	"context"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// Core is the built-in engine. It implements [TableEngine] with package sim.
type Core struct {
	// MaxEvents, NoFold and Tracer are those of sim.Options.
	MaxEvents int64
	NoFold    bool
	Tracer    trace.Tracer
}

// Run implements [Engine].
func (c Core) Run(ctx context.Context, job Job, emit func(Emission)) error {
	return c.RunInspected(ctx, job, emit, nil)
}

// RunInspected implements [TableEngine]. The inspector may be nil.
func (c Core) RunInspected(ctx context.Context, job Job, emit func(Emission), inspector Inspector) error {
	var run *sim.Run
	run = sim.New(job.App, sim.Options{
		Start: job.Start, Watch: job.Watch, MaxEvents: c.MaxEvents, NoFold: c.NoFold, Tracer: c.Tracer,
		Semantics: job.Semantics, OnLostEvent: job.OnLostEvent, StampsOnArrival: job.StampsOnArrival,
		Emit: func(at int64, stream *plan.Stream, row value.Row) {
			emit(Emission{At: at, Stream: stream, Row: row})
			run.Stop(ctx.Err())
		},
	})
	inspectBefore := func(limit int64) {
		for inspector != nil && inspector.Due() < limit && run.AdvanceTo(inspector.Due()) == nil {
			inspector.Inspect(run.IterateTableRows)
			run.Stop(ctx.Err())
		}
	}
	for send, err := range job.Sends {
		if err != nil {
			return err
		}
		run.Stop(ctx.Err())
		inspectBefore(send.At)
		if err := run.Send(send); err != nil {
			return err
		}
	}
	inspectBefore(window.Never)
	return run.Finish(job.Until)
}

// computeEndInstant runs a scenario to compute Job.Until for an engine that cannot detect that an app is idle. Unless the
// scenario sets until, the result is twice the longest period after the last activity, so that late rows are detected.
func (c Core) computeEndInstant(ctx context.Context, s *scenario.Scenario, job Job) (until int64, err error) {
	last := s.Start
	for i := range s.Steps {
		last = max(last, s.Steps[i].GetLastInstant())
	}
	job.Sends = observeSends(job.Sends, func(send input.Send, _ error) { last = max(last, send.At) })
	err = c.Run(ctx, job, func(e Emission) { last = max(last, e.At) })
	if s.Until != window.Never {
		return s.Until, err
	}
	return extendByTwoPeriods(s.App, last), err
}

func extendByTwoPeriods(app *plan.App, at int64) int64 {
	period := app.GetMaxPeriod()
	return min(window.AddDuration(window.AddDuration(at, period), period), window.MaxInstant)
}
