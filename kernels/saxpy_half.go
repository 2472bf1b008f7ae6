package kernels

import (
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
)

// SaxpyHalfArgs are the arguments of [SaxpyHalf].
type SaxpyHalfArgs struct {
	X, Y emu.Buffer[fp16.Half]
	A    float32
	N    int
}

// SaxpyHalf is [Saxpy] on 16-bit storage: it computes in float32, and rounds to
// half only to store.
func SaxpyHalf(it *emu.Item, a SaxpyHalfArgs) {
	i := it.GlobalID(0)
	if i < a.N {
		x, y := a.X.At(i).Float32(), a.Y.At(i).Float32()
		a.Y.Set(i, fp16.FromFloat32(float32(a.A*x)+y))
	}
}
