// Package sim runs a resolved app on a virtual clock. It never sleeps or reads the wall clock:
// time jumps to the next input or deadline, so idle time costs nothing.
package sim

import (
	"cmp"
	"iter"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/internal/operator"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window/value"
)

// DefaultMaxDepth is the default limit on the queries that feed each other within one instant.
const DefaultMaxDepth = 1000

// Options configures a run. The zero value starts at the epoch and watches nothing.
type Options struct {
	Start int64
	// Emit receives each row that the app puts on a stream in Watch. The row is valid only during the call.
	Watch []*plan.Stream
	Emit  func(at int64, stream *plan.Stream, row value.Row)

	// MaxEvents limits the sent events, selected rows and join pairs; 0 means input.DefaultMaxEvents.
	MaxEvents int64
	// MaxDepth limits the queries that feed each other within one instant; 0 means DefaultMaxDepth.
	MaxDepth int

	// Semantics selects the documented behaviour, which is the default, or Siddhi's.
	Semantics semantics.Options
	// OnLostEvent, if set, receives each fault that loses an event under the Siddhi semantics.
	// The run continues after such a fault, as Siddhi does, and [Run.Finish] returns the first that is not unavoidable.
	OnLostEvent func(*expr.Fault)

	Tracer trace.Tracer
	// NoFold retains the events of every batch until it closes. It changes the speed, and no row.
	NoFold bool
	// StampsOnArrival promises that no send has a lateness, so that the run omits the variants which only late events need.
	// It changes the speed, and no row. A send that breaks the promise is an error.
	StampsOnArrival bool
}

// EndlessError reports an app that emits forever, and therefore needs a last instant. Pos and Subject name the cause.
type EndlessError = operator.EndlessError

// EventLimitError reports a run that exceeded [Options.MaxEvents], which is its Limit.
type EventLimitError = operator.EventLimitError

// Run is one running app. Its first error ends it, and every later call returns that error.
type Run struct{ runtime *operator.Runtime }

// New starts an app.
func New(app *plan.App, options Options) *Run {
	r := &Run{operator.BuildRuntime(app, operator.Config{
		Start: options.Start, Watch: options.Watch, Emit: options.Emit,
		MaxDepth: cmp.Or(options.MaxDepth, DefaultMaxDepth), Tracer: options.Tracer, NoFold: options.NoFold,
		Semantics: options.Semantics, OnLostEvent: options.OnLostEvent, StampsOnArrival: options.StampsOnArrival,
	})}
	r.ResetEventLimit(options.MaxEvents)
	r.Stop(checkInstant(options.Start))
	return r
}

// ListVariantSites returns where options makes app differ from the documented semantics. If it is empty, no row differs.
// It assumes [Options.StampsOnArrival]; [Run.ListVariantSites] does not.
func ListVariantSites(app *plan.App, options semantics.Options) []semantics.Site {
	return New(app, Options{Semantics: options, StampsOnArrival: true}).ListVariantSites()
}

// ListVariantSites returns where the run's options make it differ from the documented semantics.
func (r *Run) ListVariantSites() []semantics.Site { return r.runtime.Sites }

// Send moves the clock to send.At and delivers the rows. The run does not retain them.
func (r *Run) Send(send input.Send) error {
	if send.Lateness != 0 {
		r.Stop(checkInstant(send.GetTimestamp()))
	}
	if send.Batch || len(send.Rows) == 0 {
		return r.sendChunk(send.At, send.GetTimestamp(), send.Stream, send.Rows)
	}
	for _, row := range send.Rows {
		if err := r.sendLateRow(send.At, send.Lateness, send.Stream, row); err != nil {
			return err
		}
	}
	return nil
}

// SendRow is Send for one row whose timestamp is at.
func (r *Run) SendRow(at int64, stream *plan.Stream, row value.Row) error {
	if r.runtime.GetStream(stream).TryBufferRow(at, row) {
		return nil
	}
	return r.sendChunk(at, at, stream, []value.Row{row})
}

func (r *Run) sendLateRow(at, lateness int64, stream *plan.Stream, row value.Row) error {
	if lateness == 0 {
		return r.SendRow(at, stream, row)
	}
	return r.sendChunk(at, at-lateness, stream, []value.Row{row})
}

// SendRowBatch is equivalent to Send for each row, and faster.
func (r *Run) SendRowBatch(batch input.RowBatch) error {
	stream := r.runtime.GetStream(batch.Stream)
	for i := 0; i < len(batch.Times) && !r.runtime.IsStopped(); {
		if rowCount := stream.TrySendBufferableRows(&batch, i); rowCount > 0 {
			i += rowCount
		} else {
			r.Stop(r.sendLateRow(batch.Times[i], batch.GetLateness(i), batch.Stream, batch.GetRow(i)))
			i++
		}
	}
	return r.runtime.GetError()
}

func (r *Run) sendChunk(at, timestamp int64, stream *plan.Stream, rows []value.Row) error {
	if !r.runtime.CanSkipTo(at) {
		r.Stop(r.AdvanceTo(at))
	}
	r.runtime.GetStream(stream).SendChunk(at, timestamp, rows)
	return r.runtime.GetError()
}

// ResetEventLimit restarts the event count with a new [Options.MaxEvents].
func (r *Run) ResetEventLimit(limit int64) {
	r.runtime.ResetEventLimit(cmp.Or(limit, input.DefaultMaxEvents))
}

// Stop ends the run with err, unless err is nil or the run has ended. Emit may call it.
func (r *Run) Stop(err error) { r.runtime.Stop(err) }

// IterateTableRows yields the current rows of a table, in order. They are valid until the run continues.
func (r *Run) IterateTableRows(table *plan.Stream) iter.Seq[value.Row] {
	return r.runtime.GetStream(table).IterateTableRows
}

// ListRetainedEvents returns the current content of all windows and rate limiters.
// It omits folded batches, so use it with a Tracer or with NoFold.
func (r *Run) ListRetainedEvents() []trace.RetainedEvents { return r.runtime.ListRetainedEvents() }
