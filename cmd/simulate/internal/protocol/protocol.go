// Package protocol implements the client and the server of the engine protocol, which has one JSON request or response per line.
// [StartProcess] wraps a subprocess as a [conformance.Engine], and [ServeRequests] serves a conformance.Engine.
package protocol

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// maxLineBytes is the maximum size of a request or a response.
const maxLineBytes = 256 << 20

// lineLimitError reports a line that exceeds this limit, in bytes.
type lineLimitError int

func (limit lineLimitError) Error() string {
	return "longer than the limit of " + source.FormatByteSize(int(limit)) + " on a protocol line"
}

// readLine returns the next non-blank line. The last line needs no terminator.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	// Concatenating the chunks once needs less peak memory than growing one buffer.
	var chunks [][]byte
	for length := 0; ; {
		chunk, err := r.ReadSlice('\n')
		if length += len(bytes.TrimRight(chunk, "\r\n")); length > limit {
			return nil, lineLimitError(limit)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			chunks = append(chunks, slices.Clone(chunk))
			continue
		}
		if line := bytes.TrimSpace(slices.Concat(append(chunks, chunk)...)); len(line) > 0 {
			return line, nil
		}
		if err != nil {
			return nil, err
		}
		chunks, length = nil, 0
	}
}

// awaitLine calls readLine, and returns early if ctx is done. The read then continues, so r must not be reused.
func awaitLine(ctx context.Context, r *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = readLine(r, limit)
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func newLineReader(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 64<<10) }

// appendEntryPrefix appends the start of an entry of "sends" or "rows" to the unterminated array in dst.
func appendEntryPrefix(dst []byte, at int64, stream *plan.Stream) []byte {
	dst = strconv.AppendInt(append(appendSeparator(dst), `{"at":`...), at, 10)
	return value.AppendJSONString(append(dst, `,"stream":`...), stream.Name)
}

// appendSeparator appends a comma, unless dst ends with an opening bracket.
func appendSeparator(dst []byte) []byte {
	if bytes.HasSuffix(dst, []byte("[")) {
		return dst
	}
	return append(dst, ',')
}
