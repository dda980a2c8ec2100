package aggregate

import (
	"math"
	"math/big"
	"math/bits"
)

// dyadic is the exact number digits × 2^exponent. Every finite float is one, and so are their sums and products.
type dyadic struct {
	digits   big.Int
	exponent int
}

func (d *dyadic) setInt(n int64) *dyadic {
	d.digits.SetInt64(n)
	d.exponent = 0
	return d
}

// setFloat requires a finite f.
func (d *dyadic) setFloat(f float64) *dyadic {
	fraction, exponent := math.Frexp(f)
	digits := int64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(uint64(digits))
	d.digits.SetInt64(digits >> zeros)
	d.exponent = exponent - 53 + zeros
	return d
}

func (d *dyadic) setProduct(a, b *dyadic) *dyadic {
	d.digits.Mul(&a.digits, &b.digits)
	d.exponent = a.exponent + b.exponent
	return d
}

func (d *dyadic) isZero() bool { return d.digits.Sign() == 0 }

// addTerm adds term, or subtracts it if sign is negative. It modifies term.
func (d *dyadic) addTerm(term *dyadic, sign int64) {
	switch {
	case term.isZero():
		return
	case d.isZero():
		d.exponent = term.exponent
	case term.exponent < d.exponent:
		d.digits.Lsh(&d.digits, uint(d.exponent-term.exponent))
		d.exponent = term.exponent
	default:
		term.digits.Lsh(&term.digits, uint(term.exponent-d.exponent))
	}
	if sign < 0 {
		d.digits.Sub(&d.digits, &term.digits)
	} else {
		d.digits.Add(&d.digits, &term.digits)
	}
	// Drop trailing zeros, which remain after a very small value is removed.
	if zeros := d.digits.TrailingZeroBits(); zeros >= 128 {
		d.digits.Rsh(&d.digits, zeros)
		d.exponent += int(zeros)
	}
}

// countSignificantBits counts the bits from the highest one to the lowest.
func (d *dyadic) countSignificantBits() int {
	return d.digits.BitLen() - int(d.digits.TrailingZeroBits())
}

// roundToFloat rounds to 53 bits in the form of math.Frexp, with an unbounded exponent.
func (d *dyadic) roundToFloat(scratch *big.Int) (fraction float64, exponent int) {
	dropped := max(d.digits.BitLen()-63, 0)
	top := scratch.Rsh(scratch.Abs(&d.digits), uint(dropped)).Int64()
	if int(d.digits.TrailingZeroBits()) < dropped {
		top |= 1 // sticky bit for the dropped bits
	}
	fraction, exponent = math.Frexp(float64(top * int64(d.digits.Sign())))
	return fraction, exponent + dropped + d.exponent
}
