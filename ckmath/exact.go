// Package ckmath has the arithmetic that kernels call.
package ckmath

import "math"

// FMA returns a*b + c, rounded once.
func FMA(a, b, c float32) float32 {
	p := float64(float64(a) * float64(b)) // exact
	s := p + float64(c)
	if math.Float64bits(s)<<36 != 0 {
		return float32(s)
	}
	return roundSum(p, c, s)
}

func roundSum(p float64, c float32, s float64) float32 {
	t := s - p
	e := (p - (s - t)) + (float64(c) - t)
	u := math.Float64bits(s)
	if u&1 == 0 && (e > 0 || e < 0) {
		if (e > 0) == (s > 0) {
			u++
		} else {
			u--
		}
	}
	return float32(math.Float64frombits(u))
}

// Sqrt returns the square root of x, correctly rounded.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
