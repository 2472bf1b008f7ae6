package ir

import (
	"math"

	"github.com/gridemu/gridemu/internal/dtype"
)

// fold returns e, or something simpler with the same value and effects.
func fold(e *Expr) *Expr {
	if e.Op.Computes() {
		e = e.MapFolded(WithAnyNaN)
	}
	if folded := foldConstants(e); folded != nil {
		return folded
	}
	isInteger := e.Kind.IsInteger()
	switch op := e.Op; {
	case op.IsLogical():
		return foldLogical(e)
	case op == Not && e.X.Op == Not:
		return e.X.X
	case op == Bitcast && e.X.Op == Bitcast && e.X.X.Kind == e.Kind:
		return e.X.X
	case op == Convert && isInteger && dropsNoBits(e.X, e.Kind):
		return Cast(Convert, e.Site, e.Kind, e.X.X)
	case isInteger && op == Add && e.X.Is(0):
		return e.Y
	case isInteger && (op == Add || op == Sub) && e.Y.Is(0):
		return e.X
	case isInteger && op == Mul && e.Y.Is(1):
		return e.X
	}
	return e
}

// dropsNoBits reports whether e converts an integer to one that has all the bits of another kind.
func dropsNoBits(e *Expr, k dtype.Kind) bool {
	return e.Op == Convert && e.X.Kind.IsInteger() && e.Kind.IsInteger() && e.Kind.Size() >= k.Size()
}

// foldConstants returns the value of e if its operands are constants, and it neither fails nor warns. Otherwise it returns nil.
func foldConstants(e *Expr) *Expr {
	var values [3]uint64
	for i, operand := range [...]*Expr{e.X, e.Y, e.Z} {
		if operand == nil {
			break
		}
		if operand.Op != Const {
			return nil
		}
		values[i] = operand.Bits
	}
	x, y, z := values[0], values[1], values[2]
	switch {
	case e.Op == Read && e.Var.Storage == Constant:
		return NewConst(e.Kind, e.Var.Data[x])
	case e.Op.IsCheck() && e.Op.Passes(x, y):
		return e.X
	case e.Op.IsArithmetic() && !e.MayWarn(x):
		return NewConst(e.Kind, e.Apply(x, y, z))
	}
	return nil
}

func foldLogical(e *Expr) *Expr {
	neutral := truth(e.Op == AndThen)
	switch {
	case e.X.Is(neutral):
		return e.Y
	case e.X.Op == Const, e.Y.Is(neutral):
		return e.X
	}
	return e
}

// MayWarn reports whether e, given the operand x, converts a number that its
// result cannot stand for: to an integer out of range, or to an infinite half.
func (e *Expr) MayWarn(x uint64) bool {
	const roundsToInfinity = 65520
	switch {
	case e.Site == nil:
		return false
	case e.Op == Convert && e.X.Kind.IsFloat() && e.Kind.IsInteger():
		from := e.X.Kind
		_, exact := e.Kind.Exactly(from, Trunc.Apply(from, x, 0))
		return !exact
	case e.Op == ToHalf:
		size := math.Abs(e.X.Kind.Float(x))
		return size >= roundsToInfinity && !math.IsInf(size, 0)
	}
	return false
}
