package ckmath_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridemu/gridemu/ckmath"
)

var stride = flag.Uint64("stride", 4099, "test every nth float32; 1 for all")

// functions pairs each function with package math's, and a range for benchmarks.
var functions = []struct {
	name   string
	ours   func(float32) float32
	wide   func(float64) float64
	lo, hi float64
}{
	{"Sqrt", ckmath.Sqrt, math.Sqrt, 0, 1000},
	{"Rsqrt", ckmath.Rsqrt, func(x float64) float64 { return 1 / math.Sqrt(x) }, 0, 1000},
	{"Exp", ckmath.Exp, math.Exp, -80, 80},
	{"Exp2", ckmath.Exp2, math.Exp2, -120, 120},
	{"Log", ckmath.Log, math.Log, 0, 1000},
	{"Log2", ckmath.Log2, func(x float64) float64 { return math.Log(x) * math.Log2E }, 0, 1000},
	{"Sin", ckmath.Sin, math.Sin, -100, 100},
	{"Cos", ckmath.Cos, math.Cos, -100, 100},
	{"Tanh", ckmath.Tanh, math.Tanh, -10, 10},
	{"Erf", ckmath.Erf, math.Erf, -4, 4},
	{"Expm1", ckmath.Expm1, math.Expm1, -20, 80},
	{"Log1p", ckmath.Log1p, math.Log1p, -1, 1000},
	{"Tan", ckmath.Tan, math.Tan, -100, 100},
}

// within reports whether got is within 0.501 ULP of want, with the right
// infinity, zero and NaN.
func within(got float32, want float64) bool {
	if want != want {
		return math.Float32bits(got) == 0x7FFFFFFF
	}
	if math.Float32bits(got) == math.Float32bits(float32(want)) {
		return true
	}
	ulp := math.Ldexp(1, max(math.Ilogb(want)-23, -149))
	return want != 0 && math.Abs(float64(got)-want) <= 0.501*ulp
}

var specials = func() (list []float32) {
	for _, x := range []float64{0, 1e-45, 1e-38, 0.25, 0.5, 1, 1.5, 2, 3, 1 << 23, 1<<23 + 1, 1 << 24, math.MaxFloat32, math.Inf(1), math.NaN()} {
		list = append(list, float32(x), float32(-x))
	}
	return list
}()

func TestErrorBounds(t *testing.T) {
	for _, f := range functions {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			check := func(x float32) {
				if got, want := f.ours(x), f.wide(float64(x)); !within(got, want) {
					t.Fatalf("%s(%x) = %x, want %x", f.name, x, got, want)
				}
			}
			for _, x := range specials {
				check(x)
			}
			for bits := uint64(0); bits < 1<<32; bits += *stride {
				check(math.Float32frombits(uint32(bits)))
			}
		})
	}
}

func TestPow(t *testing.T) {
	check := func(x, y float32) {
		// math.Pow squares repeatedly, so for a large y it is not accurate enough.
		want := math.Pow(float64(x), float64(y))
		if size := math.Exp(float64(y) * math.Log(math.Abs(float64(x)))); size == size && want == want {
			want = math.Copysign(size, want)
		}
		if got := ckmath.Pow(x, y); !within(got, want) {
			t.Fatalf("Pow(%x, %x) = %x, want %x", x, y, got, want)
		}
	}
	for _, x := range specials {
		for _, y := range specials {
			check(x, y)
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 1 << 30 / max(*stride, 16) {
		// An exponent that takes x anywhere in the range of float32, and a little past it.
		x := math.Float32frombits(r.Uint32() >> 1)
		if r.IntN(2) == 0 {
			x = 1 + float32(r.NormFloat64()*math.Ldexp(1, -r.IntN(24)))
		}
		y := float32((r.Float64()*290 - 155) / math.Log2(math.Abs(float64(x))))
		check(x, y)
		check(-x, ckmath.Rint(y))
	}
	for x := float32(1); x < 20000; x++ { // half of these squares are ties
		if got := ckmath.Pow(x, 2); got != x*x {
			t.Fatalf("Pow(%v, 2) = %v, want %v", x, got, x*x)
		}
	}
}

func TestFloat64(t *testing.T) {
	const nan = 0x7FFFFFFFFFFFFFFF
	if got := ckmath.FMA64(1+0x1p-30, 1-0x1p-30, -1); got != -0x1p-60 {
		t.Errorf("FMA64 = %x", got)
	}
	if ckmath.Sqrt64(2) != math.Sqrt2 || math.Float64bits(ckmath.Sqrt64(-1)) != nan || math.Float64bits(ckmath.FMA64(0, math.Inf(1), 1)) != nan {
		t.Error("wrong square root or NaN")
	}
}

func saturated[I ckmath.Integer](t *testing.T, least, most I) {
	t.Helper()
	for x, want := range map[float64]I{math.NaN(): 0, math.Inf(1): most, 1e30: most, -1e30: least, 99.9: 99, -0.9: 0, float64(most): most, float64(least): least} {
		if got := ckmath.Saturate[I](x); got != want {
			t.Errorf("%v as %T is %v, want %v", x, want, got, want)
		}
	}
}

func TestSaturate(t *testing.T) {
	saturated[int8](t, math.MinInt8, math.MaxInt8)
	saturated[uint16](t, 0, math.MaxUint16)
	saturated[int32](t, math.MinInt32, math.MaxInt32)
	saturated[int64](t, math.MinInt64, math.MaxInt64)
	saturated[uint64](t, 0, math.MaxUint64)
}
