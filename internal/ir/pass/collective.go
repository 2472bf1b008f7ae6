package pass

import (
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// replaceCollectives puts what f builds in place of each collective.
func replaceCollectives(u *unit, f func(*ir.Builder, *ir.Collective)) {
	if !ir.Has(u.Body, ir.Is[*ir.Collective]) {
		return
	}
	u.Body = ir.Replace(u.Body, func(b *ir.Builder, s ir.Stmt) {
		if collective, ok := s.(*ir.Collective); ok {
			f(b, collective)
		} else {
			b.Emit(s)
		}
	})
}

// reduceCollectives leaves a kernel four: SubGroupBarrier, Ballot, Active, and a Shuffle from a lane that is inside the sub-group.
func reduceCollectives(u *unit) {
	replaceCollectives(u, func(b *ir.Builder, s *ir.Collective) {
		switch {
		case s.Op.IsVote() && s.Op != ir.Ballot:
			reduceVote(b, s)
		case s.Op.IsShuffle():
			reduceShuffle(b, s, u.target.Width)
		default:
			b.Emit(s)
		}
	})
}

func reduceVote(b *ir.Builder, s *ir.Collective) {
	opposite, test := s.Op.AsBallot()
	if opposite {
		s.Predicate = op(ir.Not, s.Predicate)
	}
	result := s.Results[0]
	votes := &ir.Var{Name: "votes", Kind: dtype.Uint64}
	s.Op, s.Results = ir.Ballot, []*ir.Var{votes}
	b.Emit(s)
	b.Set(result, op(test, votes.Read(), noLanes))
}

var noLanes = ir.NewConst(dtype.Uint64, 0)

// laneID returns a work-item's place in a sub-group of the given width.
func laneID(width int) *ir.Expr { return op(ir.And, op(ir.LocalIndex), ir.Int(width-1)) }

func reduceShuffle(b *ir.Builder, s *ir.Collective, width int) {
	segment := s.Width
	if segment.Op == ir.SubGroupSize {
		segment = ir.Int(width)
	}
	n := laneArithmetic{b, b.Let("lane", laneID(width)), width}
	source := ir.SourceLane(n, s.Op, n.lane, s.Lane, b.Let("width", segment))
	s.Op = ir.Shuffle
	s.Lane = op(ir.And, source, ir.Int(width-1))
	s.Width = ir.Int(width)
	b.Emit(s)
}

// laneArithmetic is the [ir.Integers] that builds code.
type laneArithmetic struct {
	*ir.Builder
	lane  *ir.Expr // it is below the width
	width int
}

func (laneArithmetic) Constant(n int) *ir.Expr { return ir.Int(n) }

func (n laneArithmetic) Apply(o ir.Op, x, y *ir.Expr) *ir.Expr {
	if o == ir.And && x == n.lane && y.Is(uint64(-n.width)) {
		return ir.Int(0)
	}
	return op(o, x, y)
}

func (n laneArithmetic) Within(x, first, end, instead *ir.Expr) *ir.Expr {
	x = n.Let("source", x)
	isOutside := op(ir.OrElse, op(ir.Lt, x, first), op(ir.Ge, x, end))
	return op(ir.Select, isOutside, instead, x)
}
