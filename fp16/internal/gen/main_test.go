package main

import (
	"bytes"
	"os"
	"testing"
)

func TestBFloat16IsCurrent(t *testing.T) {
	want, err := generate("../../half_ops.go")
	if got, _ := os.ReadFile("../../bfloat16_ops.go"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("run go generate ./fp16 (%v)", err)
	}
}
