// Package javamath implements the methods of java.lang.Math whose results differ from Go's.
package javamath

import "math"

// ComputePower implements Math.pow. It returns the double that is nearest to the exact result,
// where [math.Pow] can be several units in the last place away.
func ComputePower(x, y float64) float64 {
	if math.Abs(x) == 1 && (math.IsNaN(y) || math.IsInf(y, 0)) {
		return math.NaN()
	}
	if y == 2 {
		return x * x
	}
	estimate := math.Pow(x, y)
	if estimate == 0 || math.IsInf(estimate, 0) || math.IsNaN(estimate) || y == 0 || math.Abs(x) == 1 {
		return estimate
	}
	// Multiplication is exact for a result that lies halfway between two doubles.
	if size := math.Abs(estimate); y == math.Trunc(y) && 0 < y && y <= 64 && size > 0x1p-900 && size < 0x1p1000 {
		return raiseToInteger(x, int(y)).high
	}
	return math.Copysign(computeExponential(computeLogarithm(math.Abs(x)).multiplyBy(doubleDouble{high: y})), estimate)
}

func raiseToInteger(x float64, n int) doubleDouble {
	if n == 1 {
		return doubleDouble{high: x}
	}
	root := raiseToInteger(x, n/2)
	if n%2 == 0 {
		return root.multiplyBy(root)
	}
	return root.multiplyBy(root).multiplyBy(doubleDouble{high: x})
}

var ln2 = doubleDouble{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}

// computeLogarithm sums the series of 2 atanh((m-1) / (m+1)), where x is m times a power of 2.
func computeLogarithm(x float64) doubleDouble {
	const lastDenominator = 33
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = 2*mantissa, exponent-1
	}
	ratio := doubleDouble{high: mantissa - 1}.divideBy(addExactly(mantissa, 1))
	square, sum := ratio.multiplyBy(ratio), doubleDouble{}
	for denominator := float64(lastDenominator); denominator > 0; denominator -= 2 {
		sum = sum.multiplyBy(square).addTo(divideDoubles(2, denominator))
	}
	return sum.multiplyBy(ratio).addTo(ln2.multiplyBy(doubleDouble{high: float64(exponent)}))
}

// computeExponential sums the Taylor series after it has removed the multiples of ln 2 from x.
func computeExponential(x doubleDouble) float64 {
	const termCount = 18
	exponent := math.Round(x.high / math.Ln2)
	x = x.addTo(ln2.multiplyBy(doubleDouble{high: -exponent}))
	one := doubleDouble{high: 1}
	sum := one
	for n := float64(termCount); n > 0; n-- {
		sum = sum.multiplyBy(x.multiplyBy(divideDoubles(1, n))).addTo(one)
	}
	// A subnormal result is rounded by the scaling, and the remainder then corrects that rounding.
	scaled := math.Ldexp(sum.high, int(exponent))
	if scaled < 0x1p-1022 {
		scaled += math.Ldexp(sum.high-math.Ldexp(scaled, -int(exponent))+sum.low, int(exponent))
	}
	return scaled
}
