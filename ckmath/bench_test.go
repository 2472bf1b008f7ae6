package ckmath_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridemu/gridemu/ckmath"
)

// Each benchmark does its work on n elements, first with this package and then with package math.
const n = 1 << 16

func beside(b *testing.B, name string, ours, theirs func()) {
	for i, work := range []func(){ours, theirs} {
		b.Run(name+[]string{"/ckmath", "/math"}[i], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/op")
		})
	}
}

func uniform(lo, hi float64) *[n + 2]float32 {
	r, x := rand.New(rand.NewPCG(1, 2)), new([n + 2]float32)
	for i := range x {
		x[i] = float32(lo + (hi-lo)*r.Float64())
	}
	return x
}

func BenchmarkFMA(b *testing.B) {
	x, y := uniform(-1, 1), new([n]float32)
	u, v := new([n + 2]float64), new([n]float64)
	for i := range u {
		u[i] = float64(x[i])
	}
	beside(b, "FMA", func() {
		for i := range n {
			y[i] = ckmath.FMA(x[i], x[i+1], x[i+2])
		}
	}, func() {
		for i := range n {
			v[i] = math.FMA(u[i], u[i+1], u[i+2])
		}
	})
}

func BenchmarkFunction(b *testing.B) {
	for _, f := range functions {
		for i, x := range []*[n + 2]float32{uniform(0, 0.75), uniform(f.lo, f.hi)} {
			y := new([n]float32)
			beside(b, f.name+[]string{"/small", "/wide"}[i], func() {
				for i := range n {
					y[i] = f.ours(x[i])
				}
			}, func() {
				for i := range n {
					y[i] = float32(f.wide(float64(x[i])))
				}
			})
		}
	}
}
