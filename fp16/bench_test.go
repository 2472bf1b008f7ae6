package fp16_test

import (
	"math/rand/v2"
	"testing"

	"github.com/x448/float16"

	"github.com/gridemu/gridemu/fp16"
)

// Each benchmark does its work on n elements, first with this package and then with x448/float16.
const n = 1 << 16

func beside(b *testing.B, name string, ours, theirs func()) {
	for i, work := range []func(){ours, theirs} {
		b.Run(name+[]string{"/fp16", "/x448"}[i], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/op")
		})
	}
}

func BenchmarkHalf(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, data := range []struct {
		name string
		draw func() fp16.Half
	}{
		{"normal", func() fp16.Half { return fp16.FromFloat64(r.NormFloat64()) }},
		{"anybits", func() fp16.Half { return fp16.FromBits(uint16(r.Uint32())) }},
	} {
		x, z, f := new([n + 2]fp16.Half), new([n]fp16.Half), new([n]float32)
		u, w := new([n + 2]float16.Float16), new([n]float16.Float16)
		for i := range x {
			x[i] = data.draw()
			u[i] = float16.Frombits(x[i].Bits())
		}
		beside(b, "Add/"+data.name, func() {
			for i := range n {
				z[i] = x[i].Add(x[i+1])
			}
		}, func() {
			for i := range n {
				w[i] = float16.Fromfloat32(u[i].Float32() + u[i+1].Float32())
			}
		})
		beside(b, "Mul/"+data.name, func() {
			for i := range n {
				z[i] = x[i].Mul(x[i+1])
			}
		}, func() {
			for i := range n {
				w[i] = float16.Fromfloat32(u[i].Float32() * u[i+1].Float32())
			}
		})
		beside(b, "Div/"+data.name, func() {
			for i := range n {
				z[i] = x[i].Div(x[i+1])
			}
		}, func() {
			for i := range n {
				w[i] = float16.Fromfloat32(u[i].Float32() / u[i+1].Float32())
			}
		})
		beside(b, "FMA/"+data.name, func() {
			for i := range n {
				z[i] = x[i].FMA(x[i+1], x[i+2])
			}
		}, func() {
			for i := range n {
				w[i] = float16.Fromfloat32(u[i].Float32()*u[i+1].Float32() + u[i+2].Float32())
			}
		})
		beside(b, "Widen/"+data.name, func() { fp16.Widen(f[:], x[:n]) }, func() {
			for i := range n {
				f[i] = u[i].Float32()
			}
		})
		fp16.Widen(f[:], x[:n])
		beside(b, "Narrow/"+data.name, func() { fp16.Narrow(z[:], f[:]) }, func() {
			for i := range n {
				w[i] = float16.Fromfloat32(f[i])
			}
		})
	}
}
