package emu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/exec/native"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/internal/memory"
)

// Job is a launch without its Go types, as an [Executor] takes it.
type Job struct {
	Kernel *Kernel
	Range  grid.NDRange
	Args   []Arg // one for each of the kernel's Params
	Settings

	observation
}

// observation is embedded for package launch, under a name that hides it from users.
type observation = launch.Observation

// NewJob returns the job that [Launch] would run. It shares the buffers in args.
func NewJob[A any](kernel func(*Item, A), r grid.NDRange, args A, options ...Option) (*Job, error) {
	k, err := KernelOf(kernel)
	if err != nil {
		return nil, err
	}
	return newJob(k, r, unsafe.Pointer(&args), options)
}

// newJob returns a job, given the address of its kernel's struct of arguments.
func newJob(k *Kernel, r grid.NDRange, args unsafe.Pointer, options []Option) (*Job, error) {
	job := &Job{Kernel: k, Range: r, Args: make([]Arg, len(k.Params))}
	for i, p := range k.Params {
		field := unsafe.Add(args, p.field)
		if !p.IsBuffer {
			job.Args[i] = Arg{Param: p, ptr: field, len: 1}
			continue
		}
		ref := *(*native.Ref)(field)
		ptr, shadow, offset, err := ref.Host(p.Type.Size())
		if err != nil {
			return nil, fmt.Errorf("emu: %s is %w", p.Name, err)
		}
		job.Args[i] = Arg{p, ptr, ref.Len(), launch.NewWrites(shadow, offset)}
	}
	for _, option := range options {
		option(&job.Settings)
	}
	return job, nil
}

// Validate reports why the job cannot be run.
func (j *Job) Validate() error {
	switch {
	case j.Kernel == nil || j.Kernel.translations == nil:
		return errors.New("emu: the job has no kernel from KernelOf or LoadKernel")
	case len(j.Args) != len(j.Kernel.Params):
		return fmt.Errorf("emu: %s takes %d arguments, but the job has %d", j.Kernel.Name, len(j.Kernel.Params), len(j.Args))
	case j.MaxSteps < 0:
		return fmt.Errorf("emu: the limit of %d steps is negative", j.MaxSteps)
	}
	for i, a := range j.Args {
		if p := j.Kernel.Params[i]; a.Param != p || !p.IsBuffer && a.len != 1 {
			return fmt.Errorf("emu: argument %d of the job was not made for %s's parameter %s", i, j.Kernel.Name, p.Name)
		}
	}
	if err := cmp.Or(j.policy().Validate(), j.Range.Validate()); err != nil {
		return err
	}
	if err := cmp.Or(admitForeign(j.Kernel, j.Range), j.Limits.Admit(j.Range)); err != nil {
		return err
	}
	return j.admitWaits()
}

// Run validates the job and runs it on e. Its results are those of [Launch].
func (j *Job) Run(ctx context.Context, e Executor) (*Report, error) {
	if e == nil {
		return &Report{}, errors.New("emu: the executor is nil")
	}
	if err := j.Validate(); err != nil {
		return &Report{}, err
	}
	report, err := j.run(ctx, e)
	if report == nil {
		report = &Report{}
	}
	if err == nil {
		err = report.Err()
	}
	return report, err
}

func (j *Job) run(ctx context.Context, e Executor) (report *Report, err error) {
	defer memory.Catch(&err)
	profile, err := j.profile(ctx, e)
	if err != nil {
		return nil, err
	}
	if report, err = e.Run(ctx, j); profile != nil {
		report = cmp.Or(report, &Report{})
		report.Profile = profile
	}
	return report, err
}
