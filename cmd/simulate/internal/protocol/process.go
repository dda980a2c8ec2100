package protocol

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
)

// DefaultTimeout is the default timeout for one response.
const DefaultTimeout = 30 * time.Second

// Process is an engine that runs in a subprocess. It runs one job at a time, and is safe for concurrent use.
// A timeout, an exit or a malformed response fails the current job, and the next job restarts the subprocess.
type Process struct {
	command   string
	timeout   time.Duration
	lineLimit int

	mutex      sync.Mutex
	subprocess *subprocess // nil if no subprocess is running
	lastID     int64
	// app and encodedApp cache the encoding of the last job's app, because shrinking sends the same app thousands of times.
	app        *plan.App
	encodedApp []byte
}

// StartProcess returns an engine for command, which is split by POSIX shell rules and executed without a shell.
// The subprocess starts with the first job. A timeout of 0 means [DefaultTimeout]. The caller must call Close.
func StartProcess(command string, timeout time.Duration) *Process {
	return &Process{command: command, timeout: cmp.Or(timeout, DefaultTimeout), lineLimit: maxLineBytes}
}

// Run implements [conformance.Engine].
func (p *Process) Run(ctx context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	sends, hasTimestamps := job.Sends, false
	job.Sends = func(yield func(input.Send, error) bool) {
		sends(func(send input.Send, err error) bool {
			hasTimestamps = hasTimestamps || send.Lateness != 0 && isDeclared(send.Stream)
			return yield(send, err)
		})
	}
	result, err := p.executeJob(ctx, job)
	if err != nil {
		return err
	}
	if hasTimestamps && result.ignoresTimestamps {
		return fmt.Errorf(`%w: the request has sends with "timestamp", but the response lacks "timestamps": true`, conformance.ErrUnsupported)
	}
	for _, row := range result.rows {
		emit(row)
	}
	if hang, ok := errors.AsType[*expr.Fault](result.engineErr); ok {
		hang.Pos = job.App.Streams[0].Pos.File.GetPosition(0) // the response does not name the query
	}
	return result.engineErr
}

func (p *Process) executeJob(ctx context.Context, job conformance.Job) (response, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	request, err := p.buildRequest(ctx, job)
	if err != nil {
		return response{}, err
	}
	if p.subprocess == nil {
		if p.subprocess, err = startSubprocess(p.command); err != nil {
			return response{}, fmt.Errorf("the engine did not start: %w", err)
		}
	}
	result, err := p.roundTrip(ctx, request, job.Watch)
	if err == nil {
		return result, nil
	}
	failed := p.subprocess
	p.subprocess = nil
	failed.killAndWait()
	if ctx.Err() != nil {
		return response{}, ctx.Err()
	}
	return response{}, fmt.Errorf("%w%s", err, failed.stderr.formatSuffix())
}

func (p *Process) buildRequest(ctx context.Context, job conformance.Job) ([][]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if job.App != p.app {
		encoded, err := encodeApp(job.App)
		if err != nil {
			return nil, err
		}
		p.app, p.encodedApp = job.App, encoded
	}
	p.lastID++
	return encodeRequest(ctx, p.lastID, p.encodedApp, job, p.lineLimit)
}

// roundTrip sends request and reads its response. After an error the caller must kill the subprocess.
func (p *Process) roundTrip(ctx context.Context, request [][]byte, watch []*plan.Stream) (response, error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	p.subprocess.sendRequest(request)
	line, err := awaitLine(ctx, p.subprocess.responses, p.lineLimit)
	if errors.Is(err, io.EOF) {
		return response{}, fmt.Errorf("the engine %s before it responded", p.subprocess.describeExit())
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return response{}, fmt.Errorf("no response from the engine within the timeout of %s "+
			"(see --timeout; a response must end with a newline and be flushed)", p.timeout)
	}
	var result response
	if err == nil {
		result, err = decodeResponse(line, p.lastID, watch)
	}
	if err != nil {
		return response{}, fmt.Errorf("invalid response from the engine: %w", err)
	}
	return result, nil
}

// Close closes the subprocess's standard input, waits briefly for it to exit, and then kills it and its descendants.
func (p *Process) Close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.subprocess != nil {
		p.subprocess.stopGracefully()
		p.subprocess = nil
	}
	return nil
}
