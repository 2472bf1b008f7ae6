package emu

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/gridemu/gridemu/internal/memory"
)

// Clone returns a job with copies of all the arguments. Buffers that overlap in
// j overlap in the clone, and unwritten elements stay unwritten.
func (j *Job) Clone() *Job {
	clone := *j
	clone.Args = slices.Clone(j.Args)
	shadows := map[*memory.Shadow]*memory.Shadow{}
	var args []*Arg
	for i := range clone.Args {
		a := &clone.Args[i]
		if _, ok := shadows[a.shadow]; !ok {
			shadows[a.shadow] = a.shadow.Clone()
		}
		if a.shadow = shadows[a.shadow]; a.len > 0 {
			args = append(args, a)
		}
	}

	slices.SortFunc(args, func(a, b *Arg) int { return cmp.Compare(uintptr(a.ptr), uintptr(b.ptr)) })
	for len(args) > 0 {
		start := args[0].ptr
		place := func(a *Arg) int { return int(uintptr(a.ptr) - uintptr(start)) }
		n, size := 0, 1
		for ; n < len(args) && place(args[n]) < size; n++ {
			size = max(size, place(args[n])+args[n].len*args[n].layout.Size)
		}
		skew := int(uintptr(start) % 8) // keeps each of them aligned
		data := memory.Allocate(skew + size)[skew:]
		copy(data, unsafe.Slice((*byte)(start), size))
		for _, a := range args[:n] {
			a.ptr = unsafe.Pointer(&data[place(a)])
		}
		args = args[n:]
	}
	return &clone
}
