package plan

import "slices"

// graph is the dataflow graph of the reachable queries. Its slices are indexed by Stream.ID.
type graph struct {
	writers [][]*Query
	readers [][]*Query
	// isDownstreamOfCycle marks the streams that are on or downstream of an event cycle.
	isDownstreamOfCycle []bool
}

func buildGraph(app *App) graph {
	g := graph{writers: make([][]*Query, len(app.Streams)), readers: make([][]*Query, len(app.Streams))}
	for _, q := range app.Queries {
		g.writers[q.Target.ID] = append(g.writers[q.Target.ID], q)
		for _, stream := range q.reads {
			g.readers[stream.ID] = append(g.readers[stream.ID], q)
		}
	}
	// A table emits no event, so it breaks a cycle.
	g.isDownstreamOfCycle = slices.Repeat([]bool{true}, len(app.Streams))
	for _, stream := range g.sortStreams(app.Streams, func(stream *Stream) bool { return stream.Kind != Table }) {
		g.isDownstreamOfCycle[stream.ID] = false
	}
	return g
}

// sortStreams orders streams topologically along the edges that lead to a stream for which hasEdges is true.
// It omits the streams that are on or downstream of a cycle.
func (g *graph) sortStreams(streams []*Stream, hasEdges func(*Stream) bool) (sorted []*Stream) {
	inDegrees := make([]int, len(streams))
	for _, stream := range streams {
		if hasEdges(stream) {
			for _, writer := range g.writers[stream.ID] {
				inDegrees[stream.ID] += len(writer.reads)
			}
		}
		if inDegrees[stream.ID] == 0 {
			sorted = append(sorted, stream)
		}
	}
	for i := 0; i < len(sorted); i++ {
		for _, reader := range g.readers[sorted[i].ID] {
			if inDegrees[reader.Target.ID]--; inDegrees[reader.Target.ID] == 0 {
				sorted = append(sorted, reader.Target)
			}
		}
	}
	return sorted
}

// ListWriters returns the queries whose target is stream, in source order. The caller must not modify the list.
func (a *App) ListWriters(stream *Stream) []*Query { return a.graph.writers[stream.ID] }

// ListReaders returns the queries that read stream through FROM, JOIN or IN, in source order.
// The caller must not modify the list.
func (a *App) ListReaders(stream *Stream) []*Query { return a.graph.readers[stream.ID] }

// ListUpstreamQueries returns the direct and indirect writers of streams, in breadth-first order.
func (a *App) ListUpstreamQueries(streams ...*Stream) (queries []*Query) {
	isVisited := map[*Stream]bool{}
	visitStreams := func(streams []*Stream) {
		for _, stream := range streams {
			if !isVisited[stream] {
				isVisited[stream], queries = true, append(queries, a.ListWriters(stream)...)
			}
		}
	}
	visitStreams(streams)
	for i := 0; i < len(queries); i++ {
		visitStreams(queries[i].reads)
	}
	return queries
}

// IsDownstreamOfCycle reports whether q is on or downstream of a cycle that events can traverse.
func (a *App) IsDownstreamOfCycle(q *Query) bool {
	return slices.ContainsFunc(q.reads, func(stream *Stream) bool { return a.graph.isDownstreamOfCycle[stream.ID] })
}

// HasEventCycle reports whether any query can receive an event that it has caused.
func (a *App) HasEventCycle() bool { return slices.Contains(a.graph.isDownstreamOfCycle, true) }

// SortStreams orders the streams so that each follows all that its writers read, tables included.
// If that relation has a cycle, isComplete is false, and the streams on or downstream of the cycle are omitted.
func (a *App) SortStreams() (sorted []*Stream, isComplete bool) {
	sorted = a.graph.sortStreams(a.Streams, func(*Stream) bool { return true })
	return sorted, len(sorted) == len(a.Streams)
}
