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

// RoundOrFlush is [Round] for an instruction with .ftz. It gives a zero if, with no limit on the exponent,
// x would round to less than the least normal number.
func RoundOrFlush(x float64, precision, maxExponent int32, mode Mode) float64 {
	if math.Abs(Round(2*x, precision, maxExponent, mode)) < powerOfTwo(2-maxExponent) {
		return math.Copysign(0, x)
	}
	return Round(x, precision, maxExponent, mode)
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

// A float of 8 bits is known by the bits of its fraction: 3 for e4m3, which has no infinity, and 2 for e5m2.

const nan8 = 0x7F

// fields8 returns the bias of such a float, and the bits of the largest that is finite.
func fields8(fraction int32) (bias, largest int32) {
	if fraction == 3 {
		return 7, 0x7E
	}
	return 15, 0x7B
}

// ToFloat8 returns the nearest finite one.
func ToFloat8(x float32, fraction int32) uint8 {
	p := partsOf(x)
	if p.isNaN() {
		return nan8
	}
	bias, largest := fields8(fraction)
	exponent := max(p.exponent, 1-bias)
	units := math.RoundToEven(min(math.Abs(float64(x)), math.MaxFloat32) * powerOfTwo(fraction-exponent))
	return uint8(p.sign>>24) | uint8(min((exponent+bias-1)<<fraction+int32(units), largest))
}

// FromFloat8 is exact.
func FromFloat8(bits uint8, fraction int32) float32 {
	bias, largest := fields8(fraction)
	sign, size := uint32(bits>>7)<<31, int32(bits&0x7F)
	switch {
	case size == largest+1 && size != nan8:
		return math.Float32frombits(sign | infinity)
	case size > largest:
		return math.Float32frombits(nan)
	}
	exponent := max(size>>fraction, 1)
	return result(sign, int64(size-(exponent-1)<<fraction), exponent-bias-fraction)
}

// A tf32 is a float32 whose low bits are zeros.
const (
	tf32Dropped = 13
	tf32Unit    = 1 << tf32Dropped
)

// ToTF32 is cvt.tf32.f32 with .rn or .rz.
func ToTF32(x float32, mode Mode) uint32 {
	bits := math.Float32bits(x)
	switch {
	case partsOf(x).isNaN():
		bits = nan
	case mode == Nearest:
		bits += tf32Unit/2 - 1 + bits>>tf32Dropped&1
	}
	return bits &^ (tf32Unit - 1)
}

// ToTF32Away is cvt.rna.tf32.f32, with or without .satfinite. ptxas does it in integers, so a NaN may become a number.
func ToTF32Away(bits uint32, saturates bool) uint32 {
	if bits&infinity != infinity {
		bits += tf32Unit / 2
	}
	if saturates && bits&infinity == infinity {
		bits -= tf32Unit
	}
	return bits &^ (tf32Unit - 1)
}
