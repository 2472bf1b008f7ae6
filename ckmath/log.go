package ckmath

import "math"

// Log returns the natural logarithm of x, correctly rounded.
func Log(x float32) float32 {
	if !(x > 0 && x <= math.MaxFloat32) {
		return beyondLog(x)
	}
	if f, ok := settle(log2(float64(x))*math.Ln2, doubt); ok {
		return f
	}
	return preciseLog(exactly(float64(x))).float32()
}

// Log2 returns the binary logarithm of x, correctly rounded.
func Log2(x float32) float32 {
	if !(x > 0 && x <= math.MaxFloat32) {
		return beyondLog(x)
	}
	if f, ok := settle(log2(float64(x)), doubt); ok {
		return f
	}
	return preciseLog(exactly(float64(x))).div(double{ln2Hi, ln2Lo}).float32()
}

// Log1p returns the natural logarithm of 1+x, within 0.501 ULP.
func Log1p(x float32) float32 {
	switch {
	case !(x > -1 && x <= math.MaxFloat32):
		return beyondLog(1 + x)
	case x > -0x1p-26 && x < 0x1p-26:
		return x
	}
	if f, ok := settle(log2(1+float64(x))*math.Ln2, doubt); ok {
		return f
	}
	return preciseLog(sum(1, float64(x))).float32()
}

// beyondLog returns the logarithm of an x that is not positive and finite.
func beyondLog(x float32) float32 {
	switch {
	case x == 0:
		return -inf()
	case x > 0:
		return x
	}
	return nan()
}

// log2 estimates the binary logarithm of a positive, normal x to within 2^-49.
func log2(x float64) float64 {
	const sqrtHalf = 0x3FE6A09E667F3BCD
	bits := math.Float64bits(x)
	exponent := (bits - sqrtHalf) &^ (1<<52 - 1)
	k, m := int64(exponent)>>52, math.Float64frombits(bits-exponent) // m is within a factor of sqrt(2) of 1
	s := (m - 1) / (m + 1)
	z := s * s
	z2 := z * z
	return float64(k) + s*((logC0+logC1*z)+(logC2+logC3*z)*z2+((logC4+logC5*z)+logC6*z2)*(z2*z2))
}

// preciseLog corrects an estimate y, by log x = y + log(x*e^-y).
func preciseLog(x double) double {
	y := float64(float32(log2(x.hi) * math.Ln2)) // has 24 bits, so |d| < 2^-17
	d := x.mul(preciseExp(exactly(-y))).add(exactly(-1))
	series := exactly(0)
	for term := 6.0; term > 0; term-- {
		series = exactly(1).div(exactly(term)).add(series.neg()).mul(d)
	}
	return series.add(exactly(y))
}
