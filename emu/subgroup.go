package emu

import (
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/native"
)

// Shuffle returns the v of the given lane, taken modulo the sub-group's width.
//
// It is a collective: every lane of the sub-group must reach the same call.
// Reading a lane that a short sub-group lacks is an error. Collectives do not
// order memory; [Item.SubGroupBarrier] does.
func Shuffle[T any](it *Item, v T, lane int) T { return native.Shuffle(&it.it, ir.Shuffle, v, lane) }

// ShuffleUp returns the v of the lane delta below, or the caller's own if that
// is outside the sub-group's width.
func ShuffleUp[T any](it *Item, v T, delta int) T {
	return native.Shuffle(&it.it, ir.ShuffleUp, v, delta)
}

// ShuffleDown returns the v of the lane delta above, or the caller's own if that
// is outside the sub-group's width.
func ShuffleDown[T any](it *Item, v T, delta int) T {
	return native.Shuffle(&it.it, ir.ShuffleDown, v, delta)
}

// ShuffleXor returns the v of lane LaneID()^mask, or the caller's own if that is
// outside the sub-group's width.
func ShuffleXor[T any](it *Item, v T, mask int) T {
	return native.Shuffle(&it.it, ir.ShuffleXor, v, mask)
}

// Ballot is a collective that returns each lane's p, lane 0 in bit 0.
func (it *Item) Ballot(p bool) uint64 { return native.Vote(&it.it, ir.Ballot, p) }

// All is a collective that reports whether p holds in every lane that exists.
func (it *Item) All(p bool) bool { return native.Vote(&it.it, ir.All, p) != 0 }

// Any is a collective that reports whether p holds in some lane.
func (it *Item) Any(p bool) bool { return native.Vote(&it.it, ir.Any, p) != 0 }
