package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// CompactArgs are the arguments of [Compact].
type CompactArgs struct {
	In, Out emu.Buffer[float32]
	LookBack
	Above float32
	N     int
}

// Compact copies the elements of In that exceed Above to the front of Out, in
// order. The last element of Total is then their number.
// Launch it on N work-items rounded up to whole work-groups of [Group].
func Compact(it *emu.Item, a CompactArgs) {
	i := it.GlobalID(0)
	var kept uint32
	if i < a.N && a.In.At(i) > a.Above {
		kept = 1
	}
	count := emu.GroupScan(it, emu.Local[uint32](it, "s", Group), kept, ckmath.Plus)
	count += a.before(it, count)
	if kept == 1 {
		a.Out.Set(int(count-1), a.In.At(i))
	}
}
