package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/sim/scenario"
	_ "github.com/windowsim/windowsim/window/rapidseed"
	"github.com/windowsim/windowsim/window/value"
)

func TestMatchRow(t *testing.T) {
	double, generateFloat, long := value.OfDouble, value.OfFloat, value.OfLong
	list := func(items ...value.Value) value.Value { return value.OfList(items) }
	for name, c := range map[string]struct {
		attributeType    value.Type
		expected, actual value.Value
		margin           float64
		matches          bool
	}{
		"within the tolerance":        {value.Double, double(1e6), double(1e6 + 1e-4), 0, true},
		"past the tolerance":          {value.Double, double(1e6), double(1e6 + 1e-2), 0, false},
		"NaN":                         {value.Double, double(math.NaN()), double(math.NaN()), 0, true},
		"both zeros":                  {value.Double, double(0), double(math.Copysign(0, -1)), 0, true},
		"null is not zero":            {value.Double, double(0), value.Value{}, 0, false},
		"infinity is not large":       {value.Double, double(math.Inf(1)), double(math.MaxFloat64), 0, false},
		"longs are exact":             {value.Long, long(1 << 60), long(1<<60 + 1), 0, false},
		"rounded decimals":            {value.Double, double(3.33), double(10.0 / 3), 0.005, true},
		"the lower end of the margin": {value.Double, double(22.3), double(22.25), 0.05, true},
		"the upper end of the margin": {value.Double, double(22.2), double(22.25), 0.05, true},
		"past the margin":             {value.Double, double(22.2), double(22.2500001), 0.05, false},
		"a margin on a float":         {value.Float, double(22.2), generateFloat(22.25), 0.05, true},
		"numbers in an object":        {value.Object, list(value.OfInt(1), long(2)), list(double(1), value.OfInt(2)), 0, true},
		"large ones are exact":        {value.Object, long(1<<53 + 1), double(1 << 53), 0, false},
		"a shorter list":              {value.Object, list(long(1)), list(long(1), long(1)), 0, false},
		"a map is not a list":         {value.Object, value.OfMap(map[string]value.Value{"a": long(1)}), list(long(1)), 0, false},
	} {
		expected := scenario.NewRow(value.Row{c.expected}, []scenario.CellModifier{{RoundingMargin: c.margin}})
		if actual := MatchRow(expected, value.Row{c.actual}, value.Attributes{{Type: c.attributeType}}, 1e-9); actual != c.matches {
			t.Errorf("%s: MatchRow(%s, %s): expected %v, got %v", name, c.expected, c.actual, c.matches, actual)
		}
	}
}

// newPartialRow omits each attribute with the given probability.
func newPartialRow(values value.Row, random *rand.Rand, probability float64) scenario.Row {
	modifiers := make([]scenario.CellModifier, len(values))
	for i := range modifiers {
		modifiers[i].Omitted = random.Float64() < probability
	}
	return scenario.NewRow(values, modifiers)
}

func TestPairRowsFindsMaximumMatching(t *testing.T) {
	attrs := value.Attributes{{Type: value.Double}, {Type: value.Long}, {Type: value.Double}, {Type: value.Object}}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		spread, omitProbability := rapid.IntRange(1, 12).Draw(t, "spread"), rapid.Float64Range(0, 0.6).Draw(t, "omitting")
		tolerance := rapid.SampledFrom([]float64{0, 0.11, 0.3}).Draw(t, "tolerance")
		generateFloat := func() value.Value {
			if random.IntN(20) == 0 {
				return []value.Value{{}, value.OfDouble(math.NaN()), value.OfDouble(math.Inf(-1))}[random.IntN(3)]
			}
			return value.OfDouble(float64(random.IntN(spread)-2) / 10)
		}
		row := func() value.Row {
			return value.Row{generateFloat(), value.OfLong(random.Int64N(2)), generateFloat(), []value.Value{value.OfInt(1), value.OfDouble(1), value.OfLong(2)}[random.IntN(3)]}
		}
		expected, actual := make([]scenario.Row, random.IntN(80)), make([]value.Row, random.IntN(80))
		for i := range actual {
			actual[i] = row()
		}
		for i := range expected {
			expected[i] = newPartialRow(row(), random, omitProbability)
		}
		isMatch := func(w, g int) bool { return MatchRow(expected[w], actual[g], attrs, tolerance) }
		pairs, used := PairRows(expected, actual, attrs, tolerance), map[int]bool{}
		for _, w := range listPairedIndexes(pairs) {
			if used[pairs[w]] || !isMatch(w, pairs[w]) {
				t.Fatalf("invalid pair of expected row %d and actual row %d", w, pairs[w])
			}
			used[pairs[w]] = true
		}
		if maxPairCount := countMaxPairs(len(expected), len(actual), isMatch); len(used) != maxPairCount {
			t.Fatalf("expected %d pairs, got %d", maxPairCount, len(used))
		}
	})
}

// countMaxPairs is the reference implementation: Kuhn's algorithm.
func countMaxPairs(expectedCount, actualCount int, isMatch func(w, g int) bool) (pairs int) {
	owner := slices.Repeat([]int{Unpaired}, actualCount)
	var findAugmentingPath func(w int, seen []bool) bool
	findAugmentingPath = func(w int, seen []bool) bool {
		for g := range actualCount {
			if !seen[g] && isMatch(w, g) {
				if seen[g] = true; owner[g] == Unpaired || findAugmentingPath(owner[g], seen) {
					owner[g] = w
					return true
				}
			}
		}
		return false
	}
	for w := range expectedCount {
		if findAugmentingPath(w, make([]bool, actualCount)) {
			pairs++
		}
	}
	return pairs
}

func BenchmarkPair(b *testing.B) {
	attrs := value.Attributes{{Type: value.Long}, {Type: value.Long}, {Type: value.Double}, {Type: value.Double}}
	for _, shape := range []struct {
		name                string
		integers, floats    int // the number of distinct values in each attribute of that type
		omitting, tolerance float64
		wrong, noise        float64
	}{
		{name: "distinct", integers: 1 << 30, floats: 1 << 30},
		{name: "duplicates", integers: 2, floats: 1, wrong: 0.01},
		{name: "grid", integers: 18, floats: 18},
		{name: "partial", integers: 1 << 30, floats: 1 << 30, omitting: 0.3},
		{name: "partial-grid", integers: 18, floats: 18, omitting: 0.2},
		{name: "tolerant", integers: 1, floats: 1 << 30, tolerance: 0.01},
		{name: "rounded", integers: 1, floats: 1 << 30, tolerance: 0.001, noise: 0.0005},
		{name: "all-wrong", integers: 2, floats: 1 << 30, wrong: 1},
	} {
		for _, size := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 0))
				generateInteger := func() value.Value { return value.OfLong(int64(random.IntN(shape.integers))) }
				generateFloat := func() value.Value { return value.OfDouble(float64(random.IntN(shape.floats)) / float64(shape.floats)) }
				expected, actual := make([]scenario.Row, size), make([]value.Row, size)
				for i, actualIndex := range random.Perm(size) {
					actual[actualIndex] = value.Row{generateInteger(), generateInteger(), generateFloat(), generateFloat()}
					if expected[i].Values = slices.Clone(actual[actualIndex]); random.Float64() < shape.wrong {
						expected[i].Values[3] = value.OfDouble(-1)
					}
					expected[i].Values[2] = value.OfDouble(expected[i].Values[2].Float() + float64(shape.noise*random.Float64()))
					expected[i] = newPartialRow(expected[i].Values, random, shape.omitting)
				}
				for b.Loop() {
					PairRows(expected, actual, attrs, shape.tolerance)
				}
			})
		}
	}
}
