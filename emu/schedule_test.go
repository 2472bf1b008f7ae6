package emu_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gridemu/gridemu/emu"
)

type orderArgs struct {
	Next, Tickets emu.Buffer[int32]
	Sum           emu.Buffer[float32]
}

func term(i int) float32 { return 1 / float32(i%1000+1) }

func takeTickets(it *emu.Item, a orderArgs) {
	i := it.GlobalID(0)
	for range it.GroupID(0) % 7 * 20 { // so that work-groups take different times
		a.Tickets.Set(i, 0)
	}
	a.Tickets.Set(i, emu.AtomicAdd(a.Next, 0, 1))
	emu.AtomicAdd(a.Sum, 0, term(i))
}

func tickets(t *testing.T, e emu.Reference, n int) ([]int32, float32) {
	t.Helper()
	a := orderArgs{emu.BufferOf([]int32{0}), emu.NewBuffer[int32](n), emu.BufferOf([]float32{0})}
	mustRun(t, e, takeTickets, line(n, 16), a)
	return a.Tickets.Data(), a.Sum.At(0)
}

func TestAtomicsRunInOrderOnAnyCores(t *testing.T) {
	const n = 20000
	order, sum := make([]int32, n), float32(0)
	for i := range order {
		order[i], sum = int32(i), sum+term(i)
	}
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		eachCoreCount(func() {
			if got, total := tickets(t, e, n); !slices.Equal(got, order) || total != sum {
				t.Errorf("the sum is %v, want %v; tickets in order: %v", total, sum, slices.IsSorted(got))
			}
		})
	})
}

func TestSeedsGiveOtherRepeatableSchedules(t *testing.T) {
	seen := map[string]uint64{}
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		for e.Seed = 1; e.Seed <= 3; e.Seed++ {
			eachCoreCount(func() {
				got, sum := tickets(t, e, 400)
				if seed, ok := seen[fmt.Sprint(got, sum)]; ok && seed != e.Seed {
					t.Errorf("seeds %d and %d give one schedule", seed, e.Seed)
				}
				seen[fmt.Sprint(got, sum)] = e.Seed
				if slices.Max(got[:16])-slices.Min(got[:16]) == 15 {
					t.Errorf("seed %d does not interleave work-groups: %v", e.Seed, got[:16])
				}
				if slices.Sort(got); len(slices.Compact(got)) != 400 {
					t.Errorf("seed %d gives a ticket twice", e.Seed)
				}
			})
		}
	})
	if len(seen) != 3 {
		t.Errorf("three seeds give %d schedules", len(seen))
	}
}

func TestWorkItemsTakeTurns(t *testing.T) {
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		a := zeros(14)
		mustRun(t, e, func(it *emu.Item, a ints) {
			l := it.LocalID(0)
			a.Out.Set(1+emu.AtomicAdd(a.Out, 0, 1), 10+l)
			if l == 0 {
				emu.AtomicLoad(a.Out, 13) // leaves memory unchanged, so the others go first
			}
			a.Out.Set(1+emu.AtomicAdd(a.Out, 0, 1), 20+l)
			it.Barrier()
			a.Out.Set(1+emu.AtomicAdd(a.Out, 0, 1), 30+l)
		}, line(3, 3), a)
		if got, want := a.Out.Data()[1:10], []int{10, 11, 21, 12, 22, 20, 30, 31, 32}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

type chainArgs struct{ Ready, Carry emu.Buffer[int32] }

// chain passes a running count from each work-group to the next, and within a
// work-group from the last work-item to the first.
func chain(it *emu.Item, a chainArgs) {
	g, n := it.GroupID(0), it.LocalSize(0)
	place := g*n + n - 1 - it.LocalID(0)
	count := int32(1)
	if place > 0 {
		for emu.AtomicLoad(a.Ready, place-1) == 0 {
		}
		it.Fence()
		count += a.Carry.At(place - 1)
	}
	a.Carry.Set(place, count)
	it.Fence()
	emu.AtomicStore(a.Ready, place, 1)
}

func TestWaitingOnOtherWorkItemsEnds(t *testing.T) {
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		for e.Seed = range uint64(3) {
			eachCoreCount(func() {
				a := chainArgs{emu.BufferOf(make([]int32, 160)), emu.NewBuffer[int32](160)}
				mustRun(t, e, chain, line(160, 8), a, emu.MaxSteps(1000))
				if got := a.Carry.At(159); got != 160 {
					t.Errorf("seed %d counts %d", e.Seed, got)
				}
			})
		}
	})
}

func TestFindingsAreTheSameOnAnyCores(t *testing.T) {
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		for _, global := range []int{9000, 1 << 40} {
			texts := map[string]bool{}
			eachCoreCount(func() {
				_, err := emu.Launch(t.Context(), e, func(it *emu.Item, a ints) {
					if it.GlobalID(0)%1000 == 999 {
						panic("unlucky")
					}
					a.Out.Set(it.GlobalID(0), 1)
				}, line(global, 64), zeros(5000))
				mustSay(t, err, "work-item 999 of work-group 15: unlucky", "Out[5000]")
				texts[err.Error()] = true
			})
			if len(texts) != 1 {
				t.Errorf("the findings vary: %v", texts)
			}
		}
	})
}

func TestNoAllocationPerWorkItem(t *testing.T) {
	kernel := func(it *emu.Item, a ints) {
		s, l := emu.Local[int](it, "s", 64), it.LocalID(0)
		s.Set(l, emu.ShuffleXor(it, l, 1))
		it.Barrier()
		emu.AtomicMax(a.Out, 0, s.At(63-l))
	}
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		allocations := func(groups int) float64 {
			return testing.AllocsPerRun(3, func() { mustRun(t, e, kernel, line(64*groups, 64), zeros(1), emu.NoCheck()) })
		}
		if few, many := allocations(4), allocations(1000); many > few+100 {
			t.Errorf("4 work-groups take %v allocations, and 1,000 take %v", few, many)
		}
	})
}
