package kernels

import "github.com/gridemu/gridemu/emu"

// Stencil5Args are the arguments of [Stencil5].
type Stencil5Args struct {
	In, Out emu.Buffer[float32] // H rows of W
	W, H    int
}

// Stencil5 averages each element with its four neighbours, and copies the border.
// Launch it on at least W by H work-items, in work-groups of any size.
func Stencil5(it *emu.Item, a Stencil5Args) {
	x, y := it.GlobalID(0), it.GlobalID(1)
	if x >= a.W || y >= a.H {
		return // safe, because there is no barrier
	}

	i := y*a.W + x
	if x == 0 || y == 0 || x == a.W-1 || y == a.H-1 {
		a.Out.Set(i, a.In.At(i))
	} else {
		a.Out.Set(i, 0.2*(a.In.At(i)+a.In.At(i-1)+a.In.At(i+1)+a.In.At(i-a.W)+a.In.At(i+a.W)))
	}
}
