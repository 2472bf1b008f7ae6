package suite

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// SubGroups tries each collective, also where only some sub-groups do.
func SubGroups(it *emu.Item, k struct {
	A, Sum   emu.Buffer[float32]
	B        emu.Buffer[int64]
	C        emu.Buffer[[2]int8]
	Shuffled emu.Buffer[[4]int64]
	Small    emu.Buffer[[2]int8]
	Votes    emu.Buffer[[3]bool]
	Ballot   emu.Buffer[uint64]
	Some     emu.Buffer[int64]
}) {
	i, n := position(it)
	b, by := k.B.At(i), int(k.C.At(i)[0])/3
	k.Sum.Set(i, emu.SubGroupReduce(it, k.A.At(i), ckmath.FMax)-emu.SubGroupScan(it, float32(by)/7, ckmath.Plus))
	k.Shuffled.Set(i, [4]int64{emu.Shuffle(it, b, by), emu.ShuffleUp(it, b, by), emu.ShuffleDown(it, b, by), emu.ShuffleXor(it, b, by)})
	k.Small.Set(i, emu.ShuffleXor(it, k.C.At(i), 1))
	k.Votes.Set(i, [3]bool{it.All(by != 5), it.Any(by == 5), emu.ShuffleDown(it, by > 0, 1)})
	k.Ballot.Set(i, it.Ballot(b < 0))

	staged, l := emu.Local[int64](it, "staged", n), it.LocalIndex()
	if it.SubGroupID()%3 == 1 {
		return
	}
	for range it.SubGroupID() % 4 {
		staged.Set(l, b)
		it.SubGroupBarrier()
		b += 5 * staged.At(l-it.LaneID())
		it.SubGroupBarrier()
		if it.Any(b%61 == 0) {
			break
		}
	}
	k.Some.Set(i, emu.ShuffleUp(it, b, 1))
}

// ShortSubGroups tries those that lack their last lanes.
func ShortSubGroups(it *emu.Item, k struct {
	A, Sum, Scan emu.Buffer[int32]
	Ballot       emu.Buffer[uint64]
	Votes        emu.Buffer[[2]bool]
}) {
	i, _ := position(it)
	a := k.A.At(i)
	k.Sum.Set(i, emu.SubGroupReduce(it, a, ckmath.Plus))
	k.Scan.Set(i, emu.SubGroupScan(it, a, ckmath.Plus))
	k.Ballot.Set(i, it.Ballot(a&1 == 0))
	k.Votes.Set(i, [2]bool{it.All(i >= 0), it.Any(i < 0)})
}

// Masks tries the collectives of some lanes, and shuffles within segments.
func Masks(it *emu.Item, k struct {
	A        emu.Buffer[uint32]
	Segments emu.Buffer[[4]uint32]
	Some     emu.Buffer[uint64]
}) {
	i, lane := it.GlobalID(0), it.LaneID()
	a, width := k.A.At(i), 1<<(it.GroupID(0)%6)
	k.Segments.Set(i, [4]uint32{
		emu.ShuffleSync(it, emu.AllLanes, a, int(a), width), emu.ShuffleUpSync(it, emu.AllLanes, a, int(a%5), width),
		emu.ShuffleDownSync(it, emu.AllLanes, a, int(a%5), width), emu.ShuffleXorSync(it, emu.AllLanes, a, int(a%32), width),
	})
	if odd := it.Ballot(a&1 == 1); a&1 == 1 {
		it.SubGroupBarrierSync(odd)
		if k.Some.Set(i, it.BallotSync(odd, a&2 == 0)); it.AllSync(odd, a&60 != 0) != it.AnySync(odd, a&60 == 4) {
			k.Some.Set(i, 1)
		}
	} else if lane < 16 {
		k.Some.Set(i, uint64(emu.ShuffleSync(it, ^odd&0xFFFF, a, lane, 32)))
	}
}
