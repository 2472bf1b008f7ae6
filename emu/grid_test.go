package emu_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/gridemu/gridemu/emu"
)

// rotate moves each element down by seven places, three times, through local memory that must outlast the waits.
func rotate(it *emu.Item, a ints) {
	i, l := it.GlobalID(0), it.LocalID(0)
	held := emu.Local[int](it, "held", it.LocalSize(0))
	a.Out.Set(i, i)
	for range 3 {
		it.GridBarrier()
		held.Set(it.LocalSize(0)-1-l, a.Out.At((i+7)%a.N))
		it.GridBarrier()
		a.Out.Set(i, held.At(it.LocalSize(0)-1-l))
	}
}

func TestGridBarrierOrdersTheLaunch(t *testing.T) {
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		eachCoreCount(func() {
			for _, e.Seed = range []uint64{0, 3, emu.Reverse} {
				for _, n := range []int{3, 22, 1001} {
					a := zeros(n)
					mustRun(t, e, rotate, line(n, 4), a)
					for i, got := range a.Out.Data() {
						if got != (i+21)%n {
							t.Fatalf("with seed %d, element %d of %d is %d", e.Seed, i, n, got)
						}
					}
				}
			}
		})
	})
}

func TestGridBarrierFaults(t *testing.T) {
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		eachCoreCount(func() {
			mustFind(t, e, func(it *emu.Item, _ ints) {
				it.GridBarrier()
				if it.GroupID(0) != 5 {
					it.GridBarrier() // here
				}
			}, line(40, 4), zeros(1), emu.BarrierDivergence, "only 9 of the 10 work-groups", "work-group 5 returned")
			mustFind(t, e, func(it *emu.Item, _ ints) {
				if it.LocalID(0) == 0 {
					it.GridBarrier() // here
				}
			}, line(8, 4), zeros(1), emu.BarrierDivergence, "only 1 of the 4 work-items")
			mustFind(t, e, func(it *emu.Item, a ints) {
				a.Out.Set(it.GlobalID(0), 1) // here
				it.GridBarrier()
			}, line(8, 4), zeros(7), emu.OutOfBounds)
			mustFind(t, e, func(it *emu.Item, a ints) {
				i := it.GlobalID(0)
				a.Out.Set(i, 1)
				it.GridBarrier()
				a.Out.Set(i, a.Out.At(i^4)+1) // here
			}, line(8, 4), zeros(8), emu.Race, "work-group 1")
		})
		mustFind(t, e, func(it *emu.Item, _ ints) {
			it.GridBarrier() // here
		}, line(4225, 1), zeros(1), emu.Panic, "at most 4,224 work-groups")
	})
}

// A work-group that only polls must not be called endless while another is at work.
func TestGridBarrierLetsGroupsWaitOnHigherOnes(t *testing.T) {
	a := zeros(1)
	mustRun(t, emu.Reference{}, func(it *emu.Item, a ints) {
		for round := 0; emu.AtomicLoad(a.Out, 0) == 0; round++ {
			it.GridBarrier()
			if it.GroupID(0) == 1 {
				emu.AtomicStore(a.Out, 0, round/1000)
			}
			it.GridBarrier()
		}
	}, line(2, 1), a)
}

func TestGridBarrierCanBeCancelled(t *testing.T) {
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		progress := emu.Progress(func(done, _ int) {
			if done > 30 {
				cancel()
			}
		})
		_, err := emu.Launch(ctx, e, func(it *emu.Item, a ints) {
			for a.Out.At(0) == 0 {
				it.GridBarrier()
			}
		}, line(6400, 64), zeros(1), progress)
		if !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
}

func TestSyncCollectivesMeetByMask(t *testing.T) {
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		a := zeros(8)
		mustRun(t, e, func(it *emu.Item, a ints) {
			l := it.LaneID()
			if l < 1 {
				a.Out.Set(l, int(it.BallotSync(0xF, false)))
				a.Out.Set(4+l, emu.ShuffleXorSync(it, 0xF, 10, 1, 4))
			} else {
				a.Out.Set(l, int(it.BallotSync(0xF, true)))
				a.Out.Set(4+l, emu.ShuffleXorSync(it, 0xF, l, 1, 4))
			}
		}, line(4, 4), a)
		if got := a.Out.Data(); !slices.Equal(got, []int{14, 14, 14, 14, 1, 10, 3, 2}) {
			t.Error(got)
		}
		mustFind(t, e, func(it *emu.Item, _ ints) {
			if it.LaneID() < 1 {
				it.AnySync(0xF, true) // here
			} else {
				it.AllSync(0xF, true)
			}
		}, line(4, 4), a, emu.SubGroup, "only 1 of the 4 lanes")
		mustFind(t, e, func(it *emu.Item, _ ints) {
			if it.LaneID() < 1 {
				emu.ShuffleSync(it, 0xF, int8(1), 0, 4) // here
			} else {
				emu.ShuffleSync(it, 0xF, 1.5, 0, 4)
			}
		}, line(4, 4), a, emu.SubGroup, "only 1 of the 4 lanes")
	})
}
