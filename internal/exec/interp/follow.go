package interp

import (
	"cmp"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/follow"
	"github.com/gridemu/gridemu/internal/ir"
)

// A followed program computes one operation at a time, each into a register of its
// own. Between them are steps that tell a [follow.Follower], and keep the registers' marks.

// tracker is the running work-item's registers, with their marks.
type tracker struct {
	*follow.Follower
	*machine
	frame
	marks []follow.Mark
}

func (m *machine) follow(n *note, f frame) {
	first := 0
	if m.waits {
		first = m.w.Current.Index * m.frameSize
	}
	m.follower.At(n.site)
	n.step(tracker{m.follower, m, f, m.marks[first:]})
}

// operand is a register, and the kind of what it holds.
type operand struct {
	reg
	kind dtype.Kind
}

func (t tracker) mark(r reg) follow.Mark {
	if r < 0 {
		return follow.Mark{}
	}
	return t.marks[r/regSize]
}

func (t tracker) setMark(r reg, m follow.Mark) {
	if r >= 0 {
		t.marks[r/regSize] = m
	}
}

func (t tracker) value(o operand) follow.Value {
	return follow.Value{Number: dtype.Number{Kind: o.kind, Bits: t.get(o.kind.Storage(), o.reg)}, Mark: t.mark(o.reg)}
}

// values returns a list that is good until the next call.
func (t tracker) values(operands []operand) []follow.Value {
	t.followed = t.followed[:0]
	for _, o := range operands {
		t.followed = append(t.followed, t.value(o))
	}
	return t.followed
}

func (c *compiler) step(site *ir.Site, step func(tracker)) {
	n := c.emit(instr{op: opFollow})
	n.site, n.step = cmp.Or(site, c.site), step
}

// operands returns the registers of expressions that are held. Those that are nil are left out.
func (c *compiler) operands(held ...*ir.Expr) (list []operand) {
	for _, e := range held {
		if e != nil {
			list = append(list, operand{c.value(e), e.Kind})
		}
	}
	return list
}

// scratchVar returns a variable that lasts to the end of the statement.
func (c *compiler) scratchVar(k dtype.Kind) *ir.Var {
	v := ir.NewTemp(k)
	c.vars[v] = c.temp()
	return v
}

// hold evaluates e with its mark, and returns a leaf that has both.
func (c *compiler) hold(e *ir.Expr) *ir.Expr {
	if e.Op == ir.Const || e.Op == ir.Size || e.IsScalarRead() {
		return e
	}
	result := c.scratchVar(e.Kind)
	switch d := c.variable(result); {
	case e.Op.IsLogical():
		var end label
		x := c.holdCondition(e.X)
		c.copyHeld(d, x)
		c.branch(x, e.Op == ir.OrElse, &end)
		c.copyHeld(d, c.hold(e.Y))
		c.bind(&end)
	case e.Op == ir.Load:
		a, spot := c.holdAccess(e.Access)
		c.load(d, a)
		c.step(a.Site, func(t tracker) { t.setMark(d, t.Load(spot(t), a.Kind)) })
	default:
		c.followOperation(d, e.Map(c.hold))
	}
	return result.Read()
}

func (c *compiler) followOperation(d reg, e *ir.Expr) {
	operands := c.operands(e.X, e.Y, e.Z)
	switch e.Op {
	case ir.CheckDivisor:
		c.use(e.Site, follow.Divisor, e.X)
	case ir.CheckIndex, ir.CheckAligned, ir.Read:
		c.useAsIndex(e.Site, e.X)
	default:
	}
	c.into(d, e)
	switch {
	case e.Op.IsArithmetic():
		result := operand{d, e.Kind}
		c.step(e.Site, func(t tracker) { t.setMark(d, t.Apply(e, t.values(operands), t.value(result).Number)) })
	case e.Op == ir.Undefined:
		c.step(e.Site, func(t tracker) { t.setMark(d, t.Unset(e)) })
	case e.Op.IsCheck():
		c.step(nil, func(t tracker) { t.setMark(d, t.mark(operands[0].reg)) })
	case e.Op == ir.Read && e.Var.Storage == ir.Private:
		array := c.variable(e.Var)
		c.step(nil, func(t tracker) { t.setMark(d, t.mark(t.element(array, operands[0].reg))) })
	default:
		c.step(nil, func(t tracker) { t.setMark(d, follow.Mark{}) })
	}
}

// element returns the register of an array that another has the index of.
func (f frame) element(array, index reg) reg { return array + reg(f.int(index)*regSize) }

func (c *compiler) copyHeld(d reg, held *ir.Expr) {
	from := c.value(held)
	c.step(nil, func(t tracker) { t.setMark(d, t.mark(from)) })
	c.move(held.Kind, d, from)
}

func (c *compiler) holdCondition(e *ir.Expr) *ir.Expr {
	e = c.hold(e)
	c.use(nil, follow.Branch, e)
	return e
}

func (c *compiler) use(site *ir.Site, use follow.Use, held ...*ir.Expr) {
	operands := c.operands(held...)
	c.step(site, func(t tracker) {
		for _, o := range operands {
			t.Use(t.mark(o.reg), use)
		}
	})
}

func (c *compiler) useAsIndex(site *ir.Site, held ...*ir.Expr) {
	operands := c.operands(held...)
	c.step(site, func(t tracker) { t.Index(t.values(operands)) })
}

// holdAccess evaluates what a is computed from. The function says where it was, once it is made.
func (c *compiler) holdAccess(a *ir.Access) (*ir.Access, func(tracker) follow.Spot) {
	a = new(*a)
	a.Start = c.hold(a.Start)
	a.Length = c.hold(a.Length)
	a.Index = c.hold(a.Index)
	c.useAsIndex(a.Site, a.Index)
	memory, start, index := c.value(a.Memory), c.value(a.Start), c.value(a.Index)
	return a, func(t tracker) follow.Spot {
		return follow.Spot{View: t.arrays[t.int(memory)].view, Offset: (t.int(start)+t.int(index))*a.Stride + a.Offset}
	}
}
