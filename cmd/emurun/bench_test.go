package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkFirstResult times a whole process that translates a kernel and makes a small launch.
func BenchmarkFirstResult(b *testing.B) {
	emurun := filepath.Join(b.TempDir(), "emurun.exe")
	if output, err := exec.Command("go", "build", "-o", emurun).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	repeat := func(b *testing.B, line string) {
		run := func() {
			if output, err := exec.Command(emurun, strings.Fields(line)...).CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, output)
			}
		}
		run() // which fills the cache of builds
		for b.Loop() {
			run()
		}
	}
	b.Run("go", func(b *testing.B) {
		repeat(b, "run ../../kernels/saxpy_half.go:SaxpyHalf --global 1024 --arg x=random:1024 --arg y=random:1024 --arg a=2 --arg n=1024")
	})
	b.Run("cuda", func(b *testing.B) {
		if !hasNVCC() {
			b.Skip("it needs nvcc")
		}
		repeat(b, "run ../../examples/cuda/softmax.cu --grid 4 --block 128 --arg in=random:1024 --arg out=empty:1024 --arg cols=256")
	})
}
