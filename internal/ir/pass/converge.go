package pass

import (
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/uniform"
)

// converge sees that a whole work-group reaches each wait together, whatever the data.
// The kernel's only collectives must be sub-group barriers.
//
// A work-item that would skip a wait goes through the same code as the others, and does
// nothing. Barriers get their Active and Any, and panics the block that they leave.
func converge(u *unit) {
	u.Uniform = uniform.Analyze(u.Kernel, u.isReadOnly)
	u.Converged = ir.Has(u.Body, func(s ir.Stmt) bool { return ir.IsWait(s) && u.Uniform.IsDivergent(s) })
	if !u.Converged {
		return
	}
	c := &converger{
		skip:   (&ir.Var{Name: "skip_to", Kind: dtype.Int32}).Read(),
		places: map[ir.Label]*ir.Expr{},
	}
	c.active = op(ir.Eq, c.skip, nowhere)
	u.Body = append([]ir.Stmt{ir.Set(u.Site, c.skip, nowhere)}, c.block(u.Body)...)
	u.Uniform = uniform.Analyze(u.Kernel, u.isReadOnly)
}

func (u *unit) isReadOnly(memory int) bool {
	return !u.Memories[memory].IsLocal() && !u.Uses[memory].Writes() && !u.target.Overlap
}

// nowhere is the place that a running work-item is on its way to. Others are numbered from 1.
var nowhere = number(0)

func number(n int) *ir.Expr { return ir.NewConst(dtype.Int32, uint64(n)) }

type converger struct {
	skip   *ir.Expr // a variable: the place that a work-item is on its way to
	active *ir.Expr
	places map[ir.Label]*ir.Expr // the zero Label is the end of the kernel
}

// skipTo sends a work-item on its way to a label.
func (c *converger) skipTo(site *ir.Site, to ir.Label) ir.Stmt {
	return ir.Set(site, c.skip, c.place(to))
}

func (c *converger) place(at ir.Label) *ir.Expr {
	if c.places[at] == nil {
		c.places[at] = number(len(c.places) + 1)
	}
	return c.places[at]
}

// unless sends the active work-items in which a condition fails to a label.
func (c *converger) unless(site *ir.Site, cond *ir.Expr, to ir.Label) ir.Stmt {
	return ir.When(site, c.active, &ir.If{Site: site, Cond: cond, Else: []ir.Stmt{c.skipTo(site, to)}})
}

// arrive makes the work-items that are on their way to a label active again.
func (c *converger) arrive(site *ir.Site, at ir.Label) ir.Stmt {
	return ir.When(site, op(ir.Eq, c.skip, c.place(at)), ir.Set(site, c.skip, nowhere))
}

func (c *converger) block(body []ir.Stmt) (out []ir.Stmt) {
	for len(body) > 0 {
		n := slices.IndexFunc(body, ir.Waits)
		if n < 0 {
			n = len(body)
		}
		if n == 0 {
			out = append(out, c.waiting(body[0])...)
			n = 1
		} else {
			out = append(out, c.run(body[:n]))
		}
		body = body[n:]
	}
	return out
}

// waiting rewrites a statement that is or holds a wait. The Else of an If counts as its Next.
func (c *converger) waiting(s ir.Stmt) []ir.Stmt {
	b := &ir.Builder{Site: ir.SiteOf(s)}
	end, next := ir.End(s), ir.Next(s)
	switch s := s.(type) { //nolint:gochecksumtype // no other waits
	case *ir.Barrier:
		return []ir.Stmt{&ir.Barrier{Site: s.Site, Active: c.active}}
	case *ir.Collective:
		return []ir.Stmt{&ir.Barrier{Site: s.Site}}
	case *ir.If:
		b.Emit(c.unless(s.Site, s.Cond, next))
		b.Emit(c.block(s.Then)...)
		b.Emit(c.unless(s.Site, ir.False, end), c.arrive(s.Site, next))
		b.Emit(c.block(s.Else)...)
	case *ir.Loop:
		b.Emit(c.loop(s))
	case *ir.Block:
		b.Emit(c.block(s.Body)...)
	default:
		panic(ir.Unhandled(s))
	}
	b.Emit(c.arrive(b.Site, end))
	return b.Body
}

// loop returns one that goes round for as long as any work-item is active in s.
func (c *converger) loop(s *ir.Loop) *ir.Loop {
	loop := &ir.Loop{Site: s.Site, Cond: ir.True}
	anyone := &ir.Var{Name: "anyone", Kind: dtype.Bool}
	b := &ir.Builder{Site: s.Site}
	b.Emit(c.unless(s.Site, s.Cond, ir.End(s)))
	b.Emit(&ir.Barrier{Active: c.active, Any: anyone})
	b.Emit(ir.When(s.Site, op(ir.Not, anyone.Read()), &ir.Jump{Site: s.Site, To: ir.End(loop)}))
	b.Emit(c.block(s.Body)...)
	if c.places[ir.Next(s)] != nil {
		b.Emit(c.arrive(s.Site, ir.Next(s)))
	}
	b.Emit(c.block(s.Next)...)
	loop.Body = b.Body
	return loop
}

// run guards statements that do not wait. A jump out of them notes its place, and leaves them.
func (c *converger) run(body []ir.Stmt) ir.Stmt {
	inside := map[ir.Stmt]bool{}
	for s := range ir.Statements(body) {
		inside[s] = true
	}
	run := &ir.Block{Site: ir.SiteOf(body[0])}
	isLeft := false
	run.Body = ir.Replace(body, func(b *ir.Builder, s ir.Stmt) {
		var to ir.Label
		var leave ir.Stmt = &ir.Jump{To: ir.End(run)}
		switch s := s.(type) {
		case *ir.Return:
		case *ir.Panic:
			s.Leaves, leave = run, s
		case *ir.Jump:
			if inside[s.To.Target] {
				b.Emit(s)
				return
			}
			to = s.To
		default:
			b.Emit(s)
			return
		}
		isLeft = true
		b.Emit(c.skipTo(b.Site, to), leave)
	})
	if isLeft {
		return ir.When(run.Site, c.active, run)
	}
	return ir.When(run.Site, c.active, run.Body...)
}
