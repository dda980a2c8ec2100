package window

import "math"

// Instants are integer milliseconds since the epoch.
const (
	// MinInstant and MaxInstant bound the clock: the years 1 to 9999.
	MinInstant int64 = -62135596800000
	MaxInstant int64 = 253402300799999
	// Never is the deadline of a window with nothing to do.
	Never int64 = math.MaxInt64
)

// IsInstant reports whether t is within the range of the clock.
func IsInstant(t int64) bool { return t >= MinInstant && t <= MaxInstant }

// AddDuration returns t + span for a span of at least 0. It saturates at Never-1.
func AddDuration(t, span int64) int64 { return min(addSaturating(t, span), Never-1) }

// GetNextBoundary returns the first origin + k*period after t, for any integer k.
func GetNextBoundary(t, origin, period int64) int64 {
	return AddDuration(t, getMillisToBoundary(t, origin, period))
}

// getMillisToBoundary is the distance from t to the next boundary: from 1 to period.
func getMillisToBoundary(t, origin, period int64) int64 {
	return period - floorMod(floorMod(t, period)-floorMod(origin, period), period)
}

// hasElapsed reports whether since + span <= t, even if the sum overflows.
func hasElapsed(span, since, t int64) bool { return t >= since && uint64(t-since) >= uint64(span) }

// addSaturating returns a + b, clamped to the range of int64.
func addSaturating(a, b int64) int64 {
	if b >= 0 {
		return min(a, math.MaxInt64-b) + b
	}
	return max(a, math.MinInt64-b) + b
}

func floorMod(n, divisor int64) int64 {
	rest := n % divisor
	if rest < 0 {
		rest += divisor
	}
	return rest
}
