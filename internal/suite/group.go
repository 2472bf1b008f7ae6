package suite

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
	"github.com/gridemu/gridemu/grid"
)

// position numbers the work-items of a launch, and counts those of the caller's group.
func position(it *emu.Item) (i, groupSize int) {
	groupSize = 1
	for d := 2; d >= 0; d-- {
		i, groupSize = i*it.GlobalSize(d)+it.GlobalID(d)-it.GlobalOffset(d), groupSize*it.LocalSize(d)
	}
	return i, groupSize
}

// IDs asks for each id and size, also on an axis that does not exist.
func IDs(it *emu.Item, k struct{ Global, Local, Group, GlobalSize, LocalSize, Groups, Offset, Lanes emu.Buffer[[4]int] }) {
	i, _ := position(it)
	each := func(f func(int) int) [4]int { return [4]int{f(0), f(1), f(2), f(i % 5)} }
	k.Global.Set(i, each(it.GlobalID))
	k.Local.Set(i, each(it.LocalID))
	k.Group.Set(i, each(it.GroupID))
	k.GlobalSize.Set(i, each(it.GlobalSize))
	k.LocalSize.Set(i, each(it.LocalSize))
	k.Groups.Set(i, each(it.NumGroups))
	k.Offset.Set(i, each(it.GlobalOffset))
	k.Lanes.Set(i, [4]int{it.LaneID(), it.SubGroupID(), it.SubGroupSize(), it.NumSubGroups()})
}

// Barriers waits in loops and branches that depend on the data, and swaps its buffers.
func Barriers(it *emu.Item, k struct{ A, Sum, Scan, Mixed emu.Buffer[uint32] }) {
	i, n := position(it)
	l, x := it.LocalIndex(), k.A.At(i)
	from, to := emu.Local[uint32](it, "from", n), emu.Local[uint32](it, "to", n)
	sum := emu.GroupReduce(it, from, x, ckmath.Plus)
	k.Sum.Set(i, sum)
	k.Scan.Set(i, emu.GroupScan(it, from, x, ckmath.Plus))
	from.Set(l, x)
	for round := range sum % 5 {
		it.Barrier()
		if (sum>>8+round)%3 == 0 {
			continue
		}
		to.Set(l, from.At((l+1)%n)*3+from.At(l))
		from, to = to, from
	}
	if sum&1024 == 0 {
		return
	}
	it.Barrier()
	k.Mixed.Set(i, from.At(n-1-l))
}

// HandOff passes a value through all the work-groups in turn.
func HandOff(it *emu.Item, k struct{ A, Values, Flags emu.Buffer[uint32] }) {
	if g := it.GroupID(1)*it.NumGroups(0) + it.GroupID(0); it.LocalIndex() == 0 {
		x := k.A.At(g)
		if g > 0 {
			for emu.AtomicLoad(k.Flags, g-1) == 0 {
			}
			it.Fence()
			x += 3 * k.Values.At(g-1)
		}
		k.Values.Set(g, x)
		it.Fence()
		emu.AtomicStore(k.Flags, g, 1)
	}
}

// record has padding, and scalars of most sizes.
type record struct {
	Flag  bool
	Wide  float64
	Half  fp16.Half
	Bytes [3]int8
	Inner struct {
		Count uint32
		Small int16
	}
	Last uint8
}

// Structs moves structs through every kind of memory.
func Structs(it *emu.Item, k struct {
	A    emu.Buffer[record]
	B    [5]record
	C    record
	Rows [2]emu.Buffer[record]
}) {
	i, l, staged := it.GlobalID(0), it.LocalID(0), emu.Local[record](it, "staged", 64)
	choices := [3]record{k.A.At(i), k.B[i%5], k.C}
	choices[i%3].Inner.Count++
	staged.Set(l, choices[i/3%3])
	it.Barrier()
	k.Rows[i%2].Slice(i-l, 64).Set(l, staged.At(63-l))
}

// OverlapArgs are views of one array.
type OverlapArgs struct{ Low, High, Same emu.Buffer[int16] }

// Overlap reads through one buffer what it wrote through another.
func Overlap(it *emu.Item, k OverlapArgs) {
	i := 2 * it.GlobalID(0)
	k.High.Set(i, k.Low.At(i+1)+int16(i))
	k.Same.Set(i, k.Low.At(i+1)*3)
}

func overlap() (*emu.Job, error) {
	data := make([]int16, 259)
	for i := range data {
		data[i] = int16(i * i)
	}
	return emu.NewJob(Overlap, grid.NDRange{Global: grid.Create1D(128), Local: grid.Create1D(32)},
		OverlapArgs{emu.BufferOf(data[1:]), emu.BufferOf(data[2:]), emu.BufferOf(data[1:])})
}
