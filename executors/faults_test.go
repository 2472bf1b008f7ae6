package executors_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/executors"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/vendors"
)

type faultArgs struct {
	Data, Empty emu.Buffer[int32]
	By          int
}

var line = grid.NDRange{Global: grid.Create1D(128), Local: grid.Create1D(64)}

// TestFaults puts each kernel's buffer in the middle of an array, and sees that the rest is spared.
func TestFaults(t *testing.T) {
	faults := map[string]func(*emu.Item, faultArgs){
		"one past": func(it *emu.Item, a faultArgs) { a.Data.Set(it.GlobalID(0)+1, 1) },
		"far":      func(it *emu.Item, a faultArgs) { a.Data.Set(it.GlobalID(0)*a.By<<30, 1) },
		"negative": func(it *emu.Item, a faultArgs) { emu.AtomicAdd(a.Data, it.GlobalID(0)-a.By, 1) },
		"empty":    func(it *emu.Item, a faultArgs) { a.Empty.Set(0, int32(it.GlobalID(0))) },
		"slice":    func(it *emu.Item, a faultArgs) { a.Data.Slice(a.By<<40, 128).Set(it.GlobalID(0), 1) },
		"local":    func(it *emu.Item, a faultArgs) { emu.Local[int32](it, "s", 4).Set(it.GlobalID(0)*a.By*999, 1) },
		"search": func(_ *emu.Item, a faultArgs) {
			for i := 0; a.Data.At(i) == 0; i++ {
			}
		},
		"private": func(it *emu.Item, a faultArgs) {
			var p [4]int32
			p[it.GlobalID(0)*a.By*999] = 1
			a.Data.Set(it.GlobalID(0), p[a.By&3])
		},
		"division": func(it *emu.Item, a faultArgs) { a.Data.Set(it.GlobalID(0), int32(a.By/(it.GlobalID(0)-70))) },
		"shift":    func(it *emu.Item, a faultArgs) { a.Data.Set(it.GlobalID(0), 1<<(it.GlobalID(0)-a.By)) },
		"panic": func(it *emu.Item, a faultArgs) {
			if it.GlobalID(0) == 77 {
				panic(fmt.Sprint("by ", a.By))
			}
			it.Barrier()
		},
	}
	forEach(t, func(t *testing.T, text string) {
		e := open(t, text)
		for name, kernel := range faults {
			run := func(e emu.Executor) emu.Finding {
				data := make([]int32, 3*128)
				report, err := emu.Launch(t.Context(), e, kernel, line, faultArgs{Data: emu.BufferOf(data[128:256]), By: 3}, emu.NoCheck())
				if _, ok := errors.AsType[*emu.KernelError](err); !ok || slices.Max(data[:128])+slices.Max(data[256:]) != 0 {
					t.Fatalf("%s on %s: %v", name, report.Executor, err)
				}
				return report.Findings[0]
			}
			if got, want := run(e), run(emu.Reference{}); got.Kind != want.Kind || got.Buffer != want.Buffer || got.Sites[0].Line != want.Sites[0].Line ||
				name == "panic" && (!strings.HasSuffix(got.Message, "by 3") || got.Sites[0].Local != want.Sites[0].Local) {
				t.Errorf("%s: got %v\nwant %v", name, got, want)
			}
		}
	})
}

// A runtime may take all of a work-group down one work-item's path to a barrier, past the guard of the others.
func returnsEarly(it *emu.Item, a faultArgs) {
	if i := it.GlobalID(0); i < a.By {
		it.Barrier()
		a.Data.Set(i<<20, 1)
	}
}

func TestWorkItemsThatReturnAreExcused(t *testing.T) {
	forEach(t, func(t *testing.T, text string) {
		data := []int32{0}
		if _, err := emu.Launch(t.Context(), open(t, text), returnsEarly, line, faultArgs{Data: emu.BufferOf(data), By: 1}, emu.ExcuseReturned()); err != nil || data[0] != 1 {
			t.Error(data, err)
		}
	})
}

func prints(it *emu.Item, a faultArgs) {
	if i := it.GlobalID(0); i%50 == 0 {
		fmt.Printf("%d: %v %.1f %t\n", i, int8(-a.By), float32(i)/8, i > 0)
	}
}

func TestPrints(t *testing.T) {
	forEach(t, func(t *testing.T, text string) {
		var got strings.Builder
		_, err := emu.Launch(t.Context(), open(t, text), prints, line, faultArgs{By: 3}, emu.Output(&got))
		if want := "0: -3 0.0 false\n50: -3 6.2 true\n100: -3 12.5 true\n"; err != nil || got.String() != want {
			t.Error(got.String(), err)
		}
	})
}

func slow(_ *emu.Item, a faultArgs) {
	x := a.Data.At(0)
	for range a.By {
		x = x*x ^ x>>3 + 1
	}
	a.Data.Set(0, x|1)
}

func TestContext(t *testing.T) {
	forEach(t, func(t *testing.T, text string) {
		e, data, one := open(t, text), []int32{0}, grid.NDRange{Global: grid.Create1D(1)}
		if _, err := emu.Launch(t.Context(), e, slow, one, faultArgs{Data: emu.BufferOf([]int32{0}), By: 1}); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if _, err := emu.Launch(ctx, e, slow, one, faultArgs{Data: emu.BufferOf(data), By: 1 << 28}); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
		if _, _, err := runReverse(t, e); err != nil || data[0] != 0 {
			t.Error("after the abandoned launch:", data, err)
		}
	})
}

func TestDriversRefuseWhatTheyCannotRun(t *testing.T) {
	forEachDriver(t, func(t *testing.T, text string) {
		e, data := open(t, text), emu.BufferOf(make([]int32, 1))
		for want, launch := range map[string]struct {
			kernel func(*emu.Item, faultArgs)
			local  int
		}{
			"device's limit":       {prints, grid.MaxGroupSize},
			"local memory":         {func(it *emu.Item, _ faultArgs) { emu.Local[int32](it, "s", 15<<20).Set(0, 1) }, 1},
			"by what buffers hold": {func(it *emu.Item, a faultArgs) { emu.Local[int32](it, "s", int(a.Data.At(0))) }, 1},
			"cannot be translated": {func(*emu.Item, faultArgs) { t.Log("a closure") }, 1},
		} {
			size := grid.Create1D(launch.local)
			if _, err := emu.Launch(t.Context(), e, launch.kernel, grid.NDRange{Global: size, Local: size}, faultArgs{Data: data}); !errors.Is(err, emu.ErrUnsupported) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		// Go's own faults are still panics, though the driver's compiler has run.
		if _, _, err := runReverse(t, e); err != nil {
			t.Fatal(err)
		}
		defer func() {
			if recover() == nil {
				t.Error("no panic")
			}
		}()
		t.Log((*emu.Report)(nil).Executor)
	})
}

func TestOpen(t *testing.T) {
	for text, want := range map[string]string{
		"opengl": "did you mean opencl?", "gpu": "choose reference, native,", "reference:1": "takes nothing", "cuda:first": "number of a GPU", "cuda:99": "no device", "opencl:no such": "no device",
	} {
		if _, err := executors.Open(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	executors.Register(executors.Family{Name: "seeded", Open: func(text string, _ ...vendors.Option) (emu.Executor, error) {
		return emu.Reference{Seed: uint64(len(text))}, nil
	}})
	found, _ := executors.Find()
	if e, err := executors.Open("seeded:abc"); err != nil || e != (emu.Reference{Seed: 3}) || found[len(found)-1].Name != "seeded" {
		t.Error(e, err, found)
	}
}

// PoCL 7 would load the neighbour again after the second barrier.
func rotate(it *emu.Item, a reverseArgs) {
	l, s := it.LocalID(0), emu.Local[float32](it, "s", 64)
	s.Set(l, a.In.At(l))
	it.Barrier()
	neighbour := s.At(l ^ 1)
	it.Barrier()
	if l < a.N {
		s.Set(l, 0)
	}
	it.Barrier()
	a.Out.Set(l, neighbour+s.At(63-l))
}

func TestALoadStaysBeforeItsBarrier(t *testing.T) {
	forEach(t, func(t *testing.T, text string) {
		size := grid.Create1D(64)
		args := reverseArgs{In: emu.BufferOf(slices.Repeat([]float32{1, 2}, 32)), Out: emu.NewBuffer[float32](64), N: 60}
		conformance.Check(t, open(t, text), rotate, grid.NDRange{Global: size, Local: size}, args)
	})
}
