package pointer

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// chooseElements gives a type to each object that lacks one: that of its first access, if its size allows.
func (l *lowering) chooseElements() {
	for call := range ir.Every[*ir.Call](l.Body) {
		if t := l.transfers[call]; t != nil {
			objects, _ := l.targets(call)
			for _, o := range objects {
				if o.Elem == nil && o.Size%t.Kind.Size() == 0 {
					o.Elem = t.Kind.Layout()
				}
			}
		}
	}
}

// memoryOf returns the number of an object's memory, which it adds if it is new.
func (p *Program) memoryOf(o *Object) int {
	if o.memory != ir.NoMemory {
		return o.memory
	}
	if o.Elem == nil || !o.isArgument() && o.Size%o.Elem.Size != 0 {
		o.Elem = dtype.Uint8.Layout()
	}
	m := &ir.Memory{Name: o.Name, Space: ir.GlobalSpace, Elem: o.Elem, Param: o.Param}
	switch o.Space {
	case Private:
		m.Space, m.Len, m.Unset = ir.PrivateSpace, o.Size/o.Elem.Size, p.Mode == Checked
	case Shared:
		m.Space = ir.LocalSpace
		for n := 2; slices.ContainsFunc(p.Memories, func(other *ir.Memory) bool { return other.Name == m.Name }); n++ {
			m.Name = fmt.Sprintf("%s#%d", o.Name, n)
		}
	default:
	}
	o.memory = len(p.Memories)
	p.Memories = append(p.Memories, m)
	return o.memory
}

// memory is memoryOf, and has the kernel start by asking for shared memory.
func (l *lowering) memory(o *Object) int {
	if o.Space == Shared && o.memory == ir.NoMemory {
		l.start.Emit(&ir.Local{Memory: l.memoryOf(o), Length: ir.Int(o.Size / o.Elem.Size)})
	}
	return l.memoryOf(o)
}

// move is one transfer, on its way to the final code.
type move struct {
	*lowering
	*Transfer
	*ir.Builder
	operands []*ir.Expr
	results  []*ir.Var
	count    int
}

func (l *lowering) transfer(b *ir.Builder, t *Transfer, call *ir.Call) {
	m := &move{lowering: l, Transfer: t, Builder: b, results: call.Results, count: t.count(call)}
	address := call.Args[0]
	at := l.formOf(address)
	if at.isConstant() && at.offset>>spaceBits == Workspace>>spaceBits {
		m.inWorkspace()
		return
	}
	for _, e := range call.Args[1:] {
		m.operands = append(m.operands, b.Leaf(l.value(e)))
	}
	objects, isOpen := l.targets(call)
	switch {
	case isOpen || len(objects) > 1:
		m.inAny(objects, b.Leaf(l.value(address)))
	case at.anchor == objects[0] && l.Mode != Lenient:
		m.in(objects[0], at, address.Kind)
	default:
		m.in(objects[0], m.offsetIn(objects[0], l.value(address)), address.Kind)
	}
}

// inWorkspace has a block's leader find at once that all others have arrived. The barrier after that waits for them.
func (m *move) inWorkspace() {
	const flipped = 1 << 31
	for _, result := range m.results {
		if m.Op == ir.AtomicLoad {
			m.Set(result, ir.NewConst(result.Kind, flipped))
		} else {
			m.Set(result, ir.NewConst(result.Kind, 0))
		}
	}
	m.atGrid = m.atGrid || m.Op == ir.AtomicAdd
}

// offsetIn returns how far an address in the final code is from the start of an object.
func (m *move) offsetIn(o *Object, address *ir.Expr) form {
	offset := op(ir.Sub, address, ir.Reinterpret(address.Kind, m.startOf(o)))
	return form{terms: []term{{factor: 1, leaf: offset, isSteps: true}}}
}

// inAny decides at run time which object an address is in.
func (m *move) inAny(objects []*Object, address *ir.Expr) {
	m.spend(32 * len(objects))
	done := new(ir.Block)
	done.Body = m.Nested(func() {
		for _, o := range objects { // shared memory comes first, since the range of a null pointer covers it
			offset := m.offsetIn(o, address)
			unsigned := dtype.Unsigned(address.Kind.Size())
			size := uint64(1) << o.Space.bits()
			fromBottom := op(ir.Add, ir.Reinterpret(unsigned, offset.terms[0].leaf), ir.NewConst(unsigned, size/2))
			m.Emit(ir.When(m.Builder.Site, op(ir.Lt, fromBottom, ir.NewConst(unsigned, size)), m.Nested(func() {
				m.in(o, offset, address.Kind)
				m.Emit(&ir.Jump{To: ir.End(done)})
			})...))
		}
		if m.Mode == Lenient && m.Op == ir.AtomicLoad {
			m.clearResults()
		} else {
			m.fail(wildAccess{}, ir.Reinterpret(dtype.Int64, address))
		}
	})
	m.Emit(done)
}

func (m *move) clearResults() {
	for _, result := range m.results {
		m.Set(result, ir.NewConst(result.Kind, 0))
	}
}

func (m *move) fail(message ir.Message, values ...*ir.Expr) {
	m.clearResults()
	m.Emit(&ir.Panic{Message: message, Values: values, IsAccess: true})
}

// wildAccess is the message for an address that is in no object.
type wildAccess struct{}

func (wildAccess) String() string { return "it accesses an address that is in no array" }

func (wildAccess) Format(address []uint64) string {
	if address[0] < 1<<(sharedBits-1) {
		return "it accesses memory through a null pointer"
	}
	return fmt.Sprintf("it accesses the address %#x, which is in no array", address[0])
}

// in makes the transfer at an offset in an object. The offset's arithmetic is in kind k.
func (m *move) in(o *Object, at form, k dtype.Kind) {
	isReadOnly := o.Space == Constant || o.Space == Table
	switch {
	case isReadOnly && m.Op != ir.AtomicLoad:
		m.fail(ir.Text(fmt.Sprintf("it writes to %s, which is constant memory", o.Name)))
	case o.Space == Table:
		m.fromTable(o, at, k)
	case m.Mode == Lenient && m.Op == ir.AtomicLoad && m.Class == ir.PlainAccess:
		m.loadIfInside(o, m.Leaf(ir.Reinterpret(dtype.Int64, m.quotient(at, 1, k))))
	case m.Op != ir.AtomicLoad && m.Op != ir.AtomicStore:
		m.update(o, m.accesses(o, at, k)[0])
	default:
		m.copy(o, m.accesses(o, at, k))
	}
}

// index returns an offset in units of the transfer's width, which it must be a multiple of.
func (m *move) index(at form, k dtype.Kind, memory int) *ir.Expr {
	width := int64(m.count * m.Kind.Size())
	if at.step()%width == 0 && at.offset%width == 0 {
		return ir.Reinterpret(dtype.Int64, m.quotient(at, width, k))
	}
	offset := ir.Reinterpret(dtype.Int64, m.quotient(at, 1, k))
	aligned := ir.New(ir.CheckAligned, m.Builder.Site, offset, ir.Int(int(width)), ir.Int(memory))
	return op(ir.Shr, aligned, count(bits.TrailingZeros64(uint64(width))))
}

// accesses returns one for each scalar. The first stands for all.
func (m *move) accesses(o *Object, at form, k dtype.Kind) []*ir.Access {
	memory := m.memory(o)
	size, each := int64(m.count*m.Kind.Size()), int64(o.Elem.Size)
	first := ir.Access{Buffer: ir.Whole(memory), Stride: int(each), Site: m.Builder.Site, Extent: int(size)}
	inElement := (at.offset%each + each) % each
	switch isAligned := at.step()%size == 0 && at.offset%size == 0; {
	case isAligned && at.step()%each == 0 && inElement+size <= each:
		at.offset -= inElement
		first.Index, first.Offset = ir.Reinterpret(dtype.Int64, m.quotient(at, each, k)), int(inElement)
	case size == each:
		first.Index = m.index(at, k, memory)
	default:
		first.Index, first.Stride = m.index(at, k, memory), int(size)
		first.Length = op(ir.Div, op(ir.Mul, first.Length, ir.Int(int(each))), ir.Int(int(size)))
	}
	if m.count > 1 {
		first.Index = m.Leaf(first.Index)
	}
	list := make([]*ir.Access, m.count)
	for i := range list {
		a := new(first)
		a.Offset += i * m.Kind.Size()
		a.Kind = m.kindAt(o, a.Offset)
		if i > 0 {
			a.Extent = 0
		}
		list[i] = a
	}
	list[0].Value = m.valueAt(o, list[0])
	return list
}

// declaredAt returns the kind of the user's scalar at an offset, if it has the size of the transfer's; or else that of the transfer.
func (m *move) declaredAt(o *Object, offset int) dtype.Kind {
	offset %= o.Elem.Size
	s, ok := o.Elem.ScalarAt(offset)
	if ok && s.Offset == offset && s.Kind.Size() == m.Kind.Size() && s.Kind != dtype.Bool {
		return s.Kind
	}
	return m.Kind
}

// kindAt returns the kind to access a scalar as. The user's own is quickest, where it makes no difference.
func (m *move) kindAt(o *Object, offset int) dtype.Kind {
	declared := m.declaredAt(o, offset).Storage()
	ignoresSign := m.Op.IsSum() || m.Op == ir.AtomicAnd || m.Op == ir.AtomicOr || m.Op == ir.AtomicXor
	if !m.Op.Combines() || ignoresSign && m.Format == 0 && declared.IsInteger() && m.Kind.IsInteger() {
		return declared
	}
	return m.Kind
}

// valueAt returns the type that traces show a transfer as.
func (m *move) valueAt(o *Object, first *ir.Access) *dtype.Layout {
	k, count := m.declaredAt(o, first.Offset), m.count
	switch {
	case m.Format != 0:
		k, count = m.Format, m.Kind.Size()/m.Format.Size()
	case m.Class != ir.PlainAccess || m.Op.Combines():
		return nil
	case first.Extent == o.Elem.Size:
		return o.Elem
	}
	if count == 1 {
		return k.Layout()
	}
	layout, _ := dtype.LayoutOf(reflect.ArrayOf(count, k.GoType())) // any array of scalars has one
	return layout
}

// copy makes a load or a store.
func (m *move) copy(o *Object, accesses []*ir.Access) {
	for i, a := range accesses {
		switch {
		case m.Class != ir.PlainAccess && o.Space != Private:
			m.atomic(a, i)
		case m.Op == ir.AtomicStore:
			m.Emit(&ir.Store{To: a, Value: ir.Reinterpret(a.Kind, m.operands[i])})
		default:
			if m.Bypasses && m.Mode == Checked {
				a.Class = ir.VolatileAccess
			}
			m.Set(m.results[i], ir.Reinterpret(m.Kind, a.Load()))
		}
	}
}

// atomic makes part i of a transfer.
func (m *move) atomic(a *ir.Access, i int) {
	a.Class, a.Scope, a.Extent = m.Class, m.Scope, a.Kind.Size()
	s := &ir.Atomic{Op: m.Op, At: a, Joined: i < m.count-1}
	if memory, _ := a.Known(); m.Op == ir.AtomicAdd && a.Kind == dtype.Float32 && !m.Memories[memory].IsLocal() {
		s.Op = ir.AtomicFlushedAdd
	}
	if m.Op != ir.AtomicLoad {
		s.Operand = ir.Reinterpret(a.Kind, m.operands[i])
	}
	if m.Op == ir.AtomicCAS {
		s.Expected = ir.Reinterpret(a.Kind, m.operands[1])
	}
	m.Emit(s)
	if len(m.results) > 0 {
		s.Old = ir.NewTemp(a.Kind)
		m.Set(m.results[i], ir.Reinterpret(m.Kind, s.Old.Read()))
	}
}

// update makes an atomic that reads and writes. A GPU has none for a thread's own memory.
func (m *move) update(o *Object, a *ir.Access) {
	if o.Space == Private {
		m.fail(ir.Text(fmt.Sprintf("it makes an atomic on %s, which is the thread's own memory", o.Name)))
		return
	}
	m.atomic(a, 0)
}

func (m *move) loadIfInside(o *Object, offset *ir.Expr) {
	m.clearResults()
	for i, result := range m.results {
		at := m.Leaf(op(ir.Add, offset, ir.Int(i*m.Kind.Size())))
		a := m.Kernel.AtByte(m.Builder.Site, m.memory(o), at, m.Kind)
		isInside := op(ir.Lt, ir.Reinterpret(dtype.Uint64, at), ir.Reinterpret(dtype.Uint64, a.Length))
		m.Emit(ir.When(m.Builder.Site, isInside, ir.Set(m.Builder.Site, result.Read(), a.Load())))
	}
}

func (m *move) fromTable(o *Object, at form, k dtype.Kind) {
	table := o.table(m.Kind)
	first := m.Leaf(op(ir.Mul, m.index(at, k, ir.NoMemory), ir.Int(m.count)))
	for i, result := range m.results {
		index := ir.New(ir.CheckIndex, m.Builder.Site, op(ir.Add, first, ir.Int(i)), ir.Int(o.Size/m.Kind.Size()))
		if index.Op == ir.CheckIndex {
			index.Name = o.Name
		}
		m.Set(result, table.At(index))
	}
}

// table returns an object's data as scalars of a kind.
func (o *Object) table(k dtype.Kind) *ir.Var {
	if o.tables[k] != nil {
		return o.tables[k]
	}
	data := make([]byte, o.Size+k.Size())
	copy(data, o.Data)
	table := &ir.Var{Name: o.Name, Kind: k, Len: max(o.Size/k.Size(), 1), Storage: ir.Constant}
	for i := range table.Len {
		table.Data = append(table.Data, k.Load(unsafe.Pointer(&data[i*k.Size()])))
	}
	if o.tables == nil {
		o.tables = map[dtype.Kind]*ir.Var{}
	}
	o.tables[k] = table
	return table
}
