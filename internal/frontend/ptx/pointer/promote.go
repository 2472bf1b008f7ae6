package pointer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// cells are the variables that stand for a private object, by offset. Each access is of whole cells.
type cells struct {
	*Object
	kinds map[int]dtype.Kind // of the narrowest access at each offset
	vars  map[int]*ir.Var
	shown map[int]*ir.Var // for traces
}

// count returns how many scalars a transfer moves.
func (t *Transfer) count(call *ir.Call) int {
	switch t.Op {
	case ir.AtomicLoad:
		return len(call.Results)
	case ir.AtomicStore:
		return len(call.Args) - 1
	default:
		return 1
	}
}

// promote makes variables of the private objects that are accessed only at known places, and reports whether there were any.
func (a *analysis) promote() bool {
	promoted := map[*Object]*cells{}
	stays := maps.Clone(a.escaped)
	places := map[*ir.Call]form{}
	for call := range ir.Every[*ir.Call](a.Body) {
		t := a.transfers[call]
		if t == nil {
			continue
		}
		objects := a.provenanceOf(call.Args[0]).objects
		at := a.formOf(call.Args[0])
		if len(objects) != 1 || at.anchor != objects[0] || !t.isFixed(at, call) {
			for _, o := range objects {
				stays[o] = true
			}
			continue
		}
		if promoted[at.anchor] == nil {
			promoted[at.anchor] = &cells{at.anchor, map[int]dtype.Kind{}, map[int]*ir.Var{}, map[int]*ir.Var{}}
		}
		places[call] = at
		for i := range t.count(call) {
			promoted[at.anchor].note(int(at.offset)+i*t.Kind.Size(), t.Kind)
		}
	}
	maps.DeleteFunc(promoted, func(o *Object, _ *cells) bool { return stays[o] })
	if len(promoted) == 0 {
		return false
	}
	a.Body = ir.Replace(a.Body, func(b *ir.Builder, s ir.Stmt) {
		call, _ := s.(*ir.Call)
		c := promoted[places[call].anchor]
		if c == nil {
			b.Emit(s)
			return
		}
		t, first := a.transfers[call], int(places[call].offset)
		for i, result := range call.Results {
			b.Set(result, c.load(first+i*t.Kind.Size(), t.Kind))
		}
		for i, value := range call.Args[1:] {
			c.store(b, first+i*t.Kind.Size(), b.Leaf(value))
		}
	})
	return true
}

// isFixed reports whether a transfer is a load or a store at a known place within a private object.
func (t *Transfer) isFixed(at form, call *ir.Call) bool {
	size := int64(t.Kind.Size())
	isInside := at.offset >= 0 && at.offset <= int64(at.anchor.Size)-size*int64(t.count(call))
	return at.anchor.Space == Private && len(at.terms) == 0 && isInside && at.offset%size == 0 && (t.Op == ir.AtomicLoad || t.Op == ir.AtomicStore)
}

func (c *cells) note(offset int, k dtype.Kind) {
	if old, ok := c.kinds[offset]; !ok || k.Size() < old.Size() {
		c.kinds[offset] = k
	}
}

// isCut reports whether some access is of only a part of these bytes.
func (c *cells) isCut(offset, size int) bool {
	for at := offset; at < offset+size; at++ {
		if k, ok := c.kinds[at]; ok && k.Size() < size {
			return true
		}
	}
	return false
}

// cell returns the variable for bytes that no access cuts.
func (c *cells) cell(offset, size int) *ir.Var {
	if c.vars[offset] == nil {
		k := dtype.Signed(size)
		if accessed := c.kinds[offset]; accessed.IsFloat() && accessed.Size() == size {
			k = accessed
		}
		c.vars[offset] = &ir.Var{Name: c.nameOf(offset, size), Kind: k, Temp: true}
	}
	return c.vars[offset]
}

func (c *cells) nameOf(offset, size int) string {
	switch {
	case c.Elem == nil:
		return c.Name
	case c.Size == c.Elem.Size:
		return c.Name + c.Elem.Part(offset, size)
	}
	inner := offset % c.Elem.Size
	return fmt.Sprintf("%s[%d]%s", c.Name, offset/c.Elem.Size, c.Elem.Part(inner, min(size, c.Elem.Size-inner)))
}

func (c *cells) load(offset int, k dtype.Kind) *ir.Expr {
	size := k.Size()
	if !c.isCut(offset, size) {
		return ir.Reinterpret(k, c.cell(offset, size).Read())
	}
	half, whole := dtype.Unsigned(size/2), dtype.Unsigned(size)
	lower := ir.Reinterpret(whole, c.load(offset, half))
	upper := ir.Reinterpret(whole, c.load(offset+size/2, half))
	return ir.Reinterpret(k, op(ir.Or, lower, op(ir.Shl, upper, count(4*size))))
}

func (c *cells) store(b *ir.Builder, offset int, value *ir.Expr) {
	size := value.Kind.Size()
	if !c.isCut(offset, size) {
		cell := c.cell(offset, size)
		b.Set(cell, ir.Reinterpret(cell.Kind, value))
		c.show(b, offset, cell)
		return
	}
	half, bits := dtype.Unsigned(size/2), ir.Reinterpret(dtype.Unsigned(size), value)
	c.store(b, offset, ir.Reinterpret(half, bits))
	c.store(b, offset+size/2, ir.Reinterpret(half, op(ir.Shr, bits, count(4*size))))
}

// show copies a cell to a variable that a trace tells of, if it is one of the user's scalars.
func (c *cells) show(b *ir.Builder, offset int, cell *ir.Var) {
	if c.Func == "" || c.Elem == nil {
		return
	}
	isCell := func(s dtype.Scalar) bool { return s.Offset == offset%c.Elem.Size && s.Kind.Size() == cell.Kind.Size() }
	i := slices.IndexFunc(c.Elem.Scalars, isCell)
	if i < 0 {
		return
	}
	if c.shown[offset] == nil {
		c.shown[offset] = Shown(cell.Name, c.Func, c.Elem.Scalars[i].Kind)
	}
	Show(b, c.shown[offset], cell.Read())
}

// Shown returns a variable of the user's, which is there only for traces.
func Shown(name, function string, k dtype.Kind) *ir.Var {
	v := &ir.Var{Name: name, Func: function, Kind: k.Storage()}
	if !k.IsBasic() {
		v.Half = k
	}
	return v
}

// Show gives such a variable the bits of a value.
func Show(b *ir.Builder, v *ir.Var, value *ir.Expr) {
	switch {
	case v.Kind == dtype.Bool && value.Kind != dtype.Bool:
		b.Set(v, op(ir.Ne, ir.Reinterpret(dtype.Uint8, value), ir.NewConst(dtype.Uint8, 0)))
	case v.Kind == dtype.Bool || value.Kind != dtype.Bool:
		b.Set(v, ir.Reinterpret(v.Kind, value))
	}
}

// count returns that of a shift.
func count(n int) *ir.Expr { return ir.NewConst(dtype.Uint64, uint64(n)) }
