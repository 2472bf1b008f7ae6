package interp

import (
	"cmp"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/follow"
	"github.com/gridemu/gridemu/internal/ir"
)

// followStatement is statement, in a followed program.
func (c *compiler) followStatement(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Assign:
		c.followAssign(held(c, s))
	case *ir.Store:
		c.followStore(s)
	case *ir.Atomic:
		c.followAtomic(s)
	case *ir.Collective:
		c.followCollective(held(c, s))
	case *ir.Local:
		s = held(c, s)
		c.use(nil, follow.Length, s.Length)
		c.statement(s)
	case *ir.CheckSlice:
		s = held(c, s)
		c.useAsIndex(nil, s.First, s.Count)
		c.statement(s)
	case *ir.Print:
		c.followPrint(s)
	case *ir.If, *ir.Loop, *ir.Block, *ir.Jump, *ir.Return, *ir.Call, *ir.Barrier, *ir.Fence, *ir.Panic:
		c.statement(s)
	}
}

// held evaluates the operands of s, and returns a copy that has leaves in their place.
func held[T ir.Stmt](c *compiler, s T) T {
	copied := ir.Clone(s)
	ir.MapOperands(copied, c.hold)
	return copied.(T)
}

func (c *compiler) followAssign(s *ir.Assign) {
	to := c.variable(s.Var)
	if s.Index == nil {
		c.copyHeld(to, s.Value)
		return
	}
	c.useAsIndex(nil, s.Index)
	index, from := c.value(s.Index), c.value(s.Value)
	c.step(nil, func(t tracker) { t.setMark(t.element(to, index), t.mark(from)) })
	c.assign(s)
}

func (c *compiler) followStore(s *ir.Store) {
	to, spot := c.holdAccess(s.To)
	value := c.hold(s.Value)
	c.useAsIndex(to.Site, to.Index) // the value may have had accesses of its own
	c.store(&ir.Store{Site: s.Site, To: to, Value: value})
	stored := c.operands(value)[0]
	c.step(to.Site, func(t tracker) { t.Store(spot(t), to.Extent, t.value(stored)) })
}

func (c *compiler) followAtomic(original *ir.Atomic) {
	s := new(*original)
	at, spot := c.holdAccess(s.At)
	s.At = at
	for _, e := range []**ir.Expr{&s.Operand, &s.Expected} {
		if *e != nil {
			*e = c.hold(*e)
		}
	}
	c.useAsIndex(at.Site, at.Index)
	s.Old = c.scratchVar(at.Kind)
	old, operands := operand{c.variable(s.Old), at.Kind}, c.operands(s.Operand, s.Expected)
	c.atomic(s)
	c.step(at.Site, func(t tracker) {
		switch {
		case at.Class != ir.VolatileAccess:
			t.setMark(old.reg, t.Atomic(spot(t), s.Op, t.value(old).Number, t.values(operands)))
		case s.Op == ir.AtomicLoad:
			t.setMark(old.reg, t.Load(spot(t), at.Kind))
		default:
			t.Store(spot(t), 0, t.value(operands[0]))
		}
	})
	if original.Old != nil {
		c.copyHeld(c.variable(original.Old), s.Old.Read())
	}
}

// followCollective gives a shuffle one more value, which stands for the marks of the others.
func (c *compiler) followCollective(s *ir.Collective) {
	c.use(nil, follow.Collective, s.Mask, s.Predicate, s.Lane, s.Width)
	var results []operand
	for _, v := range s.Results {
		results = append(results, operand{c.variable(v), v.Kind})
	}
	if !s.Op.IsShuffle() {
		c.collective(s)
		for _, result := range results {
			c.step(nil, func(t tracker) { t.setMark(result.reg, follow.Mark{}) })
		}
		return
	}
	carried := c.scratchVar(dtype.Uint64)
	ticket, sent := c.variable(carried), c.operands(s.Sent...)
	c.step(nil, func(t tracker) { *t.u64(ticket) = t.Send(t.values(sent)) })
	s.Sent = append(s.Sent, carried.Read())
	s.Results = append(s.Results, carried)
	c.collective(s)
	c.step(nil, func(t tracker) {
		for i, result := range results {
			t.setMark(result.reg, t.Receive(*t.u64(ticket), i, result.kind))
		}
	})
}

// bracket is the message of a Print that is only there to show where a call of the library starts or ends.
type bracket struct {
	name   string
	kinds  []dtype.Kind // of the Print's values, with narrow floats as such
	isOpen bool
}

func (b *bracket) Format([]uint64) string { return b.name }
func (b *bracket) String() string         { return b.name }

// bracketCalls puts brackets round each call of the library. What is between them is
// not followed: the branches there are not the user's, nor are its operands.
func bracketCalls(k *ir.Kernel) *ir.Kernel {
	return ir.MapFuncs(k, func(_ *ir.Kernel, f *ir.Func) {
		if f.Site.Library && f.Name != k.Name {
			return
		}
		f.Body = ir.Replace(f.Body, func(b *ir.Builder, s ir.Stmt) {
			if call, ok := s.(*ir.Call); ok && call.Func.Site.Library && len(call.Args) > 0 {
				bracketCall(b, call)
			} else {
				b.Emit(s)
			}
		})
	})
}

func bracketCall(b *ir.Builder, call *ir.Call) {
	opening, closing := &bracket{name: call.Func.Name, isOpen: true}, &bracket{name: call.Func.Name}
	for i, input := range call.Func.Inputs {
		call.Args[i] = b.Let("", call.Args[i])
		opening.kinds = append(opening.kinds, cmp.Or(input.Half, input.Kind))
	}
	results := slices.Clone(call.Results)
	var outputs []*ir.Expr
	for i, result := range results {
		call.Results[i] = &ir.Var{Kind: result.Kind} // as it is no temporary, it keeps its register
		outputs = append(outputs, call.Results[i].Read())
		closing.kinds = append(closing.kinds, cmp.Or(result.Half, result.Kind))
	}
	b.Emit(&ir.Print{Message: opening, Values: slices.Clone(call.Args)}, call, &ir.Print{Message: closing, Values: slices.Clone(outputs)})
	for i, result := range results {
		b.Set(result, outputs[i])
	}
}

func (c *compiler) followPrint(s *ir.Print) {
	b, isBracket := s.Message.(*bracket)
	if !isBracket {
		c.use(nil, follow.Print, held(c, s).Values...)
		return
	}
	var operands []operand
	for i, e := range s.Values {
		operands = append(operands, operand{c.value(c.hold(ir.WithAnyNaN(e))), b.kinds[i]})
	}
	c.inLibrary = b.isOpen
	if b.isOpen {
		c.step(nil, func(t tracker) { t.values(operands) }) // no other step comes before the closing one
		return
	}
	c.step(nil, func(t tracker) {
		for _, result := range operands {
			t.setMark(result.reg, t.Call(b.name, t.followed, t.value(result).Number))
		}
	})
}

// isFollowed reports whether s is compiled with steps that follow its values.
func (c *compiler) isFollowed(s ir.Stmt) bool {
	if show, ok := s.(*ir.Print); ok {
		if _, isBracket := show.Message.(*bracket); isBracket {
			return true
		}
	}
	return c.follows && !c.inLibrary
}
