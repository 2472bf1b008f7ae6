package executors_test

import (
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
)

type maskArgs struct{ Out emu.Buffer[uint32] }

func inBothArms(it *emu.Item, a maskArgs) {
	i := it.GlobalID(0)
	if it.LaneID() < 8 {
		a.Out.Set(i, uint32(it.BallotSync(emu.AllLanes, false)))
	} else {
		a.Out.Set(i, uint32(it.BallotSync(emu.AllLanes, true)))
	}
}

func inOtherIterations(it *emu.Item, a maskArgs) {
	i := it.GlobalID(0)
	for round := range 2 {
		if round == i%2 {
			a.Out.Set(i, emu.ShuffleXorSync(it, emu.AllLanes, uint32(i), 1, 32))
		}
	}
}

// Lanes that meet at different places get the reference's result, or an error that says why not.
func TestLanesThatMeetApart(t *testing.T) {
	forEach(t, func(t *testing.T, text string) {
		e := open(t, text)
		for _, kernel := range []func(*emu.Item, maskArgs){inBothArms, inOtherIterations} {
			r := grid.NDRange{Global: grid.Create1D(128), Local: grid.Create1D(64)}
			job, err := emu.NewJob(kernel, r, maskArgs{emu.BufferOf(make([]uint32, 128))})
			if err != nil {
				t.Fatal(err)
			}
			_, err = runGuarded(t.Context(), e, job, 0)
			mayRefuse := strings.HasPrefix(text, "opencl")
			if err != nil && (!mayRefuse || !strings.Contains(err.Error(), "meet at different places")) {
				t.Errorf("%s: %v", job.Kernel.Name, err)
			}
		}
	})
}
