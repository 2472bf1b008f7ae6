package ckmath

import (
	"math"
	"math/bits"
)

// Angles are measured here in half turns, and cos x is sin(x + 1/2).

// Sin returns the sine of x, correctly rounded.
func Sin(x float32) float32 {
	if !(math.Abs(float64(x)) > 0x1p-13) {
		return canonical(x)
	}
	if f, ok := settle(sine(x, 0), doubt); ok {
		return f
	}
	return canonical(preciseSine(x, 0).float32())
}

// Cos returns the cosine of x, correctly rounded.
func Cos(x float32) float32 {
	if f, ok := settle(sine(x, 0.5), doubt); ok {
		return f
	}
	return canonical(preciseSine(x, 0.5).float32())
}

// Tan returns the tangent of x, within 0.501 ULP.
func Tan(x float32) float32 {
	if !(math.Abs(float64(x)) > 0x1p-13) {
		return canonical(x)
	}
	if f, ok := settle(sine(x, 0)/sine(x, 0.5), doubt); ok {
		return f
	}
	return canonical(preciseSine(x, 0).div(preciseSine(x, 0.5)).float32())
}

// sine estimates sin(x + pi*shift), for a shift of 0 or 1/2.
func sine(x float32, shift float64) float64 {
	var t float64
	if w := float64(x); math.Abs(w) < 0x1p28 {
		k, n := nearest(w*(1/math.Pi) + shift)
		t = ((w*invPiHi - (k - shift)) + w*invPiMid) + w*invPiLo // the first two products are exact
		t = math.Float64frombits(math.Float64bits(t) ^ uint64(n)<<63)
	} else {
		t = reduce(x, shift).hi
	}
	z := t * t
	z2 := z * z
	return t * ((sinC0 + sinC1*z) + (sinC2+sinC3*z)*z2 + ((sinC4+sinC5*z)+(sinC6+sinC7*z)*z2)*(z2*z2))
}

// preciseSine sums the Taylor series.
func preciseSine(x float32, shift float64) double {
	r := reduce(x, shift).mul(double{piHi, piLo})
	minusSquare, s := r.mul(r).neg(), exactly(1)
	for term := 32.0; term > 0; term -= 2 {
		s = s.mul(minusSquare).div(exactly(term * (term + 1))).add(exactly(1))
	}
	return s.mul(r)
}

// reduce returns the t from -1/2 to 1/2 for which sin(pi*t) is sin(x + pi*shift).
// It multiplies x's significand by just the bits of 1/(2*pi) that give the
// fraction of a turn. |x| must be at least 2^-41.
func reduce(x float32, shift float64) double {
	b := math.Float32bits(x)
	exponent, significand := b>>23&0xFF, uint64(b&0x7FFFFF|0x800000)
	if exponent == 0xFF {
		return exactly(float64(nan()))
	}
	word, bit := (exponent-86)/64, (exponent-86)%64
	hi, lo := bits.Mul64(significand, turnBits[word+1]<<bit|turnBits[word+2]>>(64-bit))
	hi += significand * (turnBits[word]<<bit | turnBits[word+1]>>(64-bit))
	flip := x < 0
	if shift != 0 {
		hi, flip = hi+1<<62, false // the cosine is even
	}
	t := sum(float64(int64(hi<<1)>>11)*0x1p-53, float64(hi<<54>>11|lo>>21)*0x1p-106)
	if backHalf := (hi+1<<62)>>63 == 1; backHalf != flip {
		return t.neg()
	}
	return t
}
