package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
)

// RMSNormArgs are the arguments of [RMSNorm].
type RMSNormArgs[T fp16.Float[T]] struct {
	In, Weight, Out emu.Buffer[T] // Weight has one row
	Eps             float32
	Rows, Cols      int
}

// RMSNorm divides each row of In by its root mean square, and scales it by
// Weight. It computes in float32.
// Launch it on [Group] by Rows work-items, with one work-group for each row.
func RMSNorm[T fp16.Float[T]](it *emu.Item, a RMSNormArgs[T]) {
	row, l := it.GroupID(1)*a.Cols, it.LocalID(0)

	var squares float32
	for c := l; c < a.Cols; c += Group {
		x := a.In.At(row + c).Float32()
		squares = ckmath.FMA(x, x, squares)
	}
	squares = emu.GroupReduce(it, emu.Local[float32](it, "s", Group), squares, ckmath.Plus)

	scale := 1 / ckmath.Sqrt(squares/float32(a.Cols)+a.Eps)
	for c := l; c < a.Cols; c += Group {
		a.Out.Set(row+c, fp16.From[T](a.In.At(row+c).Float32()*scale*a.Weight.At(c).Float32()))
	}
}
