package emu

import (
	"bytes"
	"fmt"
	"unsafe"

	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/internal/memory"
)

// Arg is the value of one parameter: a buffer, or a single plain value.
type Arg struct {
	Param
	ptr unsafe.Pointer
	len int
	writes
}

// writes is embedded for package launch, under a name that hides it from users.
type writes = launch.Writes

// NewArg returns a value for p: n unwritten elements. n is 1 unless p is a buffer.
func (p Param) NewArg(n int) Arg {
	data := memory.Allocate(n * p.layout.Size)
	return Arg{Param: p, ptr: unsafe.Pointer(unsafe.SliceData(data)), len: n, writes: launch.NewWrites(memory.NewShadow(n), 0)}
}

// Default returns the first value of a variable of a CUDA module, such as a __constant__ array. Other parameters have none.
func (p Param) Default() (_ Arg, ok bool) {
	if p.initial == nil {
		return Arg{}, false
	}
	a := p.NewArg(p.initial.Size / p.layout.Size)
	copy(a.Bytes(), p.initial.Data)
	return a, true
}

// ArgOf returns a value for p over data, which must hold whole elements and be
// aligned for them. It does not copy data.
func (p Param) ArgOf(data []byte) (Arg, error) {
	ptr := unsafe.Pointer(unsafe.SliceData(data))
	if len(data)%p.layout.Size != 0 || len(data) > 0 && uintptr(ptr)%uintptr(p.Type.Align()) != 0 {
		return Arg{}, fmt.Errorf("emu: the %d bytes for %s are not whole, aligned elements of type %v", len(data), p.Name, p.Type)
	}
	return Arg{Param: p, ptr: ptr, len: len(data) / p.layout.Size}, nil
}

// Len returns the number of elements.
func (a Arg) Len() int { return a.len }

// Bytes returns the memory of the elements, laid out as Go does. It may be
// written, so as with [Buffer.Data] all elements count as written from then on.
func (a Arg) Bytes() []byte {
	a.forget()
	return a.Peek()
}

// forget makes all elements count as written.
func (a Arg) forget() {
	shadow, _ := launch.Shadow(a.writes)
	shadow.Forget()
}

// Peek is [Arg.Bytes] for a caller that only reads. Unwritten elements stay so, and are zeros.
func (a Arg) Peek() []byte { return unsafe.Slice((*byte)(a.ptr), a.len*a.layout.Size) }

// Slice returns the n elements from offset, in the same memory. It panics unless a has them.
func (a Arg) Slice(offset, n int) Arg {
	size := a.layout.Size
	a.ptr = unsafe.Pointer(unsafe.SliceData(a.Peek()[offset*size : (offset+n)*size]))
	a.len = n
	shadow, start := launch.Shadow(a.writes)
	a.writes = launch.NewWrites(shadow, start+offset)
	return a
}

// Unwritten reports for each element whether nothing has written it, or returns nil if all count
// as written. They all do after a launch on anything but the checked [Reference] or a twin.
func (a Arg) Unwritten() []bool {
	written := launch.Written(a)
	if bytes.IndexByte(written, 0) < 0 {
		return nil
	}
	unwritten := make([]bool, len(written))
	for i, flag := range written {
		unwritten[i] = flag == 0
	}
	return unwritten
}
