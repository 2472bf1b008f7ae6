package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/data/array"
	"github.com/gridemu/gridemu/internal/data/bind"
)

// outcome is the result of a launch.
type outcome struct {
	OK       bool   `json:"ok"`
	Kernel   string `json:"kernel"`
	Executor string `json:"executor"`
	Ran      string `json:"ran,omitempty"`
	emu.Origin
	Fallback              string                `json:"fallback,omitempty"`
	Caveat                string                `json:"caveat,omitempty"`
	Global                grid.WorkDimensions   `json:"global"`
	Local                 grid.WorkDimensions   `json:"local"`
	Seconds               float64               `json:"seconds"`
	Runs                  int                   `json:"runs,omitempty"` // that Seconds is the median of
	Findings              []emu.Finding         `json:"findings"`
	Unwritten             []*bind.Unwritten     `json:"unwritten,omitempty"`
	*conformance.Coverage                       // nil unless results were expected
	Mismatch              *conformance.Mismatch `json:"mismatch,omitempty"`
	Sweep                 *sweepResult          `json:"sweep,omitempty"`
	Profile               *emu.Profile          `json:"profile,omitempty"`
	Trace                 *traceResult          `json:"trace,omitempty"`

	buffers  []*array.Array
	savedTo  string
	tolerant bool
}

// newOutcome takes the results of a launch. A bug in the kernel is an outcome,
// and any other error is returned.
func newOutcome(report *emu.Report, err error) (*outcome, error) {
	if emu.Failure(err) != nil {
		return nil, err
	}
	return &outcome{
		OK:       err == nil,
		Executor: report.Executor,
		Ran:      report.Ran(),
		Origin:   report.Origin,
		Fallback: report.Fallback,
		Caveat:   report.Caveat,
		Global:   report.Range.Global,
		Local:    report.Range.Local,
		Seconds:  report.Elapsed.Seconds(),
		Findings: append([]emu.Finding{}, report.Findings...),
		Profile:  report.Profile,
	}, nil
}

// compare compares expected results with those of the launch. If the reference
// ran it, that runs again from before, to find the cause of a mismatch.
func (o *outcome) compare(ctx context.Context, l *launch, before *emu.Job, expected []*arrays.Array, options []conformance.Option) error {
	coverage, m, err := conformance.Expect(ctx, l.executor, before, l.job, expected, options...)
	if err != nil {
		return err
	}
	o.Coverage = &coverage
	o.Mismatch = m
	o.OK = o.OK && m == nil
	o.tolerant = options != nil
	if reference, ok := l.executor.(emu.Reference); ok && m != nil && o.Executor == "source" && reference.Seed == 0 {
		before.Output = io.Discard
		result, err := conformance.Verify(ctx, before, expected, append(options, conformance.Arithmetic(reference.Arithmetic))...)
		if err != nil {
			return err
		}
		o.Mismatch = cmp.Or(result.Mismatch, m)
	}
	return nil
}

func (o *outcome) print(w io.Writer) {
	if o.Fallback != "" {
		fmt.Fprintf(w, "%s\n\n", o.Fallback)
	}
	if o.Caveat != "" {
		fmt.Fprintf(w, "Not exact: %s.\n\n", o.Caveat)
	}
	for _, f := range o.Findings {
		fmt.Fprintf(w, "%s\n\n", highlighted(f))
	}
	items, _ := o.Global.TotalWorkItems()
	groups, _ := grid.NDRange{Global: o.Global, Local: o.Local}.NumGroups().TotalWorkItems()
	var terms finding.Terms
	if isForeign(o.Kernel) {
		terms = finding.CUDA
	}
	fmt.Fprintf(w, "%s: %s in %s, %s, ", o.Kernel, words.Count(items, terms.For("work-item")), words.Count(groups, terms.For("work-group")), o.Executor)
	if o.Device != "" {
		fmt.Fprintf(w, "as %s, ", o.Ran)
	}
	if o.Runs > 0 {
		fmt.Fprintf(w, "%v (median of %s), %.1f ns per work-item\n", duration(o.Seconds), words.Count(o.Runs, "run"), o.Seconds*1e9/float64(items))
	} else {
		fmt.Fprintln(w, duration(o.Seconds))
		o.printBuffers(w)
	}
	if o.Runs == 0 || o.savedTo != "" {
		o.printUnwritten(w)
	}
	if o.Profile != nil {
		fmt.Fprintf(w, "\n%v\n", o.Profile)
	}
	if o.Trace != nil {
		o.Trace.print(w)
	}
	if o.Sweep != nil {
		o.Sweep.print(w)
	}
	switch {
	case o.Coverage == nil:
	case o.Mismatch != nil:
		fmt.Fprintln(w, headed(bad, o.Mismatch.String()))
	case o.tolerant:
		fmt.Fprintf(w, "match: %s%s\n", words.Count(o.Compared, "element"), o.Remarks())
	default:
		fmt.Fprintf(w, "match: %s, bit for bit%s\n", words.Count(o.Compared, "element"), o.Remarks())
	}
}

// duration keeps three digits.
func duration(seconds float64) time.Duration {
	d, unit := time.Duration(seconds*1e9), time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
