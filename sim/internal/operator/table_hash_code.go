package operator

import (
	"math"
	"unicode/utf16"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window/value"
)

// computeRowHashCode returns Java's Arrays.hashCode of the attributes in row. types is nil, or a result of listTypes.
func (t *table) computeRowHashCode(row value.Row, types []value.Type) value.Value {
	hash := uint32(1)
	for column, cell := range row[:len(t.stream.Attributes)] {
		if types != nil && types[column] != value.Null && !cell.IsNull() {
			cell = expr.ConvertValue(cell, types[column])
		}
		hash = 31*hash + computeHashCode(cell)
	}
	return value.OfLong(int64(hash))
}

// computeHashCode returns Java's hashCode of v. For an object, it returns that of its text.
func computeHashCode(v value.Value) uint32 {
	foldHalves := func(bits uint64) uint32 { return uint32(bits ^ bits>>32) }
	switch v.Type() {
	case value.Null:
		return 0
	case value.Bool:
		if v.Bool() {
			return 1231
		}
		return 1237
	case value.Int:
		return uint32(v.Int())
	case value.Long:
		return foldHalves(uint64(v.Int()))
	case value.Float:
		return math.Float32bits(float32(v.AsFloat64()))
	case value.Double:
		return foldHalves(math.Float64bits(v.AsFloat64()))
	case value.String:
		return computeStringHashCode(v.Str())
	default:
		return computeStringHashCode(v.String())
	}
}

func computeStringHashCode(text string) (hash uint32) {
	var units [2]uint16
	for _, character := range text {
		for _, unit := range utf16.AppendRune(units[:0], character) {
			hash = 31*hash + uint32(unit)
		}
	}
	return hash
}
