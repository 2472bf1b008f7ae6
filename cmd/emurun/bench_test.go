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
	args := strings.Fields("run ../../kernels/saxpy_half.go:SaxpyHalf --global 1024 --arg x=random:1024 --arg y=random:1024 --arg a=2 --arg n=1024")
	for b.Loop() {
		if output, err := exec.Command(emurun, args...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
	}
}
