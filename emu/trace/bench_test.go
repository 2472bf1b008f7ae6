package trace_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/trace"
)

// gauge discards a trace, and now and then looks at the live heap.
type gauge struct {
	writes int
	peak   uint64
}

func (g *gauge) Write(p []byte) (int, error) {
	if g.writes++; g.writes&(g.writes-1) == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		g.peak = max(g.peak, stats.HeapAlloc)
	}
	return len(p), nil
}

// BenchmarkWrite includes the checked run. The larger of each pair has ten times the events.
func BenchmarkWrite(b *testing.B) {
	for _, format := range []trace.Format{trace.JSONL, trace.Text, trace.Perfetto, trace.HTML} {
		for _, c := range []struct {
			kernel string
			size   int
		}{{"matmul_tiled", 80}, {"matmul_tiled", 176}, {"reduce_sum", 1 << 16}, {"reduce_sum", 10 << 16}} {
			b.Run(fmt.Sprint(format, "/", c.kernel, "/", c.size), func(b *testing.B) {
				var g gauge
				events := 0
				for b.Loop() {
					s, err := trace.Write(b.Context(), &g, emu.Reference{}, example(c.kernel, c.size), trace.Options{Format: format, Limit: trace.NoLimit})
					if events += s.Events; err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(events)/1e6/b.Elapsed().Seconds(), "Mevents/s")
				b.ReportMetric(float64(events/b.N)/1e6, "Mevents")
				b.ReportMetric(float64(g.peak)/1e6, "MB")
			})
		}
	}
}
