package isa

import (
	"math"

	"github.com/gridemu/gridemu/internal/base/odd"
)

// Mode is a way to round.
type Mode = int32

// The modes.
const (
	Nearest Mode = iota
	TowardZero
	Down
	Up
)

// isOutward reports whether a mode that is not Nearest rounds a number of some sign away from zero.
func isOutward(mode Mode, isNegative bool) bool {
	return mode == Down && isNegative || mode == Up && !isNegative
}

// Round rounds to a format that has so many bits of precision, and whose numbers are below 2^(maxExponent+1).
// x is exact, or rounded to odd.
func Round(x float64, precision, maxExponent int32, mode Mode) float64 {
	exponent := int32(math.Float64bits(x)>>52&0x7FF) - 1023
	if exponent > 1023 {
		return x
	}
	last := max(exponent, 1-maxExponent) - precision + 1
	units := math.Abs(x) * powerOfTwo(-last)
	outward := isOutward(mode, x < 0)
	switch {
	case mode == Nearest:
		units = math.RoundToEven(units)
	case outward:
		units = math.Ceil(units)
	default:
		units = math.Floor(units)
	}
	size := units * powerOfTwo(last)
	if largest := (2 - powerOfTwo(1-precision)) * powerOfTwo(maxExponent); size > largest {
		size = largest
		if mode == Nearest || outward {
			size = math.Inf(1)
		}
	}
	return math.Copysign(size, x)
}

// OddFMA returns a*b + c rounded to odd, where the product is exact.
// A sum that is exactly zero has the sign that a mode gives it.
func OddFMA(a, b, c float64, mode Mode) float64 {
	product := float64(a * b)
	sum := odd.Sum(product, c)
	if sum == 0 && mode == Down {
		return -(-product - c)
	}
	return sum
}

// Underflows reports whether an instruction with .ftz flushes a*b + c, when that rounds to the least normal number.
// It does if, with no limit on the exponent, the result would round to less.
func Underflows(a, b, c float32, mode Mode) bool {
	const headroom = 0x1p24
	exact := OddFMA(float64(a), float64(b), float64(c), mode)
	return math.Abs(Round(exact*headroom, 24, bias, mode)) < leastNormal*headroom
}

// FMA64 is fma.f64, in a mode that is not Nearest.
func FMA64(a, b, c float64, mode Mode) float64 {
	nearest := math.FMA(a, b, c)
	if !isFinite(a) || !isFinite(b) || !isFinite(c) {
		return nearest
	}
	excess := compareFMA(a, b, c, nearest)
	if nearest == 0 && excess == 0 && mode == Down {
		return -math.FMA(-a, b, -c)
	}
	return direct(nearest, excess, mode)
}

// Divide64 is div.f64, in a mode that is not Nearest.
func Divide64(a, b float64, mode Mode) float64 {
	nearest := a / b
	switch {
	case !isFinite(a) || !isFinite(b) || b == 0:
		return nearest
	case !isFinite(nearest):
		return direct(nearest, -nearest, mode)
	}
	return direct(nearest, compareFMA(nearest, b, 0, a)*math.Copysign(1, -b), mode)
}

// Sqrt64 is sqrt.f64, in a mode that is not Nearest.
func Sqrt64(a float64, mode Mode) float64 {
	nearest := math.Sqrt(a)
	if !isFinite(nearest) {
		return nearest
	}
	return direct(nearest, -compareFMA(nearest, nearest, 0, a), mode)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// direct rounds a result in a mode, given the nearest float64 and the sign of what that lacks.
func direct(nearest, excess float64, mode Mode) float64 {
	isNegative := math.Signbit(nearest)
	isFurtherOut := excess < 0 == isNegative
	bits := math.Float64bits(nearest)
	switch outward := isOutward(mode, isNegative); {
	case excess == 0:
	case outward && isFurtherOut:
		bits++
	case !outward && !isFurtherOut:
		bits--
	}
	return math.Float64frombits(bits)
}

// compareFMA returns a number with the sign of the exact a*b + c - near. Only near may be infinite.
// It is the float64 nearest to a*b + c, unless c is 0.
func compareFMA(a, b, c, near float64) float64 {
	if !isFinite(near) {
		return -near
	}
	if a == 0 || b == 0 {
		return c - near
	}
	// All is scaled so that the product is near 1. A term that is far from it counts only by its sign.
	a, aExponent := math.Frexp(a)
	b, bExponent := math.Frexp(b)
	c = scaled(c, aExponent+bExponent)
	near = scaled(near, aExponent+bExponent)
	high := float64(a * b)
	low := math.FMA(a, b, -high)

	// Each step keeps the sum exact, as parts whose bits do not overlap. The largest that is not 0 has its sign.
	sum, first := odd.TwoSum(c, low)
	third, second := odd.TwoSum(sum, high)
	sum, first = odd.TwoSum(-near, first)
	sum, second = odd.TwoSum(sum, second)
	sum, third = odd.TwoSum(sum, third)
	switch {
	case sum != 0:
		return sum
	case third != 0:
		return third
	case second != 0:
		return second
	}
	return first
}

func scaled(x float64, down int) float64 {
	const far = 300
	fraction, exponent := math.Frexp(x)
	return fraction * powerOfTwo(int32(min(max(exponent-down, -far), far)))
}
