package kernels

import (
	"math"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// SoftmaxArgs are the arguments of [Softmax].
type SoftmaxArgs struct {
	In, Out    emu.Buffer[float32]
	Rows, Cols int
}

// Softmax turns each row of In into weights that sum to 1.
// Launch it on [Group] by Rows work-items, with one work-group for each row.
func Softmax(it *emu.Item, a SoftmaxArgs) {
	s := emu.Local[float32](it, "s", Group)
	in, out := a.In.Slice(it.GroupID(1)*a.Cols, a.Cols), a.Out.Slice(it.GroupID(1)*a.Cols, a.Cols)
	l := it.LocalID(0)

	// Taking the greatest from each keeps the exponentials finite.
	most := float32(math.Inf(-1))
	for c := l; c < a.Cols; c += Group {
		most = ckmath.FMax(most, in.At(c))
	}
	most = emu.GroupReduce(it, s, most, ckmath.FMax)

	var sum float32
	for c := l; c < a.Cols; c += Group {
		e := ckmath.Exp(in.At(c) - most)
		out.Set(c, e)
		sum += e
	}
	sum = emu.GroupReduce(it, s, sum, ckmath.Plus)

	for c := l; c < a.Cols; c += Group {
		out.Set(c, out.At(c)/sum)
	}
}
