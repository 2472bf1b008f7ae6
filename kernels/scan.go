package kernels

import "github.com/gridemu/gridemu/emu"

// ScanArgs are the arguments of [Scan].
type ScanArgs struct {
	In, Out emu.Buffer[float32]
	N       int
}

// Scan computes the inclusive prefix sums of each work-group's part of In, by
// the method of Hillis and Steele.
// Launch it on N work-items rounded up to whole work-groups of [Group].
func Scan(it *emu.Item, a ScanArgs) {
	s := emu.Local[float32](it, "s", Group)
	i, l := it.GlobalID(0), it.LocalID(0)

	var v float32
	if i < a.N {
		v = a.In.At(i)
	}
	s.Set(l, v)
	it.Barrier()

	// After the round for d, s[l] is the sum of the 2*d inputs that end at l.
	for d := 1; d < Group; d *= 2 {
		var left float32
		if l >= d {
			left = s.At(l - d)
		}
		it.Barrier() // all have read before any writes
		s.Set(l, s.At(l)+left)
		it.Barrier()
	}
	if i < a.N {
		a.Out.Set(i, s.At(l))
	}
}
