package ckmath

import "math"

// Exp returns e^x, correctly rounded.
func Exp(x float32) float32 {
	if !(x > -104 && x < 89) {
		return beyondExp(x)
	}
	power, excess := exp2Parts(float64(x) * math.Log2E)
	if f, ok := settle(power+power*excess, doubt); ok {
		return f
	}
	return preciseExp(exactly(float64(x))).float32()
}

// Exp2 returns 2^x, correctly rounded.
func Exp2(x float32) float32 {
	if !(x > -150 && x < 128) {
		return beyondExp(x)
	}
	power, excess := exp2Parts(float64(x))
	if f, ok := settle(power+power*excess, doubt); ok {
		return f
	}
	return preciseExp(exactly(float64(x)).mul(double{ln2Hi, ln2Lo})).float32()
}

// Expm1 returns e^x - 1, within 0.501 ULP.
func Expm1(x float32) float32 {
	switch {
	case x == 0:
		return x
	case x <= -18:
		return -1
	case !(x < 89):
		return beyondExp(x)
	}
	if f, ok := settle(expm1(float64(x)), doubt); ok {
		return f
	}
	return preciseExp(exactly(float64(x))).add(exactly(-1)).float32()
}

// Tanh returns the hyperbolic tangent of x, correctly rounded.
func Tanh(x float32) float32 {
	twice := 2 * math.Abs(float64(x))
	switch {
	case twice >= 20:
		return withSignOf(1, x)
	case !(twice > 0x1p-12):
		return canonical(x)
	}
	e := expm1(twice)
	f, ok := settle(e/(e+2), doubt)
	if !ok {
		p := preciseExp(exactly(twice))
		f = p.add(exactly(-1)).div(p.add(exactly(1))).float32()
	}
	return withSignOf(f, x)
}

// beyondExp returns an exponential that underflows or overflows, or is NaN.
func beyondExp(x float32) float32 {
	switch {
	case x < 0:
		return 0
	case x > 0:
		return inf()
	}
	return nan()
}

// exp2Parts estimates 2^t as power*(1+excess), with power a power of two.
func exp2Parts(t float64) (power, excess float64) {
	k, n := nearest(t)
	r := t - k
	r2 := r * r
	r4 := r2 * r2
	low := (expC0 + expC1*r) + (expC2+expC3*r)*r2
	high := (expC4 + expC5*r) + (expC6+expC7*r)*r2 + (expC8+expC9*r)*r4
	return powerOfTwo(n), r * (low + high*r4)
}

func expm1(x float64) float64 {
	power, excess := exp2Parts(x * math.Log2E)
	return (power - 1) + power*excess
}

// preciseExp sums the Taylor series, after taking out a power of two.
func preciseExp(x double) double {
	k, n := nearest(float64(x.hi * math.Log2E))
	r := x.add(exactly(-k).mul(double{ln2Hi, ln2Lo}))
	e := exactly(1)
	for term := 22.0; term > 0; term-- {
		e = e.mul(r).div(exactly(term)).add(exactly(1))
	}
	return e.mul(exactly(powerOfTwo(n)))
}
