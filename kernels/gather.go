package kernels

import "github.com/gridemu/gridemu/emu"

// GatherArgs are the arguments of [Gather].
type GatherArgs struct {
	In    emu.Buffer[float32]
	Index emu.Buffer[int32]
	Out   emu.Buffer[float32]
	N     int
}

// Gather looks up each of Index in In.
// Launch it on at least N work-items, in work-groups of any size.
func Gather(it *emu.Item, a GatherArgs) {
	if i := it.GlobalID(0); i < a.N {
		a.Out.Set(i, a.In.At(int(a.Index.At(i))))
	}
}
