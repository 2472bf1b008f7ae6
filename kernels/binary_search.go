package kernels

import "github.com/gridemu/gridemu/emu"

// BinarySearchArgs are the arguments of [BinarySearch].
type BinarySearchArgs struct {
	Sorted, Keys emu.Buffer[float32]
	Out          emu.Buffer[int32]
	Len, N       int // of Sorted, and of the others
}

// BinarySearch counts the elements of Sorted that are below each key.
// Launch it on at least N work-items, in work-groups of any size.
func BinarySearch(it *emu.Item, a BinarySearchArgs) {
	i := it.GlobalID(0)
	if i >= a.N {
		return
	}
	key, low, high := a.Keys.At(i), 0, a.Len
	for low < high {
		if middle := (low + high) / 2; a.Sorted.At(middle) < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	a.Out.Set(i, int32(low))
}
