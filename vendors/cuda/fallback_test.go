package cuda

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/frontend/toolchain"
)

// withoutNVCC leaves NVRTC as the only compiler, and writes some files in a new folder.
func withoutNVCC(t *testing.T, files map[string]string) (folder string) {
	t.Helper()
	t.Setenv("CONDA_PREFIX", string(realCompiler(t).toolkit))
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH", "PATH"} {
		t.Setenv(variable, "")
	}
	c, err := toolchain.Find()
	if err != nil {
		t.Fatal(err)
	}
	if _, ok := c.(fallback); !ok {
		t.Skip("nvcc is in its usual place")
	}
	folder = filepath.Join(t.TempDir(), "my $é")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// runOnFour launches four threads of a kernel whose one parameter is a buffer of as many elements.
func runOnFour(t *testing.T, b emu.Build, file, name string) ([]byte, *emu.Report) {
	t.Helper()
	k, err := b.Load(file, name)
	if err != nil {
		t.Fatal(err)
	}
	job := &emu.Job{Kernel: k, Range: grid.NDRange{Global: grid.Create1D(4), Local: grid.Create1D(4)}}
	job.Args = []emu.Arg{k.Params[0].NewArg(4)}
	clear(job.Args[0].Bytes())
	report, err := job.Run(t.Context(), emu.Reference{})
	if report == nil {
		t.Fatal(err)
	}
	return job.Args[0].Peek(), report
}

func TestFallbackRunsATemplate(t *testing.T) {
	folder := withoutNVCC(t, map[string]string{
		"term.h": "__device__ int term() { return TERM; }\n",
		"k.cu": "\uFEFF#include \"term.h\"\r\n" +
			"template <typename T, int N> __global__ void fill(T *x) { x[threadIdx.x] = N * threadIdx.x + term(); }\r\n",
	})
	file := filepath.Join(folder, "k.cu")
	b := emu.Build{Math: "exact", Options: []string{"-DTERM=5", "-O3", "-std=c++20", "-arch=sm_80", "--expt-relaxed-constexpr"}}
	got, report := runOnFour(t, b, file, "fill<char, 3>")
	if want := []byte{5, 8, 11, 14}; !slices.Equal(got, want) || len(report.Findings) > 0 {
		t.Errorf("got %v, want %v, with %v", got, want, report.Findings)
	}
	builds, err := toolchain.Build(toolchain.Request{File: file, Instance: "fill<int, 1>", Options: b.Options})
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{file, filepath.Join(folder, "term.h")}; !slices.Equal(builds.Sources, want) {
		t.Errorf("the sources are %q, want %q", builds.Sources, want)
	}
}

func TestFallbacksFindingsHaveTheUsersLine(t *testing.T) {
	for name, c := range map[string]struct{ header, statement string }{
		"plain":        {"", "out[threadIdx.x + 1] = 1;"},
		"in a builtin": {"", "atomicAdd(out + threadIdx.x + 1, 1);"},
		"in a header":  {"#include <cuda/std/__utility/exchange.h>", "cuda::std::exchange(out[threadIdx.x + 1], 1);"},
	} {
		t.Run(name, func(t *testing.T) {
			source := fmt.Sprintf("%s\n__global__ void k(int *out) {\n\t%s\n}\n", c.header, c.statement)
			file := filepath.Join(withoutNVCC(t, map[string]string{"k.cu": source}), "k.cu")
			_, report := runOnFour(t, emu.Build{}, file, "k")
			if len(report.Findings) == 0 {
				t.Fatal("there is no finding")
			}
			f := report.Findings[0]
			if want := (finding.Position{File: file, Line: 3, Text: c.statement}); f.Buffer != "out" || f.Sites[0].Position != want {
				t.Errorf("got %s at %#v, want out at %#v", f.Buffer, f.Sites[0].Position, want)
			}
		})
	}
}

func TestFallbacksErrorIsItsLogAndThenAdvice(t *testing.T) {
	file := filepath.Join(withoutNVCC(t, map[string]string{"k.cu": "\n#include <vector>\n"}), "k.cu")
	_, err := emu.LoadKernel(file, "")
	log, advice, _ := strings.Cut(fmt.Sprint(err), "That is from NVRTC")
	if !strings.HasPrefix(log, file+" does not compile:\n"+file+"(2): catastrophic error") || !strings.HasSuffix(advice, "need nvcc. "+toolchain.Installation) {
		t.Errorf("got %v", err)
	}
}
