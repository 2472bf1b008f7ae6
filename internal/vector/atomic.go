package vector

import (
	"slices"

	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/machine"
	"github.com/gridemu/gridemu/internal/x86"
)

// order is how an atomic comes to give the reference's result. No atomic
// instruction is needed, since no two runners update one memory.
type order uint8

const (
	// anyOrder is for one that commutes.
	anyOrder order = iota
	// byLane is for the only atomic between two barriers: lanes and gangs go in the reference's order.
	byLane
	// alone is for the rest. Between two barriers, code fails if more than one work-item makes any.
	alone
)

func commutes(s *ir.Stmt) bool {
	return len(s.Vars) == 0 && s.Atomic >= ir.AtomicAdd && (s.Args[0].Kind.IsInteger() || s.Atomic >= ir.AtomicMin)
}

// ordered returns, as alone, the atomics that may be on a memory with one that does not commute.
func (p *prepared) ordered() map[*ir.Stmt]order {
	orders := map[*ir.Stmt]order{}
	memories := func(s *ir.Stmt) []int {
		of := p.aliases.Of(s.Args[0].Args[0])
		if p.Overlap && slices.ContainsFunc(of, func(m int) bool { return !p.Memories[m].Local }) {
			return append(of, 0) // which stands for all buffers
		}
		return of
	}
	var sensitive []int
	for _, gathering := range []bool{true, false} {
		for s := range ir.Statements(p.Body) {
			if s.Verb == ir.Atomic && gathering && !commutes(s) {
				sensitive = append(sensitive, memories(s)...)
			} else if s.Verb == ir.Atomic && !gathering && (!commutes(s) || slices.ContainsFunc(memories(s), func(m int) bool { return slices.Contains(sensitive, m) })) {
				orders[s] = alone
			}
		}
	}
	return orders
}

// planMemories decides how runners share the buffers.
func (p *prepared) planMemories() {
	p.orders = p.ordered()
	items, _ := p.Range.Global.TotalWorkItems()
	program, combiners, writes := &p.Program, map[int]ir.Op{}, false
	for s := range ir.Statements(p.Body) {
		if s.Verb != ir.Atomic {
			continue
		}
		for _, m := range p.aliases.Of(s.Args[0].Args[0]) {
			if m == 0 || p.Memories[m].Local {
				continue
			}
			op, use := ir.Add, program.Uses[m]
			if commutes(s) && s.Atomic != ir.AtomicSub {
				op = s.Atomic.Combiner(s.Args[0].Kind)
			}
			if before, seen := combiners[m]; !seen {
				program.Sums = append(program.Sums, Sum{p.ParamOf(m), op})
			} else if before != op {
				program.Serial = true
			}
			combiners[m], program.Rereads = op, program.Rereads || p.orders[s] != anyOrder
			program.Serial = program.Serial || p.orders[s] != anyOrder || use.Loads || use.Stores || p.Overlap || p.length(m) > 4*items
		}
	}
	for m, use := range program.Uses {
		if m > 0 && !p.Memories[m].Local {
			writes, program.Rereads = writes || use.Writes(), program.Rereads || use.Loads && use.Writes()
		}
	}
	// A run that is given up for its order has no error, so what it added would show.
	program.Rereads = program.Rereads || writes && (p.Overlap || len(combiners) > 0 && len(p.orders) > 0)
}

// planOrders decides, for the final kernel, how each atomic keeps its order.
func (p *prepared) planOrders() {
	p.orders = p.ordered()
	isAtomic := func(s *ir.Stmt) bool { return s.Verb == ir.Atomic }
	for s := range ir.Statements(p.Body) {
		p.Program.MayWait = p.Program.MayWait || s.Verb == ir.Loop && ir.Has(s.Body, func(s *ir.Stmt) bool { return p.orders[s] == alone })
	}
	start := 0
	for i := 0; i <= len(p.Body) && !p.converged; i++ {
		if i < len(p.Body) && p.Body[i].Verb != ir.Barrier {
			continue
		}
		phase := p.Body[start:i]
		atomics := slices.DeleteFunc(slices.Collect(ir.Statements(phase)), func(s *ir.Stmt) bool { return !isAtomic(s) })
		if start = i; len(atomics) == 1 && p.orders[atomics[0]] == alone && !ir.Has(phase, func(s *ir.Stmt) bool { return s.Verb == ir.Loop && ir.Has([]*ir.Stmt{s}, isAtomic) }) {
			p.orders[atomics[0]] = byLane
		}
	}
}

func (c *compiler) atomic(s *ir.Stmt) {
	k, at := s.Args[0].Kind, c.locate(s.Args[0])
	if s.Atomic == ir.AtomicAdd && k.IsInteger() && c.orders[s] == anyOrder && c.isConsecutive(at) {
		old, x := c.load(at), c.ints(s.Args[1], k.Size())
		c.store(at, c.apply(x86.VAddInt.For(k.Size()), old, x), c.mask)
		return
	}
	result := 0
	if len(s.Vars) > 0 {
		result = k.Size()
	}
	old := c.eachLane(result, at, s.Args[1:], func(lane machine.Reg, element machine.Address, args []scalar) scalar {
		if c.orders[s] == alone {
			c.claim(lane)
		}
		if s.Atomic == ir.AtomicAdd && k.IsInteger() && result == 0 {
			c.Write(x86.AddTo[k.Size()], element, c.reg(args[0]))
			return scalar{}
		}
		old := c.loadScalar(k, element)
		c.update(s, element, c.name(old, k), c.name(args[0], k), c.name(args[1], k))
		return old
	})
	if result > 0 {
		c.assignRegs(s, c.resize(old, c.sizeOfVar(s.Vars[0]), k).parts)
	}
}

// update writes what an atomic leaves in an element.
func (c *compiler) update(s *ir.Stmt, element machine.Address, old, x, expected *ir.Expr) {
	k, done := old.Kind, c.NewLabel()
	bits := func(e *ir.Expr) *ir.Expr {
		if k.IsFloat() {
			return ir.Cast(ir.Bitcast, nil, sized(k.Size()), e)
		}
		return e
	}
	switch {
	case s.Atomic == ir.AtomicLoad:
		return
	case s.Atomic == ir.AtomicCAS:
		c.branch(ir.New(ir.Eq, nil, bits(old), bits(expected)), false, done)
	case s.Atomic >= ir.AtomicAdd:
		x = ir.New(s.Atomic.Combiner(k), nil, old, x)
	}
	c.Write(x86.Store[k.Size()], element, c.reg(c.scalar(bits(x))))
	c.Bind(done)
}

// claim fails unless a lane is the only work-item to have claimed since the last barrier.
func (c *compiler) claim(lane machine.Reg) {
	who := c.Sum(machine.Address{Base: c.gangData, Index: lane, Scale: 1}) // gangs' data is farther apart than that
	ok := c.NewLabel()
	c.Do(x86.Cmp, 0, who, c.claimant)
	c.Jump(x86.Equal, ok)
	c.Do(x86.CmpImm, 0, c.claimant)
	c.failIf(x86.NotEqual)
	c.Move(c.claimant, who)
	c.Bind(ok)
}
