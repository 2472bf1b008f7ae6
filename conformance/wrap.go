package conformance

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/data/poison"
)

// Watch returns an executor that runs each launch on e, and checks it against the
// reference. A launch that differs, or on which e falls back, gives an [*Error], and leaves e's results in
// its buffers. An option for a named buffer applies to the kernels that have one.
func Watch(e emu.Executor, options ...Option) emu.Executor {
	return &watcher{inner: e, options: options}
}

type watcher struct {
	inner    emu.Executor
	options  []Option
	launches atomic.Int64
}

// Error is the error of a launch that fails under [Watch].
type Error struct {
	Launch int // counted from 1
	*Result
}

func (e *Error) Error() string { return fmt.Sprintf("launch %d fails:\n%v", e.Launch, e.Result) }

func (w *watcher) Run(ctx context.Context, job *emu.Job) (*emu.Report, error) {
	n := int(w.launches.Add(1))
	options := append(slices.Clip(w.options), func(s *settings) { s.watching = true })
	c, err := start(ctx, quiet(job), options, w.inner)
	if err != nil {
		return nil, fmt.Errorf("launch %d: %w", n, err)
	}
	report := &emu.Report{Executor: c.Reference, Range: c.job.Range}
	if c.OK {
		actual := *job
		actual.Range = c.job.Range
		var trial *poison.Trial
		if trial, err = c.try(ctx, w.inner, &actual); trial != nil {
			trial.CopyTo(job)
		}
		if len(c.Outcomes) > 0 {
			report = c.Outcomes[0].report
		}
	}
	if report.Findings = c.Findings; err == nil && !c.OK {
		err = &Error{n, c.Result}
	}
	return report, err
}

// Against returns an executor that runs another kernel on the checked reference,
// so that two can be compared. Their arguments match as for [emu.Job.For].
func Against(other *emu.Kernel) emu.Executor { return against{other} }

type against struct{ *emu.Kernel }

func (a against) Run(ctx context.Context, job *emu.Job) (*emu.Report, error) {
	other, err := job.For(a.Kernel)
	if err != nil {
		return nil, err
	}
	report, err := other.Run(ctx, emu.Reference{FromSource: true})
	report.Executor = a.Name
	report.Origin = emu.Origin{Math: "exact", Twin: a.Name}
	return report, err
}
