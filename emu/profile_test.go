package emu_test

import (
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/simd"
	"github.com/gridemu/gridemu/grid"
)

type costArgs struct{ In, Out emu.Buffer[int32] }

func costly(it *emu.Item, a costArgs) {
	i, l, s := it.GlobalID(0), it.LocalID(0), emu.Local[int32](it, "s", 128)
	s.Set(2*l, a.In.At(8*i))
	it.Barrier()
	x := emu.ShuffleXor(it, s.At(0), 1)
	if l%2 == 0 {
		emu.AtomicAdd(a.Out, l/32, x)
	}
}

// Two work-groups have a whole sub-group and a quarter of one.
func TestProfile(t *testing.T) {
	for _, e := range []emu.Executor{emu.Reference{}, emu.Reference{Native: true}, emu.Reference{Seed: 3}, simd.Executor{}} {
		args := costArgs{emu.BufferOf(make([]int32, 640)), emu.BufferOf(make([]int32, 2))}
		args.In.Set(0, 1)
		report, err := emu.Launch(t.Context(), e, costly, grid.NDRange{Global: grid.Create1D(80), Local: grid.Create1D(40)}, args, emu.Profiled())
		if err != nil || args.Out.At(0) != 16 {
			t.Fatal(err, args.Out.Data())
		}
		want := emu.Counts{
			GlobalReads:   emu.Traffic{Accesses: 80, Requests: 4, Sectors: 80, Needed: 10},
			GlobalAtomics: emu.Traffic{Accesses: 40, Requests: 4, Sectors: 4, Needed: 4, Conflicts: 36},
			LocalReads:    emu.Traffic{Accesses: 80, Requests: 4},
			LocalWrites:   emu.Traffic{Accesses: 80, Requests: 4, Conflicts: 2},
			Branches:      4, Divergent: 4, Barriers: 2, Collectives: 4,
		}
		advice := []string{"read In 8 elements apart, so a request touches 20 sectors where 2.5 would do", "10 lanes of a request update the same element", "disagree in 100%"}
		if report.Executor == "native" {
			want.Branches, want.Divergent, advice = 0, 0, advice[:2]
		}
		if report.Profile.Total != want {
			t.Errorf("%s: got %+v\nwant %+v", report.Executor, report.Profile.Total, want)
		}
		for _, sentence := range advice {
			if text := report.Profile.String(); !strings.Contains(text, sentence) || strings.Count(text, "\n\n") != len(advice) {
				t.Errorf("%s: no %q in\n%s", report.Executor, sentence, text)
			}
		}
	}
}
