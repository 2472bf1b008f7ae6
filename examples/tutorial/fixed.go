package tutorial

import "github.com/gridemu/gridemu/emu"

// Fixed is [Sum] with a barrier after each round.
func Fixed(it *emu.Item, a SumArgs) {
	l, n := it.LocalID(0), it.LocalSize(0)
	s := emu.Local[int32](it, "s", n)
	s.Set(l, a.In.At(it.GlobalID(0)))
	it.Barrier()
	for d := n / 2; d > 0; d /= 2 {
		if l < d {
			s.Set(l, s.At(l)+s.At(l+d))
		}
		it.Barrier()
	}
	if l == 0 {
		a.Partial.Set(it.GroupID(0), s.At(0))
	}
}
