package kernels

import "github.com/gridemu/gridemu/emu"

// CollatzArgs are the arguments of [Collatz].
type CollatzArgs struct {
	Steps emu.Buffer[int32]
	N     int
}

// Collatz counts the steps that each number from 1 to N takes to reach 1.
// Launch it on at least N work-items, in work-groups of any size.
func Collatz(it *emu.Item, a CollatzArgs) {
	i := it.GlobalID(0)
	if i >= a.N {
		return
	}
	var steps int32
	for x := uint64(i) + 1; x != 1; steps++ {
		if x%2 == 0 {
			x /= 2
		} else {
			x = 3*x + 1
		}
	}
	a.Steps.Set(i, steps)
}
