package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// useNVCC gives a test an empty cache and an empty working folder, which it returns.
func useNVCC(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it is slow")
	}
	c := findNVCC()
	if c == nil {
		stop := t.Fatal
		if os.Getenv("CI") == "" {
			stop = t.Skip
		}
		stop("it needs nvcc.", Installation)
	}
	emptyCache(t)
	folder := t.TempDir()
	t.Chdir(folder)
	toolkit, err := filepath.Rel(folder, filepath.Dir(filepath.Dir(string(c.(nvcc)))))
	if err == nil {
		t.Setenv("CUDA_HOME", toolkit) // a relative one must do
	}
	return folder
}

func TestNVCCTakesOddNamesAndText(t *testing.T) {
	folder := useNVCC(t)
	file := filepath.Join(folder, "a b $HOME `false` é#;'%s", "ядро 1.cu")
	beside := filepath.Join(filepath.Dir(file), "beside.h")
	header := filepath.Join(folder, "my headers", "factor.h")
	write(t, beside, "\uFEFF#define TERM 1000\r\n")
	write(t, header, "#define FACTOR 12345\n")
	write(t, file, "\uFEFF"+strings.ReplaceAll(`#include "beside.h"
#include <factor.h>
#ifdef GONE
#error it is defined
#endif
__device__ char text[] = TEXT;
template <typename T, int N> __global__ void scale(T *x) { \
	*x = FACTOR * N + TERM;
}
int main() { return 0; } // no line break follows \`, "\n", "\r\n"))
	r := Request{File: file, Instance: "scale<int, 2>", Options: []string{"-Imy headers", "-DTEXT=\"$a`b`;,\"", "-DGONE", "-UGONE"}}
	builds, err := Build(r)
	must(t, err)
	for _, ptx := range []string{builds.Checking, builds.Result} {
		for _, want := range []string{".target sm_90", Marker + " = _Z5scaleIiLi2EEvPT_", "25690", "{36, 97, 96, 98, 96, 59, 44"} {
			if !strings.Contains(ptx, want) {
				t.Errorf("%q is not in\n%s", want, ptx)
			}
		}
	}
	if !strings.Contains(builds.Checking, "sm_90, debug") || strings.Contains(builds.Result, "sm_90, debug") {
		t.Error("the checking build, and only that, must be for a debugger")
	}
	if want := []string{beside, file, header}; !slices.Equal(builds.Sources, want) {
		t.Errorf("the sources are %q, want %q", builds.Sources, want)
	}

	source, options, err := r.unit()
	must(t, err)
	slot := slotFor(findNVCC(), source, options)
	if slot.load() == nil {
		t.Error("the builds are not kept")
	}
	write(t, header, "#define FACTOR 54321\n")
	if slot.load() != nil {
		t.Error("the builds outlast their header")
	}
}

func TestNVCCsErrorHasTheUsersLine(t *testing.T) {
	useNVCC(t)
	write(t, "wrong.cu", "\n__global__ void k(int *x) { *x = missing; }\n")
	_, err := Build(Request{File: "wrong.cu"})
	if want := `wrong.cu(2): error: identifier "missing" is undefined`; err == nil || strings.Count(err.Error(), want) != 1 {
		t.Errorf("got %v, want %q once", err, want)
	}
}
