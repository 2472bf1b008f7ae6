package executors_test

import (
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/simd"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
)

// forAll is forEach, and the reference too.
func forAll(t *testing.T, test func(t *testing.T, e emu.Executor)) {
	for _, text := range append([]string{"reference", "native"}, strings.Split(*texts, ",")...) {
		t.Run(text, func(t *testing.T) { test(t, open(t, text)) })
	}
}

func TestManyLaunchesAtOnce(t *testing.T) {
	forAll(t, func(t *testing.T, e emu.Executor) {
		var group sync.WaitGroup
		for n := range 64 {
			group.Go(func() {
				bytes, bins, want := make([]uint8, 2000), make([]uint32, 256), make([]uint32, 256)
				for i := range bytes {
					bytes[i] = uint8(i * n / 7)
					want[bytes[i]]++
				}
				r := grid.Cover(grid.Create1D(len(bytes)), grid.Create1D(kernels.Group))
				_, err := emu.Launch(t.Context(), e, kernels.Histogram, r, kernels.HistogramArgs{In: emu.BufferOf(bytes), Bins: emu.BufferOf(bins), N: len(bytes)})
				if err != nil || !slices.Equal(bins, want) {
					t.Error(n, err)
				}
			})
		}
		group.Wait()
	})
}

// footprint is what the process holds. Only Linux tells of the last two, which include a driver's memory.
type footprint struct{ Goroutines, HeapKiB, ResidentKiB, CodeKiB int }

func measure() (f footprint) {
	for range 3 { // for pools and cleanups
		debug.FreeOSMemory()
		time.Sleep(10 * time.Millisecond)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	f.Goroutines, f.HeapKiB = runtime.NumGoroutine(), int(stats.HeapAlloc>>10)
	status, _ := os.ReadFile("/proc/self/status")
	if match := regexp.MustCompile(`RssAnon:\s+(\d+)`).FindSubmatch(status); match != nil {
		f.ResidentKiB, _ = strconv.Atoi(string(match[1]))
	}
	mappings, _ := os.ReadFile("/proc/self/maps")
	for _, match := range regexp.MustCompile(`(?m)^(\w+)-(\w+) r-xp \w+ 00:00 0\s*$`).FindAllSubmatch(mappings, -1) {
		start, _ := strconv.ParseInt(string(match[1]), 16, 64)
		end, _ := strconv.ParseInt(string(match[2]), 16, 64)
		f.CodeKiB += int(end-start) >> 10
	}
	return f
}

func TestManyLaunchesInARow(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	forAll(t, func(t *testing.T, e emu.Executor) {
		_, compiles := e.(simd.Executor)
		launch := func(from, to int) footprint {
			for n := from; n < to; n++ {
				in, out := make([]float32, 4096), make([]float32, 64)
				if compiles { // each length has code of its own
					in = make([]float32, 64+n/4)
				}
				in[0] = float32(n)
				r := grid.NDRange{Global: grid.Create1D(64), Local: grid.Create1D(32)}
				if _, err := emu.Launch(t.Context(), e, reverse, r, reverseArgs{emu.BufferOf(in), emu.BufferOf(out), 64, 0}); err != nil || out[31] != 3*in[0] {
					t.Fatal(n, err)
				}
			}
			return measure()
		}
		before, after := launch(0, 2000), launch(2000, 12000) // the first fill the caches
		t.Logf("%+v, and then %+v", before, after)
		if after.Goroutines > before.Goroutines || after.HeapKiB > before.HeapKiB+300 || after.ResidentKiB > before.ResidentKiB+8000 || after.CodeKiB > before.CodeKiB+64 {
			t.Error("it grew")
		}
	})
}
