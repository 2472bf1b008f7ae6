package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// GELUArgs are the arguments of [GELU].
type GELUArgs struct {
	In, Out emu.Buffer[float32]
	N       int
}

// GELU applies that activation, in its form with a hyperbolic tangent.
// Launch it on at least N work-items, in work-groups of any size.
func GELU(it *emu.Item, a GELUArgs) {
	if i := it.GlobalID(0); i < a.N {
		x := a.In.At(i)
		a.Out.Set(i, 0.5*x*(1+ckmath.Tanh(0.7978846*ckmath.FMA(0.044715*x*x, x, x))))
	}
}
