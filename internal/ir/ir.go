// Package ir is the contract between the front ends and every executor other than the native one.
//
// It has only scalars, flat arrays of scalars and structured control flow. A front end splits
// structs into their fields, and inlines each function that takes more than scalars. A float
// narrower than 32 bits is its bits, as an unsigned integer.
//
// An [Expr] is a value, and a [Stmt] has effects. Operands are evaluated in the order of their
// fields. [Op], [AtomicOp], [CollectiveOp] and [Builtin] each have one table, which defines them
// for every executor. [Verify] checks the rules that are stated here.
package ir

import (
	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/dtype/params"
	"github.com/gridemu/gridemu/internal/ir/inexact/reorder"
)

// Kernel is a whole program. Once a front end has returned it, it is only read: passes work on a copy.
type Kernel struct {
	Func
	Params []params.Param
	// Memories are known by their numbers. The first is [NoMemory], and the global ones are in the order of Params.
	Memories []*Memory
	// Routines are what the kernel's Extern expressions call.
	Routines []Routine
	// Files has the text of the user's source, by path.
	Files map[string][]byte
	// Caveat, unless it is empty, says why the results may differ from those of the device that the source is for.
	Caveat string
	// SumPlan, unless it is nil, is how deferred sums and Reordered atomics are added up.
	SumPlan *reorder.Plan
}

// NewKernel returns a kernel with no parameters and no code.
func NewKernel(name string) *Kernel {
	return &Kernel{
		Func:     Func{Name: name},
		Memories: []*Memory{NoMemory: {Name: "a zero Buffer"}},
	}
}

// Func is a kernel's own code, or a function of scalars that it calls. Such a
// function has no effect but to print or panic, and is not recursive.
type Func struct {
	Name    string // for people only
	Site    *Site
	Inputs  []*Var
	Outputs []dtype.Kind
	Body    []Stmt

	Builtin Builtin    // what it stands for, if it is one of the library's
	Format  dtype.Kind // the narrow float that its Builtin works on, if any
}

// Routine is a function that is not in the IR, but in the emulator or in a device's library.
type Routine struct {
	Name string
	// Apply takes and gives bits. Above a float32's there may be anything. It is nil for a device's function.
	Apply func(x, y, z uint64) uint64
}

// Extern adds a routine to k, and returns a call of it on up to three operands.
func (k *Kernel) Extern(r Routine, result dtype.Kind, operands ...*Expr) *Expr {
	k.Routines = append(k.Routines, r)
	call := &Expr{Op: Extern, Kind: result, Bits: uint64(len(k.Routines) - 1)}
	call.setOperands(operands)
	return call
}

// Site is a place in the source, with the calls that were inlined to reach it.
type Site struct {
	finding.Position
	Column int
	Func   string // the name of its function, for people only
	Caller *Site
	Traits
}

// Traits are what holds throughout the function that a site is in.
type Traits struct {
	Library   bool // it is gridemu's own source, which findings do not show
	Saturates bool // its caller never sees an overflow that happens in it
	OnHalves  bool // its float32s come from halves, and so are never subnormal
}

// Path returns the user's lines that lead to s, innermost first.
func (s *Site) Path() []finding.Position {
	var path []finding.Position
	for at := s; at != nil; at = at.Caller {
		if !at.Library || at.Caller == nil {
			path = append(path, at.Position)
		}
	}
	return path
}

// Storage is where a variable gets its value.
type Storage uint8

const (
	// Private variables belong to one work-item, which assigns before it reads.
	Private Storage = iota
	// Constant variables hold their Data.
	Constant
	// Argument variables hold the scalars of parameter Param that are at the byte offsets in Data.
	Argument
)

// Var is a scalar, or an array of them. It has no address.
type Var struct {
	Name    string // as in the source, such as "p.X"; need not be unique
	Func    string // the function that declares it
	Kind    dtype.Kind
	Half    dtype.Kind // the narrow float that it has the bits of, if any
	Len     int        // 0 for a scalar
	Temp    bool       // the user declared no such variable, so it may be optimised away
	Storage Storage
	Param   int
	Data    []uint64
}

// NewTemp returns a new private scalar that the user did not declare.
func NewTemp(k dtype.Kind) *Var { return &Var{Kind: k, Temp: true} }
