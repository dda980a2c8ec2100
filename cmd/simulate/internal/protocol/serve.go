package protocol

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/value"
)

// ServeRequests responds to the requests on in until EOF, with jobs that select mode.
// An invalid request produces an "error" response, and does not stop the server.
func ServeRequests(ctx context.Context, engine conformance.Engine, mode semantics.Mode, in io.Reader, out io.Writer) error {
	return server{engine: engine, mode: mode, lineLimit: maxLineBytes}.serveLines(ctx, in, out)
}

type server struct {
	engine    conformance.Engine
	mode      semantics.Mode
	lineLimit int
}

func (s server) serveLines(ctx context.Context, in io.Reader, out io.Writer) error {
	requests := newLineReader(in)
	for {
		line, err := awaitLine(ctx, requests, s.lineLimit)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if _, tooLong := errors.AsType[lineLimitError](err); tooLong {
			return fmt.Errorf("a request is %w", err)
		}
		if err != nil {
			return err
		}
		result := s.handleRequest(ctx, line)
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := out.Write(append(result, '\n')); err != nil {
			return err
		}
	}
}

func (s server) handleRequest(ctx context.Context, line []byte) []byte {
	request, err := parseMessage[requestMessage](line)
	id := request.ID
	if len(id) == 0 {
		id = []byte("null")
	}
	var job conformance.Job
	if err == nil {
		job, err = decodeJob(request)
	}
	var result []byte
	if err == nil {
		result, err = s.runJob(ctx, id, job)
	}
	if err == nil {
		return result
	}
	key, reason := "error", err.Error()
	if errors.Is(err, conformance.ErrUnsupported) {
		key, reason = "unsupported", strings.TrimPrefix(reason, conformance.ErrUnsupported.Error()+": ")
	}
	return fmt.Appendf(nil, `{"id":%s,%q:%s}`, id, key, value.AppendJSONString(nil, reason))
}

func (s server) runJob(ctx context.Context, id []byte, job conformance.Job) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	job.Semantics.Mode = s.mode
	result := fmt.Appendf(nil, `{"id":%s,"rows":[`, id)
	err := s.engine.Run(ctx, job, func(e conformance.Emission) {
		if len(result) > s.lineLimit {
			stop()
			return
		}
		result = append(value.AppendJSONArray(append(appendEntryPrefix(result, e.At, e.Stream), `,"row":`...), e.Row), '}')
	})
	if result = append(result, ']'); !job.StampsOnArrival {
		result = append(result, `,"timestamps":true`...)
	}
	if fault, ok := errors.AsType[*expr.Fault](err); ok && s.mode == semantics.Siddhi && fault.Effect != expr.RejectsApp {
		if err = nil; fault.Effect == expr.Hangs { // after a lost event, Siddhi's rows are the whole response
			result = fmt.Appendf(result, `,"hang":%d`, fault.At)
		}
	}
	if result = append(result, '}'); len(result) > s.lineLimit {
		return nil, fmt.Errorf("the response is %w", lineLimitError(s.lineLimit))
	}
	return result, err
}
