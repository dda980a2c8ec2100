package aggregate_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// listExtremum is a reference for the lost-extreme variant: a monotonic list that is searched linearly.
type listExtremum struct {
	isWorse func(a, b float64) bool
	list    []float64
	result  value.Value
}

func (m *listExtremum) addValue(x float64) {
	for len(m.list) > 0 && m.isWorse(m.list[len(m.list)-1], x) {
		m.list = m.list[:len(m.list)-1]
	}
	if m.list = append(m.list, x); m.result.IsNull() || m.isWorse(m.result.Float(), x) {
		m.result = value.OfDouble(x)
	}
}

func (m *listExtremum) removeValue(x float64) {
	if i := slices.IndexFunc(m.list, func(y float64) bool { return value.Equal(value.OfDouble(x), value.OfDouble(y)) }); i >= 0 {
		m.list = slices.Delete(m.list, i, i+1)
	}
	if m.result = (value.Value{}); len(m.list) > 0 {
		m.result = value.OfDouble(m.list[0])
	}
}

func TestLostExtremeAgreesWithListModel(t *testing.T) {
	orders := map[string]func(a, b float64) bool{
		"max": func(a, b float64) bool { return a < b },
		"min": func(a, b float64) bool { return a > b },
	}
	numbers := rapid.SampledFrom([]float64{math.Inf(-1), -2, -1, math.Copysign(0, -1), 0, 1, 2, 3, math.NaN()})
	usage := aggregate.Usage{ArgumentType: value.Double, HasRemovals: true, ExpectsRemovals: true}
	for name, isWorse := range orders {
		newAccumulator := aggregate.Lookup(name).SelectConstructor(usage, func(d *deviation.Deviation) bool { return d == deviation.LostExtreme })
		rapid.Check(t, func(t *rapid.T) {
			accumulator, reference := newAccumulator(), listExtremum{isWorse: isWorse}
			for range 60 {
				if x := numbers.Draw(t, "x"); rapid.Bool().Draw(t, "isAddition") {
					accumulator.Add(value.OfDouble(x))
					reference.addValue(x)
				} else {
					accumulator.Remove(value.OfDouble(x))
					reference.removeValue(x)
				}
				if got := accumulator.GetResult(); !value.Equal(got, reference.result) {
					t.Fatalf("%s: expected %s, got %s", name, reference.result, got)
				}
			}
		})
	}
}
