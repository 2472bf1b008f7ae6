package kernels

import "github.com/gridemu/gridemu/emu"

// PhiloxArgs are the arguments of [Philox].
type PhiloxArgs struct {
	Out emu.Buffer[uint32] // two for each work-item
	Key uint32
	N   int
}

// Philox makes random numbers, by the generator Philox2x32-10 of Salmon and others.
// Launch it on at least N work-items, in work-groups of any size.
func Philox(it *emu.Item, a PhiloxArgs) {
	i := it.GlobalID(0)
	if i >= a.N {
		return
	}
	x, y, key := uint32(i), uint32(0), a.Key
	for range 10 {
		product := uint64(x) * 0xD256D193
		x, y = uint32(product>>32)^key^y, uint32(product)
		key += 0x9E3779B9
	}
	a.Out.Set(2*i, x)
	a.Out.Set(2*i+1, y)
}
