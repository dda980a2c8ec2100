package protocol

import "github.com/windowsim/windowsim/sim/plan"

type patternDescription struct {
	Sequence bool                     `json:"sequence"`
	Steps    []patternStepDescription `json:"steps"`
	Every    []groupDescription       `json:"every"`
	Within   *int64                   `json:"within,omitzero"`
	Columns  []slotColumnDescription  `json:"columns"`
}

type patternStepDescription struct {
	Operator string               `json:"operator,omitzero"`
	Operands []operandDescription `json:"operands"`
}

type operandDescription struct {
	Input   int                `json:"input"`
	Filters []*exprDescription `json:"filters,omitempty"`
	Min     *int               `json:"min,omitzero"`
	Max     *int               `json:"max,omitzero"`
	Not     bool               `json:"not,omitzero"`
	For     int64              `json:"for,omitzero"`
}

type groupDescription struct {
	FirstStep int `json:"first"`
	LastStep  int `json:"last"`
}

type slotColumnDescription struct {
	Kind      string `json:"kind"`
	Input     int    `json:"input"`
	Event     *int   `json:"event,omitzero"`
	Attribute *int   `json:"attribute,omitzero"`
}

var (
	stepOperators   = [...]string{plan.AndStep: "and", plan.OrStep: "or"}
	slotColumnKinds = [...]string{
		plan.SlotAttribute: "attribute", plan.SlotAttributeList: "list", plan.SlotTimestamp: "timestamp", plan.SlotIsMissing: "is null",
	}
)

// describePattern returns nil for a nil pattern.
func describePattern(pattern *plan.PatternSource) *patternDescription {
	if pattern == nil {
		return nil
	}
	d := &patternDescription{
		Sequence: pattern.IsSequence,
		Steps: mapSlice(pattern.Steps, func(step *plan.PatternStep) patternStepDescription {
			return patternStepDescription{Operator: stepOperators[step.Kind], Operands: mapSlice(step.Operands, describeOperand)}
		}),
		Every:   mapSlice(pattern.Groups, func(group plan.PatternGroup) groupDescription { return groupDescription(group) }),
		Columns: mapSlice(pattern.ExtraColumns, describeSlotColumn),
	}
	if pattern.HasWithin {
		d.Within = new(pattern.WithinMillis)
	}
	return d
}

func describeOperand(operand *plan.PatternOperand) operandDescription {
	d := operandDescription{
		Input: operand.Index, Filters: mapSlice(operand.Filters, describeExpr),
		Not: operand.Kind == plan.AbsenceOperand, For: operand.ForMillis,
	}
	if operand.Kind == plan.CountOperand {
		if d.Min = new(operand.MinCount); operand.MaxCount != plan.UnboundedCount {
			d.Max = new(operand.MaxCount)
		}
	}
	return d
}

func describeSlotColumn(column plan.SlotColumn) slotColumnDescription {
	d := slotColumnDescription{Kind: slotColumnKinds[column.Kind], Input: column.SlotIndex}
	if column.Kind != plan.SlotAttributeList {
		d.Event = new(column.EventIndex)
	}
	if column.Kind == plan.SlotAttribute || column.Kind == plan.SlotAttributeList {
		d.Attribute = new(column.AttributeIndex)
	}
	return d
}
