package plan

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// resolvePartition resolves a block's keys once, for its first reachable query. It returns nil if block is nil.
func (r *resolver) resolvePartition(block *partitionBlock) (*Partition, error) {
	if p := r.partitions[block]; p != nil || block == nil {
		return p, nil
	}
	purge, err := resolvePurge(block.syntax.Annotations)
	if err != nil {
		return nil, err
	}
	p := &Partition{Syntax: block.syntax, Purge: purge}
	keyPositions := map[*Stream]source.Pos{}
	for _, syntax := range block.syntax.Keys {
		name := syntax.Stream
		stream, err := r.resolveInputStream(query.StreamName{Name: name}, nil, block.firstQueryIndex)
		if err != nil {
			return nil, err
		}
		if stream.Kind == IncrementalAggregation {
			return nil, source.Errorf(name.Pos, "%s is an aggregation, but only streams and named windows can be partitioned", name.Text)
		}
		if stream.Kind == Table {
			return nil, source.Errorf(name.Pos, "%s is a table, but only streams and named windows can be partitioned", name.Text)
		}
		if first, isDuplicate := keyPositions[stream]; isDuplicate {
			return nil, source.Errorf(name.Pos, "the partition has two keys for %s: here and at %s", name.Text, first).
				WithFix("use one key per stream; str:concat combines several attributes into one key")
		}
		keyPositions[stream] = name.Pos
		key, err := r.resolvePartitionKey(syntax, stream)
		if err != nil {
			return nil, err
		}
		p.Keys = append(p.Keys, key)
	}
	r.partitions[block], r.app.Partitions = p, append(r.app.Partitions, p)
	return p, nil
}

func (r *resolver) resolvePartitionKey(syntax query.PartitionKey, stream *Stream) (key PartitionKey, err error) {
	key.Stream = stream
	scope := r.newScope(r.newRowSchema(stream, stream.Name))
	if len(syntax.Ranges) == 0 {
		if key.Value, err = expr.Compile(syntax.Value, scope); err == nil && key.Value.Type == value.Object {
			err = newObjectKeyError(syntax.Value, "a partition key")
		}
		return key, err
	}
	for _, keyRange := range syntax.Ranges {
		condition, err := expr.CompileCondition(keyRange.Condition, scope)
		if err != nil {
			return key, err
		}
		key.Ranges = append(key.Ranges, Range{Condition: condition, Label: keyRange.Label})
	}
	return key, nil
}
