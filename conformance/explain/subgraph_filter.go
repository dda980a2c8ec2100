package explain

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
)

// subgraphFilter selects the part of the dataflow graph that affects stream. If stream is nil, it selects the entire app.
type subgraphFilter struct {
	stream  *plan.Stream
	streams map[*plan.Stream]bool
	queries map[*plan.Query]bool
	// isDownstream is true if no query writes stream. The filter then selects its readers.
	isDownstream bool
}

func newSubgraphFilter(app *plan.App, stream *plan.Stream) subgraphFilter {
	f := subgraphFilter{stream: stream, streams: map[*plan.Stream]bool{stream: true}, queries: map[*plan.Query]bool{}}
	if stream == nil {
		return f
	}
	if f.isDownstream = len(app.ListWriters(stream)) == 0; f.isDownstream {
		for _, reader := range app.ListReaders(stream) {
			f.queries[reader], f.streams[reader.Target] = true, true
			if selection := reader.GetBucketSelection(); selection != nil && selection.Input.Stream.Aggregation.Input == stream {
				f.streams[selection.Input.Stream] = true
			}
		}
		return f
	}
	for _, q := range app.ListUpstreamQueries(stream) {
		f.queries[q] = true
		for _, read := range q.ListReadStreams() {
			f.streams[read] = true
		}
	}
	return f
}

func (f subgraphFilter) includesLocation(location trace.Location, kind Kind) bool {
	switch {
	case f.stream == nil:
		return true
	case kind == Emitted && !f.isDownstream:
		return getTargetStream(location) == f.stream
	case location.Query != nil:
		return f.queries[location.Query]
	}
	return f.streams[location.Stream]
}

// getTargetStream returns the stream that receives the rows of location.
func getTargetStream(location trace.Location) *plan.Stream {
	if location.Query != nil {
		return location.Query.Target
	}
	return location.Stream
}
