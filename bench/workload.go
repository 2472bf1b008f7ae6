package main

// class says which size suits a contender, so that a launch takes long enough
// to time and not much longer.
type class int

const (
	small  class = iota // Oclgrind
	medium              // the reference
	large               // compilers for the CPU
	huge                // GPUs
)

// workloads gives each kernel its sizes, and the power of the size that its work
// grows with. The unit of work is a work-item, except that matmul_tiled counts
// multiply-adds and nbody counts pairs.
var workloads = map[string]struct {
	sizes [4]int
	power int
}{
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
