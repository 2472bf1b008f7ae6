package interp

import (
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// address evaluates an access's memory and index, and returns an instruction that has the index as a*b + c.
func (c *compiler) address(a *ir.Access) instr {
	index := a.Index
	in, ok := c.mulAdd(index)
	switch {
	case ok:
	case index.Op == ir.Add:
		in = instr{a: c.value(index.X), b: c.number(1), c: c.value(index.Y)}
	case index.Op == ir.Sub:
		in = instr{c: c.value(index.X), b: c.number(1<<64 - 1), a: c.value(index.Y)}
	case index.Op == ir.Mul:
		in = instr{a: c.value(index.X), b: c.value(index.Y), c: c.number(0)}
	default:
		in = instr{a: c.value(index), b: c.number(1), c: c.number(0)}
	}
	in.m = c.value(a.Memory)
	return in
}

// emitAccess emits an instruction whose note has an access.
func (c *compiler) emitAccess(in instr, a *ir.Access, use sched.Access) *note {
	n := c.emit(in)
	n.site = a.Site
	n.access, n.use = a, use
	return n
}

// locate makes in's index one register, which counts from the start of the memory.
func (c *compiler) locate(in *instr, a *ir.Access, use sched.Access) {
	index := c.temp()
	if one, zero := c.number(1), c.number(0); in.b != one || in.c != zero {
		c.emit(instr{op: opMulAdd, d: index, a: in.a, b: in.b, c: in.c})
		in.a = index
		in.b, in.c = one, zero
	}
	if !a.IsWhole() {
		c.emitAccess(instr{op: opLocate, d: index, a: in.a, b: c.value(a.Start), c: c.value(a.Length), m: in.m}, a, use)
		in.a = index
	}
}

// isOfElements reports whether an access follows the elements of each memory that it may be in.
func (c *compiler) isOfElements(a *ir.Access) bool {
	return !c.aliases.MayBeIn(a.Buffer, func(m *ir.Memory) bool { return m.Elem != nil && !a.IsElementOf(m.Elem) })
}

// transfer emits a load into d or a store from it, whose operands are evaluated by then.
func (c *compiler) transfer(op opcode, d reg, in instr, a *ir.Access, use sched.Access) {
	isField := op == opLoadField32 || op == opStoreField32
	if isField || !a.IsWhole() {
		c.locate(&in, a, use)
	}
	if isField {
		in.b, in.c = reg(a.Offset), reg(min(a.Extent, 1))
	}
	in.op, in.d = op, d
	c.emitAccess(in, a, use)
}

func (c *compiler) load(d reg, a *ir.Access) {
	op := opBytes
	isUnextended := a.Kind == dtype.Float32 || a.Kind == dtype.Uint32
	switch {
	case !c.isOfElements(a):
	case a.IsDense() && isUnextended:
		op = opLoad32
	case a.IsDense():
		op = opLoad
	case isUnextended:
		op = opLoadField32
	}
	c.transfer(op, d, c.address(a), a, sched.Read)
}

func (c *compiler) store(s *ir.Store) {
	op, value := opBytes, s.Value
	isDense := s.To.IsDense()
	switch {
	case !c.isOfElements(s.To):
	case isDense && value.Kind == dtype.Float32 && value.Op == ir.Canonical:
		op, value = opStoreCanonicalF32, value.X
	case isDense && value.Kind.Size() == 4:
		op = opStore32
	case isDense:
		op = opStore
	case value.Kind.Size() == 4:
		op = opStoreField32
	}
	in := c.address(s.To)
	c.transfer(op, c.value(value), in, s.To, sched.Write)
}

// checkAligned emits a check that the low bits of an offset are below 1.
func (c *compiler) checkAligned(e *ir.Expr) reg {
	offset, low := c.value(e.X), c.temp()
	c.emit(instr{op: opAnd, d: low, a: offset, b: c.number(e.Y.Bits - 1)})
	c.emitFor(e, instr{op: opCheckIndex, a: low, b: c.number(1), c: offset, m: c.value(e.Z)})
	return offset
}

// atomic is what is known of one before it runs.
type atomic struct {
	*ir.Atomic
	start        sched.AtomicAccess // it lacks the place and the operand
	isOfElements bool
}

func (c *compiler) atomic(s *ir.Atomic) {
	c.waits = true
	in := c.address(s.At)
	operand := c.valueOrZero(s.Operand)
	expected := c.valueOrZero(s.Expected)
	c.locate(&in, s.At, sched.Update)
	in.op = opAtomic
	in.b, in.c = operand, expected
	in.d = c.temp()
	if s.Old != nil {
		in.d = c.variable(s.Old)
	}
	c.emitAccess(in, s.At, sched.Update).atomic = &atomic{
		Atomic: s,
		start: sched.AtomicAccess{
			Op:       s.Op,
			Kind:     s.At.Kind,
			Format:   s.Format(),
			Used:     s.Old != nil,
			Volatile: s.At.Class == ir.VolatileAccess,
			Joined:   s.Joined,
			Scope:    s.At.Scope,
		},
		isOfElements: s.At.IsDense() && c.isOfElements(s.At),
	}
}

// byteOffset returns where the access of a note is in a memory, given its index from the start.
// If that is outside, the running work-item fails.
func (m *machine) byteOffset(n *note, memory, i int) (offset int, ok bool) {
	a, array := n.access, &m.arrays[memory]
	bytes := array.len * array.size
	offset = i*a.Stride + a.Offset
	if uint(i) >= uint(bytes) || offset+a.Kind.Size() > bytes {
		m.outOfBounds(n, memory, 0, array.len, i)
		return 0, false
	}
	return offset, true
}

// outOfBounds fails the running work-item for using index i of a buffer. The finding counts in the memory's own elements.
func (m *machine) outOfBounds(n *note, memory, start, length, i int) {
	a, view := n.access, m.viewOf(memory)
	if view.Elem == nil || view.Elem.Size == a.Stride && !a.Spaced {
		m.w.OutOfBounds(n.use, view, start, length, i)
		return
	}
	m.w.OutOfView(n.use, view, (start+i)*a.Stride+a.Offset, max(a.Extent, a.Kind.Size()), length, i)
}

// viewOf returns an empty view for a memory that has no elements yet.
func (m *machine) viewOf(number int) *sched.View {
	if view := m.arrays[number].view; view != nil {
		return view
	}
	declared := m.kernel.Memories[number]
	return &sched.View{Region: &memory.Region{Name: declared.Name, Elem: declared.Elem}}
}

// transfer makes any load or store.
//
//go:norace
func (m *machine) transfer(n *note, f frame, in *instr) {
	a, array, i := n.access, m.array(f, in), f.index(in)
	offset, ok := m.byteOffset(n, f.int(in.m), i)
	switch {
	case !ok:
		return
	case array.watcher == nil || a.Extent == 0:
	case array.view.Grain == 0:
		array.watcher.Access(n.use, i)
	default:
		array.view.AccessValue(n.use, offset, a.Layout())
	}
	p := unsafe.Add(array.base, offset)
	if n.use == sched.Read {
		*f.u64(in.d) = a.Kind.Load(p)
	} else {
		a.Kind.Store(p, f.get(a.Kind, in.d))
	}
}

func (m *machine) atomic(n *note, f frame, in *instr) {
	s, array := n.atomic, m.array(f, in)
	access := &m.lastAtomic
	*access = s.start
	access.Index = f.int(in.a)
	access.Operand = f.get(access.Kind, in.b)
	if !s.isOfElements || uint(access.Index) >= uint(array.len) {
		offset, ok := m.byteOffset(n, f.int(in.m), access.Index)
		if !ok {
			return
		}
		access.Index, access.Offset = offset/array.size, int32(offset%array.size)
	}
	old := m.w.Atomic(array.view, access, f.get(access.Kind, in.c))
	*f.u64(in.d) = old
	if s.Reordered && m.w.Current.State != sched.Failed {
		m.addToTotal(s.Atomic, access.Address(array.view.Region), old, access.Operand)
	}
}
