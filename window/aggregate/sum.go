package aggregate

import (
	"math/bits"

	"github.com/windowsim/windowsim/window/value"
)

func newSum(argument value.Type, _ bool) Accumulator {
	if argument.IsInteger() {
		return new(integerSum)
	}
	return new(floatSum)
}

func newAverage(argument value.Type, _ bool) Accumulator {
	if argument.IsInteger() {
		return new(integerAverage)
	}
	return new(floatAverage)
}

// integerSum adds in 128 bits: the sum wraps at 64, but the average must not.
type integerSum struct {
	n    int64
	high int64
	low  uint64
}

func (s *integerSum) Add(v value.Value) {
	if v.IsNull() {
		return
	}
	low, carry := bits.Add64(s.low, uint64(v.Int()), 0)
	s.n, s.high, s.low = s.n+1, s.high+v.Int()>>63+int64(carry), low
}

func (s *integerSum) Remove(v value.Value) {
	if v.IsNull() {
		return
	}
	low, borrow := bits.Sub64(s.low, uint64(v.Int()), 0)
	s.n, s.high, s.low = s.n-1, s.high-v.Int()>>63-int64(borrow), low
}

func (s *integerSum) Reset()          { *s = integerSum{} }
func (s *integerSum) IsInitial() bool { return *s == integerSum{} }

func (s *integerSum) GetResult() value.Value {
	if s.n == 0 {
		return value.Value{}
	}
	return value.OfLong(int64(s.low))
}

type integerAverage struct{ integerSum }

func (a *integerAverage) GetResult() value.Value {
	if a.n == 0 {
		return value.Value{}
	}
	wrapped := int64(a.low)
	wraps := a.high - wrapped>>63
	return value.OfDouble((float64(float64(wraps)*0x1p64) + float64(wrapped)) / float64(a.n))
}

type floatSum struct {
	n     int64
	total exactSum
}

func (s *floatSum) Add(v value.Value) {
	if !v.IsNull() {
		s.n++
		if !s.total.tryAdd(v.Float()) {
			s.total.addWithOverflow(v.Float(), 1)
		}
	}
}

func (s *floatSum) Remove(v value.Value) {
	if !v.IsNull() {
		s.n--
		s.total.addSigned(v.Float(), -1)
	}
}

func (s *floatSum) Reset() {
	s.n = 0
	s.total.resetSum()
}

func (s *floatSum) IsInitial() bool { return s.n == 0 && s.total.isZero() }

func (s *floatSum) GetResult() value.Value {
	if s.n == 0 {
		return value.Value{}
	}
	return value.OfDouble(s.total.divideBy(1))
}

type floatAverage struct{ floatSum }

func (a *floatAverage) GetResult() value.Value {
	if a.n == 0 {
		return value.Value{}
	}
	return value.OfDouble(a.total.divideBy(float64(a.n)))
}

func (s *integerSum) getTotal() value.Value { return value.OfLong(int64(s.low)) }
func (s *floatSum) getTotal() value.Value   { return value.OfDouble(s.total.divideBy(1)) }
