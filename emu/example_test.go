package emu_test

import (
	"context"
	"fmt"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
)

type ReverseArgs struct {
	Data emu.Buffer[int32]
}

// Reverse turns each work-group's part of Data back to front.
func Reverse(it *emu.Item, a ReverseArgs) {
	i, l, n := it.GlobalID(0), it.LocalID(0), it.LocalSize(0)
	s := emu.Local[int32](it, "s", n)
	s.Set(l, a.Data.At(i))
	it.Barrier()
	a.Data.Set(i, s.At(n-1-l))
}

func ExampleLaunch() {
	data := []int32{1, 2, 3, 4, 5, 6}
	r := grid.NDRange{Global: grid.Create1D(6), Local: grid.Create1D(3)}
	_, err := emu.Launch(context.Background(), emu.Reference{}, Reverse, r, ReverseArgs{Data: emu.BufferOf(data)})
	fmt.Println(data, err)
	// Output: [3 2 1 6 5 4] <nil>
}

func ExampleLaunch_bug() {
	r := grid.NDRange{Global: grid.Create1D(8), Local: grid.Create1D(4)}
	_, err := emu.Launch(context.Background(), emu.Reference{}, Reverse, r, ReverseArgs{Data: emu.BufferOf(make([]int32, 6))})
	fmt.Println(err)
	// Output:
	// example_test.go:19: out-of-bounds on Data[6]: 2 times in 1 work-group
	//     19 |  s.Set(l, a.Data.At(i))
	//   read by work-item 6 of work-group 1, but Data has 6 elements
}

func ExampleProfiled() {
	r := grid.NDRange{Global: grid.Create1D(64), Local: grid.Create1D(32)}
	report, _ := emu.Launch(context.Background(), emu.Reference{}, Reverse, r, ReverseArgs{Data: emu.BufferOf(make([]int32, 64))}, emu.Profiled())
	fmt.Printf("%+v\n", report.Profile.Total.GlobalReads)
	// Output: {Accesses:64 Requests:2 Sectors:8 Needed:8 Conflicts:0}
}

func ExampleProgress() {
	r := grid.NDRange{Global: grid.Create1D(4)}
	_, _ = emu.Launch(context.Background(), emu.Reference{}, Reverse, r, ReverseArgs{Data: emu.BufferOf(make([]int32, 4))}, emu.Progress(func(done, total int) {
		fmt.Println(done, "of", total)
	}))
	// Output: 0 of 1
}

func ExampleLoadKernel() {
	k, _ := emu.LoadKernel("../examples/readme/reverse.go", "Reverse")
	data, _ := k.Params[0].ArgOf([]byte{1, 0, 0, 0, 2, 0, 0, 0})
	job := &emu.Job{Kernel: k, Range: grid.NDRange{Global: grid.Create1D(2)}, Args: []emu.Arg{data}}
	_, err := job.Run(context.Background(), emu.Reference{})
	fmt.Printf("%d %v\n", data.Bytes(), err)
	// Output: [2 0 0 0 1 0 0 0] <nil>
}
