package executors_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/vendors"
)

type reverseArgs struct {
	In, Out emu.Buffer[float32]
	N       int
	Add     float32
}

func reverse(it *emu.Item, a reverseArgs) {
	i, l, n := it.GlobalID(0), it.LocalID(0), it.LocalSize(0)
	s := emu.Local[float32](it, "s", n)
	s.Set(l, a.In.At(i))
	it.Barrier()
	if i < a.N {
		a.Out.Set(i, s.At(n-1-l)*3+a.Add)
	}
}

func runReverse(t *testing.T, e emu.Executor) ([]float32, *emu.Report, error) {
	in, out := make([]float32, 512), make([]float32, 512)
	for i := range in {
		in[i], out[i] = float32(i)/7, -1
	}
	report, err := emu.Launch(t.Context(), e, reverse, grid.NDRange{Global: grid.Create1D(512), Local: grid.Create1D(64)}, reverseArgs{emu.BufferOf(in), emu.BufferOf(out), 500, 0.1})
	return out, report, err
}

func TestTwins(t *testing.T) {
	want, _, _ := runReverse(t, emu.Reference{})
	forEachDriver(t, func(t *testing.T, text string) {
		options := vendors.WithOptions("-DFACTOR=3", "-Itestdata/include")
		good := []vendors.Twin{{File: "testdata/twins.cl", Entry: "reverse"}, {File: "testdata/twins.cl", Entry: "reverse", LocalBytes: []int{4096}}}
		if strings.HasPrefix(text, "cuda") {
			good = []vendors.Twin{
				{File: "testdata/twins.cu", Entry: "reverse<float, 1>"}, {File: "testdata/twins.cu", Entry: "reverse<float,1>", LocalBytes: []int{100 << 10}},
				{File: "testdata/program.cu", Entry: "reverse<float, 1>", LocalBytes: []int{256}},
			}
		}
		for _, twin := range good {
			got, report, err := runReverse(t, open(t, text, options, vendors.WithTwin(twin)))
			if err != nil || !slices.Equal(got, want) || len(report.Origin.Sources) < 2 {
				t.Errorf("%v: %v, from %v: %v", twin, got[:4], report.Origin, err)
			}
		}
		for entry, want := range map[string]string{
			"too_few": "too_few takes 3 arguments", "wrong_element": "In is a buffer of float32, but wrong_element takes",
			"wrong_scalar": "N is int, but wrong_scalar takes", "not_a_pointer": "Out is a buffer of float32, but",
			"narrow": "N is 500, which does not fit", "missing": "missing",
		} {
			if _, _, err := runReverse(t, open(t, text, options, vendors.WithTwin(vendors.Twin{File: good[0].File, Entry: entry}))); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", entry, err, want)
			}
		}
		// Without its options it does not build, and the log says where.
		if _, _, err := runReverse(t, open(t, text, vendors.WithTwin(good[0]))); err == nil || !strings.Contains(err.Error(), "scale.h") {
			t.Errorf("got %v", err)
		}
	})
}
