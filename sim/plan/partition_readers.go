package plan

import (
	"slices"

	"github.com/windowsim/windowsim/sim/query"
)

// IsRoutedBySiddhi reports whether Siddhi delivers the events of stream to partition. That takes a query,
// reachable or not, that reads the stream. A join does not count for a named window.
func IsRoutedBySiddhi(partition *query.Partition, stream *Stream) bool {
	isStream := func(name query.StreamName) bool { return !name.Inner && !name.Fault && name.Text == stream.Name }
	return slices.ContainsFunc(partition.Queries, func(q *query.Query) bool {
		return (q.Join == nil || stream.Kind != NamedWindow) && slices.ContainsFunc(q.ListReadNames(), isStream)
	})
}

// markFirstPartitions sets Stream.FirstPartition.
func (a *App) markFirstPartitions() {
	for _, statement := range a.Syntax.Statements {
		partition, isPartition := statement.(*query.Partition)
		if !isPartition {
			continue
		}
		for _, key := range partition.Keys {
			if stream := a.FindStream(key.Stream.Text); stream != nil && stream.FirstPartition == nil && IsRoutedBySiddhi(partition, stream) {
				stream.FirstPartition = partition
			}
		}
	}
}
