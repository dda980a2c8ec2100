package aggregate

import (
	"math"
	"slices"
	"sort"

	"github.com/windowsim/windowsim/window/value"
)

// isNaN reports whether score encodes NaN.
func (s scoreEncoding) isNaN(score int64) bool {
	return score^int64(s.inversionMask) == math.MaxInt64 && s.valueType.IsFloating()
}

// isPrimitiveLess compares two scores as Java's < compares their values: NaN is unordered, and the two zeros are equal.
func (s scoreEncoding) isPrimitiveLess(a, b int64) bool {
	return a < b && !s.isNaN(a) && !s.isNaN(b) && (a != -1 || b != 0 || s.valueType.IsInteger())
}

// primitiveExtremum keeps only the extreme value. It compares with isPrimitiveLess (nan-extreme),
// and is empty after that value is removed (lost-extreme).
type primitiveExtremum runningExtremum

func (e *primitiveExtremum) Add(v value.Value) {
	if v.IsNull() {
		return
	}
	if score := e.encoding.encodeValue(v); !e.isSet || score > e.best && e.encoding.isPrimitiveLess(e.best, score) {
		e.best, e.isSet = score, true
	}
}

func (e *primitiveExtremum) Remove(v value.Value) {
	if !v.IsNull() && e.encoding.encodeValue(v) == e.best {
		e.isSet = false
	}
}

func (e *primitiveExtremum) Reset()                 { e.isSet = false }
func (e *primitiveExtremum) IsInitial() bool        { return !e.isSet }
func (e *primitiveExtremum) GetResult() value.Value { return (*runningExtremum)(e).GetResult() }

// dequeExtremum is the lost-extreme variant with a monotonic deque. A removal deletes the first equal score,
// even if that belongs to a later event.
type dequeExtremum struct {
	primitiveExtremum
	deque scoreDeque
	// isUnsorted is set by a NaN, after which the deque can be out of order even if the NaN has been removed.
	isUnsorted bool
}

func (e *dequeExtremum) Add(v value.Value) {
	if v.IsNull() {
		return
	}
	score, deque := e.encoding.encodeValue(v), &e.deque
	end := len(deque.scores)
	for end > deque.front && e.encoding.isPrimitiveLess(deque.scores[end-1], score) {
		end--
	}
	deque.scores = deque.scores[:end]
	deque.pushBack(score)
	e.isUnsorted = e.isUnsorted && end > deque.front || e.encoding.isNaN(score)
	e.primitiveExtremum.Add(v)
}

func (e *dequeExtremum) Remove(v value.Value) {
	if v.IsNull() {
		return
	}
	score := e.encoding.encodeValue(v)
	if index := e.findScore(score); index >= 0 {
		e.deque.deleteAt(index)
	}
	scores := e.deque.getScores()
	if e.isSet = len(scores) > 0; e.isSet {
		e.best = scores[0]
	}
}

// findScore returns the first index of score in the deque, or -1.
func (e *dequeExtremum) findScore(score int64) int {
	scores := e.deque.getScores()
	if e.isUnsorted || len(scores) == 0 || scores[0] == score {
		return slices.Index(scores, score)
	}
	index := sort.Search(len(scores), func(i int) bool { return !e.encoding.isPrimitiveLess(score, scores[i]) })
	for ; index < len(scores) && !e.encoding.isPrimitiveLess(scores[index], score); index++ {
		if scores[index] == score {
			return index
		}
	}
	return -1
}

func (e *dequeExtremum) Reset() {
	e.deque.clearScores()
	e.isSet, e.isUnsorted = false, false
}

// deleteAt removes the score at index of getScores, and moves the shorter side.
func (q *scoreDeque) deleteAt(index int) {
	if scores := q.getScores(); index < len(scores)/2 {
		copy(scores[1:], scores[:index])
		q.front++
	} else {
		q.scores = slices.Delete(q.scores, q.front+index, q.front+index+1)
	}
}

// foreverVariant is minForever or maxForever with nan-extreme, forever-reset or both.
type foreverVariant struct {
	Accumulator
	obeysReset bool
}

func (f *foreverVariant) Remove(v value.Value) { f.Add(v) }

func (f *foreverVariant) Reset() {
	if f.obeysReset {
		f.Accumulator.Reset()
	}
}
