package value_test

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/windowsim/windowsim/window/rapidseed"
	"github.com/windowsim/windowsim/window/value"
)

func TestString(t *testing.T) {
	object := value.OfMap(map[string]value.Value{"b": value.OfList([]value.Value{value.OfInt(1), {}}), "a": value.OfBool(true)})
	for expected, v := range map[string]value.Value{
		"null":                        {},
		"-7":                          value.OfInt(-7),
		"21.0":                        value.OfDouble(21),
		"-0.0":                        value.OfDouble(math.Copysign(0, -1)),
		"0.001":                       value.OfDouble(0.001),
		"1.5E-4":                      value.OfDouble(0.00015),
		"9999999.0":                   value.OfDouble(9999999),
		"1.0E7":                       value.OfDouble(1e7),
		"8.55":                        value.OfFloat(8.55),
		"NaN":                         value.OfDouble(math.NaN()),
		"-Infinity":                   value.OfDouble(math.Inf(-1)),
		"''":                          value.OfString(""),
		`'Zoë \ 1'`:                   value.OfString(`Zoë \ 1`),
		`"it's"`:                      value.OfString("it's"),
		`"a\n\x1b[2J\xff"`:            value.OfString("a\n\x1b[2J\xff"),
		"[]":                          value.OfList(nil),
		"{'a': true, 'b': [1, null]}": object,
	} {
		if got := v.String(); got != expected {
			t.Errorf("got %s, expected %s", got, expected)
		}
	}
}

func TestCompareIsATotalOrder(t *testing.T) {
	doubles := []value.Value{}
	for _, f := range []float64{math.Inf(-1), -2, -1, math.Copysign(0, -1), 0, 5e-324, 1, math.Inf(1), math.NaN()} {
		doubles = append(doubles, value.OfDouble(f))
	}
	for _, ascending := range [][]value.Value{
		append(doubles, value.Value{}),
		{value.OfLong(math.MinInt64), value.OfLong(-1), value.OfLong(math.MaxInt64), {}},
		{value.OfBool(false), value.OfBool(true), {}},
		{value.OfString(""), value.OfString("B"), value.OfString("a"), value.OfString("\uFFFF"), value.OfString("😀"), {}},
	} {
		for i, a := range ascending {
			for j, b := range ascending {
				if got := value.Compare(a, b); (got < 0) != (i < j) || (got == 0) != (i == j) {
					t.Errorf("Compare(%v, %v) = %d", a, b, got)
				}
			}
		}
		if value.CompareDescending(ascending[0], ascending[1]) <= 0 || value.CompareDescending(ascending[0], value.Value{}) >= 0 {
			t.Errorf("descending order of %v does not reverse the values and keep null last", ascending)
		}
	}
}

func TestIsWithinTolerance(t *testing.T) {
	for _, c := range []struct {
		a, b     float64
		expected bool
	}{
		{0, 0.01, true}, {0, 0.011, false}, {1000, 1010, true}, {1000, 1011, false},
		{math.NaN(), math.NaN(), true}, {math.NaN(), 0, false},
		{math.Inf(1), math.Inf(1), true}, {math.Inf(1), math.MaxFloat64, false},
	} {
		if got := value.IsWithinTolerance(c.a, c.b, 0.01); got != c.expected {
			t.Errorf("Near(%v, %v) = %v", c.a, c.b, got)
		}
	}
}

func TestMapMatchesBuiltinMap(t *testing.T) {
	texts := rapid.Map(rapid.SampledFrom([]string{"", "-", "\x00", "\x00\x00", "null", "nul", "nUl", "aaaa", "aaaaa", "1234567", "123x567", "12345678", "12345679", strings.Repeat("x", 200)}), value.OfString)
	longs := rapid.Map(rapid.Int64Range(-40, 40), value.OfLong)
	doubles := rapid.Map(rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 1, math.NaN(), -math.NaN()}), value.OfDouble)
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfN(rapid.SampledFrom([]*rapid.Generator[value.Value]{texts, longs, doubles}), 0, 3).Draw(t, "columns")
		var got value.Map[int]
		expected := map[string]int{}
		for step := range 200 {
			key := make(value.Row, len(columns))
			for i, column := range columns {
				key[i] = rapid.OneOf(column, column, column, rapid.Just(value.Value{})).Draw(t, "value")
			}
			expectedEntry, expectedFound := expected[key.String()]
			if entry, found := got.Get(key); entry != expectedEntry || found != expectedFound || got.Len() != len(expected) {
				t.Fatalf("%v: got %d, %v among %d; expected %d, %v among %d", key, entry, found, got.Len(), expectedEntry, expectedFound, len(expected))
			}
			if rapid.Bool().Draw(t, "delete") {
				got.Delete(key)
				delete(expected, key.String())
			} else {
				got.Set(key, step)
				expected[key.String()] = step
			}
		}
	})
}
