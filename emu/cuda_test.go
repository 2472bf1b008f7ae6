package emu_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
)

// loadCUDA skips the test if there is no compiler, except in CI, which installs one.
func loadCUDA(t testing.TB, file, name string) *emu.Kernel {
	t.Helper()
	k, err := emu.LoadKernel(file, name)
	if errors.Is(err, emu.ErrNoCompiler) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return k
}

// forEachBuild runs a test on bugs.cu, and on its PTX, which needs no compiler.
func forEachBuild(t *testing.T, test func(t *testing.T, file string)) {
	for _, file := range []string{"bugs.ptx", "bugs.cu"} {
		t.Run(file, func(t *testing.T) { test(t, "testdata/cuda/"+file) })
	}
}

var twoWarps = grid.NDRange{Global: grid.Create1D(64), Local: grid.Create1D(32)}

type oneBuffer struct{ A emu.Buffer[int32] }

// runOnZeros runs a kernel of bugs.cu.
func runOnZeros(t *testing.T, file, name string) (*emu.Report, []int32) {
	t.Helper()
	a := make([]int32, 512)
	job, err := loadCUDA(t, file, name).NewJob(twoWarps, oneBuffer{emu.BufferOf(a)})
	if err != nil {
		t.Fatal(err)
	}
	report, err := job.Run(t.Context(), emu.Reference{})
	if err := emu.Failure(err); err != nil {
		t.Fatal(err)
	}
	return report, a
}

func TestFindingsInCUDA(t *testing.T) {
	source, err := os.ReadFile("testdata/cuda/bugs.cu")
	if err != nil {
		t.Fatal(err)
	}
	kernel, blame := regexp.MustCompile(`^KERNEL (\w+)`), regexp.MustCompile(`. // ([a-z-]+)$`)
	wanted, name := map[string][]string{}, ""
	for i, line := range strings.Split(string(source), "\n") {
		if parts := kernel.FindStringSubmatch(line); parts != nil {
			name = parts[1]
			wanted[name] = nil
		} else if parts := blame.FindStringSubmatch(line); parts != nil {
			wanted[name] = append(wanted[name], fmt.Sprintf("bugs.cu:%d: %s", i+1, parts[1]))
		}
	}
	if len(wanted) < 16 {
		t.Fatalf("only %d kernels were found", len(wanted))
	}
	forEachBuild(t, func(t *testing.T, file string) {
		for name, want := range wanted {
			report, _ := runOnZeros(t, file, name)
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%v: %s", f.Sites[0].Position, f.Kind))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s has the findings %q, want %q\n%v", name, got, want, report.Findings)
			}
		}
	})
}

func TestResultsOfCUDA(t *testing.T) {
	forEachBuild(t, func(t *testing.T, file string) {
		for name, want := range map[string][]int32{
			"guarded_read":         {1, 1, 1, 1},
			"maximum_by_swaps":     {1, 0, 0, 0},
			"call_through_pointer": {1, 2, 1, 6},
			"last_block":           {1, 0, 1, 0},
		} {
			if _, a := runOnZeros(t, file, name); !slices.Equal(a[:len(want)], want) {
				t.Errorf("%s gives %v, want %v", name, a[:len(want)], want)
			}
		}
	})
}

func TestFieldsMatchParameters(t *testing.T) {
	k := loadCUDA(t, "testdata/cuda/bugs.ptx", "guarded_read")
	a := make([]uint32, 64)
	job, err := k.NewJob(twoWarps, struct{ A, Table emu.Buffer[uint32] }{emu.BufferOf(a), emu.BufferOf([]uint32{0, 8, 0, 0})})
	if err == nil {
		_, err = job.Run(t.Context(), emu.Reference{})
	}
	if err != nil || a[63] != 7 {
		t.Errorf("with its own table, the kernel gives %d and %v, want 7", a[63], err)
	}

	ints, floats := emu.NewBuffer[int32](64), emu.NewBuffer[float32](64)
	refusal := func(_ *emu.Job, err error) string { return fmt.Sprint(err) }
	for got, want := range map[string]string{
		refusal(k.NewJob(twoWarps, struct{ A, Tabel emu.Buffer[int32] }{ints, ints})): "guarded_read takes no Tabel",
		refusal(k.NewJob(twoWarps, struct{ Table emu.Buffer[int32] }{ints})):          "guarded_read takes a, which",
		refusal(k.NewJob(twoWarps, struct{ A emu.Buffer[float32] }{floats})):          "given as a buffer of float32, but taken as a buffer of int32",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the error is %q, want %q", got, want)
		}
	}
}
