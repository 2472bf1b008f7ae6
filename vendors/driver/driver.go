// Package driver makes an [emu.Executor] of anything that can compile and launch OpenCL C or CUDA C.
//
// Describe a [Device], implement [Driver] and [Kernel], and call [Open]. The executor does the rest: it
// generates code that keeps the model's rules, cuts a launch into pieces that the device can run, moves
// buffers, turns failed checks into findings, and runs twins between guards and on poison.
// Packages opencl and cuda are made in this way, and examples/hostc is a small one to copy.
package driver

import (
	"fmt"
	"time"

	"github.com/gridemu/gridemu/emu"
)

// Driver is an open device. It and its kernels are called on one locked thread, and each call finishes its work.
type Driver interface {
	// Compile builds a kernel. The executor keeps the result for later launches.
	Compile(Code) (Kernel, error)
	// Allocate returns size bytes of the device's memory, aligned for any type. They may hold anything.
	Allocate(size int) (Memory, error)
	// Write copies data, which is never empty, to the device. It must not keep data.
	Write(to Memory, offset int, data []byte) error
	// Read fills data, which is never empty, from the device.
	Read(from Memory, offset int, data []byte) error
	// Clear makes the first size bytes zeros.
	Clear(m Memory, size int) error
	Free(Memory) error
	// Close is the last call. All memory has been freed, and all kernels released.
	Close() error
}

// Memory is a driver's handle of an allocation. It is never 0.
type Memory uintptr

// Code is what a driver compiles: generated code, or a twin.
type Code struct {
	Source   string
	Entry    string   // the kernel's name in Source
	Options  []string // for the compiler, one to a string
	File     string   // a twin's name, for messages; empty for generated code
	Standard string   // that generated OpenCL C needs, as in "CL1.2"
	IsPTX    bool     // Source is PTX, which only a device with an Architecture gets
}

// Kernel is compiled code.
type Kernel interface {
	// Signature returns the parameters. It is called only for a twin.
	Signature() ([]Param, error)
	// Launch runs the kernel with an argument for each parameter, and returns the time that the device took.
	Launch(shape Shape, args []Arg) (time.Duration, error)
	Release() error
}

// Module is a [Kernel] that was made from PTX.
type Module interface {
	// Variable returns the memory of a variable and its size, or 0 if the module has none of that name.
	Variable(symbol string) (m Memory, size int, err error)
}

// Shape is a launch of whole work-groups, within the device's limits.
type Shape struct {
	Groups      [3]int // work-groups on each axis
	Local       [3]int // work-items of a work-group on each axis
	Offset      [3]int // of global ids; zero but for a twin in OpenCL C
	Axes        int    // that are in use; the others have sizes of 1
	SharedBytes int    // of CUDA's dynamic shared memory
}

// Arg is one of three things: a pointer if it has a Memory, a plain value if it has a Value,
// or else the size of a __local parameter.
type Arg struct {
	Memory Memory
	Offset int // of the pointer in Memory, in bytes; zero but for a twin
	Size   int // the bytes from an Offset that is not 0

	Value      []byte // as the parameter's type lays it out
	LocalBytes int
}

// Param is a parameter of a twin. Scalar and Size are of its value, or of what it points to.
// What a driver cannot tell it leaves zero, and a pointer is then not checked for it.
type Param struct {
	Declaration string // for messages, as in "float* x"
	Pointer     bool
	Local       bool // it points to __local memory
	// Scalar is the type of a scalar, or of a vector's parts: "bool", "int8" to "uint64", "half",
	// "bfloat16", "float32" or "float64". It is empty for any other type.
	Scalar string
	Size   int // in bytes
}

// Unsupported returns the error for a launch that a device cannot run. It wraps [emu.ErrUnsupported].
func Unsupported(format string, args ...any) error {
	return fmt.Errorf("the launch is %w: %s", emu.ErrUnsupported, fmt.Sprintf(format, args...))
}
