package conformance

import (
	"context"
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/arith"
	"github.com/gridemu/gridemu/internal/ir"
)

// maxRuns limits the runs of the reference that explain one mismatch.
const maxRuns = 30

// inquiry looks for a way to run the reference that gives the results under test.
type inquiry struct {
	*check
	ctx    context.Context
	err    error
	target target
	m      *Mismatch
	survey arith.Survey

	first, best trial
	last        float64 // the cost of the latest attempt
}

// variant is a way to run the reference.
type variant struct {
	emu.Arithmetic
	emu.Variant
}

// trial is a run, and how far it is from the results under test.
type trial struct {
	variant
	job   *emu.Job // nil if it failed
	count int
	cost  float64 // grows with the count, and slowly with the distances
}

func (c *check) explain(ctx context.Context, t target, m *Mismatch) error {
	if c.terse {
		return nil
	}
	k, _ := c.job.Kernel.Translation()
	q := &inquiry{check: c, ctx: ctx, target: t, m: m}
	_, q.survey, q.err = arith.Apply(k, emu.Arithmetic{})
	q.first = trialOf(variant{Arithmetic: c.arithmetic}, c.want, m)
	q.best = q.first
	q.findWriters()
	q.reproduce(k)
	exact := slices.Clone(t)
	for i := range exact {
		exact[i].Tolerance = Tolerance{AnyOrder: exact[i].AnyOrder}
	}
	switch {
	case q.best.count == 0 && exact.mismatch(q.best.job) == nil:
		q.describe(Reproduced)
	case q.best.count == 0: // but only within the tolerances
		q.describe(Consistent)
	case !q.bound():
		q.giveUp()
	}
	return q.err
}

func trialOf(v variant, job *emu.Job, m *Mismatch) trial {
	t := trial{variant: v, job: job}
	if m != nil {
		t.count = m.Count
		for _, b := range m.Buffers {
			for _, bucket := range b.Histogram {
				t.cost += float64(bucket.Count * (2 + bits.Len64(bucket.Most)))
			}
		}
	}
	return t
}

// run returns the job after a run, or nil if the kernel fails in that variant.
func (q *inquiry) run(v variant) *emu.Job {
	if q.err != nil || q.m.Runs == maxRuns {
		return nil
	}
	q.m.Runs++
	job, reference := q.job.Clone(), q.reference(v.Arithmetic)
	if job.NoCheck, job.Output, reference.Seed = true, io.Discard, v.Seed; v.SubGroup != 0 {
		job.Range.SubGroup = v.SubGroup
	}
	_, err := job.Run(q.ctx, reference)
	if _, isBug := errors.AsType[*emu.KernelError](err); !isBug || q.ctx.Err() != nil {
		q.err = err
	}
	if err != nil {
		return nil
	}
	return job
}

// attempt runs the best variant so far with a change, and reports whether that is better.
func (q *inquiry) attempt(change func(*variant)) bool {
	v := q.best.variant
	if change(&v); q.best.count == 0 || v == q.best.variant {
		return false
	}
	t := trial{cost: math.Inf(1)}
	if job := q.run(v); job != nil {
		t = trialOf(v, job, q.target.mismatch(job))
	}
	if q.last = t.cost; t.cost >= q.best.cost {
		return false
	}
	q.best = t
	return true
}

// step makes attempts, and takes them back unless they help by more than chance would.
func (q *inquiry) step(attempts func()) {
	before := q.best
	if attempts(); q.best.count > 0 && before.count-q.best.count < 2+before.count/8 {
		q.best = before
	}
}

func (q *inquiry) findWriters() {
	var (
		elements []emu.Element
		places   []**emu.Site
	)
	for i, b := range q.m.Buffers {
		if p := q.target[q.m.parts[i]]; !p.AnyOrder {
			elements = append(elements, emu.Element{Arg: p.Param(), Index: b.First.Offset / p.Width()}, emu.Element{Arg: p.Param(), Index: b.Worst.Offset / p.Width()})
			places = append(places, &b.First.Writer, &b.Worst.Writer)
		}
	}
	job := *q.job
	job.Output = io.Discard
	q.m.Runs++
	sites, err := q.reference(q.arithmetic).LastWriters(q.ctx, &job, elements...)
	for i, site := range sites {
		*places[i] = site
	}
	q.err = errors.Join(q.err, err)
}

func (q *inquiry) dependsOnOrder() bool {
	return slices.ContainsFunc(q.Findings, func(f emu.Finding) bool { return f.Kind == emu.OrderDependent })
}

// reproduce tries the variants that could give the very bits.
func (q *inquiry) reproduce(k *ir.Kernel) {
	cost := q.best.cost
	for _, flush := range append(slices.Clip(arith.Flushes), "") {
		if q.attempt(func(v *variant) { v.Flush = map[bool]string{true: flush}[q.survey.Float32s] }); q.last == cost {
			break // no subnormal plays a part
		}
	}
	fusions := q.survey.Fusions
	var fused trial // the best so far, even if by little
	q.step(func() {
		if len(fusions) > 0 {
			q.attempt(func(v *variant) { v.Contract = map[bool]string{true: "left"}[v.Contract == ""] })
		}
		if slices.ContainsFunc(fusions, func(f arith.Fusion) bool { return f.Left && f.Right }) {
			q.attempt(func(v *variant) { v.Contract = "right" })
		}
		fused = q.best
	})
	if q.survey.Quotients {
		q.step(func() { q.attempt(func(v *variant) { v.Reciprocal = true }) })
	}
	if usesSubGroups(k) {
		q.step(func() {
			for _, width := range []int{64, 32, 16, 8, 4} {
				if width != q.job.Range.SubGroup {
					q.attempt(func(v *variant) { v.SubGroup = width })
				}
			}
		})
	}
	if before := q.best; q.dependsOnOrder() {
		if q.attempt(func(v *variant) { v.Seed = 1 }); q.best.count > 0 {
			q.best = before
		}
	}
	q.step(func() {
		if fused.cost < q.best.cost {
			q.best = fused
		}
		q.searchFusions(maxRuns - runsPerBound*len(q.hypotheses()))
	})
}

// searchFusions changes one sum at a time, for as long as that helps, up to a total of runs.
func (q *inquiry) searchFusions(runs int) {
	tried := map[string]bool{}
	for helped := true; helped; {
		helped = false
		for i, f := range q.survey.Fusions {
			for _, choice := range []byte("-RL") {
				letters := q.letters(q.best.Contract)
				tried[string(letters)] = true
				if letters[i] = choice; f.Choice(string(letters), i) == choice && !tried[string(letters)] && q.m.Runs < runs {
					tried[string(letters)] = true
					helped = q.attempt(func(v *variant) { v.Contract = string(letters) }) || helped
				}
			}
		}
	}
}

func (q *inquiry) letters(contract string) []byte {
	letters := make([]byte, len(q.survey.Fusions))
	for i, f := range q.survey.Fusions {
		letters[i] = f.Choice(contract, i)
	}
	return letters
}

func usesSubGroups(k *ir.Kernel) bool {
	for e := range ir.Expressions(k.Body) {
		if e.Op == ir.SubGroupSize {
			return true
		}
	}
	return k.Does(ir.Collective)
}
