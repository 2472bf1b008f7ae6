package kernels

import "github.com/gridemu/gridemu/emu"

// ReduceSumArgs are the arguments of [ReduceSum].
type ReduceSumArgs struct {
	In      emu.Buffer[float32]
	Partial emu.Buffer[float32] // one element for each work-group
	N       int
}

// ReduceSum leaves the sum of each work-group's part of In in Partial.
// Launch it on N work-items rounded up to whole work-groups of [Group].
func ReduceSum(it *emu.Item, a ReduceSumArgs) {
	s := emu.Local[float32](it, "s", Group)
	i, l := it.GlobalID(0), it.LocalID(0)

	// A work-item past the data cannot return, since the barriers need it.
	var v float32
	if i < a.N {
		v = a.In.At(i)
	}
	s.Set(l, v)
	it.Barrier()

	// Each round folds the upper half of what is left onto the lower half.
	for d := Group / 2; d > 0; d /= 2 {
		if l < d {
			s.Set(l, s.At(l)+s.At(l+d))
		}
		it.Barrier()
	}
	if l == 0 {
		a.Partial.Set(it.GroupID(0), s.At(0))
	}
}
