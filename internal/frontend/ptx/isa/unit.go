package isa

import "math"

// The special-function unit evaluates a parabola in fixed point. The upper bits of a position pick its
// coefficients, and the rest are the offset. The unit takes subnormals as zeros, and gives none.

type row struct{ constant, linear, quadratic int32 }

// offsetBits is the most that an offset has.
const offsetBits = 17

// square returns about x*x / 2^19, as the unit does: it never forms the products of bits that are worth less than 2^18.
func square(x uint32) int64 {
	var sum uint32
	for place := uint32(2); place < offsetBits; place++ {
		sum += x >> (18 - place) * (x >> place & 1)
	}
	return int64(sum / 2)
}

// at evaluates the row at the low bits of a position. Its constant is shifted up.
func (r row) at(position, bits, shift uint32) int64 {
	offset := position & (1<<bits - 1)
	return int64(r.constant)<<shift + int64(r.linear)*int64(offset) + int64(r.quadratic)*square(offset<<(offsetBits-bits))
}

// parts is a float32 taken apart.
type parts struct {
	sign, fraction uint32
	exponent       int32
}

// The exponents of zeros and subnormals, and of infinities and NaNs.
const (
	tiny = -bias
	huge = bias + 1
)

func partsOf(x float32) parts {
	bits := math.Float32bits(x)
	return parts{bits & signBit, bits & fractionMask, int32(bits>>fractionBits&0xFF) - bias}
}

func (p parts) isNaN() bool { return p.exponent == huge && p.fraction != 0 }

// fixed returns the low 32 bits of the size, with so many bits after the point.
func (p parts) fixed(places int32) uint32 {
	significand, up := p.fraction|1<<fractionBits, p.exponent-fractionBits+places
	if up < 0 {
		return significand >> uint32(-up)
	}
	return significand << uint32(up)
}

// result returns total * 2^exponent, cut toward zero, with a sign. The total is not negative.
func result(sign uint32, total int64, exponent int32) float32 {
	const dropped = 52 - fractionBits
	size := math.Float64frombits(math.Float64bits(float64(total)) >> dropped << dropped)
	size *= powerOfTwo(exponent)
	if size < leastNormal {
		size = 0
	}
	return math.Float32frombits(sign | math.Float32bits(float32(size)))
}

// Reciprocal is rcp.approx.ftz.f32.
func Reciprocal(x float32) float32 {
	p := partsOf(x)
	switch {
	case p.isNaN():
		return math.Float32frombits(nan)
	case p.exponent == tiny:
		return math.Float32frombits(p.sign | infinity)
	}
	return result(p.sign, reciprocalRows[p.fraction>>16].at(p.fraction, 16, 13)+0x7E7, -39-p.exponent)
}

// rootPosition returns the exponent's low bit, and then the fraction.
func (p parts) rootPosition() uint32 { return uint32(p.exponent&1)<<fractionBits | p.fraction }

// Rsqrt is rsqrt.approx.ftz.f32.
func Rsqrt(x float32) float32 {
	p := partsOf(x)
	switch {
	case p.exponent == tiny:
		return math.Float32frombits(p.sign | infinity)
	case p.isNaN() || p.sign != 0:
		return math.Float32frombits(nan)
	case p.exponent == huge:
		return 0
	}
	position, total := p.rootPosition(), int64(1)<<40
	if position != 0 {
		total = rsqrtRows[position>>offsetBits].at(position, offsetBits, 14) + 0x3FFF
	}
	return result(0, total, -40-p.exponent>>1)
}

// Sqrt is sqrt.approx.ftz.f32.
func Sqrt(x float32) float32 {
	p := partsOf(x)
	switch {
	case p.exponent == tiny:
		return math.Float32frombits(p.sign)
	case p.isNaN() || p.sign != 0:
		return math.Float32frombits(nan)
	case p.exponent == huge:
		return x
	}
	position := p.rootPosition()
	return result(0, sqrtRows[position>>offsetBits].at(position, offsetBits, 14)+0x3FFF, p.exponent>>1-40)
}

// Exp2 is ex2.approx.ftz.f32.
func Exp2(x float32) float32 {
	p := partsOf(x)
	switch {
	case p.isNaN():
		return math.Float32frombits(nan)
	case x >= 128:
		return math.Float32frombits(infinity)
	case x <= -128:
		return 0
	}
	power := int32(p.fixed(fractionBits))
	if p.sign != 0 && power&fractionMask == 0 {
		power = -power
	} else if p.sign != 0 {
		power = ^power
	}
	position := uint32(power) & fractionMask
	return result(0, exp2Rows[position>>offsetBits].at(position, offsetBits, 13)+0x17E2, power>>fractionBits-38)
}

// Log2 is lg2.approx.ftz.f32.
func Log2(x float32) float32 {
	p := partsOf(x)
	switch {
	case p.exponent == tiny:
		return math.Float32frombits(signBit | infinity)
	case p.isNaN() || p.sign != 0:
		return math.Float32frombits(nan)
	case p.exponent == huge:
		return x
	case x == 1:
		return 0
	}
	const places = 36
	total := (log2Rows[p.fraction>>offsetBits].at(p.fraction, offsetBits, 12)+0x345)>>2 + int64(p.exponent)<<places
	if total < 0 {
		return result(signBit, ^total, -places)
	}
	return result(0, total, -places)
}

// Sin is sin.approx.f32.
func Sin(x float32) float32 { return sine(x, math.Float32bits(x)&signBit, 0) }

// Cos is cos.approx.f32.
func Cos(x float32) float32 { return sine(x, 0, 1) }

// sine returns that of the size of x and some quarters of a turn, with its sign flipped by another.
func sine(x float32, sign, quarters uint32) float32 {
	const turnsPerRadian = 0x1.45F306p-3
	if partsOf(x).exponent == huge {
		return math.Float32frombits(nan)
	}
	turns := partsOf(result(0, int64(partsOf(x).fraction|1<<fractionBits)*(turnsPerRadian*(1<<26)), partsOf(x).exponent-fractionBits-26))
	angle := turns.fixed(fractionBits+2) + quarters<<fractionBits
	quadrant := angle >> fractionBits
	if quadrant&1 == 1 {
		angle = ^angle
	}
	position := angle & fractionMask
	return result(sign^quadrant>>1<<31, sineRows[position>>offsetBits].at(position, offsetBits, 11), -37)
}

// tanhBinades has, for each exponent from -8, its first row and how many bits of the fraction pick among its rows.
var tanhBinades = [...]struct{ first, bits uint32 }{
	{0, 0}, {1, 0}, {2, 0}, {3, 1}, {5, 1}, {7, 2}, {11, 2}, {15, 2}, {19, 3}, {27, 4}, {43, 3},
}

// Tanh is tanh.approx.f32.
func Tanh(x float32) float32 {
	p := partsOf(x)
	switch {
	case p.isNaN():
		return math.Float32frombits(nan)
	case p.exponent < -8:
		return x
	case p.exponent >= 3:
		return result(p.sign, 1, 0)
	}
	binade := tanhBinades[p.exponent+8]
	position := p.fraction >> (fractionBits - offsetBits - binade.bits)
	return result(p.sign, tanhRows[binade.first+position>>offsetBits].at(position, offsetBits, 14), min(p.exponent+2, 0)-39)
}

// The forms for float64 see only the upper word of their operand, and give only that of their result.
const lowerWord = 1<<32 - 1

// Reciprocal64 is rcp.approx.ftz.f64.
func Reciprocal64(x float64) float64 {
	x = math.Float64frombits(math.Float64bits(x) &^ lowerWord)
	fraction, exponent := math.Frexp(x)
	return upperWord(x, 1/x, Reciprocal(float32(fraction)), -exponent)
}

// Rsqrt64 is rsqrt.approx.ftz.f64.
func Rsqrt64(x float64) float64 {
	x = math.Float64frombits(math.Float64bits(x) &^ lowerWord)
	fraction, exponent := math.Frexp(x)
	return upperWord(x, 1/math.Sqrt(x), Rsqrt(float32(fraction)*float32(1+exponent&1)), -(exponent >> 1))
}

// RefinedRsqrt64 is rsqrt.approx.f64, which ptxas makes of the unit's estimate and one step of refinement.
func RefinedRsqrt64(x float64) float64 {
	if x <= 0 || !isFinite(x) {
		return 1 / math.Sqrt(x)
	}
	scale := 1.0
	if x < leastNormal64 {
		x, scale = x*0x1p54, 0x1p27
	}
	y := Rsqrt64(x)
	residual := math.FMA(x, -(y * y), 1)
	return math.FMA(math.FMA(residual, 0.375, 0.5), y*residual, y) * scale
}

// upperWord returns that of an estimate times a power of two. Where the operand x is special, it is that of the exact result.
func upperWord(x, exact float64, estimate float32, exponent int) float64 {
	y := math.Ldexp(float64(estimate), exponent)
	switch {
	case math.Abs(x) < leastNormal64:
		return math.Copysign(math.Inf(1), x)
	case math.IsNaN(exact):
		return math.Float64frombits(nan << 32)
	case !isFinite(x) || math.Abs(y) < leastNormal64:
		return math.Copysign(0, x)
	}
	return math.Float64frombits(math.Float64bits(y) &^ lowerWord)
}
