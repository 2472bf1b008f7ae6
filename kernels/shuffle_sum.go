package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// ShuffleSum is [ReduceSum] with one barrier: each sub-group sums by shuffles,
// and work-item 0 adds those sums in order. So the rounding depends on the
// sub-group's width.
func ShuffleSum(it *emu.Item, a ReduceSumArgs) {
	sums := emu.Local[float32](it, "sums", Group)

	var v float32
	if i := it.GlobalID(0); i < a.N {
		v = a.In.At(i)
	}
	v = emu.SubGroupReduce(it, v, ckmath.Plus)
	if it.LaneID() == 0 {
		sums.Set(it.SubGroupID(), v)
	}
	it.Barrier()

	if it.LocalID(0) == 0 {
		for s := 1; s < it.NumSubGroups(); s++ {
			v += sums.At(s)
		}
		a.Partial.Set(it.GroupID(0), v)
	}
}
