package ckmath

import "math"

// Rsqrt returns 1/sqrt(x), correctly rounded.
func Rsqrt(x float32) float32 {
	y := 1 / math.Sqrt(float64(x))
	if f, ok := settle(y, doubt); ok {
		return f
	}
	return preciseRsqrt(x, y)
}

// preciseRsqrt takes one step of Newton's method from the estimate y.
func preciseRsqrt(x float32, y float64) float32 {
	excess := exactly(y).mul(exactly(y)).mul(exactly(float64(x))).add(exactly(-1))
	return canonical(sum(y, float64(-0.5*y*excess.hi)).float32())
}

// Pow returns x^y, within 0.501 ULP. Its special cases are those of C's pow.
func Pow(x, y float32) float32 {
	whole := y == Trunc(y)
	size := Abs(x)
	switch {
	case y == 0 || x == 1 || x == -1 && Abs(y) == inf():
		return 1
	case x != x || y != y || x < 0 && size != inf() && !whole:
		return nan()
	}
	f := powPositive(size, y)
	if half := y / 2; whole && half != Trunc(half) {
		return withSignOf(f, x)
	}
	return f
}

func powPositive(x, y float32) float32 {
	if x == 0 || x == inf() {
		return beyondExp((x - 1) * y)
	}
	t := float64(y) * log2(float64(x))
	if !(t > -151 && t < 129) {
		return beyondExp(float32(t))
	}
	power, excess := exp2Parts(t)
	if f, ok := settle(power+power*excess, 4*doubt); ok { // t magnifies the error of log2
		return f
	}
	p := preciseExp(preciseLog(exactly(float64(x))).mul(exactly(float64(y))))
	if math.Abs(p.lo) < 0x1p-75*p.hi {
		return float32(p.hi) // the power is exact, and may be a tie
	}
	return p.float32()
}
