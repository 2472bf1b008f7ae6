// Package simd is the fastest way to run a kernel on the CPU. It compiles each
// launch to AVX-512 or AVX2 code with work-items as lanes, and gives the bits of
// the reference for any kernel that the reference finds clean.
//
// It finds only the bugs that a launch with [emu.NoCheck] finds, and hides races.
package simd

import (
	"context"
	"errors"
	"fmt"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/clock"
	"github.com/gridemu/gridemu/internal/codegen/amd64"
	"github.com/gridemu/gridemu/internal/codegen/lir"
	"github.com/gridemu/gridemu/internal/codegen/vector"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/internal/memory"
)

// Executor is an [emu.Executor]. Its zero value is ready, and safe for concurrent use.
//
// On other CPUs, and for a kernel whose order lanes in lock-step cannot keep, the
// unchecked reference runs in its place. The report's Fallback then says why.
type Executor struct {
	// AVX2 asks for that even where there is AVX-512.
	AVX2 bool
}

// target returns the instruction set to compile for, or nil if this CPU has none.
func (e Executor) target() *lir.Target {
	switch {
	case !e.AVX2 && amd64.HostRuns(amd64.AVX512):
		return amd64.AVX512
	case amd64.HostRuns(amd64.AVX2):
		return amd64.AVX2
	}
	return nil
}

// InstructionSet returns "avx512" or "avx2", or "" if this CPU has neither.
func (e Executor) InstructionSet() string {
	target := e.target()
	if target == nil {
		return ""
	}
	return target.Name
}

// Run implements [emu.Executor].
func (e Executor) Run(ctx context.Context, job *emu.Job) (*emu.Report, error) {
	report := &emu.Report{Executor: "simd"}
	if err := job.Validate(); err != nil {
		return report, err
	} else if ctx.Err() != nil {
		return report, context.Cause(ctx)
	} else if e.target() == nil {
		return handOver(ctx, job, errors.New("this CPU has no AVX2"))
	}
	k, err := launch.IR(job.Kernel)
	if err != nil {
		return report, err
	}
	report.Range, report.Caveat = job.Range.WithDefaults(), k.Caveat
	spec := vector.Launch{Target: e.target(), ExcuseReturned: job.ExcuseReturned || launch.ForeignOf(job.Kernel) != nil, LocalBytes: job.Limits.LocalBytes}
	spec.Range, spec.Args = report.Range, make([][]byte, len(job.Args))
	for i, a := range job.Args {
		spec.Args[i] = a.Bytes()
	}
	spec.Overlap = memory.AnyOverlap(spec.Args)
	p := compiled(k, spec)
	if refusal, ok := errors.AsType[vector.Refusal](p.err); ok {
		return handOver(ctx, job, refusal)
	} else if p.err != nil {
		return report, p.err
	}

	start := clock.Now()
	var saved *backup
	if p.MayAbandon || launch.ForeignOf(job.Kernel) != nil { // an optimised build can fail where its source does not
		saved = backUp(spec.Args, p.Uses)
		defer saved.release()
	}
	r := &run{program: p, job: job, args: spec.Args}
	err = r.all(ctx)
	if stop, ok := errors.AsType[vector.Stop](err); ok {
		return retry(ctx, job, saved, stop)
	}
	report.Elapsed = clock.Since(start)
	return report, err
}

func handOver(ctx context.Context, job *emu.Job, why error) (*emu.Report, error) {
	unchecked := *job
	unchecked.NoCheck = true
	report, err := emu.Reference{FromSource: true}.Run(ctx, &unchecked)
	report.Fallback = fmt.Sprintf("The unchecked reference ran %s in place of vector code: %v.", job.Kernel.Name, why)
	return report, err
}

// retry has the reference run a launch that stopped, to say what is wrong or to finish it.
// With no backup the launch surely has an error, and nothing that leads to it has been changed.
func retry(ctx context.Context, job *emu.Job, saved *backup, stop vector.Stop) (*emu.Report, error) {
	if saved != nil {
		saved.restore()
	}
	report, err := handOver(ctx, job, stop)
	if err == nil && saved == nil {
		err = fmt.Errorf("a bug in gridemu's vector code: %w, but not on the reference", stop)
	}
	return report, err
}
