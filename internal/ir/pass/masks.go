package pass

import (
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/uniform"
)

const meetsApart = ir.Text("lanes of one mask meet at different places, which this executor cannot run: make the call at one place")

// guardMasks is for a target on which lanes can meet only at one place. A lane that was in the mask
// of a collective and did not come may have returned. If it comes to another instead, it panics.
func guardMasks(u *unit) {
	mayMiss, mayBeLate := pairsApart(u.Kernel)
	if len(mayMiss) == 0 {
		return
	}
	u.Guards = map[*ir.Site]bool{}
	x := newExchange(u)
	x.start.Emit(&ir.Store{To: x.missed(u.Site, x.index), Value: ir.False}, new(ir.Barrier))
	replaceCollectives(u, func(b *ir.Builder, s *ir.Collective) {
		if mayMiss[s] {
			s.Mask = b.Let("mask", s.Mask)
			x.noteMissed(b, s.Mask)
		}
		if mayBeLate[s] {
			guard := &ir.Panic{Site: new(*b.Site), Message: meetsApart}
			u.Guards[guard.Site] = true
			b.Emit(ir.When(b.Site, x.missed(b.Site, x.index).Load(), guard))
		}
		b.Emit(s)
	})
	u.Body = append(x.start.Body, u.Body...)
}

// pairsApart returns the collectives that a lane may skip, and those at which it may meet the others instead.
func pairsApart(k *ir.Kernel) (skipped, instead map[*ir.Collective]bool) {
	byMask := slices.DeleteFunc(slices.Collect(ir.Every[*ir.Collective](k.Body)), func(s *ir.Collective) bool { return !s.ByMask })
	if len(byMask) == 0 {
		return nil, nil
	}
	flow := uniform.Analyze(k, func(int) bool { return false })
	skipped, instead = map[*ir.Collective]bool{}, map[*ir.Collective]bool{}
	for _, s := range byMask {
		for _, other := range byMask {
			masksDiffer := s.Mask.Op == ir.Const && other.Mask.Op == ir.Const && s.Mask.Bits&other.Mask.Bits == 0
			if s.Op == other.Op && !masksDiffer && flow.ReachesInstead(s, other) {
				skipped[s], instead[other] = true, true
			}
		}
	}
	return skipped, instead
}

// missed returns whether a collective has gone on without work-item i.
func (x *exchange) missed(site *ir.Site, i *ir.Expr) *ir.Access {
	return x.element(site, "missed", dtype.Bool, x.size, i)
}

// noteMissed has the first lane that is here mark those of a mask that are not.
func (x *exchange) noteMissed(b *ir.Builder, mask *ir.Expr) {
	here := &ir.Var{Name: "here", Kind: dtype.Uint64}
	b.Emit(&ir.Collective{Op: ir.Ballot, Mask: mask, Predicate: ir.True, Results: []*ir.Var{here}})
	one := ir.NewConst(dtype.Uint64, 1)
	lanes := ir.NewConst(dtype.Uint64, 1<<x.width-1)
	absent := b.Let("absent", op(ir.And, op(ir.Xor, mask, here.Read()), lanes))
	lower := op(ir.Sub, op(ir.Shl, one, unsigned(laneID(x.width))), one)
	isFirst := op(ir.Eq, op(ir.And, here.Read(), lower), noLanes)
	b.Emit(ir.When(b.Site, op(ir.AndThen, op(ir.Ne, absent, noLanes), isFirst), b.Nested(func() {
		lane := (&ir.Var{Name: "lane", Kind: dtype.Int64}).Read()
		b.Set(lane.Var, ir.Int(0))
		isAbsent := op(ir.Ne, op(ir.And, op(ir.Shr, absent, unsigned(lane)), one), noLanes)
		mark := &ir.Store{Site: b.Site, To: x.missed(b.Site, op(ir.Add, x.first, lane)), Value: ir.True}
		b.Emit(&ir.Loop{
			Cond: op(ir.Lt, lane, ir.Int(x.width)),
			Body: []ir.Stmt{ir.When(b.Site, isAbsent, mark)},
			Next: []ir.Stmt{ir.Set(b.Site, lane, op(ir.Add, lane, ir.Int(1)))},
		})
	})...))
}
