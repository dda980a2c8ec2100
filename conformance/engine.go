// Package conformance runs a scenario on an engine, and compares the emitted rows with the expected rows.
package conformance

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/value"
)

// Engine runs an app on a virtual clock. The comparison and the properties use only this interface.
type Engine interface {
	// Run starts a new instance of the job's app, and calls emit for each row that a query inserts
	// into a watched stream, in time order. The row is valid only during the call to emit.
	Run(ctx context.Context, job Job, emit func(Emission)) error
}

// TableEngine is an engine that can also expose the content of its tables.
// On any other engine, a scenario with a table.Name step is skipped.
type TableEngine interface {
	Engine
	// RunInspected is like Run, and also calls inspector.Inspect at the end of each instant that inspector.Due returns.
	RunInspected(ctx context.Context, job Job, emit func(Emission), inspector Inspector) error
}

// Inspector reads tables while an app runs.
type Inspector interface {
	// Due returns the next instant at whose end Inspect must be called, or window.Never.
	Due() int64
	// Inspect receives a function that iterates over any table. Each row is valid only until the next.
	Inspect(iterateRows func(table *plan.Stream) iter.Seq[value.Row])
}

// ErrUnsupported is wrapped by an engine that cannot run a job. The scenario is then skipped, never passed.
var ErrUnsupported = errors.New("unsupported")

// Job is one timeline for one app.
type Job struct {
	App   *plan.App
	Watch []*plan.Stream
	Start int64
	// Until is the last instant. Only [Core] receives window.Never, which means until no timer can emit a row.
	Until int64
	// Sends yields the inputs in time order, and can be iterated more than once.
	// It stops after an error. The rows of a send are valid only until the next send.
	Sends iter.Seq2[input.Send, error]
	// StampsOnArrival, if set, promises that no send has a lateness. It only saves work.
	StampsOnArrival bool
	// Semantics selects the behaviour of [Core]. Other engines ignore it.
	Semantics semantics.Options
	// OnLostEvent is that of sim.Options. Only [Core] calls it.
	OnLostEvent func(*expr.Fault)
}

// NewJob returns the job of a scenario. It watches the checked streams, and those that invariants read.
func NewJob(s *scenario.Scenario) Job {
	watch := slices.Clone(s.Check)
	for _, inv := range s.Invariants {
		watch = append(watch, inv.Streams...)
	}
	slices.SortFunc(watch, compareStreamIDs)
	return Job{
		App: s.App, Watch: slices.Compact(watch), Start: s.Start, Until: s.Until, Sends: s.IterateSends(),
		StampsOnArrival: !s.SendsTimestamps(), Semantics: s.SelectSemantics(semantics.Unset),
	}
}

func compareStreamIDs(a, b *plan.Stream) int { return a.ID - b.ID }

// observeSends returns sends, with a call to observe before each item.
func observeSends(sends iter.Seq2[input.Send, error], observe func(input.Send, error)) iter.Seq2[input.Send, error] {
	return func(yield func(input.Send, error) bool) {
		sends(func(send input.Send, err error) bool {
			observe(send, err)
			return yield(send, err)
		})
	}
}

// Emission is a row that was emitted at an instant.
type Emission struct {
	At     int64
	Stream *plan.Stream
	Row    value.Row
}

// CollectEmissions runs a job and returns all rows. After an error, it returns the rows emitted before it.
func CollectEmissions(ctx context.Context, engine Engine, job Job) ([]Emission, error) {
	var rows []Emission
	err := engine.Run(ctx, job, func(e Emission) {
		e.Row = slices.Clone(e.Row)
		rows = append(rows, e)
	})
	return rows, err
}
