package aggregate

import (
	"math"

	"github.com/windowsim/windowsim/window/value"
)

// runningSum is the drift variant of a floating-point sum. It rounds after each addition and subtraction.
type runningSum struct {
	count int64
	total float64
}

func (s *runningSum) Add(v value.Value) {
	if !v.IsNull() {
		s.count, s.total = s.count+1, s.total+v.Float()
	}
}

func (s *runningSum) Remove(v value.Value) {
	if !v.IsNull() {
		s.count, s.total = s.count-1, s.total-v.AsFloat64()
	}
}

func (s *runningSum) Reset()                { *s = runningSum{} }
func (s *runningSum) IsInitial() bool       { return *s == runningSum{} }
func (s *runningSum) getTotal() value.Value { return value.OfDouble(s.total) }

func (s *runningSum) GetResult() value.Value {
	if s.count == 0 {
		return value.Value{}
	}
	return s.getTotal()
}

type runningAverage struct{ runningSum }

func (a *runningAverage) GetResult() value.Value {
	if a.count == 0 {
		return value.Value{}
	}
	return value.OfDouble(a.total / float64(a.count))
}

type runningIntegerAverage struct{ runningAverage }

func (a *runningIntegerAverage) Add(v value.Value) {
	if !v.IsNull() {
		a.count, a.total = a.count+1, a.total+float64(v.Int())
	}
}

// roundingIntegerSum is the drift variant of an integer sum. It adds in 64 bits, but subtracts in float64.
type roundingIntegerSum struct{ count, total int64 }

func (s *roundingIntegerSum) Add(v value.Value) {
	if !v.IsNull() {
		s.count, s.total = s.count+1, s.total+v.Int()
	}
}

func (s *roundingIntegerSum) Remove(v value.Value) {
	if v.IsNull() {
		return
	}
	s.count--
	if difference := float64(s.total) - float64(v.Int()); difference >= 0x1p63 {
		s.total = math.MaxInt64
	} else {
		s.total = int64(max(difference, -0x1p63))
	}
}

func (s *roundingIntegerSum) Reset()                { *s = roundingIntegerSum{} }
func (s *roundingIntegerSum) IsInitial() bool       { return *s == roundingIntegerSum{} }
func (s *roundingIntegerSum) getTotal() value.Value { return value.OfLong(s.total) }

func (s *roundingIntegerSum) GetResult() value.Value {
	if s.count == 0 {
		return value.Value{}
	}
	return s.getTotal()
}

// runningStandardDeviation is the drift variant of stdDev: Welford's method, with the mean derived from a running sum.
type runningStandardDeviation struct {
	count                        int64
	sum, mean, squaredDeviations float64
}

func (d *runningStandardDeviation) Add(v value.Value) {
	if v.IsNull() {
		return
	}
	x := v.AsFloat64()
	switch d.count++; d.count {
	case 0: // only after an unmatched removal
	case 1:
		d.sum, d.mean, d.squaredDeviations = x, x, 0
	default:
		d.squaredDeviations += d.updateMean(d.sum+x, x)
	}
}

func (d *runningStandardDeviation) Remove(v value.Value) {
	if v.IsNull() {
		return
	}
	x := v.AsFloat64()
	if d.count--; d.count == 0 {
		d.Reset()
	} else {
		d.squaredDeviations -= d.updateMean(d.sum-x, x)
	}
}

// updateMean stores sum, and returns the term of x in squaredDeviations.
func (d *runningStandardDeviation) updateMean(sum, x float64) float64 {
	previousMean := d.mean
	d.sum, d.mean = sum, sum/float64(d.count)
	return float64((x - previousMean) * (x - d.mean)) // the conversion prevents a fused multiply-add
}

func (d *runningStandardDeviation) Reset()          { *d = runningStandardDeviation{} }
func (d *runningStandardDeviation) IsInitial() bool { return *d == runningStandardDeviation{} }

func (d *runningStandardDeviation) GetResult() value.Value {
	switch d.count {
	case 0:
		return value.Value{}
	case 1:
		return value.OfDouble(0)
	}
	return value.OfDouble(math.Sqrt(d.squaredDeviations / float64(d.count)))
}
