// Package cgen prints a kernel's IR as OpenCL C or CUDA C, with the meaning
// that the kernel model gives it.
//
// Code for a known launch leaves out the checks that cannot fail there, and uses
// 32 bits where they are enough. The launch's numbers are not in the text, so
// launches that differ only in size share their code as a rule.
package cgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/base/bug"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/pass"
	"github.com/gridemu/gridemu/internal/ir/ranges"
	"github.com/gridemu/gridemu/internal/ir/spin"
)

// Target is a language, and what a device can do.
type Target struct {
	CUDA bool // or else OpenCL C
	// Warp is how many lanes NVIDIA's shuffles and votes span, or 0 if the device has none.
	Warp int
	// Inexact leaves contraction, subnormals and division to the compiler's options.
	Inexact bool
	Fast    bool // those options may include fast math
	// Lockstep is set if a work-item that spins can keep others of its group from running.
	Lockstep bool
	// NoTurns is set if the compiler gets code in which work-items take turns wrong, so that waits are refused.
	NoTurns bool
	// Fence is how OpenCL C orders memory between work-groups. Code for any launch leaves that to the preprocessor.
	Fence Fence
	// Constants is the room for tables in __constant memory.
	Constants Room

	NoFloat64, NoSubnormals, NoAtomics64 bool
	NoExactDivision                      bool // nor square root, of float32
}

// Launch is what is known of a launch.
type Launch struct {
	ranges.Launch
	Overlap bool // some buffers share memory, so each comes with an Offset
	Pieces  bool // the device's ids are not the launch's
}

// Program is generated code, and how to call it.
type Program struct {
	Source, Entry string
	Params        []Param
	Uses          []ir.Use    // of each of the kernel's own parameters
	Demands       []ir.Demand // likewise
	LocalBytes    int         // of the kernel's local arrays
	ScratchBytes  int         // of local memory beside those, for the generated code itself
	Standard      string      // the OpenCL C that it needs, as in "CL1.2"
	Dynamic       bool        // the launch must give LocalBytes as CUDA's dynamic shared memory
	Ordered       bool        // a work-group may wait on lower ones
	Log
}

// Param is a parameter of the generated kernel.
type Param struct {
	Role  Role
	Index int        // the kernel's parameter, or an axis
	Var   *ir.Var    // for a Scalar or a Table
	Kind  dtype.Kind // unless it is a pointer
}

// Role is what a parameter is given.
type Role uint8

// The roles. Those from FirstGroup on are for a launch in pieces.
const (
	Buffer  Role = iota // a pointer to memory that has at least one element
	Offset              // the buffer's first byte in that memory
	Length              // its elements
	Scalar              // a plain argument's
	Table               // a pointer to a plain argument's array or a constant one, packed
	Logbook             // a pointer to the Log, with a header of zeros

	FirstGroup // the id of the piece's first work-group
	Origin     // the global id of its first work-item
	GlobalSize
	NumGroups
	GlobalOffset
	Started // the number of work-groups in earlier pieces
)

// Generate returns the code for a kernel, or says what the target lacks. With a
// nil launch, the code suits any that has whole work-groups, sub-groups of 32, no
// buffers that overlap, and in CUDA no offset.
func Generate(k *ir.Kernel, target Target, launch *Launch) (_ *Program, err error) {
	defer bug.Catch(&err, "C generator")
	if s := k.GridBarrier(); s != nil {
		return nil, fmt.Errorf("the grid barrier at %v needs all work-groups on the device at once, which its driver does not promise: split the kernel there", s.Site.Path()[0])
	}
	g := &generator{
		Target:    target,
		Program:   &Program{Standard: "CL1.2"},
		width:     grid.DefaultSubGroup,
		nvidia:    target.Warp > 0,
		spilled:   target.Constants.overflow(k),
		helpers:   map[string]bool{},
		takesItem: map[*ir.Func]bool{},
	}
	if launch != nil {
		g.launch = *launch
		g.width = launch.Range.SubGroup
		g.groupSize = int(launch.Query(ir.LocalIndex, 0).Hi) + 1
	}
	lowered, err := pass.Lower(k, g.lowering())
	if err != nil {
		return nil, err
	}
	g.kernel, g.facts = lowered.Kernel, lowered.Facts
	g.uses, g.Warp = lowered.Uses, lowered.Warp
	g.Uses = g.kernel.ByParam(g.uses)
	g.aliases, g.grains = ir.AliasesOf(g.kernel), g.kernel.Grains()
	g.demands = g.kernel.Demands()
	g.Demands = make([]ir.Demand, len(g.Uses))
	for m, buffer := range g.kernel.In(ir.GlobalSpace) {
		g.Demands[buffer.Param] = g.demands[m]
	}
	g.fences = g.kernel.Does(ir.Is[*ir.Fence])
	g.Ordered = launch != nil && lowered.Polls
	g.waits = launch == nil && g.progress() == pass.Independent && spin.Wait(k, nil) != nil
	g.program()
	return g.Program, g.lacks
}

// lowering returns what the pipeline must make of a kernel.
func (g *generator) lowering() pass.Target {
	t := pass.Target{
		Keeps:    g.keeps,
		Numbers:  g.numbers(),
		Width:    g.width,
		Warp:     g.Warp,
		Progress: g.progress(),
		Overlap:  g.launch.Overlap,
	}
	if !g.isGeneric() {
		t.Launch = &g.launch.Launch
	}
	return t
}

// keeps reports whether f stays a function. The ranges of integers are followed only within one.
func (g *generator) keeps(f *ir.Func) bool {
	return g.isGeneric() || !slices.ContainsFunc(f.Outputs, dtype.Kind.IsInteger) && !g.readsSpilled(f)
}

func (t Target) numbers() pass.Numbers {
	return pass.Numbers{
		NoFloat64:       t.NoFloat64,
		NoSubnormals:    t.NoSubnormals,
		NoExactDivision: t.NoExactDivision,
		Reorders:        t.Fast && !t.CUDA,
		Inexact:         t.Inexact,
	}
}

func (t Target) progress() pass.Progress {
	switch {
	case t.NoTurns:
		return pass.RefusesWaits
	case t.Lockstep:
		return pass.TakesTurns
	}
	return pass.Independent
}

// generator prints one program.
type generator struct {
	Target
	*Program
	*function // the one being printed

	kernel           *ir.Kernel
	launch           Launch // zero for any launch
	width, groupSize int
	facts            *ranges.Facts
	aliases          ir.Aliases
	uses             []ir.Use // by memory
	grains           []int
	demands          []ir.Demand
	fences           bool
	nvidia           bool
	waits            bool             // the code relies on independent progress
	spilled          map[*ir.Var]bool // the tables that are in global memory

	top       strings.Builder // types, helpers and tables, each before its first use
	helpers   map[string]bool
	globals   ir.Names[symbol]
	declared  []string // the names in globals
	takesItem map[*ir.Func]bool
	float64s  bool
	lacks     error
}

func (g *generator) isGeneric() bool { return g.groupSize == 0 }

// refuse notes that the target cannot run the kernel.
func (g *generator) refuse(reason string) {
	g.lacks = cmp.Or(g.lacks, fmt.Errorf("%s, which %v needs", reason, g.site.Path()[0]))
}

func (g *generator) program() {
	var functions strings.Builder
	for _, f := range g.kernel.Callees() {
		functions.WriteString("\n" + g.callee(f))
	}
	entry := g.entry()
	g.Source = g.expand("preamble", data{T: g.comment(g.kernel.Name), Bits: g.scalars}) + g.top.String() + functions.String() + "\n" + entry
}
