package hostc_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/examples/hostc"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
	"github.com/gridemu/gridemu/vendors"
)

var wholeSuite = flag.Bool("suite", false, "run the whole device suite")

func open(t *testing.T, options ...vendors.Option) emu.Executor {
	t.Helper()
	e, err := hostc.Open(options...)
	if errors.Is(err, vendors.ErrNoDevice) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

// The library has barriers, shuffles, atomics, halves, and hand-offs between work-groups.
func TestLibraryHasTheReferencesBits(t *testing.T) {
	e := open(t)
	for _, entry := range kernels.Library() {
		t.Run(entry.Name, func(t *testing.T) {
			job, err := entry.Example(entry.Small)
			if err != nil {
				t.Fatal(err)
			}
			result, err := conformance.Compare(t.Context(), job, []emu.Executor{e})
			if entry.Name == "conjugate_gradient" && errors.Is(err, emu.ErrUnsupported) {
				return // no driver takes one
			}
			if err != nil || !result.OK || result.Outcomes[0].Ran != "generated code" {
				t.Error(result, err)
			}
		})
	}
}

func TestSuite(t *testing.T) {
	if !*wholeSuite {
		t.Skip("it is slow: give -suite")
	}
	suite := conformance.Suite{Executor: open(t)}
	for _, name := range conformance.Cases() {
		if strings.HasPrefix(name, "ulp/") { // they measure a device's own functions
			continue
		}
		t.Run(name, func(t *testing.T) {
			result := suite.Run(t.Context(), name)
			if !result.OK {
				t.Error(result)
			}
		})
	}
}

type reverseArgs struct {
	In, Out emu.Buffer[int32]
}

// reverse turns each work-group's part of In back to front.
func reverse(it *emu.Item, a reverseArgs) {
	i, l := it.GlobalID(0), it.LocalID(0)
	s := emu.Local[int32](it, "s", 4)
	s.Set(l, a.In.At(i))
	it.Barrier()
	a.Out.Set(i, s.At(it.LocalSize(0)-1-l))
}

func counting(n int) reverseArgs {
	in := make([]int32, n)
	for i := range in {
		in[i] = int32(i)
	}
	return reverseArgs{In: emu.BufferOf(in), Out: emu.NewBuffer[int32](n)}
}

func inFours(n int) grid.NDRange {
	return grid.NDRange{Global: grid.Create1D(n), Local: grid.Create1D(4)}
}

func TestAShortLastGroupRunsAsAPiece(t *testing.T) {
	args := counting(6)
	report, err := emu.Launch(t.Context(), open(t), reverse, inFours(6), args)
	if err != nil || report.Executor != "hostc" || !slices.Equal(args.Out.Data(), []int32{3, 2, 1, 0, 5, 4}) {
		t.Error(report, args.Out.Data(), err)
	}
}

func TestABadIndexIsAFinding(t *testing.T) {
	report, err := emu.Launch(t.Context(), open(t), reverse, inFours(8), counting(7))
	if len(report.Findings) != 1 {
		t.Fatal(err)
	}
	f := report.Findings[0]
	if f.Kind != emu.OutOfBounds || f.Buffer != "In" || f.Index != 7 {
		t.Error(f)
	}
}

const twin = `
__kernel void reverse(__global const TYPE *in, __global int *out, __local int *s) {
    size_t i = get_global_id(0), l = get_local_id(0);
    s[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    STORE = s[get_local_size(0) - 1 - l];
}`

func TestTwinsAreChecked(t *testing.T) {
	for name, c := range map[string]struct{ typ, store, want string }{
		"right":      {"int", "out[i]", "pass"},
		"guards":     {"int", "out[i + 1]", "wrote 1 element past the end of Out"},
		"poison":     {"int", "if (i != 5) out[i]", "1 not written"},
		"signatures": {"float", "out[i]", "takes __global const float *in in its place"},
		"compiler":   {"int", "missing[i]", "reverse does not build"},
	} {
		t.Run(name, func(t *testing.T) {
			source := strings.NewReplacer("TYPE", c.typ, "STORE", c.store).Replace(twin)
			e := open(t, vendors.WithTwin(vendors.Twin{Source: source, Entry: "reverse"}))
			result, err := conformance.Run(t.Context(), e, reverse, inFours(8), counting(8))
			got := fmt.Sprint(result, err)
			passed := err == nil && result.OK
			if passed != (name == "right") || !strings.Contains(got, c.want) {
				t.Errorf("want %q in:\n%s", c.want, got)
			}
		})
	}
}
