package javamath

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestComputePower(t *testing.T) {
	for _, c := range []struct{ x, y, expected float64 }{
		{8, 1.0 / 3, 2}, {27, 1.0 / 3, 3}, {10, -5, 1e-5}, {10, 308, 1e308}, {2, -1074, 5e-324}, {-2, -3, -0.125},
		{1, math.Inf(1), math.NaN()}, {1, math.NaN(), math.NaN()}, {math.NaN(), 0, 1}, {-8, 0.5, math.NaN()},
	} {
		if got := ComputePower(c.x, c.y); got != c.expected && (!math.IsNaN(got) || !math.IsNaN(c.expected)) {
			t.Errorf("%v to the power %v: expected %v, got %v", c.x, c.y, c.expected, got)
		}
	}
}

func TestIntegerPowersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		x, y := random.Float64()*20, random.Int64N(161)-80
		base, exponent := new(big.Rat).SetFloat64(x), big.NewInt(max(y, -y))
		exact := new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), exponent, nil), new(big.Int).Exp(base.Denom(), exponent, nil))
		if y < 0 {
			exact.Inv(exact)
		}
		if expected, _ := exact.Float64(); ComputePower(x, float64(y)) != expected {
			t.Errorf("%v to the power %d: expected %v, got %v", x, y, expected, ComputePower(x, float64(y)))
		}
	}
}
