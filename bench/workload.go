package main

import "math"

// class says which size suits a contender, so that a launch takes long enough
// to time and not much longer.
type class int

const (
	small  class = iota // Oclgrind
	medium              // the reference
	large               // compilers for the CPU
	huge                // GPUs
)

// workload is a kernel's sizes, and the power of the size that its work
// grows with. The unit of work is a work-item, except that matmul_tiled counts
// multiply-adds and nbody counts pairs.
type workload struct {
	sizes [4]int
	power int
}

var workloads = map[string]workload{
	"saxpy":           {[4]int{786432, 1 << 22, 1 << 26, 1 << 26}, 1},
	"reduce_sum":      {[4]int{131072, 1 << 20, 1 << 23, 1 << 26}, 1},
	"scan":            {[4]int{65536, 1 << 19, 1 << 23, 1 << 25}, 1},
	"matmul_tiled":    {[4]int{96, 256, 512, 1536}, 3},
	"transpose_tiled": {[4]int{512, 1024, 4096, 8192}, 2},
	"stencil5":        {[4]int{551, 2001, 6001, 8001}, 2},
	"histogram":       {[4]int{262144, 1 << 20, 1 << 23, 1 << 26}, 1},
	"mandelbrot":      {[4]int{176, 512, 1024, 4096}, 2},
	"nbody":           {[4]int{512, 2048, 6144, 33792}, 2},
	"saxpy_half":      {[4]int{786432, 1 << 22, 1 << 25, 1 << 26}, 1},
}

// more are ten kernels of other kinds, for the compilers for the CPU. Their twins are in more.cl.
var more = map[string]workload{
	"gather":        {[4]int{large: 1 << 24}, 1},
	"spmv":          {[4]int{large: 1 << 20}, 1},
	"bitonic_sort":  {[4]int{large: 1 << 20}, 1},
	"binary_search": {[4]int{large: 1 << 21}, 1},
	"collatz":       {[4]int{large: 1 << 19}, 1},
	"philox":        {[4]int{large: 1 << 23}, 1},
	"blur":          {[4]int{large: 2000}, 2},
	"kmeans":        {[4]int{large: 1 << 20}, 1},
	"gelu":          {[4]int{large: 1 << 23}, 1},
	"black_scholes": {[4]int{large: 1 << 22}, 1},
}

// isInexact reports whether a twin calls its runtime's own functions.
func isInexact(name string) bool { return name == "gelu" || name == "black_scholes" }

// shrink divides the work of each workload.
func shrink(by float64) {
	for name, w := range workloads {
		for i, size := range w.sizes {
			w.sizes[i] = int(float64(size) / math.Pow(by, 1/float64(w.power)))
		}
		workloads[name] = w
	}
}
