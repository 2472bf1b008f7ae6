package vector

import (
	"github.com/gridemu/gridemu/internal/codegen/lir"
	"github.com/gridemu/gridemu/internal/ir"
)

// check fails where a check does. Its operand is pinned until the function that it returns is called.
func (c *compiler) check(e *ir.Expr) (unpin func()) {
	if c.kernel.Facts.IsSafe(e) {
		return func() {}
	}
	x := e.X
	unpin = c.pin(x)
	switch e.Op {
	case ir.CheckIndex:
		c.checkIndex(x, e.Y)
	case ir.CheckDivisor:
		c.failWhere(ir.New(ir.Eq, nil, x, ir.NewConst(x.Kind, 0)))
	case ir.CheckShift:
		c.failWhere(ir.New(ir.Lt, nil, x, ir.NewConst(x.Kind, 0)))
	case ir.CheckAligned:
		low := ir.New(ir.And, nil, x, ir.New(ir.Sub, nil, e.Y, ir.Int(1)))
		c.failWhere(ir.New(ir.Ne, nil, low, ir.Int(0)))
	default:
		panic(ir.Unhandled(e.Op))
	}
	return unpin
}

// checkIndex fails unless i is from 0 to below n. i is pinned.
func (c *compiler) checkIndex(i, n *ir.Expr) {
	inEachLane := func() {
		size := max(c.kernel.laneSize(i), c.kernel.laneSize(n))
		outside := c.lanes.compare(lir.NotLess, lir.Unsigned, c.ints(i, size), c.ints(n, size), c.mask)
		c.code.BranchIfAny(outside, c.failure())
	}
	s := c.shapes.of(i)
	if s.irregular || !c.shapes.isUniform(n) {
		inEachLane()
		return
	}
	base, length := c.base(i), c.base(n)
	if s.isUniform() {
		c.scalars.branch(lir.NotLess, lir.Unsigned, base, length, c.failure())
		return
	}
	// Only if some lane is outside does it matter which are active.
	least, most := s.extremes()
	outside, inside := c.code.NewLabel(), c.code.NewLabel()
	c.scalars.branch(lir.NotLess, lir.Unsigned, c.scalars.plus(base, number(least)), length, outside)
	c.scalars.branch(lir.Less, lir.Unsigned, c.scalars.plus(base, number(most)), length, inside)
	c.code.Bind(outside)
	c.code.Weighted(rarely, inEachLane)
	c.code.Bind(inside)
}

func (c *compiler) checkSlice(s *ir.CheckSlice) {
	if c.kernel.Facts.IsSure(s) {
		return
	}
	isNegative := ir.New(ir.Lt, nil, ir.New(ir.Or, nil, s.First, s.Count), ir.Int(0))
	isTooLong := ir.New(ir.Gt, nil, s.Count, ir.New(ir.Sub, nil, s.Length, s.First))
	c.failWhere(ir.New(ir.OrElse, nil, isNegative, isTooLong))
}

// failWhere fails if a condition holds in some active lane.
func (c *compiler) failWhere(condition *ir.Expr) {
	if c.shapes.isUniform(condition) {
		c.branch(condition, true, c.failure())
	} else {
		c.code.BranchIfAny(c.test(condition, true), c.failure())
	}
}

// failure returns where to go when a check in the current statement fails.
func (c *compiler) failure() lir.Label {
	if c.kernel.Guards[c.site] {
		return c.requests.exit(Stop{LanesApart, c.site})
	}
	return c.requests.exit(Stop{FailedCheck, c.site})
}
