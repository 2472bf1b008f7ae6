package simd_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/simd"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/kernels"
)

// The device suite, the random kernels and the faults are in package executors.

func both(t *testing.T, test func(t *testing.T, e simd.Executor)) {
	for _, set := range []string{"avx512", "avx2"} {
		t.Run(set, func(t *testing.T) {
			e := simd.Executor{AVX2: set == "avx2"}
			if e.InstructionSet() != set {
				t.Skip("this CPU has no", set)
			}
			test(t, e)
		})
	}
}

// same compares a job with the reference, and returns why it was handed over, if it was.
func same(t *testing.T, e simd.Executor, job *emu.Job) string {
	t.Helper()
	r, err := conformance.Compare(t.Context(), job, []emu.Executor{e})
	// A launch that is handed over is skipped only if its bits are right.
	if err != nil || r.Status() == conformance.Failed || r.Outcomes[0].Outputs == 0 {
		t.Errorf("%v %v", r, err)
		return ""
	}
	return r.Outcomes[0].Fallback
}

// TestLibraryAtManySizes also has launches long enough to be shared among cores, and to run at once.
func TestLibraryAtManySizes(t *testing.T) {
	both(t, func(t *testing.T, e simd.Executor) {
		var group sync.WaitGroup
		for _, entry := range kernels.Library() {
			group.Go(func() {
				for _, size := range []int{1, 17, entry.Small + 40, entry.Small * map[bool]int{true: 5, false: 70}[entry.Small < 500 || testing.Short()]} {
					job, _ := entry.Example(size)
					why := same(t, e, job)
					isHandedOver := entry.Name == "hash_insert" && size > 1           // many work-items use what their atomics find
					isHandedOver = isHandedOver || entry.Name == "conjugate_gradient" // it has grid barriers
					if (why != "") != isHandedOver {
						t.Error(entry.Name, size, why)
					}
				}
			})
		}
		group.Wait()
	})
}

type args struct {
	Ints   emu.Buffer[int32]
	Floats emu.Buffer[float32]
	N      int
}

func newJob(kernel func(*emu.Item, args), r grid.NDRange, n int) *emu.Job {
	items, _ := r.Global.TotalWorkItems()
	job, _ := emu.NewJob(kernel, r, args{emu.BufferOf(make([]int32, items+1)), emu.BufferOf(make([]float32, 64)), n}, emu.Output(io.Discard))
	return job
}

func position(it *emu.Item) int { return it.GlobalID(1)*it.GlobalSize(0) + it.GlobalID(0) }

func TestOrderOfAtomics(t *testing.T) {
	both(t, func(t *testing.T, e simd.Executor) {
		for name, c := range map[string]struct {
			kernel   func(*emu.Item, args)
			handOver string
		}{
			"tickets": {func(it *emu.Item, a args) {
				if i := position(it); i%3 != 0 {
					a.Ints.Set(1+int(emu.AtomicAdd(a.Ints, 0, 1)), int32(i))
				}
			}, ""},
			"a float from each group": {func(it *emu.Item, a args) {
				x := emu.GroupReduce(it, emu.Local[float32](it, "s", 256), 1/float32(position(it)+1), ckmath.Plus)
				if it.LocalIndex() == 0 {
					emu.AtomicAdd(a.Floats, 0, x)
					emu.AtomicAdd(a.Floats, 1, x*x)
				}
			}, ""},
			"extremes": {func(it *emu.Item, a args) {
				i := position(it)
				emu.AtomicMin(a.Ints, i%5, int32(i*i)%1009-500)
				emu.AtomicMax(a.Floats, i%7, ckmath.Sin(float32(i))-0.999)
			}, ""},
			"floats in a loop": {func(it *emu.Item, a args) {
				for n := range a.N {
					emu.AtomicAdd(a.Floats, 0, 1/float32(position(it)+n+1))
				}
			}, "cannot keep the order"},
			"a lock": {func(it *emu.Item, a args) {
				for emu.AtomicCAS(a.Ints, 0, 0, 1) != 0 {
				}
				it.Fence()
				a.Floats.Set(0, a.Floats.At(0)+1)
				it.Fence()
				emu.AtomicStore(a.Ints, 0, 0)
			}, "cannot keep the order"},
			"a print": {func(it *emu.Item, a args) {
				fmt.Println(a.N)
				a.Ints.Set(it.GlobalID(1)*it.GlobalSize(0)+it.GlobalID(0), 1)
			}, "it prints, at simd_test.go:"},
		} {
			for _, local := range []grid.WorkDimensions{grid.Create2D(8, 16), grid.Create2D(48, 3)} {
				r := grid.NDRange{Global: grid.Create2D(100, map[bool]int{true: 400, false: 4}[c.handOver == ""]), Local: local}
				if why := same(t, e, newJob(c.kernel, r, 3)); !strings.Contains(why, c.handOver) || (why == "") != (c.handOver == "") {
					t.Errorf("%s: %q", name, why)
				}
			}
		}
	})
}

func shifts(it *emu.Item, a args) { a.Ints.Set(it.GlobalID(0), int32((it.GlobalID(0)*a.N)>>7+a.N/3)) }

func TestAnArgumentThatKeepsChanging(t *testing.T) {
	both(t, func(t *testing.T, e simd.Executor) {
		for _, n := range []int{1, 2, 3, 4, 5, 6, 7, math.MaxInt32, -5, 1 << 50, 0} {
			same(t, e, newJob(shifts, grid.NDRange{Global: grid.Create1D(300)}, n))
		}
	})
}

func TestBugsAreTheReferences(t *testing.T) {
	both(t, func(t *testing.T, e simd.Executor) {
		for kind, kernel := range map[string]func(*emu.Item, args){
			"barrier-divergence": func(it *emu.Item, _ args) {
				if it.GlobalID(0) < 300 {
					it.Barrier()
				}
			},
			"out-of-bounds": func(it *emu.Item, a args) { // a second run on the same data would fail sooner
				i := it.GlobalID(0)
				a.Ints.Set(i, a.Ints.At(i)+int32(i))
				a.Ints.At(int(a.Ints.At(i)) + 100)
			},
			"no-progress": func(it *emu.Item, a args) {
				for it.GlobalID(0) == 70 && a.Ints.At(0) == 0 {
				}
			},
		} {
			job := newJob(kernel, grid.NDRange{Global: grid.Create1D(512)}, 0)
			job.NoCheck, job.MaxSteps = true, 1<<20
			if _, err := launch.IR(job.Kernel); err != nil {
				t.Fatal(err)
			}
			_, want := job.Clone().Run(t.Context(), emu.Reference{})
			if report, got := job.Run(t.Context(), e); got == nil || got.Error() != want.Error() || report.Findings[0].Kind != emu.Kind(kind) {
				t.Errorf("got %v\nwant %v", got, want)
			}
		}
	})
}

func long(it *emu.Item, a args) {
	x := float32(it.GlobalID(0))
	for range a.N {
		x = x*x + 0.1
	}
	a.Floats.Set(it.GlobalID(0), x)
}

// TestCodeReturnsToGo would hang if the collector could not stop the code.
func TestCodeReturnsToGo(t *testing.T) {
	both(t, func(t *testing.T, e simd.Executor) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			for range 20 {
				runtime.GC()
			}
			if maps, err := os.ReadFile("/proc/self/maps"); err == nil && strings.Contains(string(maps), "rwx") {
				t.Error("memory is writable and executable")
			}
			cancel()
		}()
		if _, err := newJob(long, grid.NDRange{Global: grid.Create1D(64)}, 1<<60).Run(ctx, e); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
}

var stride = flag.Uint("stride", 40009, "the step between the float32s that the functions are tried on")

type functionArgs struct {
	Out           emu.Buffer[float32]
	First, Stride uint32
	Function      int
}

func function(x float32, n int) float32 {
	switch n {
	case 0:
		return ckmath.Exp(x)
	case 1:
		return ckmath.Exp2(x)
	case 2:
		return ckmath.Expm1(x)
	case 3:
		return ckmath.Log(x)
	case 4:
		return ckmath.Log2(x)
	case 5:
		return ckmath.Log1p(x)
	case 6:
		return ckmath.Sin(x)
	case 7:
		return ckmath.Cos(x)
	case 8:
		return ckmath.Tan(x)
	case 9:
		return ckmath.Tanh(x)
	case 10:
		return ckmath.Erf(x)
	}
	return ckmath.Rsqrt(x)
}

func functions(it *emu.Item, a functionArgs) {
	i := it.GlobalID(0)
	a.Out.Set(i, function(math.Float32frombits(a.First+uint32(i)*a.Stride), a.Function))
}

func TestFunctions(t *testing.T) {
	for n := range 12 {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			t.Parallel()
			out, step := make([]float32, 1<<16), uint32(*stride)
			for first := 0; first < 1<<32; first += len(out) * int(step) {
				if _, err := emu.Launch(t.Context(), simd.Executor{}, functions, grid.NDRange{Global: grid.Create1D(len(out))}, functionArgs{emu.BufferOf(out), uint32(first), step, n}); err != nil {
					t.Fatal(err)
				}
				for i, got := range out {
					if x := math.Float32frombits(uint32(first) + uint32(i)*step); math.Float32bits(got) != math.Float32bits(function(x, n)) {
						t.Fatalf("for %v it gives %v, not %v", x, got, function(x, n))
					}
				}
			}
		})
	}
}

type rowArgs struct {
	In, Out emu.Buffer[int32]
	N       int
}

// TestRowsAndSpacedLoads has loads that are not gathers where they can help it, up to the very end of the buffer.
func TestRowsAndSpacedLoads(t *testing.T) {
	kernels := map[string]func(*emu.Item, rowArgs){
		"rows": func(it *emu.Item, a rowArgs) {
			var h int32
			for k := range a.N {
				h = h*31 + a.In.At(it.GlobalID(0)*a.N+k)
			}
			a.Out.Set(it.GlobalID(0), h)
		},
		"ragged rows that jump": func(it *emu.Item, a rowArgs) {
			var h int32
			for j := int(a.In.At(it.GlobalID(0))) % a.In.Len(); j < a.In.Len() && a.In.At(j)%40 != 0; j++ {
				if h = h*31 + a.In.At(j); h%23 == 0 {
					j += 3
				}
			}
			a.Out.Set(it.GlobalID(0), h)
		},
		"spaced": func(it *emu.Item, a rowArgs) {
			if i := it.GlobalID(0); i%50 != 49 {
				a.Out.Set(i, a.In.At(i*a.N+a.N-1)*3+a.In.At(a.In.Len()-1-i*a.N))
			}
		},
	}
	both(t, func(t *testing.T, e simd.Executor) {
		for name, kernel := range kernels {
			for _, n := range []int{1, 2, 3, 4, 7, 8, 9, 33, 100} {
				const items = 333
				in := make([]int32, items*n)
				for i := range in {
					in[i] = int32(uint32(i+1) * 2654435761 >> 9)
				}
				job, _ := emu.NewJob(kernel, grid.NDRange{Global: grid.Create1D(items)}, rowArgs{emu.BufferOf(in), emu.BufferOf(make([]int32, items)), n})
				if why := same(t, e, job); why != "" {
					t.Error(name, n, why)
				}
			}
		}
	})
}
