package protocol

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// encodeApp returns the "app" and "plan" members of a request.
func encodeApp(app *plan.App) ([]byte, error) {
	text, err := formatClassicApp(app)
	if err != nil {
		return nil, err
	}
	if err := checkRepresentable(app, text); err != nil {
		return nil, err
	}
	planJSON, err := encodePlan(app)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `"app":%s,"plan":%s`, value.AppendJSONString(nil, text), planJSON), nil
}

// encodeRequest returns a line of at most limit bytes, excluding its terminator.
// The line is split into chunks, because one growing buffer would allocate several times limit.
func encodeRequest(ctx context.Context, id int64, app []byte, job conformance.Job, limit int) (chunks [][]byte, err error) {
	const chunkBytes, suffix = 1 << 20, "]}"
	chunk := fmt.Appendf(nil, `{"id":%d,%s,"start":%d,"until":%d,"watch":[`, id, app, job.Start, job.Until)
	for _, stream := range job.Watch {
		chunk = value.AppendJSONString(appendSeparator(chunk), stream.Name)
	}
	chunk = append(chunk, `],"sends":[`...)
	remainingBytes := limit - len(suffix)
	for send, err := range job.Sends {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if !isDeclared(send.Stream) {
			continue
		}
		if chunk = appendSend(chunk, send); len(chunk) > remainingBytes {
			break
		}
		if len(chunk) > chunkBytes {
			chunks, remainingBytes, chunk = append(chunks, slices.Clone(chunk)), remainingBytes-len(chunk), chunk[:0]
		}
	}
	if len(chunk) > remainingBytes {
		return nil, fmt.Errorf("the request to the engine is %w", lineLimitError(limit))
	}
	return append(chunks, append(chunk, suffix+"\n"...)), nil
}

func appendSend(line []byte, send input.Send) []byte {
	if line = appendEntryPrefix(line, send.At, send.Stream); send.Lateness != 0 {
		line = strconv.AppendInt(append(line, `,"timestamp":`...), send.GetTimestamp(), 10)
	}
	line = append(line, `,"rows":[`...)
	for _, row := range send.Rows {
		line = value.AppendJSONArray(appendSeparator(line), row)
	}
	return append(strconv.AppendBool(append(line, `],"batch":`...), send.Batch), '}')
}

func decodeJob(request requestMessage) (job conformance.Job, err error) {
	if job.App, err = decodeApp(request); err != nil {
		return job, err
	}
	job.Watch = job.App.Requested
	if job.Start, err = decodeInstant("start", request.Start); err != nil {
		return job, err
	}
	if job.Until, err = decodeInstant("until", request.Until); err != nil {
		return job, err
	}
	if job.Until < job.Start {
		return job, fmt.Errorf(`"until": expected an instant not before "start" (%d), got %d`, job.Start, job.Until)
	}
	job.Sends, job.StampsOnArrival = decodeSends(request, job), !hasTimestamps(request)
	return job, nil
}

// hasTimestamps reports whether an entry of "sends" has the key "timestamp". decodeSends reports the malformed entries.
func hasTimestamps(request requestMessage) (found bool) {
	_ = visitEntries("sends", request.Sends, func(entry *timestampEntry) error {
		if found = len(entry.Timestamp) > 0 && entry.Timestamp.Kind() != jsontext.KindNull; found {
			return io.EOF
		}
		return nil
	})
	return found
}

func decodeSends(request requestMessage, job conformance.Job) iter.Seq2[input.Send, error] {
	return func(yield func(input.Send, error) bool) {
		earliest, shouldContinue := job.Start, true
		err := visitEntries("sends", request.Sends, func(entry *sendEntry) error {
			send, err := decodeSend(entry, job.App)
			if err != nil {
				return err
			}
			if send.At < earliest || send.At > job.Until {
				return fmt.Errorf(`"at": expected an instant from %d to %d, got %d`, earliest, job.Until, send.At)
			}
			if earliest, shouldContinue = send.At, yield(send, nil); !shouldContinue {
				return io.EOF
			}
			return nil
		})
		if err != nil && shouldContinue {
			yield(input.Send{}, err)
		}
	}
}

// decodeApp loads "app". If "watch" is absent, all query outputs are requested.
func decodeApp(request requestMessage) (*plan.App, error) {
	text, err := decodeString("app", request.App)
	if err != nil {
		return nil, err
	}
	syntax, err := query.Parse(source.NewFile("app", text).GetFullExcerpt(), nil)
	if err != nil {
		return nil, err
	}
	symbols, err := plan.BuildSymbolTable(syntax, nil)
	if err != nil {
		return nil, err
	}
	var requested []string
	for _, element := range splitArray(request.Watch) {
		name, err := decodeString("watch", element)
		if err != nil {
			return nil, err
		}
		requested = append(requested, name)
	}
	if len(request.Watch) == 0 {
		requested = symbols.ListNames()
	}
	app, err := symbols.ResolveApp(plan.Options{Requested: requested})
	if unsupported, ok := errors.AsType[*plan.UnsupportedError](err); ok {
		return nil, fmt.Errorf("%w: %s: %s", conformance.ErrUnsupported, unsupported.Pos, unsupported.Message)
	}
	if err != nil {
		return nil, err
	}
	markGeneratedKeys(app, request.Plan)
	return app, nil
}

// markGeneratedKeys reads from "plan" the only fact that classic syntax cannot express: that null keys never conflict.
func markGeneratedKeys(app *plan.App, planJSON jsontext.Value) {
	if !slices.ContainsFunc(app.Streams, func(s *plan.Stream) bool { return len(s.Key) == 1 }) {
		return
	}
	var description struct {
		Streams []struct {
			Name         string `json:"name"`
			GeneratedKey bool   `json:"generatedKey"`
		} `json:"streams"`
	}
	_ = json.Unmarshal(planJSON, &description, lenientOptions) // "plan" is optional
	for _, s := range description.Streams {
		if table := app.FindStream(s.Name); table != nil && s.GeneratedKey {
			table.KeyIsGenerated = len(table.Key) == 1
		}
	}
}

func decodeSend(entry *sendEntry, app *plan.App) (send input.Send, err error) {
	if send.At, err = decodeInstant("at", entry.At); err != nil {
		return send, err
	}
	if len(entry.Timestamp) > 0 && entry.Timestamp.Kind() != jsontext.KindNull {
		timestamp, err := decodeInstant("timestamp", entry.Timestamp)
		if err != nil {
			return send, err
		}
		send.Lateness = send.At - timestamp
	}
	name, err := decodeString("stream", entry.Stream)
	if err != nil {
		return send, err
	}
	if send.Stream = app.FindStream(name); send.Stream == nil {
		return send, fmt.Errorf("the app has no stream %.60q", name)
	}
	err = checkKind("rows", entry.Rows, jsontext.KindBeginArray, "array")
	rows := splitArray(entry.Rows)
	send.Rows, send.Batch = make([]value.Row, len(rows)), entry.Batch.Kind() == jsontext.KindTrue
	for i := 0; i < len(rows) && err == nil; i++ {
		send.Rows[i], err = decodeRow(rows[i], send.Stream)
	}
	return send, err
}
