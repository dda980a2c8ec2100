package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// selectionRecord is what the select stage has kept of one chunk.
type selectionRecord struct {
	// hasCandidates is true if a row has passed HAVING.
	hasCandidates bool
	// sources holds the event of each output row, in output order, as current and without its ID.
	sources []window.Event
}

// forwardRepeatedBatches is the variant of repeated-batch. Siddhi appends the batches to one list, and forwards it once per batch.
func (o *windowOperator) forwardRepeatedBatches(output *window.Output) {
	batchCount := 0
	for range output.IterateChunks() {
		batchCount++
	}
	for chunk := output.Events; batchCount > 0 && len(chunk) > 0 && !o.runtime.IsStopped(); batchCount-- {
		if batchCount == 1 || o.query == nil {
			o.forwardChunk(chunk)
			continue
		}
		record := new(selectionRecord)
		o.query.selectionRecord = record
		o.forwardChunk(chunk)
		o.query.selectionRecord = nil
		chunk = o.listRemainingEvents(chunk, record)
	}
}

// listRemainingEvents returns what remains of Siddhi's list after the query has processed it: the events that yielded a row.
// A join or an output rate empties the list, and a partition that reads the rows cuts it after the first.
// A query with aggregates or GROUP BY leaves it unchanged if no row passes HAVING.
func (o *windowOperator) listRemainingEvents(chunk []window.Event, record *selectionRecord) []window.Event {
	q, remaining := o.query, record.sources
	isPartitionedReader := func(reader *plan.Query) bool { return reader.Partition != nil && reader.Partition != q.Partition }
	switch {
	case q.GetJoin() != nil || q.IsSnapshot():
		return nil
	case q.IsGrouped() && !record.hasCandidates:
		return chunk
	case q.Rate != nil:
		return nil
	case slices.ContainsFunc(o.runtime.app.ListReaders(q.Target), isPartitionedReader):
		remaining = remaining[:min(1, len(remaining))]
	}
	if o.runtime.isTracing() {
		idByRow := map[*value.Value]int32{}
		for _, event := range chunk {
			if event.Kind != window.Reset {
				idByRow[&event.Row[0]] = event.ID
			}
		}
		for i := range remaining {
			remaining[i].ID = idByRow[&remaining[i].Row[0]]
		}
	}
	return remaining
}

// sortsBetweenResets reports whether a chunk of q can hold several batches, which ORDER BY sorts separately.
func sortsBetweenResets(q *compiledQuery) bool {
	w := q.Inputs[0].GetWindow()
	if w == nil || q.runtime.config.Semantics.Mode != semantics.Siddhi || len(q.OrderBy) == 0 || q.IsGrouped() || q.GetJoin() != nil {
		return false
	}
	return len(w.Keys) > 0 && w.Properties.EmitsBatches && w.Properties.UsesCount
}
