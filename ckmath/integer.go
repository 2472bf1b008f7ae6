package ckmath

import "math/bits"

// IntegerDivideFloor returns x/y rounded down. It panics if y is 0 or the result overflows.
func IntegerDivideFloor[T Integer](x, y T) T {
	q := quotient(x, y)
	if q*y != x && (x < 0) != (y < 0) {
		q--
	}
	return q
}

// IntegerDivideCeil returns x/y rounded up. It panics if y is 0 or the result overflows.
func IntegerDivideCeil[T Integer](x, y T) T {
	q := quotient(x, y)
	if q*y != x && (x < 0) == (y < 0) {
		q++
	}
	return q
}

func quotient[T Integer](x, y T) T {
	if y == 0 {
		panic("ckmath: division by zero")
	}
	q := x / y
	if x < 0 && y < 0 && q < 0 {
		panic("ckmath: the quotient overflows its type")
	}
	return q
}

// IntegerLeastMultiple returns y times x/y rounded up: for a positive y, its least
// multiple that is at least x. It panics if y is 0 or the result overflows.
func IntegerLeastMultiple[T Integer](x, y T) T {
	if y == 0 {
		panic("ckmath: division by zero")
	}
	inward := x - x%y
	if inward == x || (x < 0) != (y < 0) {
		return inward
	}
	outward := inward + y
	if (outward < inward) != (y < 0) {
		panic("ckmath: the least multiple overflows its type")
	}
	return outward
}

// GCD returns the greatest common divisor, which is never negative, and is 0
// only if all the arguments are. It panics if the result overflows.
func GCD[T Integer](x, y T, more ...T) T {
	g := euclid(magnitude(x), magnitude(y))
	for _, z := range more {
		g = euclid(g, magnitude(z))
	}
	if !fits[T](g) {
		panic("ckmath: the greatest common divisor overflows its type")
	}
	return T(g)
}

// LCM returns the least common multiple, which is never negative, and is 0 if
// any argument is. It panics if the result overflows.
func LCM[T Integer](x, y T, more ...T) T {
	m, carries := multiple(magnitude(x), magnitude(y))
	for _, z := range more {
		if z == 0 {
			return 0
		}
		var carry uint64
		m, carry = multiple(m, magnitude(z))
		carries |= carry
	}
	if carries != 0 || !fits[T](m) {
		panic("ckmath: the least common multiple overflows its type")
	}
	return T(m)
}

// NextPowerOfTwo returns the least power of two that is at least x: 1 for any x
// up to 1. It panics if the result overflows.
func NextPowerOfTwo[T Integer](x T) T {
	if x <= 1 {
		return 1
	}
	p := T(1) << bits.Len64(uint64(x-1))
	if p <= 0 {
		panic("ckmath: the next power of two overflows its type")
	}
	return p
}

func euclid(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func multiple(a, b uint64) (low, high uint64) {
	high, low = bits.Mul64(a/max(1, euclid(a, b)), b)
	return low, high
}

func magnitude[T Integer](x T) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

func fits[T Integer](u uint64) bool { return T(u) >= 0 && uint64(T(u)) == u }
