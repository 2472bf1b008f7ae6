package emu

import (
	"github.com/gridemu/gridemu/internal/exec/native"
	"github.com/gridemu/gridemu/internal/ir"
)

// Shuffle returns the v of the given lane, taken modulo the sub-group's width.
//
// It is a collective: every lane of the sub-group must reach the same call.
// A lane that a short sub-group lacks gives an undefined value. Collectives do not
// order memory; [Item.SubGroupBarrier] does.
func Shuffle[T any](it *Item, v T, lane int) T {
	return native.Shuffle(&it.it, ir.Shuffle, native.Together, v, lane, it.SubGroupSize())
}

// ShuffleUp returns the v of the lane delta below, or the caller's own if that
// is outside the sub-group's width.
func ShuffleUp[T any](it *Item, v T, delta int) T {
	return native.Shuffle(&it.it, ir.ShuffleUp, native.Together, v, delta, it.SubGroupSize())
}

// ShuffleDown returns the v of the lane delta above, or the caller's own if that
// is outside the sub-group's width.
func ShuffleDown[T any](it *Item, v T, delta int) T {
	return native.Shuffle(&it.it, ir.ShuffleDown, native.Together, v, delta, it.SubGroupSize())
}

// ShuffleXor returns the v of lane LaneID()^mask, or the caller's own if that is
// outside the sub-group's width.
func ShuffleXor[T any](it *Item, v T, mask int) T {
	return native.Shuffle(&it.it, ir.ShuffleXor, native.Together, v, mask, it.SubGroupSize())
}

// Ballot is a collective that returns each lane's p, lane 0 in bit 0.
func (it *Item) Ballot(p bool) uint64 { return native.Vote(&it.it, ir.Ballot, native.Together, p) }

// All is a collective that reports whether p holds in every lane that exists.
func (it *Item) All(p bool) bool { return native.Vote(&it.it, ir.All, native.Together, p) != 0 }

// Any is a collective that reports whether p holds in some lane.
func (it *Item) Any(p bool) bool { return native.Vote(&it.it, ir.Any, native.Together, p) != 0 }

// AllLanes is the mask of every lane that exists.
const AllLanes = ^uint64(0)

// ShuffleSync is [Shuffle] among the lanes in mask, as CUDA's __shfl_sync. Each
// of them must call it, at any place, with the same mask and type, and may read only from them.
// Each run of width lanes, a power of two, acts as a sub-group of its own.
func ShuffleSync[T any](it *Item, mask uint64, v T, lane, width int) T {
	return native.Shuffle(&it.it, ir.Shuffle, native.Among(mask), v, lane, width)
}

// ShuffleUpSync is [ShuffleUp] with the mask and width of [ShuffleSync].
func ShuffleUpSync[T any](it *Item, mask uint64, v T, delta, width int) T {
	return native.Shuffle(&it.it, ir.ShuffleUp, native.Among(mask), v, delta, width)
}

// ShuffleDownSync is [ShuffleDown] with the mask and width of [ShuffleSync].
func ShuffleDownSync[T any](it *Item, mask uint64, v T, delta, width int) T {
	return native.Shuffle(&it.it, ir.ShuffleDown, native.Among(mask), v, delta, width)
}

// ShuffleXorSync is [ShuffleXor] with the mask and width of [ShuffleSync]. As in
// CUDA, it can read from an earlier run of lanes, but not from a later one.
func ShuffleXorSync[T any](it *Item, mask uint64, v T, flip, width int) T {
	return native.Shuffle(&it.it, ir.ShuffleXor, native.Among(mask), v, flip, width)
}

// BallotSync is [Item.Ballot] among the lanes in mask. The others count as false.
func (it *Item) BallotSync(mask uint64, p bool) uint64 {
	return native.Vote(&it.it, ir.Ballot, native.Among(mask), p)
}

// AllSync is [Item.All] among the lanes in mask.
func (it *Item) AllSync(mask uint64, p bool) bool {
	return native.Vote(&it.it, ir.All, native.Among(mask), p) != 0
}

// AnySync is [Item.Any] among the lanes in mask.
func (it *Item) AnySync(mask uint64, p bool) bool {
	return native.Vote(&it.it, ir.Any, native.Among(mask), p) != 0
}

// SubGroupBarrierSync is [Item.SubGroupBarrier] among the lanes in mask.
func (it *Item) SubGroupBarrierSync(mask uint64) {
	native.Vote(&it.it, ir.SubGroupBarrier, native.Among(mask), false)
}
