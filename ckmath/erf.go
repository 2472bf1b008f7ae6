package ckmath

import "math"

// Erf returns the error function of x, correctly rounded.
func Erf(x float32) float32 {
	if !(x > -4 && x < 4) {
		return canonical(min(max(x, -1), 1))
	}
	size := math.Abs(float64(x))
	piece := int32(size * 4)
	c := &erfPieces[piece&15]
	r := size - (float64(piece)+0.5)/4
	r2 := r * r
	high := ((c[9]*r+c[8])*r2+(c[7]*r+c[6]))*r2 + (c[5]*r + c[4])
	if f, ok := settle(float64(x)*((high*r2+(c[3]*r+c[2]))*r2+(c[1]*r+c[0])), doubt); ok {
		return f
	}
	return preciseErf(float64(x)).float32()
}

// preciseErf sums the Taylor series, which loses at most 22 bits to cancellation.
func preciseErf(x float64) double {
	minusSquare, s := exactly(-x*x), exactly(0)
	for term := 90.0; term >= 0; term-- {
		s = s.mul(minusSquare).div(exactly(term + 1)).add(exactly(1).div(exactly(2*term + 1)))
	}
	return s.mul(exactly(x)).mul(double{erfSlopeHi, erfSlopeLo})
}
