package aggregate_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/window/aggregate"
	_ "github.com/windowsim/windowsim/window/rapidseed"
	"github.com/windowsim/windowsim/window/value"
)

// model is a reference accumulator: a signed count for each value.
type model struct {
	values []value.Value
	counts []int64
	seen   []value.Value
}

func (m *model) updateCount(v value.Value, delta int64) {
	i := slices.IndexFunc(m.values, func(held value.Value) bool { return value.Equal(held, v) })
	if i < 0 {
		i, m.values, m.counts = len(m.values), append(m.values, v), append(m.counts, 0)
	}
	m.counts[i] += delta
	m.seen = append(m.seen, v)
}

func (m *model) listPresentValues() (values []value.Value) {
	for i, v := range m.values {
		if m.counts[i] > 0 {
			values = append(values, v)
		}
	}
	return values
}

// newExactFloat returns a float with enough precision for any sum of squares of doubles.
func newExactFloat() *big.Float { return new(big.Float).SetPrec(4500) }

func (m *model) computeMoments() (n int64, sum, squares *big.Float, nonFinite float64) {
	sum, squares = newExactFloat(), newExactFloat()
	for i, v := range m.values {
		if v.IsNull() || m.counts[i] == 0 {
			continue
		}
		n += m.counts[i]
		x := newExactFloat().SetInt64(v.Int())
		if f := v.AsFloat64(); math.IsNaN(f) || math.IsInf(f, 0) {
			nonFinite += float64(f * float64(m.counts[i]))
			continue
		} else if v.Type().IsFloating() {
			x.SetFloat64(f)
		}
		weighed := newExactFloat().Mul(x, newExactFloat().SetInt64(m.counts[i]))
		sum.Add(sum, weighed)
		squares.Add(squares, x.Mul(x, weighed))
	}
	return n, sum, squares, nonFinite
}

func (m *model) computeArithmetic(name string, of value.Type) value.Value {
	n, sum, squares, nonFinite := m.computeMoments()
	size := newExactFloat().SetInt64(n)
	switch {
	case n == 0:
		return value.Value{}
	case name == "sum" && of.IsInteger():
		integerSum, _ := sum.Int(nil)
		return value.OfLong(int64(integerSum.And(integerSum, new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
	case nonFinite != 0:
		return value.OfDouble(map[string]float64{"sum": nonFinite, "avg": nonFinite / float64(n), "stdDev": math.NaN()}[name])
	case name == "avg":
		sum.Quo(sum, size)
	case name == "stdDev":
		variance := squares.Sub(squares.Mul(squares, size), sum.Mul(sum, sum))
		if variance.Sign() <= 0 {
			return value.OfDouble(0)
		}
		sum.SetPrec(100).Quo(variance.SetPrec(100).Sqrt(variance), size.Abs(size))
	}
	f, _ := sum.Float64()
	return value.OfDouble(f)
}

func findExtremum(values []value.Value, order func(a, b value.Value) int) value.Value {
	return slices.MinFunc(append(slices.Clone(values), value.Value{}), order)
}

func (m *model) computeResult(name string, of value.Type) value.Value {
	holds := func(b bool) bool {
		return slices.ContainsFunc(m.listPresentValues(), func(v value.Value) bool { return !v.IsNull() && v.Bool() == b })
	}
	switch name {
	case "count":
		var n int64
		for _, count := range m.counts {
			n += count
		}
		return value.OfLong(n)
	case "distinctCount":
		return value.OfLong(int64(len(m.listPresentValues())))
	case "min":
		return findExtremum(m.listPresentValues(), value.Compare)
	case "max":
		return findExtremum(m.listPresentValues(), value.CompareDescending)
	case "minForever":
		return findExtremum(m.seen, value.Compare)
	case "maxForever":
		return findExtremum(m.seen, value.CompareDescending)
	case "and":
		return value.OfBool(holds(true) && !holds(false))
	case "or":
		return value.OfBool(holds(true))
	}
	return m.computeArithmetic(name, of)
}

func newValueGenerator(t value.Type) *rapid.Generator[value.Value] {
	doubles := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-100, 100), rapid.SampledFrom([]float64{
		0.1, 1, 1e16, -1e16, 1e18, 1e-30, math.MaxFloat64, -math.MaxFloat64, 0x1p970, math.SmallestNonzeroFloat64,
		0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1),
	}))
	plain := map[value.Type]*rapid.Generator[value.Value]{
		value.Int:    rapid.Map(rapid.Int32(), value.OfInt),
		value.Long:   rapid.Map(rapid.OneOf(rapid.Int64(), rapid.Just[int64](math.MaxInt64), rapid.Just[int64](math.MinInt64)), value.OfLong),
		value.Float:  rapid.Map(doubles, func(f float64) value.Value { return value.OfFloat(float32(f)) }),
		value.Double: rapid.Map(doubles, value.OfDouble),
		value.Bool:   rapid.Map(rapid.Bool(), value.OfBool),
		value.String: rapid.Map(rapid.SampledFrom([]string{"", "a", "b", "null"}), value.OfString),
	}[t]
	return rapid.OneOf(plain, plain, plain, rapid.Just(value.Value{}))
}

// areResultsEqual requires identical values, except where the accumulator rounds more than once.
func areResultsEqual(name string, got, expected value.Value) bool {
	if got.Type() != value.Double || expected.Type() != value.Double || name != "avg" && name != "stdDev" {
		return value.Equal(got, expected)
	}
	g, w := got.Float(), expected.Float()
	return value.Equal(got, expected) || math.Abs(g-w) <= float64(0x1p-51*min(math.Abs(g), math.Abs(w)))+math.SmallestNonzeroFloat64
}

// checkAgainstModel applies random additions, removals and resets to an accumulator and to the model.
func checkAgainstModel(t *rapid.T, f *aggregate.Function, of value.Type) {
	accumulator, m, values := f.New(of, true), new(model), newValueGenerator(of)
	var queue []value.Value
	remove := func(v value.Value) { accumulator.Remove(v); m.updateCount(v, -1) }
	for range rapid.IntRange(1, 40).Draw(t, "steps") {
		switch step := rapid.SampledFrom([]byte("aaaaaafffrrox")).Draw(t, "step"); {
		case step == 'x':
			accumulator.Reset()
			queue, m.values, m.counts = nil, nil, nil
		case step == 'o':
			remove(values.Draw(t, "owed"))
		case step == 'a' || len(queue) == 0:
			v := values.Draw(t, "added")
			accumulator.Add(v)
			m.updateCount(v, 1)
			queue = append(queue, v)
		default:
			i := 0
			if step == 'r' {
				i = rapid.IntRange(0, len(queue)-1).Draw(t, "removed")
			}
			remove(queue[i])
			queue = slices.Delete(queue, i, i+1)
		}
		if rapid.Bool().Draw(t, "skip") { // GetResult can normalize the state, and no result may depend on that
			continue
		}
		if got, expected := accumulator.GetResult(), m.computeResult(f.Name, of); !areResultsEqual(f.Name, got, expected) {
			t.Fatalf("got %v, expected %v, for values %v with tallies %v", got, expected, m.values, m.counts)
		}
		checkAgainstNewAccumulator(t, f, of, accumulator, m)
	}
}

// checkAgainstNewAccumulator checks that removed values affect no bit of the result.
func checkAgainstNewAccumulator(t *rapid.T, f *aggregate.Function, of value.Type, accumulator aggregate.Accumulator, m *model) {
	if f.Name == "minForever" || f.Name == "maxForever" || slices.ContainsFunc(m.counts, func(n int64) bool { return n < 0 }) {
		return
	}
	fresh := f.New(of, false)
	for i, v := range slices.Backward(m.values) {
		for range m.counts[i] {
			fresh.Add(v)
		}
	}
	if !value.Equal(accumulator.GetResult(), fresh.GetResult()) || accumulator.IsInitial() != fresh.IsInitial() {
		t.Fatalf("got %v (idle: %t), but a fresh accumulator returns %v (idle: %t)", accumulator.GetResult(), accumulator.IsInitial(), fresh.GetResult(), fresh.IsInitial())
	}
}

func TestAccumulatorsMatchModel(t *testing.T) {
	for _, name := range aggregate.ListNames() {
		f := aggregate.Lookup(name)
		for of := value.Int; of <= value.String; of++ {
			if _, ok := f.GetResultType(of); ok {
				t.Run(name+"/"+of.String(), rapid.MakeCheck(func(t *rapid.T) { checkAgainstModel(t, f, of) }))
			}
		}
	}
}
