// Package pass lowers a kernel to what one back end takes. There is one pipeline,
// and a back end's [Target] says which of its passes are needed.
package pass

import (
	"fmt"
	"testing"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/inexact"
	"github.com/gridemu/gridemu/internal/ir/ranges"
	"github.com/gridemu/gridemu/internal/ir/uniform"
)

// Target is what a back end can run. The zero Target has no calls, composite operations or private memories.
type Target struct {
	// Arithmetic, unless it is zero, makes floats inexact. Beyond contraction it needs [ir.Extern].
	Arithmetic inexact.Profile
	// Keeps reports whether calls of a function stay calls. It may be nil.
	Keeps func(*ir.Func) bool
	// Has lists the composite operations that the back end runs itself.
	Has []ir.Op
	// Estimates is set if the slow paths of the library's functions are better left to [ir.Extern].
	Estimates bool
	Numbers   Numbers
	// Plan, unless it is nil, is shown the kernel once its calls are inlined.
	// It may refuse the kernel, and may change the work-groups of Launch.
	Plan func(*ir.Kernel) error

	// Width is that of a sub-group. It is 0 for a back end that has a scheduler, to which none of the rest applies.
	Width int
	// Warp is how many lanes the hardware's shuffles and votes span, or 0.
	Warp     int
	Progress Progress
	// Launch is nil if the code is for any.
	Launch  *ranges.Launch
	Overlap bool // some buffers share memory
	// Specializes is set if the code may hold the launch's numbers, and must be one stream with no early exit.
	Specializes bool
}

// Progress is what becomes of a work-item that waits in a loop for another of its group.
type Progress uint8

// The kinds of progress.
const (
	Independent Progress = iota // the back end sees to it
	TakesTurns                  // the kernel is rewritten so that the other can run
	RefusesWaits
)

// AnyGroupSize bounds a work-group in code for any launch.
const AnyGroupSize = 1024

// Lowered is a kernel that has been through the pipeline, and what is known of it.
type Lowered struct {
	*ir.Kernel

	// The rest is only for a target with a Width.
	Facts     *ranges.Facts
	Uses      []ir.Use          // by memory
	Unbounded map[*ir.Site]bool // the loops that are not known to end, if the target specializes
	Guards    map[*ir.Site]bool // of the panics for lanes that meet at different places, which is no bug
	Polls     bool              // some loop looks at what an atomic finds in global memory
	// Warp is the target's, or 0 if collectives go through memory. The only waits are then barriers.
	Warp int
	// Uniform is nil unless Warp is 0 and no work-item takes turns.
	Uniform *uniform.Analysis
	// Converged is set if some work-items go through waits that they would skip.
	Converged bool
}

// unit is a kernel on its way through the pipeline.
type unit struct {
	Lowered
	target Target
	spins  []*ir.Loop // those in which work-items take turns
}

// pass is one step. All after "inline" change the kernel in place, since that makes a copy.
type pass struct {
	name    string
	applies func(*unit) bool
	run     func(*unit) error
}

var pipeline = []pass{
	{"inexact", (*unit).isInexact, makeInexact},
	{"inline", always, total(inline)},
	{"estimate", (*unit).estimates, total(estimate)},
	{"fit-numbers", (*unit).lacksNumbers, fitNumbers},
	{"promote", (*unit).hasPrivateMemory, total(promote)},
	{"reduce-atomics", (*unit).isCompiled, total(reduceAtomics)},
	{"plan", (*unit).plans, plan},
	{"reduce-collectives", (*unit).isCompiled, total(reduceCollectives)},
	{"expand", (*unit).hasComposites, total(expand)},
	{"find-waits", (*unit).isLockstep, findWaits},
	{"guard-masks", (*unit).needsConvergence, total(guardMasks)},
	{"through-memory", (*unit).lacksWarp, total(throughMemory)},
	{"remove-exits", (*unit).specializes, total(removeExits)},
	{"specialize", (*unit).specializes, total(specialize)},
	{"unroll", (*unit).specializes, total(unroll)},
	{"split-arrays", (*unit).specializes, total(splitArrays)},
	{"analyze", (*unit).isCompiled, total(analyze)},
	{"take-turns", (*unit).spinsInLockstep, total(takeTurns)},
	{"converge", (*unit).needsConvergence, total(converge)},
}

func always(*unit) bool                { return true }
func (u *unit) isInexact() bool        { return u.target.Arithmetic != inexact.Profile{} }
func (u *unit) estimates() bool        { return u.target.Estimates }
func (u *unit) plans() bool            { return u.target.Plan != nil }
func (u *unit) isCompiled() bool       { return u.target.Width > 0 }
func (u *unit) isLockstep() bool       { return u.target.Progress != Independent }
func (u *unit) specializes() bool      { return u.target.Specializes }
func (u *unit) spinsInLockstep() bool  { return len(u.spins) > 0 }
func (u *unit) lacksWarp() bool        { return u.target.Width > u.Warp || u.spinsInLockstep() }
func (u *unit) needsConvergence() bool { return u.lacksWarp() && !u.spinsInLockstep() }

// total adapts a pass that cannot refuse a kernel.
func total(run func(*unit)) func(*unit) error {
	return func(u *unit) error {
		run(u)
		return nil
	}
}

// Verifies is set in tests. Each pass is then followed by [ir.Verify], and a fault names the pass.
var Verifies = testing.Testing()

// Lower returns k as the target takes it, or says why the target cannot run it. It does not change k.
func Lower(k *ir.Kernel, target Target) (*Lowered, error) {
	return lower(k, target, func(string, *ir.Kernel) {})
}

// lower shows the kernel to observe after each pass that applies.
func lower(k *ir.Kernel, target Target, observe func(pass string, k *ir.Kernel)) (*Lowered, error) {
	u := &unit{Lowered: Lowered{Kernel: k, Warp: target.Warp}, target: target}
	for _, p := range pipeline {
		if !p.applies(u) {
			continue
		}
		if err := p.run(u); err != nil {
			return nil, err
		}
		observe(p.name, u.Kernel)
		if !Verifies {
			continue
		}
		if err := ir.Verify(u.Kernel); err != nil {
			panic(fmt.Errorf("after the pass %s: %w", p.name, err))
		}
	}
	return &u.Lowered, nil
}

func makeInexact(u *unit) (err error) {
	u.Kernel, err = inexact.Apply(u.Kernel, u.target.Arithmetic)
	return err
}

func inline(u *unit) {
	keeps := u.target.Keeps
	if u.target.Estimates {
		keeps = IsCompiled
	}
	u.Kernel = ir.Inline(u.Kernel, keeps)
}

// IsCompiled reports whether the emulator has a compiled form of f.
func IsCompiled(f *ir.Func) bool { return f.Builtin.Compiled() != nil }

func plan(u *unit) error { return u.target.Plan(u.Kernel) }

func op(o ir.Op, operands ...*ir.Expr) *ir.Expr { return ir.New(o, nil, operands...) }

func convert(k dtype.Kind, x *ir.Expr) *ir.Expr { return ir.Cast(ir.Convert, nil, k, x) }

func unsigned(x *ir.Expr) *ir.Expr { return convert(dtype.Uint64, x) }
