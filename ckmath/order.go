package ckmath

// Max returns the greatest argument. Of two it returns the second unless the
// first is greater, so the second wins a tie or a NaN; more are folded from the
// right. Unlike Go's max, it gives NaN only if the last argument is NaN.
func Max[T Number](x T, more ...T) T {
	if len(more) == 0 {
		return x
	}
	best := more[len(more)-1]
	for i := len(more) - 2; i >= 0; i-- {
		if more[i] > best {
			best = more[i]
		}
	}
	if x > best {
		return x
	}
	return best
}

// Min returns the least argument, with the rules of [Max].
func Min[T Number](x T, more ...T) T {
	if len(more) == 0 {
		return x
	}
	best := more[len(more)-1]
	for i := len(more) - 2; i >= 0; i-- {
		if more[i] < best {
			best = more[i]
		}
	}
	if x < best {
		return x
	}
	return best
}

// Clamp returns Min(Max(x, lo), hi). So a NaN x gives lo, and lo > hi gives hi.
func Clamp[T Number](x, lo, hi T) T { return Min(Max(x, lo), hi) }
