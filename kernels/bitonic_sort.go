package kernels

import "github.com/gridemu/gridemu/emu"

// BitonicSortArgs are the arguments of [BitonicSort].
type BitonicSortArgs struct {
	Keys emu.Buffer[uint32]
	N    int
}

// BitonicSort sorts each work-group's keys, by Batcher's network.
// Launch it on N work-items rounded up to whole work-groups of [Group].
func BitonicSort(it *emu.Item, a BitonicSortArgs) {
	s := emu.Local[uint32](it, "s", Group)
	i, l := it.GlobalID(0), it.LocalID(0)
	key := ^uint32(0) // those past the end stay there
	if i < a.N {
		key = a.Keys.At(i)
	}
	for run := 2; run <= Group; run *= 2 {
		for d := run / 2; d > 0; d /= 2 {
			s.Set(l, key)
			it.Barrier()
			if other := s.At(l ^ d); (l&run == 0) == (l&d == 0) {
				key = min(key, other)
			} else {
				key = max(key, other)
			}
			it.Barrier()
		}
	}
	if i < a.N {
		a.Keys.Set(i, key)
	}
}
