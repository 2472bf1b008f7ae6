package kernels_test

import (
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
)

// BenchmarkLibrary is for profiling. The comparison with peers is "go run ./bench".
func BenchmarkLibrary(b *testing.B) {
	sizes := map[string]int{"matmul_tiled": 192, "nbody": 2048, "softmax": 256, "rmsnorm_half": 256, "rmsnorm_bfloat16": 256}
	for _, mode := range []struct {
		name     string
		executor emu.Executor
		noCheck  bool
	}{
		{"source", emu.Reference{}, true},
		{"source-checked", emu.Reference{}, false},
		{"native", emu.Reference{Native: true}, true},
		{"native-checked", emu.Reference{Native: true}, false},
	} {
		for _, entry := range kernels.Library() {
			b.Run(mode.name+"/"+entry.Name, func(b *testing.B) {
				size, ok := sizes[entry.Name]
				if !ok {
					size = 1 << (18 / len(entry.Extent))
				}
				job, err := entry.Example(size)
				if err != nil {
					b.Fatal(err)
				}
				job.NoCheck = mode.noCheck
				b.ReportAllocs()
				for b.Loop() {
					if _, err := job.Run(b.Context(), mode.executor); err != nil {
						b.Fatal(err)
					}
				}
				items, _ := job.Range.Global.TotalWorkItems()
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*items), "ns/item")
			})
		}
	}
}

// BenchmarkSmallLaunch times the whole of a repeated Launch of 64 work-items.
func BenchmarkSmallLaunch(b *testing.B) {
	args := kernels.SaxpyArgs{X: emu.BufferOf(make([]float32, 64)), Y: emu.BufferOf(make([]float32, 64)), A: 2, N: 64}
	r := grid.NDRange{Global: grid.Create1D(64), Local: grid.Create1D(64)}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := emu.Launch(b.Context(), emu.Reference{}, kernels.Saxpy, r, args); err != nil {
			b.Fatal(err)
		}
	}
}
