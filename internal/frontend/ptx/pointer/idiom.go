package pointer

import (
	"cmp"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// findGlobalIDs makes one query of blockIdx * blockDim + threadIdx. CUDA has whole blocks, and no offset.
func findGlobalIDs(f *ir.Func) {
	writes, values := ir.UsageOf(f).Writes, map[*ir.Var]*ir.Expr{}
	for s := range ir.Every[*ir.Assign](f.Body) {
		if writes[s.Var] == 1 && s.Var.Len == 0 {
			values[s.Var] = s.Value
		}
	}
	queryIn := func(e *ir.Expr) *ir.Expr { return uncut(cmp.Or(values[e.Var], e)) }
	find := func(e *ir.Expr) *ir.Expr {
		if e.Op != ir.Add {
			return e
		}
		for _, sum := range [][2]*ir.Expr{{e.X, e.Y}, {e.Y, e.X}} {
			product, id := sum[0], queryIn(sum[1])
			if product.Op != ir.Mul || id.Op != ir.LocalID {
				continue
			}
			is := func(x *ir.Expr, query ir.Op) bool { return queryIn(x).Op == query && isSameAxis(queryIn(x), id) }
			if is(product.X, ir.GroupID) && is(product.Y, ir.LocalSize) || is(product.X, ir.LocalSize) && is(product.Y, ir.GroupID) {
				return ir.Reinterpret(e.Kind, op(ir.GlobalID, id.X))
			}
		}
		return e
	}
	for s := range ir.Statements(f.Body) {
		ir.MapOperands(s, func(e *ir.Expr) *ir.Expr { return e.Rewrite(find) })
	}
}

// uncut returns what e cuts to 32 bits, or else e.
func uncut(e *ir.Expr) *ir.Expr {
	if e.Op == ir.Convert && e.Kind.IsInteger() && e.Kind.Size() == 4 {
		return e.X
	}
	return e
}

func isSameAxis(x, y *ir.Expr) bool { return x.X.Op == ir.Const && y.X.Is(x.X.Bits) }

// joinConditions makes && and || again of the branches that an unoptimised build has for them.
func joinConditions(body []ir.Stmt) []ir.Stmt {
	return ir.Replace(body, func(b *ir.Builder, s ir.Stmt) {
		branch, ok := s.(*ir.If)
		if !ok || len(b.Body) == 0 || len(branch.Then) != 1 || len(branch.Else) > 0 {
			b.Emit(s)
			return
		}
		first, _ := b.Body[len(b.Body)-1].(*ir.Assign)
		second, _ := branch.Then[0].(*ir.Assign)
		switch {
		case first == nil || second == nil || first.Var != second.Var || first.Var.Kind != dtype.Bool || first.Var.Len > 0,
			first.Value.Op != ir.Const || branch.Cond.Reads(first.Var) || second.Value.Reads(first.Var):
			b.Emit(s)
		case first.Value.Is(0):
			first.Value = op(ir.AndThen, branch.Cond, second.Value)
		default:
			first.Value = op(ir.OrElse, op(ir.Not, branch.Cond), second.Value)
		}
	})
}
