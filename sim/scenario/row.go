package scenario

import (
	"slices"

	"github.com/windowsim/windowsim/window/value"
)

// Row is a row literal of a scenario.
type Row struct {
	Values value.Row
	// Modifiers is nil, or has an entry for each value. Rows share it, so it must not be modified.
	Modifiers []CellModifier
}

// CellModifier changes the interpretation of a value. The zero CellModifier has no effect.
type CellModifier struct {
	// Now is set for "now", which evaluates to the instant of each occurrence of the step.
	Now bool
	// Omitted is set for an attribute that an expected row omits.
	Omitted bool
	// RoundingMargin, if above 0, is an absolute margin that replaces the tolerance.
	// The value is then the literal as a double, even if its attribute is a float.
	RoundingMargin float64
}

// NewRow returns a row with a copy of modifiers, or with none if all are zero.
func NewRow(values value.Row, modifiers []CellModifier) Row {
	if !slices.ContainsFunc(modifiers, func(m CellModifier) bool { return m != CellModifier{} }) {
		return Row{Values: values}
	}
	return Row{Values: values, Modifiers: slices.Clone(modifiers)}
}

// GetModifier returns the modifier of the value at index.
func (r Row) GetModifier(index int) CellModifier {
	if r.Modifiers == nil {
		return CellModifier{}
	}
	return r.Modifiers[index]
}

// OmitsAttribute reports whether the row omits the attribute at index.
func (r Row) OmitsAttribute(index int) bool { return r.GetModifier(index).Omitted }

// IsPartial reports whether the row omits any attribute.
func (r Row) IsPartial() bool {
	return slices.ContainsFunc(r.Modifiers, func(m CellModifier) bool { return m.Omitted })
}

// GetValuesAt returns the row's values with "now" replaced by instant. They must not be modified.
func (r Row) GetValuesAt(instant int64) value.Row {
	if !slices.ContainsFunc(r.Modifiers, func(m CellModifier) bool { return m.Now }) {
		return r.Values
	}
	values := slices.Clone(r.Values)
	for index, modifier := range r.Modifiers {
		if modifier.Now {
			values[index] = value.OfLong(instant)
		}
	}
	return values
}

// ResolveNow returns the row with "now" replaced by instant.
func (r Row) ResolveNow(instant int64) Row {
	return Row{Values: r.GetValuesAt(instant), Modifiers: r.Modifiers}
}

// isEqual reports whether two rows have equal values and modifiers.
func (r Row) isEqual(other Row) bool {
	return slices.Equal(r.Modifiers, other.Modifiers) && value.CompareRows(r.Values, other.Values) == 0
}

// IsEqual reports whether two entries have equal stream names and rows.
func (r Rows) IsEqual(other Rows) bool {
	return r.Stream.Name == other.Stream.Name && slices.EqualFunc(r.Rows, other.Rows, Row.isEqual)
}
