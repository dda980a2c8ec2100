package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// columnReader computes one column of the source row from a match.
type columnReader struct {
	plan.SlotColumn
	sourceIndex int
}

// The columns of an input hold the slot's first event in the select stage, and its last event in a filter.
const (
	firstEventIndex = 0
	lastEventIndex  = -1
)

// newColumnReader returns the reader of a column. eventIndex applies if it is the column of an input.
func (c *compiledPattern) newColumnReader(sourceIndex, eventIndex int) columnReader {
	column, isExtra := c.FindExtraColumn(sourceIndex)
	if !isExtra {
		input, attributeIndex := c.compiledQuery.LocateColumn(sourceIndex)
		column = plan.SlotColumn{Kind: plan.SlotAttribute, SlotIndex: input.Index, EventIndex: eventIndex, AttributeIndex: attributeIndex}
	}
	return columnReader{SlotColumn: column, sourceIndex: sourceIndex}
}

func (c *compiledPattern) newColumnReaders(sourceIndexes []int, eventIndex int) (readers []columnReader) {
	slices.Sort(sourceIndexes)
	for _, sourceIndex := range slices.Compact(sourceIndexes) {
		readers = append(readers, c.newColumnReader(sourceIndex, eventIndex))
	}
	return readers
}

// listSourceIndexes returns the columns of the source row that the expressions read.
func listSourceIndexes(expressions ...*expr.Expr) (sourceIndexes []int) {
	for _, expression := range expressions {
		expression.VisitNodes(func(node *expr.Expr) {
			if node.Column != nil && node.Column.Slot == expr.Input {
				sourceIndexes = append(sourceIndexes, node.Column.Index)
			}
		})
	}
	return sourceIndexes
}

// listSelectedColumns returns all columns in a traced run, whose records include the source row.
func (c *compiledPattern) listSelectedColumns() []columnReader {
	q := c.compiledQuery
	sourceIndexes := slices.Concat(q.GroupBy, listSourceIndexes(q.Select...), listSourceIndexes(q.Having))
	if c.runtime.isTracing() {
		for i := range c.filterRow {
			sourceIndexes = append(sourceIndexes, i)
		}
	}
	return c.newColumnReaders(sourceIndexes, firstEventIndex)
}

func (c *compiledOperand) listFilterColumns() []columnReader {
	return c.pattern.newColumnReaders(slices.DeleteFunc(listSourceIndexes(c.Filters...), c.isEventColumn), lastEventIndex)
}

// isEventColumn reports whether a column of the source row is an attribute of the event under test.
func (c *compiledOperand) isEventColumn(sourceIndex int) bool {
	return sourceIndex >= c.ColumnOffset && sourceIndex < c.ColumnOffset+len(c.Stream.Attributes)
}

// readColumn returns the column's value for slot, followed by appendedEvent unless that is nil.
func (r *columnReader) readColumn(slot matchSlot, appendedEvent *window.Event) value.Value {
	length := slot.getLength()
	if r.Kind == plan.SlotAttributeList {
		items := make([]value.Value, length)
		for i := range items {
			items[i] = slot.getEvent(i).Row[r.AttributeIndex]
		}
		return value.OfList(items)
	}
	index := r.EventIndex
	if index < 0 {
		if index += length; appendedEvent != nil {
			index++
		}
	}
	var event *window.Event
	if index == length {
		event = appendedEvent
	} else if index >= 0 && index < length {
		event = &slot.getEvent(index).Event
	}
	switch {
	case r.Kind == plan.SlotIsMissing:
		return value.OfBool(event == nil)
	case event != nil && r.Kind == plan.SlotTimestamp:
		return value.OfLong(event.Time)
	case event == nil || event.Row == nil:
		return value.Value{}
	}
	return event.Row[r.AttributeIndex]
}

// findFailedFilter evaluates the filters on m, and returns the first that is not true, or nil.
// The filter row must hold the attributes of event.
func (c *compiledOperand) findFailedFilter(m *match, event *window.Event) *expr.Expr {
	row, env := c.pattern.filterRow, &c.pattern.runtime.Env
	for i := range c.filterColumns {
		switch column := &c.filterColumns[i]; {
		case column.SlotIndex != c.Index:
			row[column.sourceIndex] = column.readColumn(m.slots[column.SlotIndex], nil)
		case c.Kind == plan.CountOperand:
			row[column.sourceIndex] = column.readColumn(m.slots[c.Index], event)
		default:
			row[column.sourceIndex] = column.readColumn(matchSlot{}, event)
		}
	}
	env.Input, env.Time = row, m.getEventTime()
	for _, filter := range c.Filters {
		if !filter.IsTrue(env) {
			return filter
		}
	}
	return nil
}

// fillSelectedRow sets the columns of row that the select stage reads.
func (c *compiledPattern) fillSelectedRow(row value.Row, m *match) {
	for i := range c.selectedColumns {
		column := &c.selectedColumns[i]
		row[column.sourceIndex] = column.readColumn(m.slots[column.SlotIndex], nil)
	}
}
