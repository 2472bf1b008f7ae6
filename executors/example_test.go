package executors_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/executors"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
)

func ExampleOpen() {
	e, err := executors.Open("simd") // or "cuda", or "opencl"
	if err != nil {
		log.Fatal(err)
	}
	y := []float32{10, 20}
	args := kernels.SaxpyArgs{X: emu.BufferOf([]float32{1, 2}), Y: emu.BufferOf(y), A: 3, N: 2}
	_, err = emu.Launch(context.Background(), e, kernels.Saxpy, grid.NDRange{Global: grid.Create1D(2)}, args)
	fmt.Println(y, err, executors.Close(e))
	// Output: [13 26] <nil> <nil>
}
