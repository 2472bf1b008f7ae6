package pointer

import (
	"slices"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// form is a value as a sum: an object's address if it has an anchor, an offset, and terms.
// With no terms it is exact, and may be of any kind: the offset is then its bits.
type form struct {
	anchor *Object
	offset int64
	terms  []term
}

// term is a multiple of an expression, or of the steps that a variable is from the start of its [lattice].
type term struct {
	factor  int64
	leaf    *ir.Expr
	isSteps bool
}

// lattice is the values anchor + offset + n*step, for any n. With no step it is one value.
type lattice struct {
	anchor       *Object
	offset, step int64
}

var anyValue = lattice{step: 1}

// These keep the arithmetic on forms far from overflow.
const (
	maxFactor = 1 << 30
	maxOffset = 1 << 40
)

func isSmall(n, limit int64) bool { return -limit <= n && n <= limit }

func leafOf(e *ir.Expr) form { return form{terms: []term{{factor: 1, leaf: e}}} }

func (f form) isConstant() bool { return f.anchor == nil && len(f.terms) == 0 }

func (f form) step() (step int64) {
	for _, t := range f.terms {
		step = ckmath.GCD(step, t.factor)
	}
	return step
}

func (f form) lattice() lattice {
	l := lattice{f.anchor, f.offset, f.step()}
	return l.join(l)
}

// join returns the coarsest lattice that has the values of both.
func (l lattice) join(other lattice) lattice {
	if l == other && l.step == 0 {
		return l
	}
	if l.anchor != other.anchor || !isSmall(l.offset, maxOffset) || !isSmall(other.offset, maxOffset) {
		return anyValue
	}
	l.step = ckmath.GCD(l.step, other.step, l.offset-other.offset)
	if l.step > maxFactor {
		l.step = 1
	}
	l.offset = (l.offset%l.step + l.step) % l.step
	return l
}

// isLinear reports whether values of a kind can be addresses, or parts of them.
func isLinear(k dtype.Kind) bool { return k.IsInteger() && k.Size() >= 4 }

// times returns a multiple of a form that has no anchor, unless that would be too large.
func (f form) times(factor int64) (_ form, ok bool) {
	product := form{offset: f.offset * factor, terms: slices.Clone(f.terms)}
	ok = f.anchor == nil && factor != 0 && isSmall(factor, maxFactor)
	for i := range product.terms {
		product.terms[i].factor *= factor
		ok = ok && isSmall(product.terms[i].factor, maxFactor)
	}
	return product, ok
}

func (f form) plus(other form) (_ form, ok bool) {
	sum := form{f.anchor, f.offset + other.offset, slices.Concat(f.terms, other.terms)}
	if f.anchor == nil {
		sum.anchor = other.anchor
	}
	return sum, f.anchor == nil || other.anchor == nil
}

func (f form) minus(other form) (_ form, ok bool) {
	if f.anchor == other.anchor {
		f.anchor, other.anchor = nil, nil
	}
	negated, canNegate := other.times(-1)
	sum, _ := f.plus(negated)
	return sum, canNegate
}

// formOf returns e as a sum, as far as it is one.
func (a *analysis) formOf(e *ir.Expr) form {
	switch {
	case e.Op == ir.Const:
		return form{offset: int64(e.Bits)}
	case e.IsScalarRead():
		return a.formOfVariable(e)
	case !e.Op.IsArithmetic() && !e.Op.IsCheck() && !e.Op.IsLogical():
		return leafOf(e)
	}
	var x [3]form
	for i, operand := range [...]*ir.Expr{e.X, e.Y, e.Z} {
		if operand != nil {
			x[i] = a.formOf(operand)
		}
	}
	if f, ok := fold(e, x); ok {
		return f
	}
	if f, ok := combine(e, x[0], x[1]); ok && isLinear(e.Kind) {
		f.offset = int64(dtype.Signed(e.Kind.Size()).Wrap(uint64(f.offset)))
		return f
	}
	return leafOf(e)
}

func (a *analysis) formOfVariable(read *ir.Expr) form {
	if o := a.bases[read.Var]; o != nil {
		return form{anchor: o}
	}
	known := a.facts[read.Var]
	if known == nil {
		return leafOf(read)
	}
	f := form{anchor: known.anchor, offset: known.offset}
	if known.step != 0 {
		f.terms = []term{{known.step, read, true}}
	}
	return f
}

// fold returns the value of an operation whose operands are exact. Addresses may only be compared.
func fold(e *ir.Expr, operands [3]form) (_ form, ok bool) {
	next := 0
	folded := e.MapFolded(func(operand *ir.Expr) *ir.Expr {
		f := operands[next]
		next++
		if f.anchor != nil && e.Op.IsComparison() && !f.anchor.isArgument() {
			f.anchor, f.offset = nil, f.offset+int64(f.anchor.start)
		}
		if !f.isConstant() {
			return operand
		}
		return ir.NewConst(operand.Kind, uint64(f.offset))
	})
	return form{offset: int64(folded.Bits)}, folded.Op == ir.Const
}

// combine returns the form of a linear operation on integers.
func combine(e *ir.Expr, x, y form) (_ form, ok bool) {
	switch {
	case e.Op == ir.Add:
		return x.plus(y)
	case e.Op == ir.Sub:
		return x.minus(y)
	case e.Op == ir.Neg:
		return x.times(-1)
	case e.Op == ir.Mul && x.isConstant():
		return y.times(x.offset)
	case e.Op == ir.Mul && y.isConstant():
		return x.times(y.offset)
	case e.Op == ir.Shl && y.isConstant() && uint64(y.offset) < 32:
		return x.times(1 << y.offset)
	case e.Op == ir.Convert && isLinear(e.X.Kind):
		isFixedShared := x.anchor != nil && x.anchor.Space == Shared && len(x.terms) == 0 && isSmall(x.offset, 1<<(sharedBits-1))
		return x, e.Kind.Size() <= e.X.Kind.Size() || isFixedShared
	}
	return form{}, false
}
