package golang

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/gridemu/gridemu/internal/ir"
)

func (l *lowerer) literal(e *ast.CompositeLit) value {
	t := l.typeOf(e)
	if is[*types.Pointer](t) { // &T is left out inside another literal
		l.refuse("a kernel cannot hold an array of pointers")
	}
	if is[*types.Struct](t) {
		return l.structLiteral(t, e.Elts)
	}
	keys, exprs := make([]int, len(e.Elts)), slices.Clone(e.Elts)
	length := 0
	for i, next := 0, 0; i < len(exprs); i++ {
		if pair, ok := exprs[i].(*ast.KeyValueExpr); ok {
			key, _ := constant.Int64Val(constant.ToInt(l.Types[pair.Key].Value))
			next, exprs[i] = int(key), pair.Value
		}
		keys[i], length, next = next, max(length, next+1), next+1
	}
	values := l.operands(exprs...)
	if is[*types.Slice](t) {
		return l.sliceOf(t, l.array(types.NewArray(elemOf(t), int64(length)), keys, values))
	}
	return l.array(t, keys, values)
}

// structLiteral returns a struct with the given fields. A key may name one of an embedded struct.
func (l *lowerer) structLiteral(t types.Type, elements []ast.Expr) value {
	result := l.zero(t)
	paths, exprs := make([][]int, len(elements)), slices.Clone(elements)
	for i, e := range elements {
		paths[i] = []int{i}
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			field := l.Uses[pair.Key.(*ast.Ident)]
			_, paths[i], _ = types.LookupFieldOrMethod(t, false, field.Pkg(), field.Name())
			exprs[i] = pair.Value
		}
	}
	for i, v := range l.operands(exprs...) {
		field := l.follow(result, paths[i])
		copy(field.cells, l.settle(l.coerce(v, field.typ)).cells)
	}
	return result
}

// array returns an array with the given values at keys, and zero elsewhere.
func (l *lowerer) array(t types.Type, keys []int, values []value) value {
	leaves := l.leavesOf(t)
	elements := slices.Repeat([]value{l.zero(elemOf(t))}, lenOf(t))
	for i, v := range values {
		elements[keys[i]] = l.settle(l.coerce(v, elemOf(t)))
	}
	result := value{typ: t}
	for n, inner := range l.leavesOf(elemOf(t)) {
		cells := make([]cell, len(elements))
		for i := range cells {
			cells[i] = elements[i].cells[n]
		}
		result.cells = append(result.cells, l.gather(leaves[n], inner.count, cells))
	}
	return result
}

// sliceOf returns a slice of type t over a copy of an array.
func (l *lowerer) sliceOf(t types.Type, array value) value {
	return staticValue(t, l.elements(l.copyOf(array, "", true)))
}

// elements returns an array, a pointer to one or a slice, as a slice.
func (l *lowerer) elements(x value) *static {
	if is[*types.Pointer](x.typ) {
		x = l.deref(x)
	}
	switch {
	case isString(x.typ):
		text := l.text(x)
		data := make([]uint64, len(text)+1)
		for i := range len(text) {
			data[i] = uint64(text[i])
		}
		byteType := types.Typ[types.Byte]
		bytes := leaf{kind: kindOf(byteType), count: len(data), inArray: true}.constant("text", data)
		return &static{target: value{typ: byteType, cells: []cell{bytes}}, length: ir.Int(len(text))}
	case is[*types.Array](x.typ):
		n := ir.Int(lenOf(x.typ))
		return &static{target: value{typ: elemOf(x.typ), cells: x.cells}, length: n, capacity: n}
	case !is[*types.Slice](x.typ):
		l.leavesOf(x.typ)
		l.refuse("a kernel cannot use the elements of a %s", describe(x.typ))
	case x.static() == nil:
		return l.elements(l.copyOf(l.zero(types.NewArray(elemOf(x.typ), 0)), "", true))
	}
	return x.static()
}

func (l *lowerer) index(e *ast.IndexExpr) value {
	x := l.inOrder(2, func(i int) value {
		if i == 1 {
			return l.expr(e.Index)
		}
		v := l.expr(e.X)
		v.place = true
		return v
	})
	s := l.elements(x[0])
	i := l.op(ir.CheckIndex, asInt(x[1].scalar()), s.length)
	if i.Op == ir.CheckIndex {
		i.Name = types.ExprString(e.X)
	}
	if leaves := l.leavesOf(s.target.typ); len(leaves) != 1 || leaves[0].inArray {
		i = l.once(i)
	}
	return l.element(s.target.typ, s.target.cells, i)
}

func (l *lowerer) slice(e *ast.SliceExpr) value {
	x := l.expr(e.X)
	if isString(x.typ) {
		l.refuse("a kernel cannot slice a string")
	}
	s := l.snapshot(l.elements(x))
	bounds := []*ir.Expr{ir.Int(0), s.length, s.capacity}
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			bounds[i] = l.temp(asInt(l.expr(bound).scalar()))
		}
	}
	limit := s.capacity
	for i := range slices.Backward(bounds) {
		check := l.op(ir.CheckIndex, bounds[i], l.op(ir.Add, limit, ir.Int(1)))
		if check.Op == ir.CheckIndex {
			check.Name = "the bounds of " + types.ExprString(e.X)
		}
		l.temp(check)
		limit = bounds[i]
	}
	return staticValue(l.typeOf(e), &static{
		target:   l.pin(l.element(s.target.typ, s.target.cells, bounds[0])),
		length:   l.temp(l.op(ir.Sub, bounds[1], bounds[0])),
		capacity: l.temp(l.op(ir.Sub, bounds[2], bounds[0])),
	})
}

func (l *lowerer) selector(e *ast.SelectorExpr) value {
	selection := l.Selections[e]
	switch {
	case selection == nil && l.Uses[e.Sel] != nil:
		return l.name(e.Sel)
	case selection == nil:
		l.expr(e.X)
		l.refuse("%s's declaration has an error, or needs a package that is not at hand", e.Sel.Name)
	case selection.Kind() == types.MethodExpr:
		return staticValue(selection.Type(), &static{function: &callee{method: l.selected(e)}})
	case selection.Kind() == types.MethodVal:
		f, receiver := l.method(l.expr(e.X), l.selected(e))
		f.receiver = new(l.copyOf(receiver, "", true))
		return staticValue(selection.Type(), &static{function: f})
	}
	return l.follow(l.expr(e.X), selection.Index())
}

// follow returns the field of v at the end of a path.
func (l *lowerer) follow(v value, path []int) value {
	for _, i := range path {
		if is[*types.Pointer](v.typ) {
			v = l.deref(v)
		}
		v = l.parts(v)[i]
	}
	return v
}
