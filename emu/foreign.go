package emu

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/frontend/ptx"
	"github.com/gridemu/gridemu/internal/launch"
)

// admitForeign reports why CUDA could not make a launch.
func admitForeign(k *Kernel, r grid.NDRange) error {
	f := launch.ForeignOf(k)
	if f == nil {
		return nil
	}
	r = r.WithDefaults()
	local := r.Local.Axes()
	isWhole := true
	for axis, size := range r.Global.Axes() {
		isWhole = isWhole && size%local[axis] == 0
	}
	shape := func(axes []int) grid.WorkDimensions {
		axes = append(slices.Clone(axes), 1, 1, 1)
		return grid.Create3D(axes[0], axes[1], axes[2])
	}
	threads, _ := r.Local.TotalWorkItems()
	most, _ := shape(f.MaxThreads).TotalWorkItems()
	switch {
	case r.SubGroup != ptx.WarpSize:
		return fmt.Errorf("%s is CUDA, whose warps have %d threads and not %d", k.Name, ptx.WarpSize, r.SubGroup)
	case r.Offset != [3]int{}:
		return fmt.Errorf("%s is CUDA, which has no offset", k.Name)
	case !isWhole:
		return fmt.Errorf("%s is CUDA, which has only whole blocks, but %v does not divide %v", k.Name, r.Local, r.Global)
	case f.MaxThreads != nil && threads > most:
		return fmt.Errorf("a block has %d threads, but the launch bounds of %s allow %d", threads, k.Name, most)
	case f.RequiredThreads != nil && shape(f.RequiredThreads).Axes() != local:
		return fmt.Errorf("%s needs blocks of %v threads, and not %v", k.Name, shape(f.RequiredThreads), r.Local)
	}
	return CUDALimits().Admit(r)
}

// foreignRun is a launch of a kernel that is not Go, on the reference.
type foreignRun struct {
	Reference
	*launch.Foreign
	job     *Job
	printed bytes.Buffer // by the last run
}

func (r Reference) runForeign(ctx context.Context, job *Job, f *launch.Foreign) (*Report, error) {
	run := &foreignRun{Reference: r, Foreign: f, job: job}
	report, err := run.all(ctx)
	_, _ = run.printed.WriteTo(cmp.Or[io.Writer](job.Output, os.Stdout))
	if k, err := launch.IR(job.Kernel); err == nil {
		report.Caveat = k.Caveat
	}
	return report, err
}

func (r *foreignRun) all(ctx context.Context) (*Report, error) {
	var observed sched.Config
	launch.Configure(&observed, r.job.observation)
	switch {
	case observed.Narration != nil && !observed.Narration.OfCosts:
		return r.one(ctx, r.job, r.Shown)
	case observed.Observer != nil:
		return r.one(ctx, r.job, r.job.Kernel.translations)
	case r.Lenient == nil:
		return r.one(ctx, r.job, r.Checking)
	case r.job.NoCheck:
		return r.results(ctx, true)
	}
	copied := r.job.Clone()
	checked, err := r.one(ctx, copied, r.Checking)
	if err != nil {
		return checked, err
	}
	report, err := r.results(ctx, false)
	for i, a := range r.job.Args {
		a.adoptWrites(copied.Args[i])
	}
	report.Findings = append(report.Findings, checked.Findings...)
	report.Elapsed += checked.Elapsed
	return report, err
}

// results runs the result build, unchecked. A bad index there is the user's only if the checking build has it too.
func (r *foreignRun) results(ctx context.Context, isUnproved bool) (*Report, error) {
	job := new(*r.job)
	job.NoCheck, job.Args = true, slices.Clone(job.Args)
	for i := range job.Args {
		if !isUnproved {
			job.Args[i].writes = writes{}
		}
	}
	before := job.Clone()
	report, err := r.one(ctx, job, job.Kernel.translations)
	isMisaligned := func(f Finding) bool { return f.Kind == Misaligned } // a GPU would fault too
	if err == nil || Failure(err) != nil || slices.ContainsFunc(report.Findings, isMisaligned) {
		return report, err
	}
	if isUnproved {
		if report, err := r.one(ctx, before.Clone(), r.Checking); err != nil {
			return report, err
		}
	}
	for i, a := range job.Args {
		copy(a.Peek(), before.Args[i].Peek())
	}
	return r.one(ctx, job, r.Lenient)
}

const optimiserNote = ". This is in optimised PTX, so it may be the compiler's doing and not the source's"

// one runs one build, and words its findings as CUDA would.
func (r *foreignRun) one(ctx context.Context, job *Job, build *translations) (*Report, error) {
	r.printed.Reset()
	variant := *job
	variant.Kernel = &Kernel{Name: job.Kernel.Name, Params: job.Kernel.Params, translations: build}
	variant.Output = &r.printed
	report, err := r.run(ctx, &variant, func(c *sched.Config) { c.ExcuseReturned, c.LocalIDs = true, true })
	report.Findings = slices.DeleteFunc(report.Findings, func(f Finding) bool {
		return f.Buffer == ptx.Reserved && (f.Kind == Race || f.Kind == Uninitialized || f.Severity == SeverityWarning)
	})
	for i := range report.Findings {
		report.Findings[i].Reword(finding.CUDA)
		if r.IsOptimised || build != r.Checking && build != r.Shown {
			report.Findings[i].Message += optimiserNote
		}
	}
	return report, report.join(err)
}

// adoptWrites makes the elements count as written that do in a copy.
func (a Arg) adoptWrites(copied Arg) {
	if written := launch.Written(copied); written != nil {
		copy(launch.Written(a), written)
	} else {
		a.forget()
	}
}
