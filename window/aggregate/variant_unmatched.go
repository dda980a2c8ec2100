package aggregate

import (
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// totalAccumulator is a sum that can return its total even if its count is 0.
type totalAccumulator interface {
	Accumulator
	getTotal() value.Value
}

// nonNullSum is the unmatched-expiry variant of sum. An addition never yields null, even if it makes the count 0.
type nonNullSum struct {
	totalAccumulator
	isAfterAddition bool
}

func (s *nonNullSum) Add(v value.Value) {
	s.totalAccumulator.Add(v)
	s.isAfterAddition = !v.IsNull()
}

func (s *nonNullSum) Remove(v value.Value) {
	s.totalAccumulator.Remove(v)
	s.isAfterAddition = false
}

func (s *nonNullSum) Reset() {
	s.totalAccumulator.Reset()
	s.isAfterAddition = false
}

func (s *nonNullSum) GetResult() value.Value {
	if s.isAfterAddition {
		return s.getTotal()
	}
	return s.totalAccumulator.GetResult()
}

// underflowSwitch returns the result of matched until the count of values is first negative, and then that of unmatched.
// It separates drift from unmatched-expiry for stdDev, where one formula causes both.
type underflowSwitch struct {
	matched, unmatched Accumulator
	count              int64
	hasUnderflowed     bool
}

func (s *underflowSwitch) Add(v value.Value) {
	s.matched.Add(v)
	s.unmatched.Add(v)
	if !v.IsNull() {
		s.count++
	}
}

func (s *underflowSwitch) Remove(v value.Value) {
	s.matched.Remove(v)
	s.unmatched.Remove(v)
	if !v.IsNull() {
		s.count--
		s.hasUnderflowed = s.hasUnderflowed || s.count < 0
	}
}

func (s *underflowSwitch) Reset() {
	s.matched.Reset()
	s.unmatched.Reset()
	s.count, s.hasUnderflowed = 0, false
}

func (s *underflowSwitch) IsInitial() bool {
	return !s.hasUnderflowed && s.matched.IsInitial() && s.unmatched.IsInitial()
}

func (s *underflowSwitch) GetResult() value.Value {
	if s.hasUnderflowed {
		return s.unmatched.GetResult()
	}
	return s.matched.GetResult()
}

// multisetAccumulator keeps a signed count of each value.
type multisetAccumulator interface {
	Accumulator
	updateCount(v value.Value, delta int64) int64
}

// strictDistinctCount is the unmatched-expiry variant of distinctCount.
type strictDistinctCount struct{ multisetAccumulator }

func (d strictDistinctCount) Remove(v value.Value) {
	if d.updateCount(v, 0) == 0 {
		deviation.UnmatchedExpiry.ThrowException("distinctCount got the expired value " + v.String() + ", which it does not contain")
	}
	d.multisetAccumulator.Remove(v)
}

// strictAnd is the unmatched-expiry variant of and(), for which a negative count of false values is not 0.
type strictAnd struct{ booleanCounts }

func (a *strictAnd) GetResult() value.Value {
	return value.OfBool(a.trueCount > 0 && a.falseCount == 0)
}
