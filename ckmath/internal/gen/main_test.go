package main

import (
	"bytes"
	"os"
	"testing"
)

func TestCoefficientsAreCurrent(t *testing.T) {
	want, err := generate()
	if got, _ := os.ReadFile("../../coefficients.go"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("run go generate ./ckmath (%v)", err)
	}
}
