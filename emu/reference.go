package emu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"unsafe"

	"github.com/gridemu/gridemu/emu/arithmetic"
	"github.com/gridemu/gridemu/internal/base/clock"
	"github.com/gridemu/gridemu/internal/exec/check"
	"github.com/gridemu/gridemu/internal/exec/dispatch"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/frontend/gosrc"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/internal/memory"
)

// Reference is the executor that defines what a kernel means. It spreads
// work-groups over all cores, and gives the result of running them in order.
//
// It runs a kernel from its source, which gives the same bits on every host. If the
// source is not at hand or cannot be translated, the error wraps [ErrUnsupported]
// and says what to do. In a program built for a debugger it calls the compiled
// function, so that breakpoints are hit, and says so on standard error and in the report.
type Reference struct {
	// Native asks that the kernel's compiled Go function be called. Any Go works
	// then, but floats may depend on the host, and fewer bugs are found.
	Native bool
	// Seed, unless 0, picks another legal schedule: one that shuffles work-items
	// and interleaves work-groups. A seed gives the same schedule on any host.
	// With 0, a launch that rests on locks, flags or tickets is also checked under [Reverse] and 1.
	Seed uint64
	// FromSource asks for a run from source even in a program built for a debugger.
	FromSource bool
	// Arithmetic, unless it is zero, makes floats inexact in the ways that compilers do. It needs the source.
	Arithmetic Arithmetic
}

// Reverse is the [Reference.Seed] that runs work-groups, and the work-items of each, from last
// to first. A work-group that waits lets lower ones run.
const Reverse uint64 = sched.Reverse

// Arithmetic is a way to compute floats. Arithmetic{Contract: "left"} is as a default build by nvcc.
type Arithmetic = arithmetic.Rules

// Run implements [Executor].
func (r Reference) Run(ctx context.Context, job *Job) (*Report, error) {
	if err := job.Validate(); err != nil {
		return &Report{}, err
	}
	if f := launch.ForeignOf(job.Kernel); f != nil {
		return r.runForeign(ctx, job, f)
	}
	report, err := r.run(ctx, job, func(*sched.Config) {})
	return report, report.join(err)
}

// join returns the error of a launch, given any that is not a finding.
func (r *Report) join(err error) error {
	if err != nil {
		return errors.Join(r.Err(), err)
	}
	return r.Err()
}

// run runs a valid job, once adjust has had its say. Findings are no error.
func (r Reference) run(ctx context.Context, job *Job, adjust func(*sched.Config)) (*Report, error) {
	report := &Report{Range: job.Range.WithDefaults()}
	groupSize, _ := report.Range.Local.TotalWorkItems()
	config := sched.Config{
		Range:          report.Range,
		Buffers:        job.regions(),
		Seed:           r.Seed,
		ExcuseReturned: job.ExcuseReturned,
		Limits:         dispatch.LimitsFor(job.MaxSteps, groupSize),
		Policy:         job.policy(),
		Progress:       job.Progress,
		LocalBytes:     job.Limits.LocalBytes,
		Source:         func() (*ir.Kernel, error) { return launch.IR(job.Kernel) },
	}
	launch.Configure(&config, job.observation)
	adjust(&config)
	run, err := r.engine(job, &config, report)
	if err != nil {
		return report, err
	}
	if !job.NoCheck && config.Observer == nil {
		run = check.Checked(run)
	}
	start := clock.Now()
	findings, err := run(ctx, config)
	report.Findings, report.Elapsed = findings, clock.Since(start)
	return report, err
}

const (
	nativeCaveat   = "Natively, floats may depend on the host, and conversions, overflows, tickets and loops are not checked."
	nativeAdvice   = "Or ask for emu.Reference{Native: true}, which calls the compiled function.\n" + nativeCaveat
	debuggerNotice = "This program was built for a debugger, so its kernels run natively.\n" + nativeCaveat
)

var announceDebugger = sync.OnceFunc(func() { fmt.Fprintln(os.Stderr, "gridemu:", debuggerNotice) })

// engine chooses how to run a job, and says so in the report.
func (r Reference) engine(job *Job, config *sched.Config, report *Report) (sched.Runner, error) {
	k, needsSource := job.Kernel, r.FromSource || r.Arithmetic != Arithmetic{}
	switch {
	case r.Native && needsSource:
		return nil, errors.New("emu: another arithmetic, and FromSource, cannot go with a native run")
	case r.Native && k.native == nil:
		return nil, fmt.Errorf("emu: %s is not compiled into this program, so running it natively is %w", k.Name, ErrUnsupported)
	case r.Native:
	case k.native != nil && !needsSource && gosrc.ThisBuild().ForDebugger:
		announceDebugger()
		report.Fallback = debuggerNotice
	default:
		program, err := launch.Program(k, r.Arithmetic, config.Narration != nil && !config.Narration.Brief)
		if err != nil && k.native != nil && !needsSource {
			return nil, fmt.Errorf("%w\n%s", err, nativeAdvice)
		}
		if err != nil {
			return nil, err
		}
		report.Executor = "source"
		args := make([]unsafe.Pointer, len(job.Args))
		for i, a := range job.Args {
			args[i] = a.ptr
		}
		return program.Bind(args, cmp.Or[io.Writer](job.Output, os.Stdout), config), nil
	}
	report.Executor = "native"
	return k.native(job.Args).Runner(), nil
}

// regions returns the job's buffers as the scheduler takes them.
func (j *Job) regions() []*memory.Region {
	regions := make([]*memory.Region, 0, len(j.Args))
	for _, a := range j.Args {
		if !a.IsBuffer {
			continue
		}
		if j.NoCheck {
			a.forget()
		}
		regions = append(regions, &memory.Region{Name: a.Name, Elem: a.layout, Base: a.ptr, Len: a.len, Written: launch.Written(a)})
	}
	return regions
}
