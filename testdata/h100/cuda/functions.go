package functions

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

type Args struct{ In, Out emu.Buffer[float32] }

func Gelu(it *emu.Item, a Args) {
	i := it.GlobalID(0)
	x := 8*a.In.At(i) - 4
	a.Out.Set(i, 0.5*x*(1+ckmath.Tanh(0.7978846*(x+0.044715*x*x*x))))
}

func Softplus(it *emu.Item, a Args) {
	i := it.GlobalID(0)
	a.Out.Set(i, ckmath.Log(1+ckmath.Exp(20*a.In.At(i)-10)))
}

func Rotate(it *emu.Item, a Args) {
	i := it.GlobalID(0)
	x, angle := a.In.At(i), float32(i)*ckmath.Pow(10000, -float32(i%32)/32)
	a.Out.Set(i, x*ckmath.Cos(angle)-(1-x)*ckmath.Sin(angle))
}

func Total(it *emu.Item, a Args) { emu.AtomicAdd(a.Out, it.GlobalID(0)%4, a.In.At(it.GlobalID(0))) }
