package emu

import (
	"context"
	"errors"
	"io"

	"github.com/gridemu/gridemu/grid"
)

// Executor runs kernels somewhere: [Reference] is one.
type Executor interface {
	// Run runs a job that [Job.Validate] accepts, and leaves its results in the
	// job's buffers. The error wraps [ErrUnsupported] if the executor cannot run
	// the kernel by the rules of the model.
	Run(ctx context.Context, job *Job) (*Report, error)
}

// ErrUnsupported is the error of an executor that cannot run a kernel.
var ErrUnsupported = errors.New("unsupported by this executor")

// Launch runs kernel once for each work-item of r, and returns when all have
// finished. The report is never nil.
//
// The error is a [*KernelError] if the kernel has a bug, and wraps ctx's if that
// stopped it. After either, what the buffers hold is unspecified.
func Launch[A any](ctx context.Context, e Executor, kernel func(*Item, A), r grid.NDRange, args A, options ...Option) (*Report, error) {
	job, err := NewJob(kernel, r, args, options...)
	if err != nil {
		return &Report{}, err
	}
	return job.Run(ctx, e)
}

// Settings are the choices that a launch makes beyond its kernel, range and arguments.
type Settings struct {
	NoCheck  bool      // see [NoCheck]
	MaxSteps int       // see [MaxSteps]; 0 means the default
	Output   io.Writer // see [Output]; nil means os.Stdout
}

// Option changes the [Settings] of a launch.
type Option func(*Settings)

// NoCheck turns off the checks that watch every memory access. Bounds, panics
// and barriers are always checked.
func NoCheck() Option { return func(s *Settings) { s.NoCheck = true } }

// MaxSteps sets how many steps a work-group may take without progress before
// it is reported as [NoProgress]. docs/model.md defines both words.
func MaxSteps(n int) Option { return func(s *Settings) { s.MaxSteps = n } }

// Output sets where fmt.Print and its kin write in a kernel that runs from source.
func Output(w io.Writer) Option { return func(s *Settings) { s.Output = w } }
