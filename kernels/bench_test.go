package kernels_test

import (
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/kernels"
)

// BenchmarkLibrary is for profiling. The comparison with peers is "go run ./bench".
func BenchmarkLibrary(b *testing.B) {
	sizes := map[string]int{"matmul_tiled": 192, "nbody": 2048}
	for _, mode := range []struct {
		name     string
		executor emu.Executor
		noCheck  bool
	}{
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
