package protocol

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// addRoutingQueries replaces the unreachable queries of partitions with queries that only read their streams.
// In Siddhi, reading a stream in a partition affects other queries, through stolen-rows and unrouted-stream.
// statements is in source order after the definitions, and printed maps each reachable partition to its statement.
func addRoutingQueries(app *plan.App, statements []query.Statement, printed map[*plan.Partition]*query.Partition) []query.Statement {
	printedBySyntax := map[*query.Partition]*query.Partition{}
	for spec, partition := range printed {
		partition.Pos, printedBySyntax[spec.Syntax] = spec.Syntax.Pos, partition
	}
	for _, stream := range app.Streams {
		if !stream.IsReachable || stream.Partition != nil || !stream.Kind.EmitsEvents() {
			continue
		}
		name := query.Name{Text: stream.Name}
		for syntax, partition := range printedBySyntax {
			if plan.IsRoutedBySiddhi(syntax, stream) && !plan.IsRoutedBySiddhi(partition, stream) {
				partition.Queries = append(partition.Queries, newRoutingQuery(name))
			}
		}
		if first := stream.FirstPartition; first != nil && printedBySyntax[first] == nil {
			index := slices.IndexFunc(statements, func(s query.Statement) bool { return query.GetHeader(s).Pos.Offset > first.Pos.Offset })
			if index >= 0 {
				statements = slices.Insert(statements, index, query.Statement(&query.Partition{
					Pos:     first.Pos,
					Keys:    []query.PartitionKey{{Stream: name, Value: &query.Literal{Value: value.OfString("")}}},
					Queries: []*query.Query{newRoutingQuery(name)},
				}))
			}
		}
	}
	return statements
}

func newRoutingQuery(streamName query.Name) *query.Query {
	target := query.StreamName{Text: "windowsim_routed_" + streamName.Text, Inner: true}
	return &query.Query{
		From:   &query.Input{Stream: query.StreamName{Name: streamName}},
		Action: query.Action{Kind: query.Insert, Target: target, EventKinds: window.Current},
	}
}
