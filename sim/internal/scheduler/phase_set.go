package scheduler

import (
	"math/bits"

	"github.com/windowsim/windowsim/window"
)

const wordBits = 64

// PhaseSet is a set of instants that repeat with one period. It is a sparse tree of bit sets over the
// instants modulo the period, so each operation takes O(log period) steps.
type PhaseSet struct {
	period int64
	// levels[0] has one bit per phase, by word index. Each further level has one bit per non-empty word of the previous one.
	levels []map[int64]uint64
}

// NewPhaseSet returns an empty set with a positive period.
func NewPhaseSet(period int64) PhaseSet {
	s := PhaseSet{period: period}
	for maxIndex := period; maxIndex > 0; maxIndex /= wordBits {
		s.levels = append(s.levels, map[int64]uint64{})
	}
	return s
}

func (s *PhaseSet) getPhase(instant int64) int64 { return (instant%s.period + s.period) % s.period }

// AddInstant adds instant and all its repetitions, and reports whether they are new.
func (s *PhaseSet) AddInstant(instant int64) (isNew bool) {
	index := s.getPhase(instant)
	for _, level := range s.levels {
		word, bit := level[index/wordBits], uint64(1)<<(index%wordBits)
		if word&bit != 0 {
			break
		}
		index /= wordBits
		level[index], isNew = word|bit, true
	}
	return isNew
}

// FindInstantAfter returns the first element after instant, or window.Never if the set is empty.
func (s *PhaseSet) FindInstantAfter(instant int64) int64 {
	phase := s.getPhase(instant)
	if next, found := s.findFirstBit(0, phase+1); found {
		return window.AddDuration(instant, next-phase)
	}
	if first, found := s.findFirstBit(0, 0); found {
		return window.AddDuration(instant, s.period-phase+first)
	}
	return window.Never
}

// findFirstBit returns the least set bit of a level whose index is at least minIndex.
func (s *PhaseSet) findFirstBit(levelIndex int, minIndex int64) (index int64, found bool) {
	if levelIndex == len(s.levels) {
		return 0, false
	}
	level := s.levels[levelIndex]
	if remaining := level[minIndex/wordBits] >> (minIndex % wordBits); remaining != 0 {
		return minIndex + int64(bits.TrailingZeros64(remaining)), true
	}
	wordIndex, found := s.findFirstBit(levelIndex+1, minIndex/wordBits+1)
	return wordIndex*wordBits + int64(bits.TrailingZeros64(level[wordIndex])), found
}
