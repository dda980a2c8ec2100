package value

import "math"

// IsWithinTolerance reports whether two floats are equal within a relative tolerance, which is absolute below 1.
// An infinity equals only itself, and NaN equals NaN.
func IsWithinTolerance(a, b, tolerance float64) bool {
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	if math.IsInf(a, 0) || math.IsInf(b, 0) {
		return false
	}
	return math.Abs(a-b) <= tolerance*max(1, math.Abs(a), math.Abs(b))
}
