package pass

import (
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

func (u *unit) hasPrivateMemory() bool {
	return slices.ContainsFunc(u.Memories, func(m *ir.Memory) bool { return m.Space == ir.PrivateSpace })
}

// promote makes each private memory an array variable. Its cells are as wide as the
// memory's narrowest access, and a wider access takes several, the lowest first.
func promote(u *unit) {
	p := promoter{}
	start := &ir.Builder{Site: u.Site}
	for number, m := range u.In(ir.PrivateSpace) {
		cell := dtype.Unsigned(narrowest(u.Kernel, number))
		array := &promoted{Var: &ir.Var{Name: m.Name, Kind: cell, Len: max(m.Len*m.Elem.Size/cell.Size(), 1), Temp: true}}
		fillWithZeros(start, array.Var)
		if m.Unset {
			array.isSet = &ir.Var{Kind: dtype.Bool, Len: array.Len, Temp: true}
			fillWithZeros(start, array.isSet)
		}
		p[number] = array
	}
	ir.Rewrite(u.Body, func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Size && p[int(e.Bits)] != nil {
			return ir.Int(u.Memories[e.Bits].Len)
		}
		return e
	})
	loads := hoister{
		needs: func(e *ir.Expr) bool { return e.Op == ir.Load && p.arrayOf(e.Access) != nil },
		lower: p.load,
	}
	start.Emit(ir.Replace(loads.block(u.Body), p.statement)...)
	u.Body = start.Body
}

// narrowest returns the least width of an access to a memory.
func narrowest(k *ir.Kernel, memory int) int {
	width := 8
	for a := range ir.Accesses(k.Body) {
		if a.Memory.Is(uint64(memory)) {
			width = min(width, a.Kind.Size())
		}
	}
	return width
}

func fillWithZeros(b *ir.Builder, array *ir.Var) {
	i := ir.NewTemp(dtype.Int64)
	b.Set(i, ir.Int(0))
	b.Emit(&ir.Loop{
		Cond: op(ir.Lt, i.Read(), ir.Int(array.Len)),
		Body: []ir.Stmt{ir.Set(b.Site, array.At(i.Read()), ir.NewConst(array.Kind, 0))},
		Next: []ir.Stmt{ir.Set(b.Site, i.Read(), op(ir.Add, i.Read(), ir.Int(1)))},
	})
}

// promoter has the array for each private memory, by number.
type promoter map[int]*promoted

type promoted struct {
	*ir.Var
	isSet *ir.Var // for each cell; nil if they start as zeros
}

func (p promoter) arrayOf(a *ir.Access) *promoted {
	if memory, ok := a.Known(); ok {
		return p[memory]
	}
	return nil
}

// cells checks an access, and returns the elements of the array that it covers.
func (p promoter) cells(b *ir.Builder, a *ir.Access) []*ir.Expr {
	array := p.arrayOf(a)
	size := array.Kind.Size()
	index := ir.New(ir.CheckIndex, a.Site, a.Index, a.Length)
	if index.Op == ir.CheckIndex {
		index.Name = array.Name
	}
	scaled := func(unit int) *ir.Expr {
		return op(ir.Add, op(ir.Mul, op(ir.Add, a.Start, index), ir.Int(a.Stride/unit)), ir.Int(a.Offset/unit))
	}
	first := op(ir.Div, scaled(1), ir.Int(size))
	if a.Stride%size == 0 && a.Offset%size == 0 {
		first = scaled(size)
	}
	first = b.Let("", first)
	cells := make([]*ir.Expr, a.Kind.Size()/size)
	for i := range cells {
		cells[i] = array.At(op(ir.Add, first, ir.Int(i)))
	}
	return cells
}

// shiftTo returns the bits that are below one of the cells of a value.
func shiftTo(i int, cell *ir.Expr) *ir.Expr { return unsigned(ir.Int(8 * i * cell.Kind.Size())) }

func (p promoter) load(e *ir.Expr, b *ir.Builder) *ir.Expr {
	cells := p.cells(b, e.Access)
	if array := p.arrayOf(e.Access); array.isSet != nil {
		for _, cell := range cells {
			unset := ir.Set(b.Site, cell, ir.Unset(e.Site, cell.Kind, array.Name))
			b.Emit(ir.When(b.Site, op(ir.Not, array.isSet.At(cell.X)), unset))
		}
	}
	bits := convert(dtype.Unsigned(e.Kind.Size()), cells[0])
	for i := 1; i < len(cells); i++ {
		bits = op(ir.Or, bits, op(ir.Shl, convert(bits.Kind, cells[i]), shiftTo(i, cells[i])))
	}
	switch {
	case e.Kind == dtype.Bool:
		return op(ir.Ne, bits, ir.NewConst(bits.Kind, 0))
	case e.Kind.IsFloat():
		return ir.Cast(ir.Bitcast, nil, e.Kind, bits)
	}
	return convert(e.Kind, bits)
}

func (p promoter) statement(b *ir.Builder, s ir.Stmt) {
	store, ok := s.(*ir.Store)
	if !ok || p.arrayOf(store.To) == nil {
		b.Emit(s)
		return
	}
	ir.MapOperands(store, func(e *ir.Expr) *ir.Expr { return settle(b, e) })
	bits := b.Leaf(bitsOf(store.Value))
	for i, cell := range p.cells(b, store.To) {
		b.Emit(ir.Set(nil, cell, convert(cell.Kind, op(ir.Shr, bits, shiftTo(i, cell)))))
		if isSet := p.arrayOf(store.To).isSet; isSet != nil {
			b.Emit(ir.Set(nil, isSet.At(cell.X), ir.True))
		}
	}
}

// bitsOf returns a scalar as the unsigned integer that memory holds of it.
func bitsOf(x *ir.Expr) *ir.Expr {
	k := dtype.Unsigned(x.Kind.Size())
	switch {
	case x.Kind == dtype.Bool:
		return op(ir.Select, x, ir.NewConst(k, 1), ir.NewConst(k, 0))
	case x.Kind.IsFloat():
		return ir.Cast(ir.Bitcast, nil, k, x)
	}
	return convert(k, x)
}
