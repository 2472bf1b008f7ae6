package cuda

import (
	"os"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/internal/cgen"
	"github.com/gridemu/gridemu/internal/prove"
	"github.com/gridemu/gridemu/internal/suite"
	"github.com/gridemu/gridemu/vendors/internal/offload"
)

// These tests need NVRTC, but no GPU.
func needNVRTC(t *testing.T) {
	t.Helper()
	if _, err := nvrtc(); err != nil || testing.Short() {
		t.Skip("it is slow, and needs NVRTC:", err)
	}
}

func TestGeneratedCodeCompiles(t *testing.T) {
	needNVRTC(t)
	for _, c := range suite.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			job, err := c.Job()
			if err != nil {
				t.Fatal(err)
			}
			k, _ := job.Kernel.Translation()
			launch := &cgen.Launch{Launch: prove.Launch{Range: job.Range.WithDefaults()}, Pieces: true}
			for _, a := range job.Args {
				launch.Args = append(launch.Args, a.Peek())
			}
			if strings.HasPrefix(c.Name, "library/") {
				launch = nil // as from translate
			}
			p, err := cgen.Generate(k, cgen.Target{CUDA: true, Warp: 32}, launch)
			if err == nil {
				_, _, err = compile(offload.Code{Source: p.Source, Entry: p.Entry}, "sm_90")
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestTwinsCompile(t *testing.T) {
	needNVRTC(t)
	const dir = "../../executors/testdata/"
	text, err := os.ReadFile(dir + "twins.cu")
	if err != nil {
		t.Fatal(err)
	}
	code := offload.Code{File: "twins.cu", Source: strings.Replace(string(text), "#include <cuda_fp16.h>", "", 1), Options: []string{"-DFACTOR=3", "-I" + dir + "include"}}
	for entry, want := range map[string]string{"reverse<float, 1>": "_Z7reverseIfLi1EEvPKT_PS0_if", "too_few": "too_few"} {
		code.Entry = entry
		if _, name, err := compile(code, "sm_90"); err != nil || name != want {
			t.Errorf("%s is %q: %v", entry, name, err)
		}
	}
}
