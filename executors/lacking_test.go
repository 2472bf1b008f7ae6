package executors_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/vendors"
)

// rusticl is Mesa's driver. On llvmpipe it has neither float64 nor subnormal float32s.
const rusticl = "opencl:rusticl"

func init() {
	// With one thread no work-group waits long for another: see fault_loop in testdata/rusticl.cl.
	if err := errors.Join(os.Setenv("RUSTICL_ENABLE", "llvmpipe"), os.Setenv("LP_NUM_THREADS", "1")); err != nil {
		panic(err)
	}
}

func openRusticl(t *testing.T, options ...vendors.Option) emu.Executor {
	t.Helper()
	if testing.Short() {
		t.Skip("it is slow")
	}
	return open(t, rusticl, options...)
}

func lineOf(n int) grid.NDRange {
	return grid.NDRange{Global: grid.Create1D(n), Local: grid.Create1D(min(n, 64))}
}

type oneFloat struct{ X emu.Buffer[float32] }

// hasFault runs a kernel of testdata/rusticl.cl, and reports whether it is more than 16 ULPs off.
func hasFault(t *testing.T, entry string, x, want float32) bool {
	t.Helper()
	e := openRusticl(t, vendors.WithMath(vendors.Default), vendors.WithTwin(vendors.Twin{File: "testdata/rusticl.cl", Entry: entry}))
	data := []float32{x}
	standIn := func(_ *emu.Item, a oneFloat) { a.X.Set(0, a.X.At(0)) }
	if _, err := emu.Launch(t.Context(), e, standIn, lineOf(1), oneFloat{emu.BufferOf(data)}); err != nil {
		t.Fatal(err)
	}
	steps := int64(math.Float32bits(data[0])) - int64(math.Float32bits(want))
	return max(steps, -steps) > 16
}

func TestRusticlStillCutsLoopsShort(t *testing.T) {
	if !hasFault(t, "fault_loop", 0, 100000) {
		t.Error("the driver is mended, so LP_NUM_THREADS need not be set")
	}
}

// A case may fail only where a hand-written kernel shows the driver's fault, and then it must.
func TestSuiteOnRusticl(t *testing.T) {
	faults := map[string]bool{
		"ulp/tgamma": hasFault(t, "fault_tgamma", -127.5, 0),
		"ulp/erfc":   hasFault(t, "fault_erfc", 7.994919, float32(math.Erfc(float64(float32(7.994919))))),
	}
	refused := map[string]bool{}
	// To save time, each math after the first gets only the cases that it changes most.
	takes := map[vendors.Math]func(string) bool{
		vendors.Exact:   func(name string) bool { return !strings.HasPrefix(name, "ulp/") },
		vendors.Default: func(name string) bool { return strings.HasPrefix(name, "ulp/") || refused[name] },
		vendors.Fast:    func(name string) bool { return strings.HasPrefix(name, "ulp/") || strings.HasPrefix(name, "ckmath/") },
	}
	for _, m := range []vendors.Math{vendors.Exact, vendors.Default, vendors.Fast} {
		s := conformance.Suite{Executor: openRusticl(t, vendors.WithMath(m)), Math: m}
		s.Functions = openRusticl(t, append(conformance.FunctionOptions(), vendors.WithMath(m))...)
		for _, name := range conformance.Cases() {
			if !takes[m](name) {
				continue
			}
			t.Run(string(m)+"/"+name, func(t *testing.T) {
				r := s.Run(t.Context(), name)
				switch {
				case r.Status() == conformance.Skipped && mayRefuse(m, name, r.Outcomes[0].Error):
					refused[name] = true
				case faults[name] && r.Status() != conformance.Failed:
					t.Errorf("the suite missed the driver's fault: %v", r)
				case !faults[name] && !r.OK:
					t.Error(r)
				}
			})
		}
	}
}

// mayRefuse reports whether a case is refused for what the device lacks. Inexact math runs the whole library.
func mayRefuse(m vendors.Math, name, reason string) bool {
	if m == vendors.Exact && strings.Contains(reason, "--math default") {
		return true
	}
	if name == "library/conjugate_gradient" {
		return strings.Contains(reason, "grid barrier") // which no driver has
	}
	lacksType := strings.Contains(reason, "no float64") || strings.Contains(reason, "no 64-bit atomics")
	return lacksType && !strings.HasPrefix(name, "library/") && !strings.HasPrefix(name, "ckmath/")
}

func usesExp(_ *emu.Item, a oneFloat) { a.X.Set(0, ckmath.Exp(a.X.At(0))) }

func addsAtomically(_ *emu.Item, a oneFloat) { emu.AtomicAdd(a.X, 0, 1e-40) }

func third(x float32) float32 { return float32(float64(x) / 3) }

func usesFloat64(_ *emu.Item, a oneFloat) { a.X.Set(0, third(ckmath.Exp(a.X.At(0)))) }

func TestRefusalsSayWhatHelps(t *testing.T) {
	inexact := []string{"no subnormal float32", "lacking_test.go:", "--math default", "vendors.WithMath(vendors.Default)"}
	never := []string{"no float64", "lacking_test.go:", "compute in float32"}
	for i, c := range []struct {
		kernel func(*emu.Item, oneFloat)
		math   vendors.Math
		want   []string
	}{
		{usesExp, vendors.Exact, inexact},
		{addsAtomically, vendors.Exact, inexact},
		{usesFloat64, vendors.Exact, never},
		{usesFloat64, vendors.Default, never},
	} {
		_, err := emu.Launch(t.Context(), openRusticl(t, vendors.WithMath(c.math)), c.kernel, lineOf(1), oneFloat{emu.BufferOf([]float32{0})})
		if !errors.Is(err, emu.ErrUnsupported) || slices.ContainsFunc(c.want, func(s string) bool { return !strings.Contains(err.Error(), s) }) {
			t.Errorf("%d: got %v, want %q", i, err, c.want)
		}
	}
}

type sixteenArgs[T any] struct {
	A, B, C emu.Buffer[T]
	Out     emu.Buffer[[14]T]
}

func sixteen[T fp16.Float[T]](it *emu.Item, k sixteenArgs[T]) {
	i := it.GlobalID(0)
	a, b, c := k.A.At(i), k.B.At(i), k.C.At(i)
	k.Out.Set(i, [14]T{
		a.Add(b), a.Sub(b), a.Mul(b), a.Div(b), a.FMA(b, c), a.FMARelu(b, c), a.Sqrt(), a.Rcp(),
		a.Floor(), a.Rint(), a.Min(b), a.MaxNaN(b), fp16.From[T](a.Float32()), fp16.From[T](float32(a.Int32())),
	})
}

func sixteenArgsOf[T any](n int, fromBits func(uint16) T) sixteenArgs[T] {
	operand := func(step int) emu.Buffer[T] {
		values := make([]T, n)
		for i := range values {
			values[i] = fromBits(uint16(i * step))
		}
		return emu.BufferOf(values)
	}
	return sixteenArgs[T]{operand(1), operand(40503), operand(25033), emu.NewBuffer[[14]T](n)}
}

func TestHalvesAreExactWithoutFloat64(t *testing.T) {
	const n = 1 << 16
	conformance.Check(t, openRusticl(t), sixteen[fp16.Half], lineOf(n), sixteenArgsOf(n, fp16.FromBits), conformance.Launch(emu.Allow(emu.Overflow)))
}

func TestBFloat16RunsWithoutFloat64(t *testing.T) {
	const n = 1 << 12
	// From 2^-60 to 2^67, products lie on both sides of the size at which FMA changes its way.
	args := sixteenArgsOf(n, func(bits uint16) fp16.BFloat16 { return fp16.BFloat16FromBits(0x2180 + bits*5%0x3D00) })
	conformance.Check(t, openRusticl(t, vendors.WithMath(vendors.Default)), sixteen[fp16.BFloat16], lineOf(n), args, conformance.ULPs("Out", 1))
}

// The suite must fail a device that is wrong, under any math.
func TestInexactSuiteFailsWrongDevices(t *testing.T) {
	for _, m := range []vendors.Math{vendors.Default, vendors.Fast} {
		options := []vendors.Option{vendors.WithMath(m), vendors.WithTwin(wrongExp)}
		s := conformance.Suite{
			Executor:  skewed{openRusticl(t, vendors.WithMath(m))},
			Functions: openRusticl(t, options...),
			Math:      m,
		}
		for _, name := range []string{"ulp/exp", "ckmath/trigonometric", "library/gelu"} {
			if r := s.Run(t.Context(), name); r.Status() != conformance.Failed || r.Outcomes[0].Error != "" {
				t.Errorf("%s under %s math: %v", name, m, r)
			}
		}
	}
}

var wrongExp = vendors.Twin{Entry: "apply", Source: `
__kernel void apply(__global const float *a, __global const float *b, __global float *out, int function) {
    out[get_global_id(0)] = exp(a[get_global_id(0)]) * 1.0001f;
}`}

// skewed makes each float32 of a kernel's last buffer 1% too large.
type skewed struct{ emu.Executor }

func (s skewed) Run(ctx context.Context, job *emu.Job) (*emu.Report, error) {
	report, err := s.Executor.Run(ctx, job)
	var data []byte
	for i, p := range job.Kernel.Params {
		if p.IsBuffer {
			data = job.Args[i].Bytes()
		}
	}
	for word := range slices.Chunk(data, 4) {
		x := math.Float32frombits(binary.NativeEndian.Uint32(word))
		binary.NativeEndian.PutUint32(word, math.Float32bits(x*1.01))
	}
	return report, err
}

func infinity() float32 { return float32(math.Inf(1)) }

func usesSpecials(_ *emu.Item, a oneFloat) {
	x := a.X.At(0)
	fmt.Println(x, fp16.FromFloat32(x))
	a.X.Set(0, float32(math.NaN()))
	a.X.Set(1, float32(math.Inf(-1)))
	a.X.Set(2, infinity())
}

func TestSpecialsAndPrintsNeedNoFloat64(t *testing.T) {
	conformance.Check(t, openRusticl(t), usesSpecials, lineOf(1), oneFloat{emu.BufferOf([]float32{1.5, 0, 0})}, conformance.Launch(emu.Output(io.Discard)))
}
