package finding

import (
	"strings"
	"sync"
)

// Terms are a language's words for the parts of a launch. The zero Terms are OpenCL's, which Go kernels use.
type Terms string

// CUDA has threads, blocks and warps.
const CUDA Terms = "cuda"

var toCUDA = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"work-item", "thread",
		"work-group", "block",
		"sub-group", "warp",
		"local memory", "shared memory",
		"local array", "shared array",
		"private array", "local array",
		"a Barrier or a SubGroupBarrier", "__syncthreads() or __syncwarp()",
		"a Fence", "a __threadfence()",
		"no Fence", "no __threadfence()",
		"runtime error: integer divide by zero", "it divides an integer by zero",
	)
})

// For returns some text of gridemu's in these terms.
func (t Terms) For(text string) string {
	if t != CUDA {
		return text
	}
	return toCUDA().Replace(text)
}

func (t Terms) local() string { return strings.TrimSuffix(t.For("local array"), " array") }

// Reword puts a finding in other terms, unless it is in some already.
func (f *Finding) Reword(t Terms) {
	if f.Terms == "" {
		f.Terms, f.Message = t, t.For(f.Message)
	}
}
