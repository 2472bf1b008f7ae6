package ckmath

// Composable Kernel's functors are functions here, to be called or passed as
// values: reduce(it, v, ckmath.Plus[float32]). Integers wrap, as Go's do.

// Scales returns a function that multiplies by s.
func Scales[T Number](s T) func(T) T { return func(a T) T { return Multiplies(s, a) } }

// Plus returns a + b.
func Plus[T Number](a, b T) T { return a + b }

// Minus returns a - b.
func Minus[T Number](a, b T) T { return a - b }

// Multiplies returns a * b, which is never fused with a later addition.
func Multiplies[T Number](a, b T) T { return T(a * b) } //nolint:unconvert // it rounds

// Maximize returns a if it is at least b, and otherwise b: the first wins a tie,
// and the second a NaN.
func Maximize[T Number](a, b T) T {
	if a >= b {
		return a
	}
	return b
}

// Minimize returns a if it is at most b, and otherwise b.
func Minimize[T Number](a, b T) T {
	if a <= b {
		return a
	}
	return b
}

// IntegerDivideCeiler is [IntegerDivideCeil], under the name of its functor.
func IntegerDivideCeiler[T Integer](a, b T) T { return IntegerDivideCeil(a, b) }

// Less returns a < b.
func Less[T Number](a, b T) bool { return a < b }

// Equal returns a == b.
func Equal[T Number](a, b T) bool { return a == b }
