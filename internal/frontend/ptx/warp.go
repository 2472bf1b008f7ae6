package ptx

import (
	"math"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// barrier lowers bar and barrier. The first is known by its place, and the second by its number.
func (l *lowerer) barrier(in *instruction) {
	in.has("cta")
	if in.has("warp") {
		in.need("sync")
		l.Emit(&ir.Collective{Op: ir.SubGroupBarrier, Mask: l.mask(in, 0), ByMask: true})
		return
	}
	if in.has("cluster") { // which is the block
		in.oneOf("release", "relaxed", "acquire")
		if isAligned := in.has("aligned"); in.need("arrive", "wait") == "wait" {
			l.Emit(&ir.Barrier{Anywhere: !isAligned || l.options.Trusted})
		}
		return
	}
	isAnywhere := !in.has("aligned") && in.Opcode == "barrier" || l.options.Trusted
	wait := func() { l.Emit(&ir.Barrier{Anywhere: isAnywhere}) }
	counts := in.need("sync", "red") == "red"
	if operands := len(in.Operands); counts && operands > 3 || !counts && operands > 1 {
		refuse("", "it is for only a part of a block")
	}
	if counts {
		l.countAtBarrier(in, wait)
		return
	}
	in.operand(0)
	wait()
}

// countAtBarrier lowers bar.red, through a count in shared memory.
func (l *lowerer) countAtBarrier(in *instruction, wait func()) {
	reduction := in.need("popc", "and", "or")
	in.format(predicates | integers32)
	holds := l.get(in, 2, dtype.Bool)
	if reduction == "and" {
		holds = op(ir.Not, holds)
	}
	if l.tally == nil {
		l.tally = l.add(pointer.Object{Name: "the count at a barrier", Space: pointer.Shared, Size: 4})
	}
	access := func(operation ir.AtomicOp, results int, operands ...*ir.Expr) []*ir.Expr {
		t := pointer.Transfer{Op: operation, Kind: dtype.Int32, Class: ir.AtomicAccess, Scope: ir.GroupScope}
		defer wait()
		return l.transfer(t, l.tally.Address(0), results, operands...)
	}
	access(ir.AtomicStore, 0, constant(dtype.Int32, 0))
	access(ir.AtomicAdd, 0, oneIf(dtype.Int32, holds))
	count := access(ir.AtomicLoad, 1)[0]
	l.put(in, map[string]*ir.Expr{"popc": count, "and": with(ir.Eq, count, 0), "or": with(ir.Ne, count, 0)}[reduction])
}

// mask returns an operand that has the lanes which take part.
func (l *lowerer) mask(in *instruction, i int) *ir.Expr {
	return l.Let("", as(dtype.Uint64, l.get(in, i, dtype.Uint32)))
}

// collective emits one that has a single result, and returns that.
func (l *lowerer) collective(s *ir.Collective) *ir.Expr {
	result := ir.NewTemp(s.Op.Result())
	if s.Op.IsShuffle() {
		result.Kind, s.Width = s.Sent[0].Kind, ir.Int(WarpSize)
	}
	s.Results, s.ByMask = []*ir.Var{result}, s.Op != ir.Active
	l.Emit(s)
	return result.Read()
}

func (l *lowerer) from(lane, mask, x *ir.Expr) *ir.Expr {
	return l.collective(&ir.Collective{Op: ir.Shuffle, Mask: mask, Lane: as(dtype.Int64, lane), Sent: []*ir.Expr{x}})
}

func (l *lowerer) ballot(mask, holds *ir.Expr) *ir.Expr {
	return as(dtype.Uint32, l.collective(&ir.Collective{Op: ir.Ballot, Mask: mask, Predicate: holds}))
}

// putBoth assigns to a first operand that may have a predicate after a bar.
func (l *lowerer) putBoth(in *instruction, x, holds *ir.Expr) {
	if to := in.operand(0); to.Form == syntax.Pair {
		l.assign(to.Parts[1], holds)
		l.assign(to.Parts[0], x)
	} else {
		l.assign(to, x)
	}
}

// shuffle lowers shfl.sync. Its third source has a mask for the bits of a lane that name its segment, and a last lane.
func (l *lowerer) shuffle(in *instruction) {
	in.need("sync")
	in.format(integers32)
	own, operand, control := l.Let("", lane()), with(ir.And, l.get(in, 2, dtype.Int32), 31), l.get(in, 3, dtype.Int32)
	segment := with(ir.And, with(ir.Shr, control, 8), 31)
	within := func(x *ir.Expr) *ir.Expr {
		return op(ir.Or, op(ir.And, own, segment), op(ir.And, x, with(ir.Xor, segment, 31)))
	}
	source, isInside := within(operand), ir.Le
	switch in.need("idx", "up", "down", "bfly") {
	case "up":
		source, isInside = op(ir.Sub, own, operand), ir.Ge
	case "down":
		source = op(ir.Add, own, operand)
	case "bfly":
		source = op(ir.Xor, own, operand)
	}
	source = l.Let("", source)
	holds := l.Let("", op(isInside, source, within(control)))
	l.putBoth(in, l.from(op(ir.Select, holds, source, own), l.mask(in, 4), l.get(in, 1, dtype.Int32)), holds)
}

// vote lowers vote.sync.
func (l *lowerer) vote(in *instruction) {
	in.need("sync")
	in.format(predicates | integers32)
	holds, mask := l.get(in, 1, dtype.Bool), l.mask(in, 2)
	vote := func(operation ir.CollectiveOp) *ir.Expr {
		return l.collective(&ir.Collective{Op: operation, Mask: mask, Predicate: holds})
	}
	switch in.need("ballot", "all", "any", "uni") {
	case "ballot":
		l.put(in, l.ballot(mask, holds))
	case "all":
		l.put(in, vote(ir.All))
	case "any":
		l.put(in, vote(ir.Any))
	default:
		l.put(in, op(ir.Eq, vote(ir.All), vote(ir.Any)))
	}
}

// activeMask lowers activemask.
func (l *lowerer) activeMask(in *instruction) {
	in.format(integers32)
	l.put(in, as(dtype.Uint32, l.collective(&ir.Collective{Op: ir.Active, Mask: ir.NewConst(dtype.Uint64, math.MaxUint64)})))
}

func lowestLane(lanes *ir.Expr) *ir.Expr {
	return op(ir.HighestBit, op(ir.And, lanes, op(ir.Neg, lanes)))
}

// elect lowers elect.sync, which picks the lowest lane.
func (l *lowerer) elect(in *instruction) {
	in.need("sync")
	leader := l.Let("", as(dtype.Int32, lowestLane(l.ballot(l.mask(in, 1), ir.True))))
	l.putBoth(in, leader, op(ir.Eq, leader, lane()))
}

// eachLane emits a loop over the lanes of a mask that have not returned, and returns those. visit gets each one's bit, and its value of x.
func (l *lowerer) eachLane(mask, x *ir.Expr, visit func(bit, theirs *ir.Expr)) *ir.Expr {
	all := l.Let("", l.ballot(mask, ir.True))
	left := ir.NewTemp(dtype.Uint32)
	l.Set(left, all)
	loop := &ir.Loop{Cond: with(ir.Ne, left.Read(), 0)}
	loop.Body = l.Nested(func() {
		bit := l.Let("", op(ir.And, left.Read(), op(ir.Neg, left.Read())))
		visit(bit, l.from(op(ir.HighestBit, bit), mask, x))
		l.Set(left, op(ir.Xor, left.Read(), bit))
	})
	l.Emit(loop)
	return all
}

// match lowers match.sync.
func (l *lowerer) match(in *instruction) {
	in.need("sync")
	x, same := l.get(in, 1, in.format(wideIntegers).anySign()), ir.NewTemp(dtype.Uint32)
	none := constant(same.Kind, 0)
	l.Set(same, none)
	all := l.eachLane(l.mask(in, 2), x, func(bit, theirs *ir.Expr) {
		l.Set(same, op(ir.Or, same.Read(), op(ir.Select, op(ir.Eq, theirs, x), bit, none)))
	})
	if in.need("any", "all") == "any" {
		l.put(in, same.Read())
		return
	}
	agree := op(ir.Eq, same.Read(), all)
	l.putBoth(in, op(ir.Select, agree, all, none), agree)
}

// reduce lowers redux.sync.
func (l *lowerer) reduce(in *instruction) {
	in.need("sync")
	operation := atomicOps[in.need("add", "min", "max", "and", "or", "xor")]
	x := l.get(in, 1, in.format(integers32).kind)
	total := ir.NewTemp(x.Kind)
	l.Set(total, x)
	own := as(dtype.Uint32, l.special("%lanemask_eq"))
	l.eachLane(l.mask(in, 2), x, func(bit, theirs *ir.Expr) {
		l.when(op(ir.Ne, bit, own), func() { l.Set(total, op(operation.Combiner(x.Kind), total.Read(), theirs)) })
	})
	l.put(in, total.Read())
}
