package aggregate

import (
	"math"

	"github.com/windowsim/windowsim/window/value"
)

// scoreEncoding maps numbers to integer scores and back, so that both min and max select the highest score.
type scoreEncoding struct {
	valueType     value.Type
	inversionMask int8 // all ones for min
}

func newMinEncoding(t value.Type) scoreEncoding {
	return scoreEncoding{valueType: t, inversionMask: -1}
}
func newMaxEncoding(t value.Type) scoreEncoding { return scoreEncoding{valueType: t} }

func (s scoreEncoding) encodeValue(v value.Value) int64 {
	if s.valueType.IsInteger() {
		return v.Int() ^ int64(s.inversionMask)
	}
	return v.GetFloatRank() ^ int64(s.inversionMask)
}

func (s scoreEncoding) decodeScore(score int64) value.Value {
	rank := score ^ int64(s.inversionMask)
	switch s.valueType {
	case value.Int:
		return value.OfInt(int32(rank))
	case value.Long:
		return value.OfLong(rank)
	}
	f := math.Float64frombits(uint64(rank ^ (rank >> 63 & math.MaxInt64)))
	if s.valueType == value.Float {
		return value.OfFloat(float32(f))
	}
	return value.OfDouble(f)
}

func newMin(t value.Type, supportsRemoval bool) Accumulator {
	return newExtremum(newMinEncoding(t), supportsRemoval)
}
func newMax(t value.Type, supportsRemoval bool) Accumulator {
	return newExtremum(newMaxEncoding(t), supportsRemoval)
}
func newMinForever(t value.Type, _ bool) Accumulator {
	return &foreverExtremum{runningExtremum{encoding: newMinEncoding(t)}}
}
func newMaxForever(t value.Type, _ bool) Accumulator {
	return &foreverExtremum{runningExtremum{encoding: newMaxEncoding(t)}}
}

func newExtremum(s scoreEncoding, supportsRemoval bool) Accumulator {
	if supportsRemoval {
		return &slidingExtremum{encoding: s}
	}
	return &runningExtremum{encoding: s}
}

// runningExtremum is min or max without removal.
type runningExtremum struct {
	best     int64
	encoding scoreEncoding
	isSet    bool
}

func (r *runningExtremum) Add(v value.Value) {
	if v.IsNull() {
		return
	}
	if score := r.encoding.encodeValue(v); !r.isSet || score > r.best {
		r.best, r.isSet = score, true
	}
}

func (r *runningExtremum) Remove(value.Value) {
	panic("aggregate: Remove on an accumulator created without supportsRemoval")
}
func (r *runningExtremum) Reset()          { r.isSet = false }
func (r *runningExtremum) IsInitial() bool { return !r.isSet }

func (r *runningExtremum) GetResult() value.Value {
	if !r.isSet {
		return value.Value{}
	}
	return r.encoding.decodeScore(r.best)
}

// foreverExtremum is a runningExtremum that includes expired events and ignores resets.
type foreverExtremum struct{ runningExtremum }

func (f *foreverExtremum) Remove(v value.Value) { f.Add(v) }
func (f *foreverExtremum) Reset()               {}
