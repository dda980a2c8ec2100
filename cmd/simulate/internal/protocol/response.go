package protocol

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
)

// response is a well-formed response: rows, the error that the engine returned instead, or the rows before a hang.
type response struct {
	rows      []conformance.Emission
	engineErr error
	// ignoresTimestamps is true if the response has rows, but does not confirm that the engine read "timestamp".
	ignoresTimestamps bool
}

// decodeResponse decodes the response to request id. It returns the rows of the streams in watch, sorted by timestamp.
func decodeResponse(line []byte, id int64, watch []*plan.Stream) (response, error) {
	message, err := parseMessage[responseMessage](line)
	if err != nil {
		return response{}, err
	}
	if got, err := decodeLong("id", message.ID); err != nil {
		return response{}, fmt.Errorf("%w, in %s", err, quotePrefix(line))
	} else if got != id {
		return response{}, fmt.Errorf(`"id": expected %d, got %d`, id, got)
	}
	if reason, ok := decodeReason(message.Error); ok {
		return response{engineErr: fmt.Errorf("the engine reported an error: %s", reason)}, nil
	}
	if reason, ok := decodeReason(message.Unsupported); ok {
		return response{engineErr: fmt.Errorf("%w: %s", conformance.ErrUnsupported, reason)}, nil
	}
	if len(message.Rows) == 0 {
		return response{}, fmt.Errorf(`expected one of the keys "rows", "unsupported" and "error", got %s`, quotePrefix(line))
	}
	rows, err := decodeEmissions(message.Rows, watch)
	result := response{rows: rows, ignoresTimestamps: message.Timestamps.Kind() != jsontext.KindTrue}
	if err != nil || len(message.Hang) == 0 || message.Hang.Kind() == jsontext.KindNull {
		return result, err
	}
	at, err := decodeInstant("hang", message.Hang)
	result.engineErr = &expr.Fault{At: at, Message: "the engine enters an infinite loop", Effect: expr.Hangs}
	return result, err
}

// decodeReason decodes the value of "error" or "unsupported". Null and false count as absent, because some encoders write every key.
func decodeReason(raw jsontext.Value) (reason string, ok bool) {
	if len(raw) == 0 || raw.Kind() == jsontext.KindNull || raw.Kind() == jsontext.KindFalse {
		return "", false
	}
	reason, err := decodeString("reason", raw)
	if err != nil {
		reason = string(raw)
	}
	return prefixLines(fmt.Sprintf("%.2000s", cmp.Or(reason, "no reason specified"))), true
}

func decodeEmissions(entries jsontext.Value, watch []*plan.Stream) ([]conformance.Emission, error) {
	watched := make(map[string]*plan.Stream, len(watch))
	for _, stream := range watch {
		watched[stream.Name] = stream
	}
	var rows []conformance.Emission
	err := visitEntries("rows", entries, func(entry *rowEntry) error {
		row, err := decodeEmission(entry, watched)
		if row.Stream != nil {
			rows = append(rows, row)
		}
		return err
	})
	slices.SortStableFunc(rows, func(a, b conformance.Emission) int { return cmp.Compare(a.At, b.At) })
	return rows, err
}

// decodeEmission returns a nil Stream, and validates no other key, if the stream is not in watched.
func decodeEmission(entry *rowEntry, watched map[string]*plan.Stream) (e conformance.Emission, err error) {
	name, err := decodeString("stream", entry.Stream)
	if e.Stream = watched[name]; err != nil || e.Stream == nil {
		return e, err
	}
	if e.At, err = decodeInstant("at", entry.At); err != nil {
		return e, err
	}
	if err = checkKind("row", entry.Row, jsontext.KindBeginArray, "array"); err == nil {
		e.Row, err = decodeRow(entry.Row, e.Stream)
	}
	return e, err
}
