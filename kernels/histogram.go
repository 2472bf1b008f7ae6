package kernels

import "github.com/gridemu/gridemu/emu"

// HistogramArgs are the arguments of [Histogram].
type HistogramArgs struct {
	In   emu.Buffer[uint8]
	Bins emu.Buffer[uint32] // 256 counts, zeroed by the host
	N    int
}

// Histogram counts the bytes of In. Each work-group counts in local memory
// first, where atomics are cheap, and then adds its counts to Bins.
// Launch it on N work-items rounded up to whole work-groups of 256.
func Histogram(it *emu.Item, a HistogramArgs) {
	s := emu.Local[uint32](it, "s", 256)
	i, l := it.GlobalID(0), it.LocalID(0)

	s.Set(l, 0) // local memory starts unwritten
	it.Barrier()
	if i < a.N {
		emu.AtomicAdd(s, int(a.In.At(i)), 1)
	}
	it.Barrier()
	if count := s.At(l); count != 0 {
		emu.AtomicAdd(a.Bins, l, count)
	}
}
