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
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/internal/sched"
	"github.com/gridemu/gridemu/internal/vector"
)

// Executor is an [emu.Executor]. Its zero value is ready, and safe for concurrent use.
//
// On other CPUs, and for a kernel whose order lanes in lock-step cannot keep, the
// unchecked reference runs in its place. The report's Fallback then says why.
type Executor struct {
	// AVX2 asks for that even where there is AVX-512.
	AVX2 bool
}

var (
	hasAVX2   = runtime.GOARCH == "amd64" && cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.F16C, cpuid.BMI1, cpuid.BMI2, cpuid.LZCNT, cpuid.POPCNT)
	hasAVX512 = hasAVX2 && cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL)
)

// InstructionSet returns "avx512" or "avx2", or "" if this CPU has neither.
func (e Executor) InstructionSet() string {
	if hasAVX512 && !e.AVX2 {
		return "avx512"
	} else if hasAVX2 {
		return "avx2"
	}
	return ""
}

// Run implements [emu.Executor].
func (e Executor) Run(ctx context.Context, job *emu.Job) (*emu.Report, error) {
	report := &emu.Report{Executor: "simd"}
	if err := job.Validate(); err != nil {
		return report, err
	} else if ctx.Err() != nil {
		return report, context.Cause(ctx)
	} else if !hasAVX2 {
		return handOver(ctx, job, errors.New("this CPU has no AVX2"))
	}
	k, err := job.Kernel.Translation()
	if err != nil {
		return handOver(ctx, job, errors.New("it cannot be translated"))
	}
	report.Range = job.Range.WithDefaults()
	spec := vector.Launch{Wide: e.InstructionSet() == "avx512", ExcuseReturned: job.ExcuseReturned, LocalBytes: sched.LocalBytesFor(job.Limits.LocalBytes)}
	spec.Range, spec.Args = report.Range, make([][]byte, len(job.Args))
	for i, a := range job.Args {
		spec.Args[i] = a.Bytes()
	}
	spec.Overlap = memory.Overlap(spec.Args)
	p := compiled(k, spec)
	if p.err != nil {
		return handOver(ctx, job, p.err)
	}
	start := time.Now()
	l := &launch{program: p, job: job, args: spec.Args}
	if err := l.run(ctx); errors.Is(err, vector.ErrStopped) {
		return l.retry(ctx)
	} else if err != nil {
		return report, err
	}
	report.Elapsed = time.Since(start)
	return report, nil
}

func handOver(ctx context.Context, job *emu.Job, why error) (*emu.Report, error) {
	unchecked := *job
	unchecked.NoCheck = true
	report, err := emu.Reference{}.Run(ctx, &unchecked)
	if report.Fallback != "" {
		report.Fallback = "\n" + report.Fallback
	}
	report.Fallback = fmt.Sprintf("The unchecked reference ran %s in place of vector code: %v.%s", job.Kernel.Name, why, report.Fallback)
	return report, err
}

// retry has the reference run a launch that stopped, to say what is wrong or to finish it.
func (l *launch) retry(ctx context.Context) (*emu.Report, error) {
	for i, before := range l.saved {
		copy(l.args[i], before)
	}
	report, err := handOver(ctx, l.job, errors.New("lanes in lock-step cannot keep the order of its waits"))
	if slices.ContainsFunc(report.Findings, func(f emu.Finding) bool { return f.Severity == emu.SeverityError }) {
		report.Fallback = fmt.Sprintf("A check failed in vector code, so the unchecked reference ran %s to report it.", l.job.Kernel.Name)
	}
	return report, err
}
