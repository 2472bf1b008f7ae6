package ptx

import (
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// An asynchronous copy writes its target at any time from its start to the wait for its group. So in checked
// code it writes there twice: undefined values at its start, and its data at the wait. Other code copies at once.

// queueLength is the most words that a thread has on their way. Beyond that, the oldest arrive early.
const queueLength = 256

// copyQueue is a ring of the words that a thread's copies have yet to deliver.
type copyQueue struct {
	targets, words, groups *ir.Var // arrays
	first, end             *ir.Var
	group                  *ir.Var // the number of the one that is open
}

func (l *lowerer) queue() *copyQueue {
	if l.copies != nil {
		return l.copies
	}
	variable := func(k dtype.Kind, length int) *ir.Var {
		v := &ir.Var{Kind: k, Len: length, Temp: true}
		first := &ir.Assign{Var: v, Value: constant(k, 0)}
		if length > 0 {
			first.Index = ir.Int(0)
		}
		l.start.Emit(first)
		return v
	}
	l.copies = &copyQueue{
		targets: variable(dtype.Int32, queueLength),
		words:   variable(dtype.Int32, queueLength),
		groups:  variable(dtype.Int64, queueLength),
		first:   variable(dtype.Int64, 0),
		end:     variable(dtype.Int64, 0),
		group:   variable(dtype.Int64, 0),
	}
	return l.copies
}

func at(array, position *ir.Var) *ir.Expr {
	return array.At(with(ir.And, position.Read(), queueLength-1))
}

// copyAsync lowers cp.async, and its commit and waits.
func (l *lowerer) copyAsync(in *instruction) {
	in.need("async")
	step := in.need("ca", "cg", "commit_group", "wait_group", "wait_all")
	switch {
	case step == "ca" || step == "cg":
		l.startCopy(in)
	case l.options.Mode != pointer.Checked:
		in.taken = len(in.Operands)
	case step == "commit_group":
		l.increase(l.queue().group)
	case step == "wait_all":
		l.deliver(ir.True)
	default:
		q := l.queue()
		l.deliver(op(ir.Lt, at(q.groups, q.first), op(ir.Sub, q.group.Read(), l.get(in, 0, dtype.Int64))))
	}
}

func (l *lowerer) increase(v *ir.Var) { l.Set(v, with(ir.Add, v.Read(), 1)) }

// deliver writes the oldest words, for as long as there are any and a condition holds.
func (l *lowerer) deliver(cond *ir.Expr) {
	q := l.queue()
	loop := &ir.Loop{Cond: op(ir.AndThen, op(ir.Lt, q.first.Read(), q.end.Read()), cond)}
	loop.Body = l.Nested(func() {
		l.store(at(q.targets, q.first), at(q.words, q.first))
		l.increase(q.first)
	})
	l.Emit(loop)
}

func (l *lowerer) startCopy(in *instruction) {
	in.skipCacheHints()
	in.need("shared", "shared::cta")
	in.need("global")
	size := int(in.operand(2).Bits)
	if in.operand(2).Form != syntax.Integer || size != 4 && size != 8 && size != 16 {
		refuse("", "it copies 4, 8 or 16 bytes")
	}
	target := l.Let("", as(dtype.Int32, l.address(in.operand(0))))
	words := l.readSource(in, size)
	if l.options.Mode != pointer.Checked {
		l.store(target, words...)
		return
	}
	q := l.queue()
	l.deliver(with(ir.Gt, op(ir.Sub, q.end.Read(), q.first.Read()), queueLength-len(words)))
	for i, word := range words {
		l.Emit(
			ir.Set(nil, at(q.targets, q.end), with(ir.Add, target, 4*i)),
			ir.Set(nil, at(q.words, q.end), word),
			ir.Set(nil, at(q.groups, q.end), q.group.Read()),
		)
		l.increase(q.end)
		words[i] = ir.Unset(l.Site, dtype.Int32, ir.InFlight)
	}
	l.store(target, words...)
}

// readSource returns the words that a copy moves. A fourth operand says how many bytes are read, or that none is: the rest are zeros.
func (l *lowerer) readSource(in *instruction, size int) []*ir.Expr {
	source, length := l.Let("", l.address(in.operand(1))), constant(dtype.Int32, size)
	if len(in.Operands) > 3 {
		if v := in.operand(3).Variable; v != nil && v.Type == "pred" {
			length = op(ir.Select, l.get(in, 3, dtype.Bool), constant(dtype.Int32, 0), length)
		} else {
			length = l.get(in, 3, dtype.Int32)
		}
	}
	length = l.Let("", length)
	words := make([]*ir.Expr, size/4)
	for i := range words {
		words[i] = ir.NewTemp(dtype.Int32).Read()
		l.Set(words[i].Var, constant(dtype.Int32, 0))
	}
	whole := l.Nested(func() {
		for i, x := range l.transfer(pointer.Transfer{Space: pointer.Global, Kind: dtype.Int32}, source, len(words)) {
			l.Set(words[i].Var, x)
		}
	})
	partly := l.Nested(func() {
		for i := range size - 1 {
			l.when(with(ir.Gt, length, i), func() {
				next := as(dtype.Int32, l.load(with(ir.Add, source, i), dtype.Uint8))
				l.Set(words[i/4].Var, op(ir.Or, words[i/4], with(ir.Shl, next, 8*(i%4))))
			})
		}
	})
	l.Emit(&ir.If{Cond: with(ir.Ge, length, size), Then: whole, Else: partly})
	return words
}
