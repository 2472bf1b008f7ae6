package emu

import (
	"context"
	"errors"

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
