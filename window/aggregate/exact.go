package aggregate

import "math"

// exactSum adds floats without rounding. The sum is high + low + overflow.
// Two floats hold about 100 bits, which suffices for nearly all data.
type exactSum struct {
	high, low float64
	overflow  *overflow // nil until two floats are not enough
}

// overflow is the part of a sum that does not fit in two floats.
type overflow struct {
	remainder dyadic
	nonFinite nonFiniteCounts
	term      dyadic // scratch
}

// twoSum returns the rounded sum and its rounding error (Knuth). The error is NaN if the sum overflows.
func twoSum(a, b float64) (sum, roundingError float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// tryAdd adds x if the two floats can hold the result exactly.
func (s *exactSum) tryAdd(x float64) bool {
	high, carry := twoSum(s.high, x)
	low := s.low + carry
	// A sum is exact if subtracting either term returns the other.
	if low-s.low != carry || low-carry != s.low {
		return false
	}
	s.high, s.low = high, low
	return true
}

// addSigned adds x times sign, which is 1 or -1.
func (s *exactSum) addSigned(x float64, sign int64) {
	if !s.tryAdd(float64(x * float64(sign))) {
		s.addWithOverflow(x, sign)
	}
}

func (s *exactSum) addWithOverflow(x float64, sign int64) {
	if s.overflow == nil {
		s.overflow = new(overflow)
	}
	if !s.overflow.nonFinite.updateCount(x, sign) {
		s.moveToOverflow()
		s.high = x * float64(sign)
	}
}

// moveToOverflow adds high and low to the overflow, and zeroes them.
func (s *exactSum) moveToOverflow() {
	p := s.overflow
	p.remainder.addTerm(p.term.setFloat(s.high), 1)
	p.remainder.addTerm(p.term.setFloat(s.low), 1)
	s.high, s.low = 0, 0
}

// divideBy returns the correctly rounded sum divided by n. It overflows only if the quotient does.
func (s *exactSum) divideBy(n float64) float64 {
	sum := s.high + s.low
	if math.Abs(sum) <= math.MaxFloat64 && (s.overflow == nil || s.overflow.isZero()) {
		return sum / n
	}
	return s.divideWithOverflow(n)
}

func (s *exactSum) divideWithOverflow(n float64) float64 {
	if s.overflow == nil {
		s.overflow = new(overflow)
	}
	p := s.overflow
	if !p.nonFinite.isZero() {
		return p.nonFinite.getSum() / n
	}
	s.moveToOverflow()
	fraction, exponent := p.remainder.roundToFloat(&p.term.digits)
	sum := math.Ldexp(fraction, exponent)
	if math.IsInf(sum, 0) {
		return math.Ldexp(fraction/n, exponent)
	}
	if p.remainder.countSignificantBits() <= 100 { // the sum fits in two floats again
		p.remainder.addTerm(p.term.setFloat(sum), -1)
		s.high, s.low = sum, math.Ldexp(p.remainder.roundToFloat(&p.term.digits))
		p.remainder.setInt(0)
	}
	return sum / n
}

func (s *exactSum) isZero() bool {
	if s.overflow == nil {
		return s.high == -s.low
	}
	s.moveToOverflow()
	return s.overflow.isZero()
}

func (s *exactSum) resetSum() {
	s.high, s.low = 0, 0
	if s.overflow != nil {
		s.overflow.remainder.setInt(0)
		s.overflow.nonFinite = nonFiniteCounts{}
	}
}

func (p *overflow) isZero() bool { return p.remainder.isZero() && p.nonFinite.isZero() }

// nonFiniteCounts counts NaN and the infinities separately from the finite values, so that they can be removed.
type nonFiniteCounts struct{ nan, plus, minus int64 }

// updateCount counts x, unless it is finite.
func (t *nonFiniteCounts) updateCount(x float64, delta int64) (counted bool) {
	switch {
	case math.IsNaN(x):
		t.nan += delta
	case math.IsInf(x, 1):
		t.plus += delta
	case math.IsInf(x, -1):
		t.minus += delta
	default:
		return false
	}
	return true
}

func (t *nonFiniteCounts) isZero() bool { return t.nan|t.plus|t.minus == 0 }

// getSum returns the IEEE sum of the counted values. An infinity with a negative count acts as its negation.
func (t *nonFiniteCounts) getSum() float64 {
	up, down := t.plus > 0 || t.minus < 0, t.minus > 0 || t.plus < 0
	switch {
	case t.nan != 0 || up && down:
		return math.NaN()
	case up:
		return math.Inf(1)
	default:
		return math.Inf(-1)
	}
}
