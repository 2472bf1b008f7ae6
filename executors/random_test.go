package executors_test

import (
	"errors"
	"flag"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/executors"
	"github.com/gridemu/gridemu/internal/randkernel"
	"github.com/gridemu/gridemu/vendors"
)

var (
	texts = flag.String("executors", "opencl:pocl,simd,simd:avx2", "the executors to test, with commas between")
	count = flag.Uint64("kernels", 12, "how many random kernels to run")
	first = flag.Uint64("first", 0, "the seed of the first")
)

// open skips the test if there is no such device, except in CI.
func open(t *testing.T, text string, options ...vendors.Option) emu.Executor {
	t.Helper()
	e, err := executors.Open(text, options...)
	if errors.Is(err, vendors.ErrNoDevice) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := executors.Close(e); err != nil {
			t.Error(err)
		}
	})
	return e
}

func forEach(t *testing.T, test func(t *testing.T, text string)) {
	for text := range strings.SplitSeq(*texts, ",") {
		t.Run(text, func(t *testing.T) { test(t, text) })
	}
}

func TestRandomKernels(t *testing.T) {
	forEach(t, func(t *testing.T, text string) {
		var group errgroup.Group
		workers := uint64(runtime.GOMAXPROCS(0))
		for worker := range workers {
			e, dir := open(t, text), t.TempDir()
			group.Go(func() error {
				for seed := *first + worker; seed < *first+*count; seed += workers {
					want, err := randkernel.Load(dir, seed)
					if err != nil {
						return err
					}
					got := want.Clone()
					if _, err := want.Run(t.Context(), emu.Reference{}); err != nil {
						return err
					}
					if report, err := got.Run(t.Context(), e); err != nil || report.Fallback != "" && !mayHandOver("") {
						t.Errorf("seed %d: %v %s", seed, err, report.Fallback)
					} else if randkernel.Digest(got) != randkernel.Digest(want) {
						t.Errorf("seed %d gives other results than the reference", seed)
					}
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	})
}

// forEachDriver is forEach for the executors that compile C.
func forEachDriver(t *testing.T, test func(t *testing.T, text string)) {
	forEach(t, func(t *testing.T, text string) {
		if strings.HasPrefix(text, "opencl") || strings.HasPrefix(text, "cuda") {
			test(t, text)
		}
	})
}
