package kernels

import "github.com/gridemu/gridemu/emu"

// BlurArgs are the arguments of [Blur].
type BlurArgs struct {
	In, Out emu.Buffer[uint8] // H rows of W
	W, H    int
}

// Blur averages the five by five pixels around each. Past an edge, the edge repeats.
// Launch it on at least W by H work-items, in work-groups of any size.
func Blur(it *emu.Item, a BlurArgs) {
	x, y := it.GlobalID(0), it.GlobalID(1)
	if x >= a.W || y >= a.H {
		return
	}
	var sum uint32
	for dy := -2; dy <= 2; dy++ {
		for dx := -2; dx <= 2; dx++ {
			sum += uint32(a.In.At(min(max(y+dy, 0), a.H-1)*a.W + min(max(x+dx, 0), a.W-1)))
		}
	}
	a.Out.Set(y*a.W+x, uint8((sum+12)/25))
}
