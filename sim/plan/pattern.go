package plan

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// PatternSource matches a pattern or a sequence, and emits one event per completed match.
//
// Query.Inputs has one input per operand, in slot order and without stages. The source row contains
// the attributes of each input at its ColumnOffset, followed by ExtraColumns. An input's columns hold
// the last event of its slot in a filter, the first event in the select stage, and nulls if the slot is empty.
type PatternSource struct {
	// IsSequence is true if commas join the steps.
	IsSequence bool
	Steps      []*PatternStep
	// Operands is in slot order. The index is Input.Index.
	Operands []*PatternOperand
	// Groups contains the EVERY groups as written, in step order. They do not overlap.
	Groups []PatternGroup
	// LastTermStep is the index of a sequence's last step, or of the first step inside the parentheses that end it.
	LastTermStep int
	// HasWithin is true if the pattern has WITHIN, whose duration is WithinMillis.
	HasWithin    bool
	WithinMillis int64
	// ExtraColumns contains the slot references that the inputs' columns cannot express. See [PatternSource.AddColumn].
	ExtraColumns []SlotColumn

	extraColumnIndexes map[SlotColumn]int
}

// PatternGroup is the inclusive range of step indexes under one EVERY.
type PatternGroup struct{ FirstStep, LastStep int }

// StepKind specifies how a step combines its operands.
type StepKind uint8

// The step kinds.
const (
	SingleStep StepKind = iota
	AndStep
	OrStep
)

// PatternStep is one operand, or a pair of them.
type PatternStep struct {
	Kind StepKind
	// Operands is in slot order, so the primary operand is the last:
	// the absence of a pair that has exactly one, and otherwise the left operand.
	Operands []*PatternOperand
}

// GetPrimary returns the primary operand of a pair, or the only operand.
func (s *PatternStep) GetPrimary() *PatternOperand { return s.Operands[len(s.Operands)-1] }

// OperandKind distinguishes the forms of an operand.
type OperandKind uint8

// The operand kinds.
const (
	PlainOperand OperandKind = iota
	CountOperand
	AbsenceOperand
)

// UnboundedCount is the MaxCount of a count without a maximum.
const UnboundedCount = 1<<31 - 1

// PatternOperand is one stream reference in a pattern. Its slot index is Input.Index.
type PatternOperand struct {
	*Input
	Kind OperandKind
	// Name is the alias, or the stream name if there is none.
	Name      string
	StepIndex int
	// Filters contains the conditions in source order. They read the source row,
	// with the event under test appended to this operand's slot.
	Filters []*expr.Expr
	// MinCount and MaxCount are the inclusive bounds of a CountOperand.
	MinCount, MaxCount int
	// ForMillis is the FOR duration of an AbsenceOperand, and 0 if the absence is untimed.
	ForMillis int64
}

// IsOptional reports whether the operand is a count with a minimum of 0.
func (o *PatternOperand) IsOptional() bool { return o.Kind == CountOperand && o.MinCount == 0 }

// IsTimedAbsence reports whether the operand is an absence with FOR.
func (o *PatternOperand) IsTimedAbsence() bool { return o.ForMillis > 0 }

// SlotColumnKind specifies what a [SlotColumn] reads.
type SlotColumnKind uint8

// The slot column kinds.
const (
	SlotAttribute     SlotColumnKind = iota // e[i].x; null if the event is missing
	SlotAttributeList                       // the list of x over all events of the slot; ignores EventIndex
	SlotTimestamp                           // eventTimestamp(e[i]); null if the event is missing
	SlotIsMissing                           // e[i] IS NULL
)

// SlotColumn is a column of the source row that the operator computes from one slot.
type SlotColumn struct {
	Kind      SlotColumnKind
	SlotIndex int
	// EventIndex counts from the slot's start if it is 0 or more, and otherwise from its end: -1 is the last event.
	// In an operand's own filter the slot includes the event under test, so e[last] is -2 there.
	EventIndex int
	// AttributeIndex is an index in the operand's stream, for SlotAttribute and SlotAttributeList.
	AttributeIndex int
}

// GetInputColumnCount returns the index of the first extra column in the source row.
func (p *PatternSource) GetInputColumnCount() int {
	last := p.Operands[len(p.Operands)-1]
	return last.ColumnOffset + len(last.Stream.Attributes)
}

// AddColumn adds column to ExtraColumns unless it is there, and returns its location in the source row.
// Operands must be complete.
func (p *PatternSource) AddColumn(column SlotColumn) expr.Column {
	index, exists := p.extraColumnIndexes[column]
	if !exists {
		if p.extraColumnIndexes == nil {
			p.extraColumnIndexes = map[SlotColumn]int{}
		}
		index = len(p.ExtraColumns)
		p.extraColumnIndexes[column] = index
		p.ExtraColumns = append(p.ExtraColumns, column)
	}
	return expr.Column{Slot: expr.Input, Index: p.GetInputColumnCount() + index, Type: p.GetColumnAttribute(column).Type}
}

// FindExtraColumn returns the extra column at an index of the source row, or false for a column of an input.
func (p *PatternSource) FindExtraColumn(sourceIndex int) (SlotColumn, bool) {
	if index := sourceIndex - p.GetInputColumnCount(); index >= 0 {
		return p.ExtraColumns[index], true
	}
	return SlotColumn{}, false
}

// GetColumnAttribute returns the name and the type of column.
func (p *PatternSource) GetColumnAttribute(column SlotColumn) value.Attribute {
	operand := p.Operands[column.SlotIndex]
	attribute := operand.Stream.Attributes[column.AttributeIndex]
	switch column.Kind {
	case SlotAttributeList:
		attribute.Type = value.Object
	case SlotTimestamp:
		attribute = value.Attribute{Name: "eventTimestamp(" + operand.Name + ")", Type: value.Long}
	case SlotIsMissing:
		attribute = value.Attribute{Name: operand.Name + " IS NULL", Type: value.Bool}
	}
	return attribute
}

// ListExpressions implements Source.
func (p *PatternSource) ListExpressions() (filters []*expr.Expr) {
	for _, operand := range p.Operands {
		filters = append(filters, operand.Filters...)
	}
	return filters
}

// GetEventKinds implements Source. A match that WITHIN has dropped at one step can complete at another, as an expired event.
func (p *PatternSource) GetEventKinds() window.Kind {
	isInSeveralLists := func(step *PatternStep) bool { return step.Kind != SingleStep || step.GetPrimary().Kind == CountOperand }
	if p.HasWithin && slices.ContainsFunc(p.Steps, isInSeveralLists) {
		return window.All
	}
	return window.Current
}

// IsTrigger implements Source.
func (p *PatternSource) IsTrigger(input *Input) bool {
	return p.Operands[input.Index].Kind != AbsenceOperand
}

// IsOptional implements Source.
func (p *PatternSource) IsOptional(input *Input) bool {
	operand := p.Operands[input.Index]
	return operand.Kind == AbsenceOperand || operand.IsOptional() || p.Steps[operand.StepIndex].Kind == OrStep
}

// GetPattern returns the query's source if it is a pattern or a sequence, and otherwise nil.
func (q *Query) GetPattern() *PatternSource {
	pattern, _ := q.Source.(*PatternSource)
	return pattern
}
