package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// expr translates an expression. What it must do first is emitted.
func (l *lowerer) expr(e ast.Expr) value {
	outer := l.at
	l.at = e
	v := l.translate(e)
	l.at = outer
	return v
}

func (l *lowerer) translate(e ast.Expr) value {
	if known := l.Types[e]; known.Value != nil {
		return l.constant(known.Value, l.typeOf(e))
	} else if known.IsNil() {
		return staticValue(types.Typ[types.UntypedNil], nil)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.Ident:
		return l.name(e)
	case *ast.FuncLit:
		signature := l.TypeOf(e).(*types.Signature)
		f := &callee{typeArgs: l.typeArgs, outer: l.frame}
		f.Type, f.Body, f.Signature = e.Type, e.Body, signature
		return staticValue(signature, &static{function: f})
	case *ast.CompositeLit:
		return l.literal(e)
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.IndexExpr:
		if is[*types.Signature](l.typeOf(e.X)) {
			return l.expr(e.X)
		}
		return l.index(e)
	case *ast.IndexListExpr:
		return l.expr(e.X)
	case *ast.SliceExpr:
		return l.slice(e)
	case *ast.StarExpr:
		return l.deref(l.expr(e.X))
	case *ast.TypeAssertExpr:
		return l.assertion(e)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return l.logical(e)
		}
		x := l.operands(e.X, e.Y)
		return l.binary(e.Op, x[0], x[1])
	case *ast.CallExpr:
		return l.call(e)
	}
	l.refuse("a kernel cannot use this expression")
	return value{}
}

func (l *lowerer) constant(c constant.Value, t types.Type) value {
	l.leavesOf(t)
	var bits uint64
	switch k := kindOf(t); {
	case c.Kind() == constant.Unknown:
		l.refuse("this constant's declaration has an error, or needs a package that is not at hand")
	case c.Kind() == constant.String:
		return textValue(t, constant.StringVal(c))
	case k == dtype.Bool && constant.BoolVal(c):
		bits = 1
	case k == dtype.Float32:
		if f, _ := constant.Float32Val(constant.ToFloat(c)); f != 0 { // a constant is never -0
			bits = uint64(math.Float32bits(f))
		}
	case k == dtype.Float64:
		if f, _ := constant.Float64Val(constant.ToFloat(c)); f != 0 {
			bits = math.Float64bits(f)
		}
	case k.IsSigned():
		i, _ := constant.Int64Val(constant.ToInt(c))
		bits = uint64(i)
	case k.IsInteger():
		bits, _ = constant.Uint64Val(constant.ToInt(c))
	}
	return scalarValue(t, ir.NewConst(kindOf(t), bits))
}

func (l *lowerer) name(id *ast.Ident) value {
	switch object := l.Uses[id].(type) {
	case *types.Func:
		f := l.declared(object, l.concretes(l.Instances[id].TypeArgs))
		return staticValue(object.Type(), &static{function: f})
	case *types.Var:
		if object.Parent() == object.Pkg().Scope() {
			return l.table(object, id)
		}
		for f := l.frame; f != nil; f = f.outer {
			if v, ok := f.vars[object]; ok {
				return v
			}
		}
		if len(l.refusals) > 0 && !l.isCaptured(object) {
			panic(giveUp{}) // its declaration was refused
		}
		l.refuse("the kernel captures the variable %s: make it a constant, or a field of the arguments", id.Name)
	}
	l.refuse("%s's declaration has an error, or needs a package that is not at hand", id.Name)
	return value{}
}

func (l *lowerer) isCaptured(object *types.Var) bool {
	f := l.frame
	for f.outer != nil {
		f = f.outer
	}
	return f.Body == l.Kernel.Body && !holds(f.Body, object.Pos())
}

// condition translates a boolean expression. One that is refused lets the rest be looked at.
func (l *lowerer) condition(e ast.Expr) *ir.Expr {
	result := ir.NewTemp(dtype.Bool).Read()
	l.try(func() {
		l.vet(e)
		result = l.expr(e).scalar()
	})
	return result
}

func (l *lowerer) deref(pointer value) value {
	if pointer.static() == nil {
		l.fail("runtime error: invalid memory address or nil pointer dereference")
		return l.copyOf(l.zero(l.concrete(elemOf(pointer.typ), l.typeArgs)), "", true)
	} else if pointer.static().target.typ == nil {
		l.refuse("a kernel cannot copy its emu.Item: pass the pointer")
	}
	return pointer.static().target
}

func (l *lowerer) addressOf(variable value) value {
	return staticValue(types.NewPointer(variable.typ), &static{target: l.pin(variable)})
}

// assertion translates x.(T), whose outcome is known.
func (l *lowerer) assertion(e *ast.TypeAssertExpr) value {
	x, t := l.expr(e.X), l.typeOf(e.Type)
	result, ok := l.assert(x, t)
	if is[*types.Tuple](l.TypeOf(e)) {
		return tuple(result, boolValue(ok))
	} else if !ok {
		l.fail("interface conversion: the value is not a " + describe(t))
	}
	return result
}

func (l *lowerer) assert(x value, t types.Type) (value, bool) {
	if s := x.static(); s != nil && s.message == nil {
		if methods, ok := t.Underlying().(*types.Interface); ok && types.Implements(s.target.typ, methods) {
			return staticValue(t, s), true
		} else if types.Identical(s.target.typ, t) {
			return s.target, true
		}
	}
	return l.zero(t), false
}

func boolValue(p bool) value {
	if p {
		return scalarValue(boolType, ir.True)
	}
	return scalarValue(boolType, ir.False)
}

// conversion translates T(x).
func (l *lowerer) conversion(t types.Type, x ast.Expr) value {
	if c := l.Types[x].Value; c != nil && kindOf(t) != 0 {
		return l.constant(c, t)
	}
	v := l.expr(x)
	switch l.leavesOf(t); {
	case kindOf(t) != 0 && kindOf(v.typ) != 0:
		return scalarValue(t, ir.WithOneNaN(ir.Cast(ir.Convert, l.here(), kindOf(t), v.scalar())))
	case is[*types.Slice](v.typ) && (is[*types.Array](t) || is[*types.Pointer](t)):
		return l.arrayOf(t, v)
	case !types.IsInterface(t) && isString(t) != isString(v.typ):
		l.refuse("a kernel cannot convert a %s to a %s", describe(v.typ), describe(t))
	case is[*types.Pointer](t) && v.static() != nil:
		return staticValue(t, &static{target: value{typ: elemOf(t), cells: v.static().target.cells}})
	}
	return l.coerce(v, t)
}
