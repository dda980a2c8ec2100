package aggregate

import (
	"math/bits"

	"github.com/windowsim/windowsim/window/value"
)

// IsMergeable reports whether [Merge] accepts the function's accumulators, so that an incremental aggregation can use it.
func (p Properties) IsMergeable() bool {
	return p.IsCount() || p.IsSum || p.IsMean || p.IsExtremum && !p.IgnoresExpiry
}

// Merge adds the values of from to into. Both must come from the same call of a mergeable function, without removal.
func Merge(into, from Accumulator) {
	switch into := into.(type) {
	case *eventCount:
		*into += *from.(*eventCount)
	case *integerSum:
		into.mergeSum(from.(*integerSum))
	case *integerAverage:
		into.mergeSum(&from.(*integerAverage).integerSum)
	case *floatSum:
		into.mergeSum(from.(*floatSum))
	case *floatAverage:
		into.mergeSum(&from.(*floatAverage).floatSum)
	case *distinctCount[string]:
		into.mergeValues(from.(*distinctCount[string]))
	case *distinctCount[int64]:
		into.mergeValues(from.(*distinctCount[int64]))
	default:
		into.(*runningExtremum).Add(from.GetResult())
	}
}

// GetMeanTerms returns the sum, as sum() would, and the number of non-null values in an accumulator of a mean.
func GetMeanTerms(mean Accumulator) (sum value.Value, valueCount int64) {
	if integers, ok := mean.(*integerAverage); ok {
		return integers.getTotal(), integers.n
	}
	floats := mean.(*floatAverage)
	return floats.getTotal(), floats.n
}

func (s *integerSum) mergeSum(other *integerSum) {
	low, carry := bits.Add64(s.low, other.low, 0)
	s.n, s.high, s.low = s.n+other.n, s.high+other.high+int64(carry), low
}

func (s *floatSum) mergeSum(other *floatSum) {
	s.n += other.n
	s.total.addSigned(other.total.high, 1)
	s.total.addSigned(other.total.low, 1)
	from := other.total.overflow
	if from == nil {
		return
	}
	if s.total.overflow == nil {
		s.total.overflow = new(overflow)
	}
	into := s.total.overflow
	into.term.digits.Set(&from.remainder.digits)
	into.term.exponent = from.remainder.exponent
	into.remainder.addTerm(&into.term, 1)
	into.nonFinite.nan += from.nonFinite.nan
	into.nonFinite.plus += from.nonFinite.plus
	into.nonFinite.minus += from.nonFinite.minus
}

func (d *distinctCount[K]) mergeValues(other *distinctCount[K]) {
	if d.counts == nil {
		d.counts = make(map[K]int64, len(other.counts))
	}
	for key, count := range other.counts {
		d.counts[key] += count
	}
	d.nullCount += other.nullCount
	d.distinctCount, d.maxMapSize = int64(len(d.counts))+min(d.nullCount, 1), max(d.maxMapSize, len(d.counts))
}
