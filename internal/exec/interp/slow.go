package interp

import (
	"fmt"
	"io"
	"unsafe"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// placeMultiplier spreads a hash of iterations, so that it can be added to an offset in the code.
const placeMultiplier = 0x9E3779B97F4A7C15

// slowly carries out an instruction that is rare, calls the scheduler, or may fail.
//
//go:norace
func (m *machine) slowly(f frame, in *instr) {
	n := m.noteOf(in)
	switch in.op {
	case opApply, opF32ToInt, opToHalf:
		*f.u64(in.d) = m.apply(n.expr, f, in)
	case opSums:
		*f.u64(in.d) = m.applySums(n.expr, f, in)
	case opAtomic:
		m.atomic(n, f, in)
	case opBytes, opLoad32, opLoad, opStore32, opStoreCanonicalF32, opStore: // all but the first are here only to fail
		m.transfer(n, f, in)
	case opLoadField32, opStoreField32:
		m.byteOffset(n, f.int(in.m), f.int(in.a))
	case opLocate:
		m.outOfBounds(n, f.int(in.m), f.int(in.b), f.int(in.c), f.int(in.a))
	case opCheck, opCheckIndex:
		m.check(n.expr, f, in)
	case opLocal:
		m.local(f.int(in.m), f.int(in.a))
	case opGridBarrier:
		m.w.GridBarrier(^f.placeOf(in, int(in.b)))
	case opUndefined:
		m.undefined(f, in)
	case opSend:
		m.send(n, f, in)
	case opReceive:
		m.receive(n, f)
	case opTell:
		m.tell(n, f, in)
	case opFollow:
		m.follow(n, f)
	case opOther:
		m.other(n, f)
	default:
		if !n.jumps {
			panic(ir.Unhandled(in.op))
		}
		m.refuel(f, in)
	}
}

func (m *machine) local(number, length int) {
	declared := m.kernel.Memories[number]
	view, _ := m.w.Local(memory.Region{Name: declared.Name, Elem: declared.Elem, Len: length, Grain: m.grains[number]})
	if view != nil {
		m.arrays[number].set(view)
		m.arrays[number].group = m.w.Started
	}
}

func (m *machine) send(n *note, f frame, in *instr) {
	e := m.w.Exchange(m.w.Current)
	s := n.stmt.(*ir.Collective)
	e.Op = s.Op
	e.Mask = *f.u64(in.b)
	e.Operand = f.int(in.c)
	e.Width = f.int(in.m)
	e.Sent = e.Sent[:0]
	for _, r := range n.regs {
		e.Sent = append(e.Sent, *f.u64(r))
	}
	if s.ByMask {
		m.w.Collective(*f.u64(in.a))
	} else {
		m.w.Collective(f.placeOf(in, m.offsetOf(in)))
	}
}

// placeOf returns the place of a wait that has a number, in the iterations that register a stands for.
func (f frame) placeOf(in *instr, number int) uint64 {
	return *f.u64(in.a)*placeMultiplier + uint64(number)
}

func (m *machine) undefined(f frame, in *instr) {
	*f.u64(in.d) = 0
	m.w.Launch.Undefined()
}

func (m *machine) receive(n *note, f frame) {
	e := m.w.Exchange(m.w.Current)
	if len(n.regs) == 0 {
		*f.u64(n.results[0]) = e.Votes
		return
	}
	for i, r := range n.results {
		*f.u64(r) = e.Got[i]
	}
}

func (m *machine) apply(e *ir.Expr, f frame, in *instr) uint64 {
	k := e.X.Kind
	x := f.get(k, in.a)
	if e.Op.IsQuery() {
		return uint64(m.query(m.w.Current, e.Op, int(x)))
	}
	result := e.Apply(x, f.get(k, in.b), f.get(k, in.c))
	if m.w.Launch.Observer != nil && e.MayWarn(x) {
		m.warn(e, x, result)
	}
	return result
}

func (m *machine) query(it *sched.Item, op ir.Op, axis int) int {
	switch op {
	case ir.GlobalID:
		return it.GlobalID(axis)
	case ir.LocalID:
		return it.Local.At(axis)
	case ir.LocalIndex:
		return it.Index
	default:
		return (*sched.Axes)(unsafe.Add(unsafe.Pointer(m.w), workerField(op))).At(axis)
	}
}

func (m *machine) warn(e *ir.Expr, x, result uint64) {
	w, from := m.w, e.X.Kind
	if e.Op == ir.Convert {
		w.Warn(finding.Conversion, func() string {
			return fmt.Sprintf("%v converts %s to %v, which cannot hold it: the result is %s", w.Current, from.Format(x), e.Kind, e.Kind.Format(result))
		})
		return
	}
	for s := e.Site; s != nil && s.Library; s = s.Caller {
		if s.Saturates {
			return
		}
	}
	w.Warn(finding.Overflow, func() string {
		return fmt.Sprintf("%v rounds %s to a half, which is infinite: the largest finite one is 65504", w.Current, from.Format(x))
	})
}

func (m *machine) check(e *ir.Expr, f frame, in *instr) {
	switch w, x := m.w, *f.u64(in.a); {
	case e.Op == ir.CheckIndex:
		w.Fail(finding.Finding{
			Kind: finding.OutOfBounds, Buffer: e.Name, Index: int(x),
			Message: fmt.Sprintf("%v uses index %d of a private array that has %s", w.Current, int(x), words.Count(f.int(in.b), "element")),
		})
	case e.Op == ir.CheckAligned:
		w.Misaligned(m.viewOf(f.int(in.m)), f.int(in.c), int(e.Y.Bits))
	case e.Op.Passes(x, 0):
	case e.Op == ir.CheckDivisor:
		w.Panic("runtime error: integer divide by zero")
	default:
		w.Panic("runtime error: negative shift amount")
	}
}

func (m *machine) other(n *note, f frame) {
	switch s := n.stmt.(type) { //nolint:gochecksumtype // the rest have instructions of their own
	case *ir.CheckSlice:
		m.checkSlice(n.regs, f)
	case *ir.Fence:
		m.w.Fence(s.Scope)
	case *ir.Print:
		m.print(s.Message, m.scalars(s.Values, n, f))
	case *ir.Panic:
		m.w.Fail(finding.Finding{Kind: s.Kind(), Message: fmt.Sprintf("%v: %s", m.w.Current, s.Message.Format(m.scalars(s.Values, n, f)))})
	default:
		panic(ir.Unhandled(s))
	}
}

// checkSlice is given the registers of the statement's operands, in order.
func (m *machine) checkSlice(regs []reg, f frame) {
	start, length := f.int(regs[1]), f.int(regs[2])
	first, count := f.int(regs[3]), f.int(regs[4])
	if first < 0 || count < 0 || count > length-first {
		m.w.BadSlice(m.viewOf(f.int(regs[0])), start, length, first, count)
	}
}

func (m *machine) print(message ir.Message, scalars []uint64) {
	if m.w.Narrator != nil {
		m.w.Narrator.Print(message.Format(scalars))
	} else if m.w.AwaitTurn() {
		_, _ = io.WriteString(m.output, message.Format(scalars))
	}
}

// scalars returns the values of a message, which are in the note's registers.
func (m *machine) scalars(values []*ir.Expr, n *note, f frame) []uint64 {
	m.operands = m.operands[:0]
	for i, r := range n.regs {
		m.operands = append(m.operands, f.get(values[i].Kind, r))
	}
	return m.operands
}
