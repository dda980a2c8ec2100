package aggregate

import "github.com/windowsim/windowsim/window/value"

// distinctCount counts the values that have a positive count.
type distinctCount[K comparable] struct {
	getKey        func(value.Value) K
	counts        map[K]int64 // none is 0
	nullCount     int64
	distinctCount int64
	maxMapSize    int // the most entries that the map has held
}

func newDistinct(argument value.Type, _ bool) Accumulator {
	if argument == value.String {
		return &distinctCount[string]{getKey: value.Value.Str}
	}
	return &distinctCount[int64]{getKey: value.Value.GetRank}
}

func (d *distinctCount[K]) Add(v value.Value) {
	if d.updateCount(v, 1) == 1 {
		d.distinctCount++
	}
}

func (d *distinctCount[K]) Remove(v value.Value) {
	if d.updateCount(v, -1) == 0 {
		d.distinctCount--
	}
}

// updateCount adds delta to the count of v, and returns the new count.
func (d *distinctCount[K]) updateCount(v value.Value, delta int64) int64 {
	if v.IsNull() {
		d.nullCount += delta
		return d.nullCount
	}
	if d.counts == nil {
		d.counts = map[K]int64{}
	}
	key := d.getKey(v)
	n := d.counts[key] + delta
	if n == 0 {
		delete(d.counts, key)
	} else {
		d.counts[key] = n
	}
	d.maxMapSize = max(d.maxMapSize, len(d.counts))
	return n
}

func (d *distinctCount[K]) Reset() {
	// clear is linear in the map's capacity, so drop the map of a large batch before small ones.
	if d.maxMapSize > 8*len(d.counts)+64 {
		d.counts, d.maxMapSize = nil, 0
	}
	clear(d.counts)
	d.nullCount, d.distinctCount = 0, 0
}

func (d *distinctCount[K]) GetResult() value.Value { return value.OfLong(d.distinctCount) }
func (d *distinctCount[K]) IsInitial() bool        { return len(d.counts) == 0 && d.nullCount == 0 }
