package pointer

import (
	"slices"

	"github.com/gridemu/gridemu/internal/ir"
)

// sink computes a value that is read only once where that is, if it is near and nothing between changes it.
// That saves the copies that stand for a compiler's phis, and the flags between comparisons and branches.
func sink(body []ir.Stmt, usage ir.Usage) []ir.Stmt {
	for _, s := range body {
		ir.MapBodies(s, func(inner []ir.Stmt) []ir.Stmt { return sink(inner, usage) })
	}
	const near = 12
	var kept []ir.Stmt // in reverse
	for _, s := range slices.Backward(body) {
		assign, ok := s.(*ir.Assign)
		isOnce := ok && assign.Var.Temp && assign.Var.Len == 0 && usage.Writes[assign.Var] == 1 && usage.Reads[assign.Var] == 1
		if !isOnce || !assign.Value.IsPure() || !moveToReader(assign, kept[max(len(kept)-near, 0):]) {
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return kept
}

// moveToReader is given the statements after an assignment, in reverse. It reports whether one has taken the value.
func moveToReader(assign *ir.Assign, reversed []ir.Stmt) bool {
	for _, s := range slices.Backward(reversed) {
		other, isAssign := s.(*ir.Assign)
		if !isAssign && !ir.Is[*ir.If](s) {
			return false
		}
		isRead := func(e *ir.Expr) bool { return e.Var == assign.Var }
		if ir.HasOperand(s, func(e *ir.Expr) bool { return e.Contains(isRead) }) {
			return substitute(s, assign)
		}
		if !isAssign || assign.Value.Reads(other.Var) {
			return false
		}
	}
	return false
}

// substitute puts an assignment's value in a statement, unless that is large already.
func substitute(s ir.Stmt, assign *ir.Assign) bool {
	const large = 64
	size := 0
	for range ir.ExpressionsOf(s) {
		size++
	}
	if size > large {
		return false
	}
	put := func(e *ir.Expr) *ir.Expr {
		if e.Var == assign.Var {
			return assign.Value
		}
		return e
	}
	ir.MapOperands(s, func(e *ir.Expr) *ir.Expr { return e.Rewrite(put) })
	return true
}
