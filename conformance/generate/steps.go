package generate

import (
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// ConvertToSteps converts a timeline to scenario steps, one per send.
func ConvertToSteps(sends []input.Send) []scenario.Step {
	steps := make([]scenario.Step, len(sends))
	for i, send := range sends {
		steps[i] = scenario.Step{At: send.At, Batch: send.Batch, Lateness: send.Lateness}
		for _, row := range send.Rows {
			steps[i].Sends = insertRow(steps[i].Sends, send.Stream, row)
		}
	}
	return steps
}

// AddExpectations adds rows, which must be sorted by time, to steps that only send.
// The rows of an instant are attached to its last step, or to a new step.
func AddExpectations(sends []scenario.Step, rows []conformance.Emission) (steps []scenario.Step) {
	for _, row := range rows {
		for len(sends) > 0 && sends[0].At <= row.At {
			steps, sends = append(steps, sends[0]), sends[1:]
		}
		if n := len(steps); n == 0 || steps[n-1].At != row.At || steps[n-1].Count > 1 {
			steps = append(steps, scenario.Step{At: row.At})
		}
		last := &steps[len(steps)-1]
		last.Expects = insertRow(last.Expects, row.Stream, row.Row)
	}
	return append(steps, sends...)
}

// insertRow adds row to the list of stream, and keeps lists sorted by stream ID.
func insertRow(lists []scenario.Rows, stream *plan.Stream, row value.Row) []scenario.Rows {
	i, found := slices.BinarySearchFunc(lists, stream, func(list scenario.Rows, s *plan.Stream) int { return list.Stream.ID - s.ID })
	if !found {
		lists = slices.Insert(lists, i, scenario.Rows{Stream: stream})
	}
	lists[i].Rows = append(lists[i].Rows, scenario.Row{Values: row})
	return lists
}

// MergeIntoChunks merges consecutive sends with the same instant, timestamp and stream into one chunk.
func MergeIntoChunks(sends []input.Send) (chunks []input.Send) {
	for _, send := range sends {
		if n := len(chunks); n > 0 && chunks[n-1].At == send.At && chunks[n-1].Stream == send.Stream && chunks[n-1].Lateness == send.Lateness {
			chunks[n-1].Rows, chunks[n-1].Batch = slices.Concat(chunks[n-1].Rows, send.Rows), true
		} else {
			chunks = append(chunks, send)
		}
	}
	return chunks
}
