package kernels

import "github.com/gridemu/gridemu/emu"

// ConjugateGradientArgs are the arguments of [ConjugateGradient].
type ConjugateGradientArgs struct {
	Starts, Columns emu.Buffer[int32] // of a symmetric, positive definite matrix, as for [SpMV]
	Values          emu.Buffer[float32]

	// X is the estimate, R its residual and P the direction. To start, X is 0, and R and P are the right-hand side.
	X, R, P emu.Buffer[float32]
	Partial emu.Buffer[float32] // scratch, with three elements for each work-group
	N       int
}

// ConjugateGradient makes one step towards the solution of a linear system, or none if the residual is 0.
// Each dot product needs the whole launch, so it has grid barriers.
// Launch it on at least N work-items, in work-groups of [Group].
func ConjugateGradient(it *emu.Item, a ConjugateGradientArgs) {
	i, groups := it.GlobalID(0), it.NumGroups(0)
	var r, p, product float32
	if i < a.N {
		r, p = a.R.At(i), a.P.At(i)
		for k := int(a.Starts.At(i)); k < int(a.Starts.At(i+1)); k++ {
			product += float32(a.Values.At(k) * a.P.At(int(a.Columns.At(k))))
		}
	}
	before := gridSum(it, a.Partial.Slice(0, groups), r*r)
	if before == 0 {
		return
	}
	length := before / gridSum(it, a.Partial.Slice(groups, groups), p*product)
	r -= float32(length * product)
	after := gridSum(it, a.Partial.Slice(2*groups, groups), r*r)
	if i < a.N {
		a.X.Set(i, a.X.At(i)+float32(length*p))
		a.R.Set(i, r)
		a.P.Set(i, r+float32(after/before*p))
	}
}

// gridSum gives every work-item the sum of all their values. partial has an element for each work-group.
func gridSum(it *emu.Item, partial emu.Buffer[float32], v float32) float32 {
	scratch := emu.Local[float32](it, "scratch", Group)
	add := func(a, b float32) float32 { return a + b }
	v = emu.GroupReduce(it, scratch, v, add)
	if it.LocalID(0) == 0 {
		partial.Set(it.GroupID(0), v)
	}
	it.GridBarrier()
	v = 0
	for g := it.LocalID(0); g < partial.Len(); g += Group {
		v += partial.At(g)
	}
	return emu.GroupReduce(it, scratch, v, add)
}
