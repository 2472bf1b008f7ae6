package ir

import (
	"iter"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Expr is a scalar value. Expressions are never changed, and so may be shared.
type Expr struct {
	Op   Op
	Kind dtype.Kind

	// X, Y and Z are the operands, as many as Op has. Its entry in the table gives each a name.
	X, Y, Z *Expr

	Bits   uint64  // a Const's value, a Size's memory, or an Extern's routine
	Var    *Var    // of a Read
	Access *Access // of a Load
	Name   string  // the array of a CheckIndex, or what is Undefined
	Site   *Site   // where it may fail or warn
}

// Constant values.
var (
	True  = NewConst(dtype.Bool, 1)
	False = NewConst(dtype.Bool, 0)
)

// NewConst returns a constant.
func NewConst(k dtype.Kind, bits uint64) *Expr { return &Expr{Op: Const, Kind: k, Bits: k.Wrap(bits)} }

// Int returns an int64 constant.
func Int(n int) *Expr { return NewConst(dtype.Int64, uint64(n)) }

// Read returns the value of a scalar.
func (v *Var) Read() *Expr { return v.At(nil) }

// At returns an element of an array, or with a nil index the value of a scalar.
func (v *Var) At(index *Expr) *Expr { return fold(&Expr{Op: Read, Kind: v.Kind, Var: v, X: index}) }

// New returns an operation whose kind follows from its operands', folded if it can be.
func New(op Op, site *Site, operands ...*Expr) *Expr {
	e := &Expr{Op: op, Kind: operations[op].result, Site: site}
	e.setOperands(operands)
	if e.Kind == generic {
		e.Kind = e.OperandKind()
	}
	return fold(e)
}

// Cast returns a conversion or a Bitcast, folded if it can be.
func Cast(op Op, site *Site, to dtype.Kind, x *Expr) *Expr {
	if x.Kind == to {
		return x
	}
	return fold(&Expr{Op: op, Kind: to, X: x, Site: site})
}

// Reinterpret returns the bits of a number as another kind. Where that is wider, they are extended as x's own kind is.
func Reinterpret(to dtype.Kind, x *Expr) *Expr {
	if x.Kind == to {
		return x
	}
	if x.Kind.IsFloat() {
		x = Cast(Bitcast, nil, dtype.Signed(x.Kind.Size()), x)
	}
	if !to.IsFloat() {
		return Cast(Convert, nil, to, x)
	}
	if x.Kind.Size() != to.Size() {
		x = Cast(Convert, nil, dtype.Unsigned(to.Size()), x)
	}
	return Cast(Bitcast, nil, to, x)
}

// InFlight is the name of the undefined value that an asynchronous copy leaves until it is waited for.
const InFlight = "cp.async"

// Unset returns the value of something that has none yet.
func Unset(site *Site, k dtype.Kind, what string) *Expr {
	return &Expr{Op: Undefined, Kind: k, Site: site, Name: what}
}

func (e *Expr) setOperands(operands []*Expr) {
	fields := [...]**Expr{&e.X, &e.Y, &e.Z}
	for i, operand := range operands {
		*fields[i] = operand
	}
}

// Operands yields the operands of e in order. Those of a Load are its access's.
func (e *Expr) Operands() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) {
		for _, operand := range e.operands() {
			if operand == nil || !yield(operand) {
				return
			}
		}
	}
}

func (e *Expr) operands() [4]*Expr {
	if e.Access != nil {
		return e.Access.operands()
	}
	return [4]*Expr{e.X, e.Y, e.Z}
}

// Map returns e with f applied to each operand. It is e itself if none changes. Nothing is folded.
func (e *Expr) Map(f func(*Expr) *Expr) *Expr {
	if e.X == nil && e.Access == nil {
		return e
	}
	mapped := *e
	mapAccess(&mapped.Access, f)
	mapOperand(&mapped.X, f)
	mapOperand(&mapped.Y, f)
	mapOperand(&mapped.Z, f)
	if mapped.X == e.X && mapped.Y == e.Y && mapped.Z == e.Z && mapped.Access == e.Access {
		return e
	}
	return new(mapped)
}

// mapOperand writes only what changes, so that a kernel which others are reading can be walked.
func mapOperand(operand **Expr, f func(*Expr) *Expr) {
	if *operand == nil {
		return
	}
	if mapped := f(*operand); mapped != *operand {
		*operand = mapped
	}
}

// MapFolded is Map, with the result folded.
func (e *Expr) MapFolded(f func(*Expr) *Expr) *Expr {
	if mapped := e.Map(f); mapped != e {
		return fold(mapped)
	}
	return e
}

// Rewrite returns e with f applied to each part of it, operands first, and folded.
func (e *Expr) Rewrite(f func(*Expr) *Expr) *Expr {
	return f(e.MapFolded(func(operand *Expr) *Expr { return operand.Rewrite(f) }))
}

// Substitute returns a function for [Expr.Rewrite] that puts a value in place of a variable.
func Substitute(v *Var, value *Expr) func(*Expr) *Expr {
	return func(e *Expr) *Expr {
		if e.Var == v {
			return value
		}
		return e
	}
}

// Contains reports whether e or some operand within it satisfies f.
func (e *Expr) Contains(f func(*Expr) bool) bool {
	if f(e) {
		return true
	}
	for _, operand := range e.operands() {
		if operand == nil {
			break
		}
		if operand.Contains(f) {
			return true
		}
	}
	return false
}

// Is reports whether e is the given constant.
func (e *Expr) Is(bits uint64) bool { return e.Op == Const && e.Bits == bits }

// IsScalarRead reports whether e is the value of a variable that is not an array.
func (e *Expr) IsScalarRead() bool { return e.Op == Read && e.X == nil }

// IsArrayRead reports whether e is an element of a variable.
func (e *Expr) IsArrayRead() bool { return e.Op == Read && e.X != nil }

// Axis returns the axis of a query, if that is a constant from 0 to 2.
func (e *Expr) Axis() (axis int, ok bool) {
	if e.X == nil || e.X.Op != Const || e.X.Bits > 2 {
		return 0, false
	}
	return int(e.X.Bits), true
}

// Comparison returns a comparison as one of Eq, Ne, Lt and Le. Its operands may then be in the other order.
func (e *Expr) Comparison() (op Op, x, y *Expr) {
	op, swapped := e.Op.Ascending()
	if swapped {
		return op, e.Y, e.X
	}
	return op, e.X, e.Y
}

// Reads reports whether e depends on v.
func (e *Expr) Reads(v *Var) bool { return e.Contains(func(e *Expr) bool { return e.Var == v }) }

// IsPure reports whether evaluating e can neither fail nor be observed.
func (e *Expr) IsPure() bool { return !e.Contains((*Expr).hasEffect) }

func (e *Expr) hasEffect() bool { return e.Op == Load || e.Op.IsCheck() }

// IsInvariant reports whether e is a leaf that has one value wherever it is evaluated.
func (e *Expr) IsInvariant() bool {
	if e.Op == Read {
		return e.Var.Storage != Private && (e.X == nil || e.X.Op == Const)
	}
	return e.Op == Const || e.Op == Size
}
