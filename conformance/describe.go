package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/words"
)

const (
	exactDivision = "Build without fast math: in OpenCL with -cl-fp32-correctly-rounded-divide-sqrt, and in CUDA with --prec-div=true --prec-sqrt=true"
	fixedOrder    = "Sum in a fixed order, such as with emu.GroupReduce, or in integers; or give the buffer a tolerance"
)

var permuted = Explanation{
	Cause: AtomicOrder, Evidence: Consistent, Detail: "The buffers have the same elements in another order, and the kernel depends on the order of its atomics",
	Fix: "Compare them in any order (--any-order, conformance.AnyOrder), or take the places from a scan",
}

// describe explains each way in which the best variant is not the first.
func (q *inquiry) describe(evidence Evidence) {
	first, best := q.first, q.best
	if evidence == Reproduced && best.Variant == (emu.Variant{}) {
		q.m.Arithmetic = &best.Arithmetic
	}
	if best.Contract != first.Contract {
		e := Explanation{
			Cause: Contraction, Evidence: evidence, Detail: "Products were fused with sums, and so not rounded", Lines: q.fusedLines(),
			Fix: "Build with --fmad=false in CUDA, or put #pragma OPENCL FP_CONTRACT OFF in OpenCL C; or call ckmath.FMA in Go and fma in C",
		}
		if e.Lines == nil {
			e.Detail, e.Fix = "The reference was asked to fuse products with sums, but the device did not", ""
		}
		q.m.add(e)
	}
	if best.Flush != first.Flush {
		e := Explanation{
			Cause: FlushToZero, Evidence: evidence, Detail: "Subnormal float32s were taken as zeros",
			Fix: "Build without -cl-denorms-are-zero or fast math in OpenCL, or with --ftz=false in CUDA",
		}
		if best.Flush == "" {
			e.Detail, e.Fix = "The reference was asked to flush subnormals, but the device did not", ""
		}
		q.m.add(e)
	}
	if best.Reciprocal != first.Reciprocal {
		q.m.add(Explanation{Cause: ApproximateMath, Evidence: evidence, Detail: "Division was done by multiplying by a reciprocal", Fix: exactDivision})
	}
	if best.SubGroup != 0 {
		q.m.add(Explanation{
			Cause: SubGroupSize, Evidence: evidence, Detail: fmt.Sprintf("The device's sub-groups have %d lanes, not %d", best.SubGroup, q.job.Range.SubGroup),
			Fix: fmt.Sprintf("Launch with --sub-group %d, or make the result the same at any width", best.SubGroup),
		})
	}
	if best.Seed != 0 {
		q.m.add(Explanation{Cause: AtomicOrder, Evidence: evidence, Detail: fmt.Sprintf("The atomics came in another legal order, as with --seed %d", best.Seed), Fix: fixedOrder})
	}
}

func (q *inquiry) fusedLines() (lines []string) {
	for i, choice := range q.letters(q.best.Contract) {
		f := q.survey.Fusions[i]
		if choice == '-' || f.Site == nil {
			continue
		}
		at, which := f.Site.Path()[0], "the product"
		if f.Left && f.Right {
			which = map[byte]string{'L': "the left product", 'R': "the right product"}[choice]
		}
		if !f.Site.Library {
			which += fmt.Sprint(" of the sum at column ", f.Site.Column)
		}
		if line := fmt.Sprintf("%v: %s: %s", at, which, strings.TrimSpace(at.Text)); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// bounded explains a hypothesis that holds.
func (q *inquiry) bounded(h hypothesis) Explanation {
	e := Explanation{Cause: h.cause, Evidence: Consistent, Detail: "Each difference is as small as adding the same terms in another order could make it", Fix: fixedOrder}
	switch h.cause {
	case RoundingOrder:
		e.Fix = "Add in the same order on both sides, without fast math; or give the buffer a tolerance"
	case Contraction:
		e.Detail, e.Fix = "Each difference is as small as fusing other products could make it", "Build with --fmad=false in CUDA, or put #pragma OPENCL FP_CONTRACT OFF in OpenCL C"
	case ApproximateMath:
		var operations, fixes []string
		if q.survey.Quotients {
			operations = append(operations, "division")
		}
		if q.survey.Roots {
			operations = append(operations, "square root")
		}
		if operations != nil || h.noise.Intrinsics {
			fixes = append(fixes, exactDivision)
		}
		if q.survey.Functions != nil {
			fixes = append(fixes, "A device's own functions are not correctly rounded: take ckmath's from emurun translate, or give the buffer a tolerance")
		}
		e.Detail = fmt.Sprintf("Each difference is as small as %s on %s could make it",
			map[bool]string{false: "OpenCL's bounds", true: "fast math's bounds"}[h.noise.Intrinsics], words.List(append(operations, q.survey.Functions...), "and"))
		e.Fix = strings.Join(fixes, ". ")
	default:
	}
	return e
}

func (q *inquiry) giveUp() {
	e := Explanation{Cause: Unknown, Detail: "No other arithmetic or order accounts for this: suspect the device's code, its compiler, or the data that it was given"}
	if q.best.variant != q.first.variant && q.best.Variant == (emu.Variant{}) {
		e.Lines = []string{fmt.Sprintf("With --arithmetic %v there are still %s.", q.best.Arithmetic, words.Count(q.best.count, "difference"))}
	}
	q.m.add(e)
}
