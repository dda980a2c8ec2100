package plan

import (
	"fmt"
	"iter"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/value"
)

// GetDisplayName returns the phrase that identifies the query in a message.
func (q *Query) GetDisplayName() string {
	if q.Label != "" {
		return "query " + q.Label
	}
	return fmt.Sprintf("the query at line %d", q.Syntax.Pos.Line())
}

// GetJoin returns the query's source if it is a join, and otherwise nil.
func (q *Query) GetJoin() *JoinSource {
	join, _ := q.Source.(*JoinSource)
	return join
}

// IsGrouped reports whether the select stage emits one row per group and chunk, instead of one per event.
func (q *Query) IsGrouped() bool { return len(q.GroupBy) > 0 || len(q.Aggregates) > 0 }

// IsSnapshot reports whether the query has OUTPUT SNAPSHOT.
func (q *Query) IsSnapshot() bool { return q.Rate != nil && q.Rate.Mode == query.RateSnapshot }

// HasRateTimer reports whether a timer emits the query's rows.
func (q *Query) HasRateTimer() bool {
	return q.Rate != nil && !q.Rate.ByEvents && q.Rate.Mode != query.RateFirst
}

// InsertsRows reports whether a selected row can be added to the target unchanged.
func (q *Query) InsertsRows() bool { return q.Change == nil || q.Change.Kind == query.Upsert }

// ListSourceAttributes returns the attributes of the source row.
func (q *Query) ListSourceAttributes() (attributes value.Attributes) {
	for _, input := range q.Inputs {
		attributes = append(attributes, input.ListAttributes()...)
	}
	if pattern := q.GetPattern(); pattern != nil {
		for _, column := range pattern.ExtraColumns {
			attributes = append(attributes, pattern.GetColumnAttribute(column))
		}
	}
	return attributes
}

// LocateColumn converts an index in the source row to an input and an index in that input's row.
// For an extra column of a pattern, they are its SlotIndex and AttributeIndex, whatever its kind.
func (q *Query) LocateColumn(sourceIndex int) (input *Input, index int) {
	if pattern := q.GetPattern(); pattern != nil {
		if column, isExtra := pattern.FindExtraColumn(sourceIndex); isExtra {
			return q.Inputs[column.SlotIndex], column.AttributeIndex
		}
	}
	for _, candidate := range q.Inputs {
		if candidate.ColumnOffset <= sourceIndex {
			input = candidate
		}
	}
	return input, sourceIndex - input.ColumnOffset
}

// ListReadStreams returns the streams that the query reads through FROM, JOIN and IN, without duplicates.
// For a join with an aggregation, they include the streams that the aggregation reads.
func (q *Query) ListReadStreams() []*Stream { return slices.Clone(q.reads) }

// IterateExpressions yields the query's top-level expressions, in evaluation order.
func (q *Query) IterateExpressions() iter.Seq[*expr.Expr] {
	var expressions []*expr.Expr
	for _, input := range q.Inputs {
		for _, stage := range input.Stages {
			expressions = append(expressions, stage.ListExpressions()...)
		}
	}
	expressions = slices.Concat(expressions, q.Source.ListExpressions(), q.Select, []*expr.Expr{q.Having})
	if q.Change != nil {
		expressions = append(expressions, q.Change.On)
		for _, assignment := range q.Change.Set {
			expressions = append(expressions, assignment.Value)
		}
	}
	return iterateNonNil(expressions)
}
