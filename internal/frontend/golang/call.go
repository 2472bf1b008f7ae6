package golang

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/gridemu/gridemu/internal/frontend/gosrc"
)

// callee is a function that can be called.
type callee struct {
	gosrc.Function
	object   *types.Func // nil for a literal
	typeArgs map[*types.TypeParam]types.Type
	outer    *frame     // where a literal was made
	receiver *value     // of a method value
	method   *selected  // alone, for a method expression
	yield    *iteration // alone, for the body of a loop over a function
}

// selected is a method as a selector names it, before its receiver's type is known.
type selected struct {
	types.Object
	typeArgs []types.Type // its own, if it is generic
}

func (l *lowerer) selected(e *ast.SelectorExpr) *selected {
	return &selected{l.Selections[e].Obj(), l.concretes(l.Instances[e.Sel].TypeArgs)}
}

func (l *lowerer) concretes(list *types.TypeList) (result []types.Type) {
	for t := range list.Types() {
		result = append(result, l.concrete(t, l.typeArgs))
	}
	return result
}

// declared returns a function or a method, given its own type arguments and then its receiver's.
func (l *lowerer) declared(object *types.Func, typeArgs []types.Type) *callee {
	object = object.Origin()
	d, signature := l.Funcs[object], object.Signature()
	if d == nil {
		l.refuse("the source of %s is not at hand", object.Name())
	}
	f := &callee{Function: gosrc.Function{Type: d.Type, Body: d.Body, Signature: signature}, object: object, typeArgs: map[*types.TypeParam]types.Type{}}
	for i, param := range f.typeParams() {
		if i >= len(typeArgs) {
			l.refuse("the type arguments of %s are not known", object.Name())
		}
		f.typeArgs[param] = typeArgs[i]
	}
	return f
}

func (f *callee) typeParams() []*types.TypeParam {
	return slices.AppendSeq(slices.Collect(f.Signature.TypeParams().TypeParams()), f.Signature.RecvTypeParams().TypeParams())
}

// params returns the receiver, if there is one, and the parameters.
func (f *callee) params() []*types.Var {
	list := members(f.Signature.Params())
	if f.Signature.Recv() != nil {
		return slices.Insert(list, 0, f.Signature.Recv())
	}
	return list
}

// method finds a method of x, and returns it with its receiver.
func (l *lowerer) method(x value, name *selected) (*callee, value) {
	if types.IsInterface(x.typ) {
		if x.static() == nil || x.static().message != nil {
			l.refuse("a kernel can call a method of an interface only if it gave the interface its value")
		}
		x = x.static().target
	}
	found, path, _ := types.LookupFieldOrMethod(x.typ, true, name.Pkg(), name.Name())
	object, ok := found.(*types.Func)
	if !ok {
		l.refuse("the source of %s's method %s is not at hand", describe(x.typ), name.Name())
	}
	if x = l.follow(x, path[:len(path)-1]); types.IsInterface(x.typ) {
		return l.method(x, name)
	}
	owner := x.typ
	switch byAddress := is[*types.Pointer](object.Signature().Recv().Type()); {
	case is[*types.Pointer](owner) && !byAddress:
		x = l.deref(x)
		owner = x.typ
	case is[*types.Pointer](owner):
		owner = elemOf(owner)
	case byAddress:
		x = l.addressOf(x)
	}
	ofOwner := l.concretes(types.Unalias(owner).(*types.Named).TypeArgs())
	return l.declared(object, slices.Concat(name.typeArgs, ofOwner)), x
}

func (l *lowerer) call(e *ast.CallExpr) value {
	fun := ast.Unparen(e.Fun)
	if known := l.Types[fun]; known.IsType() {
		return l.conversion(l.typeOf(fun), e.Args[0])
	} else if known.IsBuiltin() {
		return l.builtin(e)
	}
	return l.invoke(l.prepare(e))
}

// prepare evaluates the operands of a call: the function, and one value for each of its parameters.
func (l *lowerer) prepare(e *ast.CallExpr) (*callee, []value) {
	fun := ast.Unparen(e.Fun)
	var f *callee
	args := l.inOrder(1+len(e.Args), func(i int) (v value) {
		if i > 0 {
			return l.expr(e.Args[i-1])
		}
		if s, ok := fun.(*ast.SelectorExpr); ok && l.Selections[s] != nil && l.Selections[s].Kind() == types.MethodVal {
			f, v = l.method(l.expr(s.X), l.selected(s))
			return v
		}
		f = l.functionOf(l.expr(fun))
		if f.receiver != nil {
			return *f.receiver
		}
		return v
	})
	if len(args) == 2 && is[*types.Tuple](args[1].typ) {
		args = append(args[:1], l.parts(args[1])...)
	}
	if args[0].typ == nil {
		args = args[1:]
	}
	if f.yield != nil {
		return f, args
	}
	if f.method != nil {
		f, args[0] = l.method(args[0], f.method)
	}

	intrinsic := l.intrinsic(f)
	if n := len(f.params()) - 1; f.Signature.Variadic() && e.Ellipsis.IsValid() && intrinsic != nil {
		l.refuse("a kernel cannot pass a slice to %s: list the values", f.object.Name())
	} else if f.Signature.Variadic() && !e.Ellipsis.IsValid() && intrinsic == nil {
		args = append(args[:n:n], l.variadic(l.concrete(f.params()[n].Type(), f.typeArgs), args[n:]))
	}
	return f, args
}

func (l *lowerer) functionOf(v value) *callee {
	if v.static() == nil {
		l.refuse("the function is nil here: give it its value where it is declared")
	}
	return v.static().function
}

// invoke calls a function, with one value for each of its parameters.
func (l *lowerer) invoke(f *callee, args []value) value {
	switch intrinsic := l.intrinsic(f); {
	case f.yield != nil:
		return l.yield(f.yield, args)
	case intrinsic != nil:
		return intrinsic(l, f, args)
	case f.Body == nil:
		l.refuse("%s is not written in Go", f.object.Name())
	case l.isScalarFunction(f):
		return l.callFunction(f, args)
	}
	return l.inline(f, args)
}

// variadic returns the slice that holds a call's last arguments.
func (l *lowerer) variadic(t types.Type, rest []value) value {
	if len(rest) == 0 {
		return l.zero(t)
	}
	keys := make([]int, len(rest))
	for i := range keys {
		keys[i] = i
	}
	return l.sliceOf(t, l.array(types.NewArray(elemOf(t), int64(len(rest))), keys, rest))
}
