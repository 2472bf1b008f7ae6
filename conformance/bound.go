package conformance

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/arith"
)

// A cause that cannot be reproduced is tried by moving each operation's result
// by as much as that cause could. A few such runs show how far each number of the
// output then strays, and the results under test must not be much farther.
const (
	runsPerBound = 5
	slack        = 3
	hopeless     = 1 << 14 // after one run
)

// hypothesis is a cause, and the noise that stands for it.
type hypothesis struct {
	cause Cause
	noise emu.Arithmetic
}

func (q *inquiry) hypotheses() (list []hypothesis) {
	s, isFused := q.survey, slices.ContainsFunc(q.letters(q.best.Contract), func(choice byte) bool { return choice != '-' })
	switch order := (emu.Arithmetic{Reorder: true, Noise: 2}); {
	case s.Sums && q.dependsOnOrder():
		list = append(list, hypothesis{AtomicOrder, order})
	case isFused:
		list = append(list, hypothesis{Contraction, order})
	case s.Sums:
		list = append(list, hypothesis{RoundingOrder, order})
	}
	if approximate := (hypothesis{ApproximateMath, emu.Arithmetic{Approximate: true}}); s.Quotients || s.Roots || s.Functions != nil {
		list = append([]hypothesis{approximate}, list...)
		if s.Functions != nil || len(list) > 1 {
			list = append(list, hypothesis{ApproximateMath, emu.Arithmetic{Approximate: true, Intrinsics: true, Reorder: true}})
		}
	}
	return list
}

// bound reports whether some cause is consistent with the results, and then describes it.
func (q *inquiry) bound() bool {
	if q.dependsOnOrder() {
		sorted := slices.Clone(q.target)
		for i := range sorted {
			sorted[i].AnyOrder = true
		}
		if sorted.mismatch(q.best.job) == nil {
			q.describe(Consistent)
			q.m.add(permuted)
			return true
		}
	}
	for _, h := range q.hypotheses() {
		if q.isWithin(h.noise) {
			if q.describe(Consistent); !slices.Contains(q.m.Causes, h.cause) {
				q.m.add(q.bounded(h))
			}
			return true
		}
	}
	return false
}

// isWithin reports whether noise moves the reference's results as far as those under test.
func (q *inquiry) isWithin(noise emu.Arithmetic) bool {
	got, want := q.target.pairs(q.best.job)
	strays := make([][]float64, len(want))
	for n := range uint64(runsPerBound) {
		v := q.best.variant
		v.Approximate, v.Intrinsics, v.Reorder, v.Noise = noise.Approximate, noise.Intrinsics, noise.Reorder, noise.Noise+n
		if noise.Reorder { // to move each partial sum the same way would be far too generous
			v.Noise = 2 + n
		}
		job := q.run(v)
		if job == nil {
			return false
		}
		_, moved := q.target.pairs(job)
		for i := range want {
			strays[i] = stray(strays[i], moved[i], want[i])
		}
		if n == 0 && !q.isNear(got, want, strays, hopeless) {
			return false
		}
	}
	return q.isNear(got, want, strays, slack)
}

// isNear reports whether got is within a multiple of how far want has strayed.
func (q *inquiry) isNear(got, want []*arrays.Array, strays [][]float64, times float64) bool {
	moved := 0
	for i, p := range q.target {
		n, ok := p.isNear(got[i], want[i], strays[i], times)
		if moved += n; !ok {
			return false
		}
	}
	// Such a cause touches many numbers, so it does not explain a few.
	return q.best.count*200 >= moved && (q.best.count > 1 || moved <= 4)
}

// stray returns the farthest that each number has been from want. It is nil while all are the same.
func stray(farthest []float64, moved, want *arrays.Array) []float64 {
	if slices.Equal(moved.Data, want.Data) {
		return farthest
	} else if farthest == nil {
		farthest = make([]float64, want.Len())
	}
	for i := range farthest {
		if k, x, y := want.Kind, moved.At(i), want.At(i); x != y && !k.Equal(x, y) {
			farthest[i] = max(farthest[i], gap(k.Float(x), k.Float(y)))
		}
	}
	return farthest
}

func gap(x, y float64) float64 {
	if d := math.Abs(x - y); d == d {
		return d
	}
	return math.Inf(1)
}

// isNear returns how many numbers strayed, and whether got is near enough to want.
func (p part) isNear(got, want *arrays.Array, strays []float64, times float64) (moved int, ok bool) {
	k := want.Kind
	// A few runs may by chance leave a number where it was, so each gets at least the usual stray.
	var usual []float64
	for i, by := range strays {
		if by > 0 {
			if moved++; k.IsFloat() && (len(usual) < 1000 || moved%(1+len(strays)/10000) == 0) {
				usual = append(usual, min(by/arith.ULP(k, k.Float(want.At(i))), 1<<20))
			}
		}
	}
	ulps := 0.0
	if slices.Sort(usual); len(usual) > 0 {
		ulps = stat.Quantile(0.5, stat.Empirical, usual, nil)
	}
	for i := range want.Len() {
		g, w := got.At(i), want.At(i)
		if g == w || p.Admits(k, g, w) {
			continue
		}
		if strays == nil { // so far
			return moved, times == hopeless
		}
		allowed := strays[i]
		if x := k.Float(w); k.IsFloat() && x-x == 0 {
			allowed = max(allowed, min(ulps, 16)*arith.ULP(k, x))
		} else if times == hopeless {
			continue
		}
		if gap(k.Float(g), k.Float(w)) > times*allowed {
			return moved, false
		}
	}
	return moved, true
}
