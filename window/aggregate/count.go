package aggregate

import "github.com/windowsim/windowsim/window/value"

// eventCount counts events, including those with a null argument.
type eventCount int64

func newCount(value.Type, bool) Accumulator { return new(eventCount) }

func (c *eventCount) Add(value.Value)        { *c++ }
func (c *eventCount) Remove(value.Value)     { *c-- }
func (c *eventCount) Reset()                 { *c = 0 }
func (c *eventCount) GetResult() value.Value { return value.OfLong(int64(*c)) }
func (c *eventCount) IsInitial() bool        { return *c == 0 }

// booleanCounts implements and() and or().
type booleanCounts struct {
	trueCount, falseCount int64
	needsAll              bool
}

func newAnd(value.Type, bool) Accumulator { return &booleanCounts{needsAll: true} }
func newOr(value.Type, bool) Accumulator  { return &booleanCounts{} }

func (t *booleanCounts) Add(v value.Value)    { t.updateCount(v, 1) }
func (t *booleanCounts) Remove(v value.Value) { t.updateCount(v, -1) }
func (t *booleanCounts) Reset()               { t.trueCount, t.falseCount = 0, 0 }
func (t *booleanCounts) IsInitial() bool      { return t.trueCount == 0 && t.falseCount == 0 }

func (t *booleanCounts) GetResult() value.Value {
	return value.OfBool(t.trueCount > 0 && (!t.needsAll || t.falseCount <= 0))
}

func (t *booleanCounts) updateCount(v value.Value, delta int64) {
	switch {
	case v.IsNull():
	case v.Bool():
		t.trueCount += delta
	default:
		t.falseCount += delta
	}
}
