package javamath

import "math"

// doubleDouble is the unevaluated sum of two doubles, which has about 106 significant bits.
// Products are converted explicitly, so that the compiler does not fuse them with additions.
type doubleDouble struct{ high, low float64 }

// addExactly is Knuth's two-sum.
func addExactly(a, b float64) doubleDouble {
	sum := a + b
	roundedB := sum - a
	return doubleDouble{sum, (a - (sum - roundedB)) + (b - roundedB)}
}

func divideDoubles(a, b float64) doubleDouble {
	quotient := a / b
	return doubleDouble{quotient, math.FMA(-quotient, b, a) / b}
}

func (a doubleDouble) addTo(b doubleDouble) doubleDouble {
	sum := addExactly(a.high, b.high)
	return addExactly(sum.high, sum.low+(a.low+b.low))
}

func (a doubleDouble) multiplyBy(b doubleDouble) doubleDouble {
	product := float64(a.high * b.high)
	return addExactly(product, math.FMA(a.high, b.high, -product)+(float64(a.high*b.low)+float64(a.low*b.high)))
}

func (a doubleDouble) divideBy(b doubleDouble) doubleDouble {
	quotient := a.high / b.high
	return addExactly(quotient, a.addTo(b.multiplyBy(doubleDouble{high: -quotient})).high/b.high)
}
