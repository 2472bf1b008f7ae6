package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// Digits is the number of values of a digit in [RadixPass].
const Digits = 4

// RadixPassArgs are the arguments of [RadixPass].
type RadixPassArgs struct {
	In, Out emu.Buffer[uint32]
	Starts  emu.Buffer[uint32] // from [RadixStarts]
	Shift   uint32
	N       int
}

// RadixPass sorts In by the two bits from Shift, and keeps the order of equals.
// Launch it on N work-items rounded up to whole work-groups of [Group].
func RadixPass(it *emu.Item, a RadixPassArgs) {
	i := it.GlobalID(0)
	var key, digit uint32
	var counts uint64 // 16 bits for each digit, so that one scan counts them all
	if i < a.N {
		key = a.In.At(i)
		digit = key >> a.Shift % Digits
		counts = 1 << (16 * digit)
	}
	counts = emu.GroupScan(it, emu.Local[uint64](it, "s", Group), counts, ckmath.Plus)
	if i < a.N {
		start := a.Starts.At(int(digit)*it.NumGroups(0) + it.GroupID(0))
		a.Out.Set(int(start)+int(uint16(counts>>(16*digit)))-1, key)
	}
}

// RadixStarts returns, for each digit and then each work-group, where in the
// output its keys begin.
func RadixStarts(keys []uint32, shift uint32) []uint32 {
	groups := ckmath.IntegerDivideCeil(len(keys), Group)
	starts := make([]uint32, Digits*groups)
	for i, key := range keys {
		starts[int(key>>shift%Digits)*groups+i/Group]++
	}
	var total uint32
	for i, count := range starts {
		starts[i], total = total, total+count
	}
	return starts
}
