package value

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Compare is the total order of sorts and keys: numbers by value, -0.0 below 0.0,
// NaN above all and equal to itself, false before true, strings by code point, null last.
// Values of different types are ordered by type.
func Compare(a, b Value) int {
	ta, tb := a.Type(), b.Type()
	if ta != tb {
		return cmp.Compare(ta-1, tb-1) // Null wraps around to the top
	}
	switch ta {
	case Float, Double:
		return cmp.Compare(a.GetRank(), b.GetRank())
	case String:
		return strings.Compare(a.Str(), b.Str())
	case Object:
		return cmp.Or(slices.Compare(a.GetKeys(), b.GetKeys()), CompareRows(a.GetItems(), b.GetItems()))
	default:
		return cmp.Compare(a.Int(), b.Int())
	}
}

// CompareDescending reverses [Compare], except that null still comes last.
func CompareDescending(a, b Value) int {
	if a.IsNull() || b.IsNull() {
		return Compare(a, b)
	}
	return Compare(b, a)
}

// CompareRows orders rows by their first values that differ.
func CompareRows(a, b Row) int { return slices.CompareFunc(a, b, Compare) }

// Equal reports whether a and b are one value of one type. NaN equals NaN, and null equals null.
func Equal(a, b Value) bool { return Compare(a, b) == 0 }

// GetRank maps a number or a bool to an integer that sorts as [Compare] does within its type.
func (v Value) GetRank() int64 {
	if v.Type().IsFloating() {
		return v.GetFloatRank()
	}
	return v.Int()
}

// GetFloatRank is Rank for a value that is known to be a float or a double.
func (v Value) GetFloatRank() int64 {
	n := int64(v.bits)
	if n&math.MaxInt64 > 0x7FF<<52 { // NaN
		return math.MaxInt64
	}
	return n ^ (n >> 63 & math.MaxInt64)
}

// SortKey is one attribute that rows are sorted by.
type SortKey struct {
	Index      int
	Descending bool
}

// Order is a list of sort keys, the most significant first.
type Order []SortKey

// CompareRows orders two rows by the keys.
func (o Order) CompareRows(a, b Row) int {
	for _, key := range o {
		compare := Compare
		if key.Descending {
			compare = CompareDescending
		}
		if c := compare(a[key.Index], b[key.Index]); c != 0 {
			return c
		}
	}
	return 0
}
