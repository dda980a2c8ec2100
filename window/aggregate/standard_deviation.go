package aggregate

import (
	"math"
	"sync"

	"github.com/windowsim/windowsim/window/value"
)

// standardDeviation is the standard deviation of a population. Its sums are exact,
// so the textbook formula loses nothing to cancellation.
type standardDeviation struct {
	n            int64
	sum, squares dyadic
	nonFinite    nonFiniteCounts
}

// scratchPool holds temporaries, so that groups need none of their own.
var scratchPool = sync.Pool{New: func() any { return new([2]dyadic) }}

func newStandardDeviation(value.Type, bool) Accumulator { return new(standardDeviation) }

func (d *standardDeviation) Add(v value.Value)    { d.updateCount(v, 1) }
func (d *standardDeviation) Remove(v value.Value) { d.updateCount(v, -1) }

func (d *standardDeviation) updateCount(v value.Value, delta int64) {
	if v.IsNull() {
		return
	}
	d.n += delta
	if d.nonFinite.updateCount(v.AsFloat64(), delta) {
		return
	}
	scratch := scratchPool.Get().(*[2]dyadic)
	defer scratchPool.Put(scratch)
	x, square := &scratch[0], &scratch[1]
	if v.Type().IsInteger() {
		x.setInt(v.Int())
	} else {
		x.setFloat(v.Float())
	}
	d.squares.addTerm(square.setProduct(x, x), delta)
	d.sum.addTerm(x, delta)
}

// GetResult is sqrt(n × squares - sum²) / |n|.
func (d *standardDeviation) GetResult() value.Value {
	switch {
	case d.n == 0:
		return value.Value{}
	case !d.nonFinite.isZero():
		return value.OfDouble(math.NaN())
	}
	scratch := scratchPool.Get().(*[2]dyadic)
	defer scratchPool.Put(scratch)
	variance, term := &scratch[0], &scratch[1]
	variance.setProduct(term.setInt(d.n), &d.squares)
	variance.addTerm(term.setProduct(&d.sum, &d.sum), -1)
	fraction, exponent := variance.roundToFloat(&term.digits)
	if fraction <= 0 {
		return value.OfDouble(0)
	}
	root := math.Sqrt(math.Ldexp(fraction, exponent&1))
	return value.OfDouble(math.Ldexp(root/math.Abs(float64(d.n)), exponent>>1))
}

func (d *standardDeviation) Reset() {
	d.n, d.nonFinite = 0, nonFiniteCounts{}
	d.sum.setInt(0)
	d.squares.setInt(0)
}

func (d *standardDeviation) IsInitial() bool {
	return d.n == 0 && d.sum.isZero() && d.squares.isZero() && d.nonFinite.isZero()
}
