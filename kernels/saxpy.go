package kernels

import "github.com/gridemu/gridemu/emu"

// SaxpyArgs are the arguments of [Saxpy].
type SaxpyArgs struct {
	X, Y emu.Buffer[float32]
	A    float32
	N    int
}

// Saxpy computes Y = A*X + Y, one element for each work-item.
// Launch it on at least N work-items, in work-groups of any size.
func Saxpy(it *emu.Item, a SaxpyArgs) {
	i := it.GlobalID(0)
	if i < a.N { // the launch may be rounded up past the data
		a.Y.Set(i, float32(a.A*a.X.At(i))+a.Y.At(i))
	}
}
