// Package replay runs a worker over recorded logs, and writes the rows that it emits.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/windowsim/windowsim/cmd/simulate/internal/atomicfile"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/eventlog"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// Job is one replay.
type Job struct {
	// App determines the output: its Requested streams are written.
	App    *plan.App
	Inputs []eventlog.Input
	Reader eventlog.Reader

	// Until is the last instant, or window.Never to continue while a timer can emit.
	Until int64
	// MaxEvents limits the events after the last row; 0 is input.DefaultMaxEvents.
	MaxEvents int64

	Format Format
	// OutputDirectory receives a file for each stream. If it is empty, all rows are written to Output.
	OutputDirectory string
	Output          io.Writer

	Semantics semantics.Options
	// OnLostEvent, if set, receives the first faults after which a Siddhi run continues.
	OnLostEvent func(*Fault)
	faultCount  int64
}

// Run replays the logs. If it fails, Output has the rows up to the failure, and OutputDirectory is unchanged.
// A [LostEventsError] is the exception: all rows are written.
// The caller must verify that no path of [Job.ListOutputPaths] is an input.
func Run(ctx context.Context, job Job) error {
	out, err := openOutput(&job)
	if err != nil {
		return err
	}
	defer out.abortFiles()
	// A run checks ctx only when it emits, and the process may exit before then.
	defer context.AfterFunc(ctx, out.abortFiles)()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	writer := startAsyncWriter(out, cancel)
	err = translateError(job.simulateLogs(ctx, writer))
	writer.drainBatches()
	if err = cmp.Or(out.err, err, ctx.Err()); err != nil {
		return err
	}
	if err := atomicfile.CommitAll(out.files); err != nil || job.faultCount == 0 {
		return err
	}
	return &LostEventsError{job.faultCount}
}

func (job *Job) simulateLogs(ctx context.Context, writer *asyncWriter) error {
	var run *sim.Run
	emit := func(at int64, stream *plan.Stream, row value.Row) {
		if writer.appendRow(at, stream, row) {
			run.Stop(ctx.Err())
		}
	}
	reader, isPastUntil := job.Reader, false
	reader.Until = &job.Until
	if job.OutputDirectory == "" {
		reader.Idle = func() { writer.sendBatch(true) }
	}
	for batch, err := range reader.IterateRowBatches(ctx, job.Inputs) {
		if err != nil {
			return err
		}
		if first := batch.Times[0]; run == nil {
			if first > job.Until {
				return fmt.Errorf("--until %s is before the first row, which is at %s", formatInstant(job.Until), formatInstant(first))
			}
			run = sim.New(job.App, sim.Options{
				Start: first, Watch: job.App.Requested, Emit: emit, MaxEvents: input.Unlimited,
				Semantics: job.Semantics, OnLostEvent: job.recordLostEvent, StampsOnArrival: !eventlog.HasTimestampColumn(job.Inputs),
			})
		}
		truncated := batch.TruncateAfter(job.Until)
		if err := run.SendRowBatch(truncated); err != nil {
			return err
		}
		isPastUntil = len(truncated.Times) < len(batch.Times)
	}
	if run == nil {
		return nil
	}
	if !isPastUntil {
		run.StopTriggers()
	}
	return job.finishRun(run)
}

func (job *Job) finishRun(run *sim.Run) error {
	run.ResetEventLimit(job.MaxEvents)
	err := run.Finish(job.Until)
	if fault, ok := errors.AsType[*expr.Fault](err); ok && job.faultCount > 0 && fault.Effect == expr.LosesEvent {
		return nil // recordLostEvent has reported it
	}
	return err
}

// translateError adds a fix to a simulation error, in terms of replay's flags.
func translateError(err error) error {
	if fault, ok := errors.AsType[*expr.Fault](err); ok {
		return newFault(fault)
	}
	if endless, ok := errors.AsType[*sim.EndlessError](err); ok {
		return source.Errorf(endless.Pos, "%s emits indefinitely, so the replay needs --until", endless.Subject).
			WithFix("specify the last instant, as in --until 2026-01-02T10:00:00Z")
	}
	if _, ok := errors.AsType[*sim.EventLimitError](err); ok {
		return fmt.Errorf("after the last row, %w; raise it with --max-events, or stop sooner with --until", err)
	}
	return err
}

// formatInstant returns both notations, because the log may use either.
func formatInstant(at int64) string {
	return fmt.Sprintf("%s (%d)", instant.DateTime.FormatInstant(at), at)
}
