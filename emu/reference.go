package emu

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gridemu/gridemu/internal/check"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/internal/native"
	"github.com/gridemu/gridemu/internal/sched"
)

// Reference is the executor that defines what a kernel means. It spreads
// work-groups over all cores, and gives the result of running them in order.
type Reference struct {
	// Native asks that the kernel's compiled Go function be called.
	Native bool
	// Seed, unless 0, picks another legal schedule: one that shuffles work-items
	// and interleaves work-groups. A seed gives the same schedule on any host.
	Seed uint64
}

// Run implements [Executor].
func (r Reference) Run(ctx context.Context, job *Job) (*Report, error) {
	report := &Report{Executor: "native"}
	if err := job.Validate(); err != nil {
		return report, err
	}
	report.Range = job.Range.WithDefaults()
	config := sched.Config{
		Range:    report.Range,
		Buffers:  job.regions(),
		Seed:     r.Seed,
		MaxSteps: cmp.Or(job.MaxSteps, sched.DefaultMaxSteps),
	}
	if !job.NoCheck {
		config.Observer = check.Checker{}
	}
	start := time.Now()
	findings, err := native.Run(ctx, job.Kernel.native(job.Args), config)
	report.Findings, report.Elapsed = findings, time.Since(start)
	if err != nil {
		return report, errors.Join(report.Err(), err)
	}
	return report, report.Err()
}

// regions returns the job's buffers as the scheduler takes them.
func (j *Job) regions() []*memory.Region {
	regions := make([]*memory.Region, 0, len(j.Args))
	for _, a := range j.Args {
		if !a.IsBuffer {
			continue
		}
		if j.NoCheck {
			a.shadow.Forget()
		}
		regions = append(regions, &memory.Region{Name: a.Name, Elem: a.layout, Base: a.ptr, Len: a.len, Written: a.shadow.Written(a.offset, a.len)})
	}
	return regions
}
