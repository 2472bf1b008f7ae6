package ptx

import (
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// This is the method of Ramsey's "Beyond Relooper". The code for a block always ends in a jump or a return.

// tree emits a block, if it is not nil, and all that it dominates.
func (l *lowerer) tree(b *block) {
	for b != nil {
		b = l.node(b)
	}
}

// node begins a tree. Like the functions below, it returns the block whose tree is to follow at the same depth, or nil.
func (l *lowerer) node(b *block) *block {
	emitCode := func() *block {
		return l.before(b.merges, func() *block { return l.code(b) })
	}
	if !b.isHeader {
		return emitCode()
	}
	loop := &ir.Loop{Site: l.siteOf(b.first), Cond: ir.True}
	l.heads[b] = ir.Next(loop)
	emitLoop := func() {
		loop.Body = l.nested(func() { l.tree(emitCode()) })
		l.Emit(loop)
	}
	if len(b.exits) == 0 {
		emitLoop()
		return nil
	}
	l.labels[b.exits[0]] = ir.End(loop)
	return l.before(b.exits[1:], func() *block {
		emitLoop()
		return b.exits[0]
	})
}

// before emits some code, and then blocks that it may jump to, in order.
func (l *lowerer) before(blocks []*block, emit func() *block) *block {
	if len(blocks) == 0 {
		return emit()
	}
	last := blocks[len(blocks)-1]
	skipped := &ir.Block{Site: l.Site}
	l.labels[last] = ir.End(skipped)
	skipped.Body = l.nested(func() { l.tree(l.before(blocks[:len(blocks)-1], emit)) })
	l.Emit(skipped)
	return last
}

// nested is Nested, within a limit on the depth.
func (l *lowerer) nested(build func()) []ir.Stmt {
	l.depth++
	defer func() { l.depth-- }()
	if l.depth > maxDepth {
		l.giveUp("at %v, its branches are more than %d deep", l.Site.Path()[0], maxDepth)
	}
	return l.Nested(build)
}

// code emits a block's instructions, and goes on from it.
func (l *lowerer) code(b *block) *block {
	for i := b.first; i < b.end; i++ {
		l.Site = l.siteOf(i)
		if in := l.body.Instructions[i]; targetsOf(in) == nil {
			l.instruction(in)
		}
	}
	switch {
	case len(b.next) == 0:
		l.leave()
		return nil
	case len(b.next) == 1:
		return l.goTo(b, b.next[0])
	default:
		return l.branch(b, l.body.Instructions[b.end-1])
	}
}

func (l *lowerer) goTo(from, to *block) *block {
	switch {
	case to.order <= from.order:
		l.Emit(&ir.Jump{To: l.heads[to]})
	case to.isPlaced:
		l.Emit(&ir.Jump{To: l.labels[to]})
	default:
		return to
	}
	return nil
}

// branch emits the end of a block that has several ways on.
func (l *lowerer) branch(b *block, in *syntax.Instruction) *block {
	cond, index := ir.True, ir.NewConst(dtype.Int32, 0)
	l.refusing(in.Opcode, func() {
		if in.Guard != nil {
			cond = l.value(*in.Guard, dtype.Bool)
		}
		if in.Opcode == "brx" {
			index = l.value(in.Operands[0], dtype.Int32)
		}
	})
	site, last := l.Site, b.next[len(b.next)-1]
	when := func(cond *ir.Expr, sense ir.Sense, to *block) {
		then := l.nested(func() { l.tree(l.goTo(b, to)) })
		l.Site = site
		l.Emit(&ir.If{Cond: cond, Then: then, Sense: sense})
	}
	// A compiler jumps over what a condition guards. The arm with more code stays at this depth.
	switch {
	case in.Opcode == "brx":
		l.count += len(b.next)
		for i, to := range b.next[:len(b.next)-1] {
			when(op(ir.AndThen, cond, op(ir.Eq, index, constant(index.Kind, i))), ir.Made, to)
		}
	case b.follows(b.next[0]) > b.follows(last):
		when(op(ir.Not, cond), ir.AsWritten, last)
		last = b.next[0]
	default:
		when(cond, ir.Negated, b.next[0])
	}
	return l.goTo(b, last)
}

// follows returns how much code is emitted where b goes to a successor.
func (b *block) follows(next *block) int {
	if next.isPlaced || next.order <= b.order {
		return 0
	}
	return next.weight
}
