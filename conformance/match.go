package conformance

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// MatchRow reports whether actual matches expected. Any "now" in expected must already be resolved.
func MatchRow(expected scenario.Row, actual value.Row, attrs value.Attributes, tolerance float64) bool {
	return matcher{attrs, tolerance}.matchRow(expected, actual)
}

// matcher compares the rows of one stream.
type matcher struct {
	attrs     value.Attributes
	tolerance float64
}

func (m matcher) matchRow(expected scenario.Row, actual value.Row) bool {
	if len(actual) != len(m.attrs) || len(expected.Values) != len(m.attrs) {
		return false
	}
	for i := range actual {
		if !expected.OmitsAttribute(i) && m.compareField(expected, i, actual[i]) != 0 {
			return false
		}
	}
	return true
}

// compareField returns 0 if actual matches the attribute attr of expected, and otherwise the sign of actual minus expected.
// The matching values are always contiguous in the attribute's order.
func (m matcher) compareField(expected scenario.Row, attr int, actual value.Value) int {
	expectedValue := expected.Values[attr]
	if !m.attrs[attr].Type.IsFloating() || !expectedValue.Type().IsFloating() || !actual.Type().IsFloating() {
		return m.compareValues(attr, actual, expectedValue)
	}
	if m.isWithinTolerance(expectedValue.Float(), actual, expected.GetModifier(attr).RoundingMargin) {
		return 0
	}
	return value.Compare(value.OfDouble(actual.Float()), value.OfDouble(expectedValue.Float()))
}

func (m matcher) isWithinTolerance(expected float64, actual value.Value, margin float64) bool {
	if margin > 0 {
		return isWithinMargin(expected, actual, margin)
	}
	return value.IsWithinTolerance(expected, actual.Float(), m.tolerance)
}

// isWithinMargin includes both bounds, and allows for the error of decimal-to-binary conversion.
// A 32-bit float also matches by its shortest decimal form, and matches every number that rounds to it.
func isWithinMargin(expected float64, actual value.Value, margin float64) bool {
	size := math.Abs(expected) + margin
	near := func(f float64) bool {
		return !math.IsInf(size, 0) && math.Abs(f-expected) <= margin+float64(size*0x1p-50)
	}
	if isNear := near(actual.Float()); isNear || actual.Type() != value.Float {
		return isNear
	}
	decimal, _ := strconv.ParseFloat(actual.Text(), 64)
	return near(decimal) || float32(expected) == float32(actual.Float())
}

func (m matcher) compareValues(attr int, a, b value.Value) int {
	if m.attrs[attr].Type == value.Object {
		return compareObjects(a, b)
	}
	return value.Compare(a, b)
}

// compareObjects compares numbers by value. No query computes on an object, so no tolerance applies.
func compareObjects(a, b value.Value) int {
	if a.Type() != value.Object || b.Type() != value.Object {
		return value.Compare(normalizeNumber(a), normalizeNumber(b))
	}
	return cmp.Or(slices.Compare(a.GetKeys(), b.GetKeys()), slices.CompareFunc(a.GetItems(), b.GetItems(), compareObjects))
}

// normalizeNumber converts equal numbers to the same type: long if they are integers, and otherwise double.
func normalizeNumber(v value.Value) value.Value {
	switch {
	case v.Type().IsInteger():
		return value.OfLong(v.Int())
	case !v.Type().IsFloating():
		return v
	}
	if f := v.Float(); f == math.Trunc(f) && f >= -0x1p63 && f < 0x1p63 {
		return value.OfLong(int64(f))
	}
	return value.OfDouble(v.Float())
}
