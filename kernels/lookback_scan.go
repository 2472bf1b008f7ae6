package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// LookBack is how work-groups pass on a running total, by the decoupled
// look-back of Merrill and Garland. Each buffer has an element for each work-group.
type LookBack struct {
	Status emu.Buffer[uint32] // zeroed by the host
	Own    emu.Buffer[uint32] // a work-group's own sum
	Total  emu.Buffer[uint32] // that and all before it
}

// The values of Status.
const (
	hasNothing = iota
	hasOwn
	hasTotal
)

// before publishes the work-group's sum, which its last work-item passes, and
// gives every work-item the total of the work-groups before.
func (b LookBack) before(it *emu.Item, sum uint32) uint32 {
	shared := emu.Local[uint32](it, "before", 1)
	if g := it.GroupID(0); it.LocalID(0) == it.LocalSize(0)-1 {
		b.Own.Set(g, sum)
		it.Fence() // the sum, then the flag
		emu.AtomicStore(b.Status, g, hasOwn)

		// Add the sums of lower work-groups, back to one that knows its total.
		var total uint32
		for other := g - 1; other >= 0; other-- {
			status := emu.AtomicLoad(b.Status, other)
			for status == hasNothing {
				status = emu.AtomicLoad(b.Status, other)
			}
			it.Fence() // the flag, then the sum
			if status == hasTotal {
				total += b.Total.At(other)
				break
			}
			total += b.Own.At(other)
		}

		b.Total.Set(g, total+sum)
		it.Fence()
		emu.AtomicStore(b.Status, g, hasTotal)
		shared.Set(0, total)
	}
	it.Barrier()
	return shared.At(0)
}

// LookBackScanArgs are the arguments of [LookBackScan].
type LookBackScanArgs struct {
	In, Out emu.Buffer[uint32]
	LookBack
	N int
}

// LookBackScan computes the inclusive prefix sums of all of In, in one launch.
// Launch it on N work-items rounded up to whole work-groups of [Group].
func LookBackScan(it *emu.Item, a LookBackScanArgs) {
	i := it.GlobalID(0)
	var v uint32
	if i < a.N {
		v = a.In.At(i)
	}
	v = emu.GroupScan(it, emu.Local[uint32](it, "s", Group), v, ckmath.Plus)
	v += a.before(it, v)
	if i < a.N {
		a.Out.Set(i, v)
	}
}
