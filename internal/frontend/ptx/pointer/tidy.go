package pointer

import (
	"cmp"
	"slices"

	"github.com/gridemu/gridemu/internal/ir"
)

// tidy removes what registers leave behind, and gives loops the shape that back ends know.
func tidy(f *ir.Func, keepsBranches bool) {
	for range 2 {
		forwardCopies(f)
		sweep(f)
		ir.Simplify(f)
	}
	if !keepsBranches {
		f.Body = joinConditions(f.Body)
		ir.Simplify(f)
	}
	findGlobalIDs(f)
	sweep(f)
	f.Body = sink(f.Body, ir.UsageOf(f))
	for loop := range ir.Every[*ir.Loop](f.Body) {
		hoistCondition(loop)
	}
}

// forwardCopies has a copy's readers read its source instead, where that has not changed since.
func forwardCopies(f *ir.Func) {
	c := &copies{writes: ir.UsageOf(f).Writes, versions: map[*ir.Var]int{}, sources: map[*ir.Var]version{}}
	c.block(f.Body)
}

type copies struct {
	writes   map[*ir.Var]int
	versions map[*ir.Var]int // how often each may have changed so far
	sources  map[*ir.Var]version
}

type version struct {
	*ir.Var
	number int
}

func (c *copies) block(body []ir.Stmt) {
	for _, s := range body {
		if ir.Is[*ir.Loop](s) {
			for inner := range ir.Statements([]ir.Stmt{s}) {
				c.change(inner)
			}
		}
		ir.MapOperands(s, func(e *ir.Expr) *ir.Expr { return e.Rewrite(c.forward) })
		c.change(s)
		if assign, ok := s.(*ir.Assign); ok && assign.Index == nil && assign.Value.IsScalarRead() && c.writes[assign.Var] == 1 {
			c.sources[assign.Var] = version{assign.Value.Var, c.versions[assign.Value.Var]}
		}
		for inner := range ir.Bodies(s) {
			c.block(inner)
		}
	}
}

func (c *copies) change(s ir.Stmt) {
	for v := range ir.Results(s) {
		c.versions[v]++
	}
}

func (c *copies) forward(e *ir.Expr) *ir.Expr {
	if source, ok := c.sources[e.Var]; ok && c.versions[source.Var] == source.number {
		return source.Read()
	}
	return e
}

// forwardConstants puts a variable's constant in place of its reads, as far as straight code goes.
// The analysis knows only what holds of a variable everywhere.
func forwardConstants(body []ir.Stmt) {
	known := map[*ir.Var]*ir.Expr{}
	forward := func(e *ir.Expr) *ir.Expr { return cmp.Or(known[e.Var], e) }
	for _, s := range body {
		for inner := range ir.Bodies(s) {
			clear(known)
			forwardConstants(inner)
		}
		if len(known) > 0 {
			ir.MapOperands(s, func(e *ir.Expr) *ir.Expr { return e.Rewrite(forward) })
		}
		for v := range ir.Results(s) {
			delete(known, v)
		}
		if assign, ok := s.(*ir.Assign); ok && assign.Var.Len == 0 && assign.Value.Op == ir.Const {
			known[assign.Var] = assign.Value
		}
	}
}

// sweep removes the assignments that nothing depends on, even where they depend on each other.
func sweep(f *ir.Func) {
	isOptional := func(s ir.Stmt) bool {
		assign, ok := s.(*ir.Assign)
		return ok && assign.Var.Temp && !ir.HasOperand(s, func(e *ir.Expr) bool { return !e.IsPure() })
	}
	writers := map[*ir.Var][]ir.Stmt{}
	var needed []ir.Stmt
	for s := range ir.Statements(f.Body) {
		if isOptional(s) {
			writers[s.(*ir.Assign).Var] = append(writers[s.(*ir.Assign).Var], s)
		} else {
			needed = append(needed, s)
		}
	}
	for i := 0; i < len(needed); i++ {
		for e := range ir.ExpressionsOf(needed[i]) {
			needed = append(needed, writers[e.Var]...)
			delete(writers, e.Var)
		}
	}
	f.Body = ir.Replace(f.Body, func(b *ir.Builder, s ir.Stmt) {
		if !isOptional(s) || writers[s.(*ir.Assign).Var] == nil {
			b.Emit(s)
		}
	})
}

// hoistCondition makes a loop's condition of the test that it starts with, and its Next of the assignment that it ends with.
func hoistCondition(loop *ir.Loop) {
	if len(loop.Body) == 0 || !loop.Cond.Is(1) {
		return
	}
	leaves := func(body []ir.Stmt) bool { return len(body) == 1 && ir.End(loop).IsTakenBy(body[0]) }
	switch test, _ := loop.Body[0].(*ir.If); {
	case test == nil:
		return
	case leaves(test.Then):
		loop.Cond, loop.Sense = op(ir.Not, test.Cond), -test.Sense
		loop.Body, loop.Site = slices.Concat(test.Else, loop.Body[1:]), test.Site
	case leaves(test.Else):
		loop.Cond, loop.Sense = test.Cond, test.Sense
		loop.Body, loop.Site = slices.Concat(test.Then, loop.Body[1:]), test.Site
	default:
		return
	}
	last := len(loop.Body) - 1
	if last >= 0 && ir.Is[*ir.Assign](loop.Body[last]) && len(loop.Next) == 0 && !loop.IsContinued() {
		loop.Body, loop.Next = loop.Body[:last:last], loop.Body[last:]
	}
}
