package generate

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// defaultPeriodMillis is the time scale of the timelines of an app or a pattern that has no duration.
const defaultPeriodMillis = 10_000

// patternModel describes how to send the events that a pattern matches.
type patternModel struct {
	*plan.PatternSource
	query    *plan.Query
	operands []operandModel // in slot order
	// gapMillis is an interval between events at which a whole match fits in WITHIN.
	gapMillis int64
}

// operandModel is the path from an input to a pattern operand.
type operandModel struct {
	// input is nil if no input is upstream of the operand, as for a trigger.
	input *inputModel
	// queries lists the queries between input and the operand, in dataflow order.
	queries []*plan.Query
	// fieldIndexes maps each attribute of the operand to the field of input that it copies, or to -1.
	fieldIndexes []int
	// keyFieldIndex is the field of input that is the partition key, or -1.
	keyFieldIndex int
	conditions    []*expr.Expr
}

func buildPatternModels(app *plan.App, inputs []*inputModel) (models []*patternModel) {
	for _, q := range app.Queries {
		pattern := q.GetPattern()
		if pattern == nil {
			continue
		}
		model := &patternModel{PatternSource: pattern, query: q, gapMillis: computeGapMillis(pattern)}
		for _, operand := range pattern.Operands {
			model.operands = append(model.operands, buildOperandModel(app, inputs, q, operand))
		}
		models = append(models, model)
	}
	return models
}

func computeGapMillis(pattern *plan.PatternSource) int64 {
	var totalForMillis, maxForMillis int64
	for _, operand := range pattern.Operands {
		totalForMillis, maxForMillis = window.AddDuration(totalForMillis, operand.ForMillis), max(maxForMillis, operand.ForMillis)
	}
	span := cmp.Or(maxForMillis, defaultPeriodMillis)
	if pattern.HasWithin {
		span = pattern.WithinMillis - totalForMillis
	}
	return max(min(span, window.MaxInstant)/(countRequiredEvents(pattern)+1), 0)
}

// countRequiredEvents returns an upper bound of the number of events in the shortest match.
func countRequiredEvents(pattern *plan.PatternSource) (eventCount int64) {
	for _, operand := range pattern.Operands {
		eventCount += int64(max(operand.MinCount, 1))
	}
	return eventCount
}

// buildOperandModel follows the first writer of each stream upstream, until it reaches an input.
func buildOperandModel(app *plan.App, inputs []*inputModel, q *plan.Query, operand *plan.PatternOperand) operandModel {
	model := operandModel{conditions: listEvaluableConjuncts(operand.Filters), keyFieldIndex: -1}
	stream := operand.Stream
	for i := range stream.Attributes {
		model.fieldIndexes = append(model.fieldIndexes, i)
	}
	for model.keyFieldIndex = findKeyIndex(q.Partition, stream); inputs[stream.ID] == nil; {
		writers := app.ListWriters(stream)
		if len(writers) == 0 || slices.Contains(model.queries, writers[0]) {
			return operandModel{}
		}
		writer := writers[0]
		for i, index := range model.fieldIndexes {
			model.fieldIndexes[i] = findCopiedAttribute(writer, index)
		}
		stream, model.queries = writer.Inputs[0].Stream, slices.Insert(model.queries, 0, writer)
		if model.keyFieldIndex = findCopiedAttribute(writer, model.keyFieldIndex); model.keyFieldIndex < 0 {
			model.keyFieldIndex = findKeyIndex(writer.Partition, stream)
		}
	}
	model.input = inputs[stream.ID]
	return model
}

// findCopiedAttribute returns the attribute of q's first input that the output attribute outputIndex copies, or -1.
func findCopiedAttribute(q *plan.Query, outputIndex int) int {
	if outputIndex < 0 || outputIndex >= len(q.Select) {
		return -1
	}
	if c := q.Select[outputIndex].Column; c != nil && c.Slot == expr.Input && c.Index < len(q.Inputs[0].Stream.Attributes) {
		return c.Index
	}
	return -1
}

// findKeyIndex returns the attribute of stream that is its key in partition, or -1.
func findKeyIndex(partition *plan.Partition, stream *plan.Stream) int {
	if partition == nil {
		return -1
	}
	for _, key := range partition.Keys {
		if key.Stream == stream && key.Value != nil && key.Value.Column != nil {
			return key.Value.Column.Index
		}
	}
	return -1
}

// projectRow estimates the row that the operand receives for a row of its input. A value that depends on state is null.
func (o *operandModel) projectRow(row value.Row, at int64) value.Row {
	for _, q := range o.queries {
		env := expr.Env{Input: make(value.Row, len(q.ListSourceAttributes())), Now: at, Time: at}
		copy(env.Input, row)
		row = make(value.Row, len(q.Select))
		for i, item := range q.Select {
			if isEvaluable(item) && !item.ContainsNode((*expr.Expr).IsAggregate) {
				row[i] = item.Eval(&env)
			}
		}
	}
	return row
}

// buildSourceRow returns the row that the pattern's filters read for a match with the given slots.
func (p *patternModel) buildSourceRow(slots [][]window.Event) value.Row {
	row := make(value.Row, p.GetInputColumnCount(), p.GetInputColumnCount()+len(p.ExtraColumns))
	for i, slot := range slots {
		if len(slot) > 0 {
			copy(row[p.Operands[i].ColumnOffset:], slot[len(slot)-1].Row)
		}
	}
	for _, column := range p.ExtraColumns {
		slot, index := slots[column.SlotIndex], column.EventIndex
		if index < 0 {
			index += len(slot)
		}
		var v value.Value
		switch isMissing := index < 0 || index >= len(slot); {
		case column.Kind == plan.SlotIsMissing:
			v = value.OfBool(isMissing)
		case isMissing:
		case column.Kind == plan.SlotTimestamp:
			v = value.OfLong(slot[index].Time)
		case column.Kind == plan.SlotAttribute:
			v = slot[index].Row[column.AttributeIndex]
		}
		row = append(row, v)
	}
	return row
}
