package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Verify reports how k breaks the rules of this package. Any error is a bug in
// the code that made k.
func Verify(k *Kernel) error {
	v := &verifier{kernel: k}
	for _, v.function = range append(k.Callees(), &k.Func) {
		v.assigned, v.seen = map[*Var]bool{}, map[*Stmt]bool{}
		for _, input := range v.function.Inputs {
			v.assigned[input] = true
		}
		v.block(v.function.Body, nil)
	}
	return errors.Join(v.errors...)
}

type verifier struct {
	kernel   *Kernel
	function *Func
	at       *Stmt
	assigned map[*Var]bool // somewhere earlier in the text
	seen     map[*Stmt]bool
	errors   []error
}

func (v *verifier) require(ok bool, format string, args ...any) bool {
	if !ok {
		v.errors = append(v.errors, fmt.Errorf("%s, %v: %s", v.function.Name, v.at.Site, fmt.Sprintf(format, args...)))
	}
	return ok
}

func (v *verifier) block(body []*Stmt, enclosing []*Stmt) {
	for _, s := range body {
		v.at = s
		v.require(!v.seen[s] && s.Site != nil, "a statement is shared or has no site")
		v.seen[s] = true
		for i, arg := range s.Args {
			v.expr(arg, i == 0 && (s.Verb == Store || s.Verb == Atomic))
		}
		v.statement(s, enclosing)
		for _, result := range s.Vars {
			v.require(result.Storage == Private && (result.Len == 0 || s.Verb == Assign), "%s cannot be assigned here", result.Name)
			v.assigned[result] = true
		}
		inside := append(slices.Clip(enclosing), s)
		v.block(s.Body, inside)
		v.block(s.Else, inside)
		v.block(s.Next, enclosing)
	}
}

func kinds(exprs []*Expr) (list []dtype.Kind) {
	for _, e := range exprs {
		list = append(list, e.Kind)
	}
	return list
}

func varKinds(vars []*Var) (list []dtype.Kind) {
	for _, v := range vars {
		list = append(list, v.Kind)
	}
	return list
}

func (v *verifier) same(got []dtype.Kind, want ...dtype.Kind) bool {
	return v.require(slices.Equal(got, want), "got %v, want %v", got, want)
}

func int64s(n int) []dtype.Kind { return slices.Repeat([]dtype.Kind{dtype.Int64}, n) }

func (v *verifier) statement(s *Stmt, enclosing []*Stmt) {
	args, results := kinds(s.Args), varKinds(s.Vars)
	v.require(v.function == &v.kernel.Func || s.Verb != Store && (s.Verb <= Call || s.Verb >= Print), "a function has an effect")
	switch s.Verb {
	case Assign:
		v.same(args, append(int64s(min(s.Vars[0].Len, 1)), results...)...)
	case Store:
		v.same(args, args[0], args[0])
	case If, Loop:
		v.same(args, dtype.Bool)
	case Block, Barrier, Fence:
		v.same(args)
	case Break, Continue:
		v.require(slices.Contains(enclosing, s.Target) && (s.Target.Verb == Loop || s.Target.Verb == Block && s.Verb == Break), "a jump has a bad target")
	case Return:
		v.same(args, v.function.Outputs...)
	case Call:
		v.same(args, varKinds(s.Func.Inputs)...)
		v.same(results, s.Func.Outputs...)
	case Local:
		if v.same(args, int64s(2)...) {
			v.require(s.Args[0].Op == Const && v.kernel.Memories[s.Args[0].Bits].Local, "the memory is not local")
		}
	case CheckSlice:
		v.same(args, int64s(5)...)
	case Atomic:
		v.same(append(args, results...), slices.Repeat(args[:1], 3+min(len(results), 1))...)
		v.require(args[0].Size() >= 4 && (s.Atomic < AtomicAnd || args[0].IsInteger()), "there is no atomic %v of %v", s.Atomic, args[0])
	case Collective:
		if s.Collective >= Shuffle {
			v.same(args, append([]dtype.Kind{dtype.Uint64, dtype.Int64, dtype.Int64}, results...)...)
		} else {
			v.same(args, dtype.Uint64, dtype.Bool)
		}
	case Print, Panic:
		v.require(s.Message != nil, "there is no message")
	}
}

func (v *verifier) expr(e *Expr, isAddress bool) {
	for _, arg := range e.Args {
		v.expr(arg, e.Op == Load)
	}
	d, args := &definitions[e.Op], kinds(e.Args)
	v.require(classOf(e.Kind) != 0 && isAddress == (e.Op == Element), "%v is misplaced or has the kind %v", e.Op, e.Kind)
	if e.Op == Read {
		v.same(append(args, e.Kind), append(int64s(min(e.Var.Len, 1)), e.Var.Kind)...)
		v.require(e.Var.Storage != Private || v.assigned[e.Var], "%s is read before it is assigned", e.Var.Name)
		return
	}
	if !v.require(len(args) == d.arity && (d.takes == 0 || classOf(args[0])&d.takes != 0), "%v cannot take %v", e.Op, args) {
		return
	}
	signature := append(args, e.Kind) //nolint:gocritic // args is not used to append again
	switch op := e.Op; {
	case op == Const:
		v.require(e.Bits == e.Kind.Wrap(e.Bits), "the constant %#x is too wide", e.Bits)
	case op == Element:
		v.same(signature, append(int64s(4), StorageKind(e.Elem.Scalars[e.Bits].Kind))...)
		v.require(e.Site != nil && v.function == &v.kernel.Func, "an element has no site, or is in a function")
	case op == Size || op.IsQuery():
		v.same(signature, int64s(d.arity+1)...)
	case op.IsComparison():
		v.same(signature, args[0], args[0], dtype.Bool)
	case op == Shl || op == Shr:
		v.same(signature, e.Kind, dtype.Uint64, e.Kind)
	case op == Convert:
		v.require(e.Kind != dtype.Bool, "a number is converted to bool")
	case op == Bitcast:
		v.require(e.Kind.Size() == args[0].Size() && e.Kind.IsFloat() != args[0].IsFloat(), "%v is cast to %v", args[0], e.Kind)
	case op == ToHalf:
		v.same(signature, dtype.Float32, dtype.Uint16)
	case op == FromHalf:
		v.same(signature, dtype.Uint16, dtype.Float32)
	case op >= MulHigh:
		v.same(signature, slices.Repeat([]dtype.Kind{dtype.Uint64}, d.arity+1)...)
	default:
		v.same(args, slices.Repeat([]dtype.Kind{e.Kind}, d.arity)...)
		v.require(!op.IsCheck() || e.Site != nil, "a check has no site")
	}
}

// StorageKind returns the kind that holds a scalar of kind k in this package.
func StorageKind(k dtype.Kind) dtype.Kind {
	if k == dtype.Half || k == dtype.BFloat16 {
		return dtype.Uint16
	}
	return k
}
