package driver

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/codegen/cgen"
	"github.com/gridemu/gridemu/vendors"
)

// Device is what an executor needs to know about its device.
type Device struct {
	// Device is what the driver says. MaxGroupSize, LocalBytes and MaxBufferBytes limit a launch, and so
	// does MaxLocal. Generated code works round a lack of Subnormals or ExactDivision, or is refused.
	vendors.Device
	Executor string // its name in reports, as in "cuda:0"
	// Platform picks the [vendors.Adapter], which gives the default size of a work-group and the alignment
	// of buffers. If that is NVIDIA's, generated code uses its warps' shuffles and votes.
	Platform vendors.Platform
	Dialect  Dialect

	MaxGroups  [3]int // in one launch, on each axis; a larger launch runs in pieces
	ParamBytes int    // the limit on the size of a kernel's parameters, unless it is 0
	Alignment  int    // of a pointer's Offset, if the driver has a rule

	// Options are for the compiler. They must give the build's Math, and end with the build's own.
	Options []string
	// Safeguards are further options for generated code, against the compiler's faults.
	Safeguards []string
	// Exclusive, unless it is nil, is held for all work in a driver that cannot serve two threads at once.
	Exclusive *sync.Mutex
}

// Dialect is the C that a device's compiler takes, and what that code may count on.
type Dialect struct {
	// Language is [emu.OpenCL] or [emu.CUDA]. The first is plain OpenCL C 1.2, except on NVIDIA's platform.
	// The second has inline PTX for halves and 16-bit arithmetic.
	Language emu.Language
	// Lockstep is set if a work-item that spins can keep others of its group from running.
	// Generated code then makes them take turns.
	Lockstep bool
	// NoTurns is set if the compiler gets such turns wrong, so that waits within a group are refused.
	NoTurns bool

	// Architecture, as in 90 for sm_90, is set if the driver takes PTX, and its Memory is an address.
	// A kernel that was loaded from CUDA C++ or PTX then runs as it is, and not as generated code.
	Architecture int

	NoFloat64   bool
	NoAtomics64 bool

	// Fence is how OpenCL C orders memory between work-groups. With none, a hand-off between them is refused.
	Fence Fence
	// Constants is the room for tables in OpenCL's __constant memory. The rest go in global memory.
	Constants Room
}

// Fence is a sequentially consistent fence of global and local memory for a whole device.
type Fence struct {
	Statement string // with no semicolon
	Standard  string // the OpenCL C that it needs, as in "CL2.0", if 1.2 is not enough
}

// Room is how much __constant memory a kernel may have. The zero Room has no limit.
type Room struct {
	Bytes  int
	Tables int
}

// validate reports what the description lacks.
func (d *Device) validate() error {
	switch {
	case d.Executor == "":
		return errors.New("driver: the device's executor has no name")
	case d.Dialect.Language != emu.OpenCL && d.Dialect.Language != emu.CUDA:
		return fmt.Errorf("driver: the language of %s is %q, but must be opencl or cuda", d.Executor, d.Dialect.Language)
	case slices.Min(d.MaxGroups[:]) < 1:
		return fmt.Errorf("driver: the MaxGroups of %s are %v, but each must be at least 1", d.Executor, d.MaxGroups)
	}
	return nil
}

func (d *Device) isCUDA() bool { return d.Dialect.Language == emu.CUDA }

// target returns the device as the generator of code takes it.
func (d *Device) target(adapter vendors.Adapter, math vendors.Math) cgen.Target {
	target := cgen.Target{
		CUDA:            d.isCUDA(),
		Inexact:         math != vendors.Exact,
		Fast:            math == vendors.Fast,
		Lockstep:        d.Dialect.Lockstep,
		NoTurns:         d.Dialect.NoTurns,
		Fence:           cgen.Fence(d.Dialect.Fence),
		Constants:       cgen.Room(d.Dialect.Constants),
		NoFloat64:       d.Dialect.NoFloat64,
		NoAtomics64:     d.Dialect.NoAtomics64,
		NoSubnormals:    !d.Subnormals,
		NoExactDivision: !d.ExactDivision,
	}
	if adapter.Vendor() == vendors.NVIDIA {
		target.Warp = adapter.SubGroupWidth(d.Device)
	}
	return target
}
