package pass

import (
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// throughMemory does the ballots and shuffles of a reduced kernel in local memory, between sub-group barriers.
func throughMemory(u *unit) {
	u.Warp = 0
	x := newExchange(u)
	x.takesTurns = u.spinsInLockstep()
	replaceCollectives(u, x.collective)
	if x.hasBallots {
		x.clearBallots()
	}
	u.Body = append(x.start.Body, u.Body...)
}

func newExchange(u *unit) *exchange {
	size := AnyGroupSize
	if launch := u.target.Launch; launch != nil {
		size = int(launch.Query(ir.LocalIndex, 0).Hi) + 1
	}
	x := &exchange{
		kernel: u.Kernel,
		width:  u.target.Width,
		size:   (size + 63) &^ 63,
		start:  &ir.Builder{Site: u.Site},
		index:  op(ir.LocalIndex),
	}
	x.first = op(ir.And, x.index, ir.Int(-x.width))
	return x
}

// exchange passes values between lanes through scratch memory.
type exchange struct {
	kernel     *ir.Kernel
	width      int
	size       int         // work-items that the memory has room for
	start      *ir.Builder // of the kernel
	index      *ir.Expr    // of the work-item in its group
	first      *ir.Expr    // that of its sub-group's lane 0
	hasBallots bool
	takesTurns bool
}

func (x *exchange) collective(b *ir.Builder, s *ir.Collective) {
	switch s.Op {
	case ir.Shuffle:
		x.shuffle(b, s)
	case ir.Ballot:
		x.ballot(b, s)
	case ir.Active:
		x.active(b, s)
	case ir.SubGroupBarrier:
		b.Emit(s)
	default:
		panic(ir.Unhandled(s.Op))
	}
}

// element returns element i of a scratch array, which it adds if it is new.
func (x *exchange) element(site *ir.Site, name string, kind dtype.Kind, length int, i *ir.Expr) *ir.Access {
	count := len(x.kernel.Memories)
	memory := x.kernel.AddMemory(ir.Memory{Name: name, Space: ir.LocalSpace, Elem: kind.Layout(), Scratch: true})
	if memory == count {
		x.start.Emit(&ir.Local{Memory: memory, Length: ir.Int(length)})
	}
	return ir.Whole(memory).Element(site, kind.Layout(), i)[0]
}

func (x *exchange) shuffle(b *ir.Builder, s *ir.Collective) {
	mask := b.Let("mask", s.Mask)
	from := b.Let("from", op(ir.Add, x.first, s.Lane))
	for i, v := range s.Results {
		b.Emit(&ir.Store{To: x.element(b.Site, "lanes", v.Kind, x.size, x.index), Value: s.Sent[i]})
		meet(b, mask)
		b.Set(v, x.element(b.Site, "lanes", v.Kind, x.size, from).Load())
		meet(b, mask)
	}
}

// active is a ballot of those that are here. Lanes that take turns cannot be sure of any other.
func (x *exchange) active(b *ir.Builder, s *ir.Collective) {
	if x.takesTurns {
		b.Set(s.Results[0], op(ir.Shl, ir.NewConst(dtype.Uint64, 1), unsigned(laneID(x.width))))
		return
	}
	s.Predicate = ir.True
	x.ballot(b, s)
}

func meet(b *ir.Builder, mask *ir.Expr) { b.Emit(&ir.Collective{Op: ir.SubGroupBarrier, Mask: mask}) }

// word returns the 32 bits of ballots that work-item i has one of. They are 0 between ballots.
func (x *exchange) word(site *ir.Site, i *ir.Expr) *ir.Access {
	return x.element(site, "ballots", dtype.Uint32, x.size/32, op(ir.Shr, i, unsigned(ir.Int(5))))
}

// placeInWord returns which bit of its word work-item i has.
func placeInWord(i *ir.Expr) *ir.Expr { return unsigned(op(ir.And, i, ir.Int(31))) }

func (x *exchange) ballot(b *ir.Builder, s *ir.Collective) {
	x.hasBallots = true
	mask := b.Let("mask", s.Mask)
	vote := b.Let("vote", s.Predicate)
	flip := func() {
		b.Emit(ir.When(b.Site, vote, &ir.Atomic{
			Site:    b.Site,
			Op:      ir.AtomicXor,
			At:      x.word(b.Site, x.index).AsAtomic(ir.GroupScope),
			Operand: op(ir.Shl, ir.NewConst(dtype.Uint32, 1), placeInWord(x.index)),
		}))
	}
	votes := op(ir.Shr, unsigned(x.word(b.Site, x.first).Load()), placeInWord(x.first))
	if x.width == 64 {
		upper := unsigned(x.word(b.Site, op(ir.Add, x.first, ir.Int(32))).Load())
		votes = op(ir.Or, votes, op(ir.Shl, upper, unsigned(ir.Int(32))))
	}
	lanes := ir.NewConst(dtype.Uint64, 1<<x.width-1)

	flip()
	meet(b, mask)
	b.Set(s.Results[0], op(ir.And, votes, op(ir.And, mask, lanes)))
	meet(b, mask)
	flip()
}

// clearBallots has one work-item in 64 clear their two words, at the start of the kernel.
func (x *exchange) clearBallots() {
	site := x.start.Site
	zero := func(i *ir.Expr) ir.Stmt {
		return &ir.Store{Site: site, To: x.word(site, i), Value: ir.NewConst(dtype.Uint32, 0)}
	}
	base := op(ir.And, x.index, ir.Int(-64))
	x.start.Emit(ir.When(site, op(ir.Eq, x.index, base), zero(base), zero(op(ir.Add, base, ir.Int(32)))))
	x.start.Emit(new(ir.Barrier))
}
