package conformance_test

import (
	"context"
	"fmt"

	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
)

// Here the reference stands in for a GPU whose compiler fuses products with sums.
func ExampleRun() {
	gpu := emu.Reference{Arithmetic: emu.Arithmetic{Contract: "left"}}
	args := kernels.SaxpyArgs{X: emu.BufferOf([]float32{0.1}), Y: emu.BufferOf([]float32{-0.3}), A: 3, N: 1}
	r := grid.NDRange{Global: grid.Create1D(1)}

	result, _ := conformance.Run(context.Background(), gpu, kernels.Saxpy, r, args)
	fmt.Println(result.OK, result.Mismatch.Causes)
	result, _ = conformance.Run(context.Background(), gpu, kernels.Saxpy, r, args, conformance.Absolute("Y", 1e-7), conformance.Launch(emu.NoCheck()))
	fmt.Println(result.OK)
	// Output:
	// false [contraction]
	// true
}
