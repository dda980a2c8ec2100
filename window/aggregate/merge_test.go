package aggregate_test

import (
	"math"
	"testing"

	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

func TestMergeEqualsAddingAllValues(t *testing.T) {
	for _, values := range []value.Row{
		{value.OfLong(math.MaxInt64), {}, value.OfLong(-3), value.OfLong(math.MaxInt64), value.OfLong(7)},
		{value.OfDouble(1e300), value.OfDouble(0.1), value.OfDouble(1e-300), value.OfDouble(1e100), {}, value.OfDouble(-1e300), value.OfDouble(-1e100)},
		{value.OfDouble(1), value.OfDouble(math.Inf(1)), value.OfDouble(2)},
	} {
		for _, name := range aggregate.ListNames() {
			f := aggregate.Lookup(name)
			accumulate := func(part value.Row) aggregate.Accumulator {
				accumulator := f.New(values[0].Type(), false)
				for _, v := range part {
					accumulator.Add(v)
				}
				return accumulator
			}
			for split := 0; split <= len(values) && f.IsMergeable(); split++ {
				merged := accumulate(values[:split])
				aggregate.Merge(merged, accumulate(values[split:]))
				if expected, got := accumulate(values).GetResult(), merged.GetResult(); !value.Equal(expected, got) {
					t.Errorf("%s of %s, split at %d: expected %s, got %s", name, values, split, expected, got)
				}
			}
		}
	}
}
