package trace_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/trace"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
)

func saxpy() *emu.Job {
	args := kernels.SaxpyArgs{X: emu.BufferOf([]float32{1, 2}), Y: emu.BufferOf([]float32{10, 20}), A: 3, N: 2}
	job, err := emu.NewJob(kernels.Saxpy, grid.NDRange{Global: grid.Create1D(2)}, args)
	if err != nil {
		log.Fatal(err)
	}
	return job
}

func ExampleWrite() {
	options := trace.Options{Filter: trace.Filter{Items: []trace.Box{trace.ID(1)}, Buffers: []string{"Y"}}}
	if _, err := trace.Write(context.Background(), os.Stdout, emu.Reference{}, saxpy(), options); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # Saxpy: 2 work-items in 1 work-group
	// group  item  phase  line          event       what
	// 0      1     0      saxpy.go:17   load        Y[1] is 20
	// 0      1     0      saxpy.go:17   store       Y[1] = 26
}

func ExampleEach() {
	_, err := trace.Each(context.Background(), emu.Reference{}, saxpy(), trace.Filter{Kinds: []trace.Kind{trace.Store}}, func(e *trace.Event) bool {
		fmt.Println(e.Global[0], e.Name, e.Index, e.Value[0].Float64())
		return true
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 Y 0 13
	// 1 Y 1 26
}
