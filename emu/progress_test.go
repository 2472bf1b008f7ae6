package emu_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/exec/dispatch"
)

type histogramArgs struct {
	In   emu.Buffer[uint8]
	Bins emu.Buffer[int32]
}

func histogram(it *emu.Item, a histogramArgs) {
	for i := it.GlobalID(0); i < a.In.Len(); i += it.GlobalSize(0) {
		emu.AtomicAdd(a.Bins, int(a.In.At(i)), 1)
	}
}

// In these loops the counter and the number of atomics go up together, which a weak hash of the two cannot tell from standing still.
func TestLoopsThatEndAreNotEndless(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{20_000, 100_000, 1_000_000} {
		in := make([]uint8, n)
		for i := range in {
			in[i] = uint8(r.Uint32())
		}
		for _, items := range []int{1, 2, 3} {
			mustRun(t, emu.Reference{}, histogram, line(items, items), histogramArgs{emu.BufferOf(in), emu.BufferOf(make([]int32, 256))})
		}
	}
}

func search(it *emu.Item, a ints) {
	for i := it.GlobalID(0); i < a.N && emu.AtomicLoad(a.Out, 0) == 0; i += it.GlobalSize(0) {
		if i == -1 {
			emu.AtomicStore(a.Out, 0, 1)
		}
	}
}

func TestABoundedLoopThatPollsIsNoWait(t *testing.T) {
	eachEngine(t, func(t *testing.T, e emu.Reference) {
		for e.Seed = range uint64(2) {
			a := zeros(1)
			a.N = 64 * 900 // each work-item's polls are within the limit, and their sum is not
			mustRun(t, e, search, line(64, 64), a, emu.MaxSteps(1000))
		}
	})
	if testing.Short() {
		return
	}
	a := zeros(1)
	a.N = dispatch.LimitsFor(0, 1).Steps + 1000
	mustRun(t, emu.Reference{}, search, line(1, 1), a, emu.NoCheck())
}

func waitForNothing(_ *emu.Item, a ints) {
	for spins := 0; emu.AtomicLoad(a.Out, 0) == 0; spins++ {
	}
}

func TestOnlyAProofCallsALoopEndless(t *testing.T) {
	for seed := range uint64(2) {
		_, err := emu.Launch(t.Context(), emu.Reference{Seed: seed}, waitForNothing, line(512, 256), zeros(1))
		mustSay(t, err, "no-progress", "waits for a value that nothing writes")
	}
	a := zeros(1)
	a.N = 1 << 20
	_, err := emu.Launch(t.Context(), emu.Reference{}, search, line(4, 4), a, emu.MaxSteps(1000))
	mustSay(t, err, "no-progress", "may never end", "--max-steps")
	if err != nil && strings.Contains(err.Error(), "nothing writes") {
		t.Errorf("a limit is given as a proof: %v", err)
	}
}

// Each of these would take minutes to reach a limit.
func TestCountingLoopsAreNotWaitedFor(t *testing.T) {
	for name, kernel := range map[string]func(*emu.Item, ints){
		"upward": func(_ *emu.Item, a ints) {
			for i := 0; i >= 0; i++ {
				a.Out.Set(0, i)
			}
		},
		"the wrong way": func(it *emu.Item, a ints) {
			for i := it.GlobalID(0); i < a.N; i -= it.GlobalSize(0) {
			}
		},
		"unsigned": func(_ *emu.Item, a ints) {
			for i := uint32(a.N); int(i) >= 0; i-- {
			}
		},
		"over its bound": func(_ *emu.Item, a ints) {
			for i := int32(0); ; i += 2 {
				if i == int32(a.N) {
					return
				}
			}
		},
		"around another": func(_ *emu.Item, a ints) {
			for i := 2; i != a.N; i++ {
				for j := 0; j < 100 && a.Out.At(0) == 0; j++ {
				}
			}
		},
		"with a barrier": func(it *emu.Item, a ints) {
			for i := 2; i > a.N; i++ {
				it.Barrier()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := emu.Launch(t.Context(), emu.Reference{}, kernel, line(1, 1), zeros(1))
			mustSay(t, err, "no-progress", "over 2,147,483,648 iterations to go")
		})
	}
}

func TestCountingLoopsThatEndAreLeftToEnd(t *testing.T) {
	const long = 3 << 20
	mustRun(t, emu.Reference{}, func(it *emu.Item, a ints) {
		for i := 0; i >= 0; i++ {
			if a.Out.At(0)+i == long {
				break
			}
		}
		for i := int32(math.MaxInt32 - 2*long); i > 0; i++ {
		}
		for i, n := 0, 0; i >= n; i++ {
			n = i / (4 * long) * 5 * long
		}
		for i := uint32(8*long + 3); i != math.MaxUint32; i-- {
		}
		for i := 0; i != 3000; i += 3 {
			it.Barrier()
		}
	}, line(1, 1), zeros(1))
}
