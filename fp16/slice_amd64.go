package fp16

import "github.com/klauspost/cpuid/v2"

var hasF16C = cpuid.CPU.Supports(cpuid.AVX, cpuid.F16C)

// stride is the most that one call of assembly converts, since it cannot be preempted.
const stride = 1 << 16

// vectorized returns how many of n elements the assembly converts: whole vectors of eight.
func vectorized(n int) int {
	if !hasF16C {
		return 0
	}
	return n &^ 7
}

func narrowVectors(dst []Half, src []float32) int {
	n := vectorized(len(src))
	for i := 0; i < n; i += stride {
		narrowF16C(&dst[i], &src[i], min(stride, n-i))
	}
	return n
}

func widenVectors(dst []float32, src []Half) int {
	n := vectorized(len(src))
	for i := 0; i < n; i += stride {
		widenF16C(&dst[i], &src[i], min(stride, n-i))
	}
	return n
}

//go:noescape
func narrowF16C(dst *Half, src *float32, n int)

//go:noescape
func widenF16C(dst *float32, src *Half, n int)
