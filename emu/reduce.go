package emu

// These are ordinary kernel code, so every executor keeps their order.

// SubGroupReduce is a collective that combines the lanes' values, and gives each
// the result. It combines neighbours, then neighbouring pairs, and so on:
// op(op(v0, v1), op(v2, v3)).
func SubGroupReduce[T any](it *Item, v T, op func(a, b T) T) T {
	lane, n := it.LaneID(), min(it.SubGroupSize(), groupSize(it)-it.LocalIndex()+it.LaneID())
	for d := 1; d < it.SubGroupSize(); d *= 2 {
		if right := Shuffle(it, v, min(lane+d, n-1)); lane&(2*d-1) == 0 && lane+d < n {
			v = op(v, right)
		}
	}
	return Shuffle(it, v, 0)
}

// SubGroupScan is a collective that combines the values of the lanes up to and
// including the caller's. For d = 1, 2, 4 and so on, each lane's value becomes
// op(that of the lane d below, its own).
func SubGroupScan[T any](it *Item, v T, op func(a, b T) T) T {
	for d := 1; d < it.SubGroupSize(); d *= 2 {
		if left := ShuffleUp(it, v, d); it.LaneID() >= d {
			v = op(left, v)
		}
	}
	return v
}

// GroupReduce is [SubGroupReduce] for the work-group, in the order of linear local
// ids. It has barriers. scratch is local memory with an element for each
// work-item, which is free for other use once it returns.
func GroupReduce[T any](it *Item, scratch Buffer[T], v T, op func(a, b T) T) T {
	l, n := it.LocalIndex(), groupSize(it)
	scratch.Set(l, v)
	it.Barrier()
	for d := 1; d < n; d *= 2 {
		if l&(2*d-1) == 0 && l+d < n {
			scratch.Set(l, op(scratch.At(l), scratch.At(l+d)))
		}
		it.Barrier()
	}
	v = scratch.At(0)
	it.Barrier()
	return v
}

// GroupScan is [SubGroupScan] for the work-group, with the barriers and the
// scratch memory of [GroupReduce].
func GroupScan[T any](it *Item, scratch Buffer[T], v T, op func(a, b T) T) T {
	l, n := it.LocalIndex(), groupSize(it)
	for d := 1; d < n; d *= 2 {
		scratch.Set(l, v)
		it.Barrier()
		if l >= d {
			v = op(scratch.At(l-d), v)
		}
		it.Barrier()
	}
	return v
}

func groupSize(it *Item) int { return it.LocalSize(0) * it.LocalSize(1) * it.LocalSize(2) }
