package interp

import (
	"math"
	"math/bits"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// A loop that counts never repeats its state, but how far it has to go can be worked out.

// nest is a loop, and those around it.
type nest struct {
	loop  *ir.Loop
	outer *nest
}

// Outlasts implements [sched.Inspector].
func (m *machine) Outlasts(it *sched.Item) bool {
	for n := m.noteAt(it).nest; n != nil; n = n.outer {
		if m.forecastOf(it, n.loop).goesOn() {
			return true
		}
	}
	return false
}

// forecast tells what cannot happen in the iterations of a loop that are within the horizon.
type forecast struct {
	*machine
	frame
	item    *sched.Item
	loop    *ir.Loop
	inside  map[ir.Stmt]bool
	writers map[*ir.Var][]ir.Stmt
	nested  map[ir.Stmt]bool // in a loop within
}

func (m *machine) forecastOf(it *sched.Item, loop *ir.Loop) *forecast {
	f := &forecast{
		machine: m,
		frame:   m.frameOf(it),
		item:    it,
		loop:    loop,
		inside:  map[ir.Stmt]bool{},
		writers: map[*ir.Var][]ir.Stmt{},
		nested:  map[ir.Stmt]bool{},
	}
	for body := range ir.Bodies(loop) {
		for s := range ir.Statements(body) {
			f.inside[s] = true
			for v := range ir.Results(s) {
				f.writers[v] = append(f.writers[v], s)
			}
		}
		for _, s := range inLoops(body) {
			f.nested[s] = true
		}
	}
	return f
}

func (f *forecast) goesOn() bool {
	return f.never(f.loop.Cond, false) && f.stays(f.loop.Body) && f.stays(f.loop.Next)
}

// stays reports whether nothing in body leaves the loop.
func (f *forecast) stays(body []ir.Stmt) bool {
	for _, s := range body {
		switch s := s.(type) {
		case *ir.Return, *ir.Panic:
			return false
		case *ir.Jump:
			if !f.inside[s.To.Target] && s.To != ir.Next(f.loop) {
				return false
			}
		case *ir.If:
			if !f.stays(s.Then) && !f.never(s.Cond, true) || !f.stays(s.Else) && !f.never(s.Cond, false) {
				return false
			}
		default:
			for inner := range ir.Bodies(s) {
				if !f.stays(inner) {
					return false
				}
			}
		}
	}
	return true
}

// never reports whether a condition is sure not to have a value.
func (f *forecast) never(e *ir.Expr, value bool) bool {
	if x, ok := f.invariant(e); ok {
		return x != 0 != value
	}
	switch {
	case e.Op == ir.Not:
		return f.never(e.X, !value)
	case e.Op.IsLogical() && value == (e.Op == ir.AndThen):
		return f.never(e.X, value) || f.never(e.Y, value)
	case e.Op.IsLogical():
		return f.never(e.X, value) && f.never(e.Y, value)
	case e.Op.IsComparison() && e.X.Kind.IsInteger():
		return f.neverCompares(e, value)
	}
	return false
}

// invariant returns the value of an expression that the loop cannot change.
func (f *forecast) invariant(e *ir.Expr) (value uint64, ok bool) {
	switch {
	case e.Op == ir.Const:
		return e.Bits, true
	case e.Op == ir.Size:
		return uint64(f.arrays[e.Bits].len), true
	case e.IsScalarRead():
		return f.get(e.Kind, f.vars[e.Var]), f.writers[e.Var] == nil
	case !e.Op.IsArithmetic() && !e.Op.IsQuery():
		return 0, false
	}
	var operands [3]uint64
	for i, operand := range [...]*ir.Expr{e.X, e.Y, e.Z} {
		if operand == nil {
			break
		}
		if operands[i], ok = f.invariant(operand); !ok {
			return 0, false
		}
	}
	switch {
	case e.Op.IsQuery():
		return uint64(f.query(f.item, e.Op, int(operands[0]))), true
	case (e.Op == ir.Div || e.Op == ir.Rem) && operands[1] == 0:
		return 0, false
	}
	return e.Apply(operands[0], operands[1], operands[2]), true
}

// counter is an integer that changes by one step, at most once in an iteration.
type counter struct {
	kind        dtype.Kind
	value, step uint64
}

// counter returns the one that e has the value of.
func (f *forecast) counter(e *ir.Expr) (_ counter, ok bool) {
	for e.Op == ir.Convert && e.X.Kind.IsInteger() && keepsValue(e.X.Kind, e.Kind) {
		e = e.X
	}
	kind := e.Kind
	e = withoutRecast(e)
	if !e.IsScalarRead() || len(f.writers[e.Var]) != 1 {
		return counter{}, false
	}
	update, ok := f.writers[e.Var][0].(*ir.Assign)
	if !ok || f.nested[update] {
		return counter{}, false
	}
	sum := withoutRecast(update.Value)
	if sum.Op != ir.Add && sum.Op != ir.Sub {
		return counter{}, false
	}
	old := withoutRecast(sum.X)
	step, ok := f.invariant(sum.Y)
	if sum.Op == ir.Sub {
		step = -step
	}
	return counter{kind, kind.Wrap(*f.u64(f.vars[e.Var])), step}, ok && old.IsScalarRead() && old.Var == e.Var
}

func keepsValue(from, to dtype.Kind) bool {
	return to.Size() > from.Size() && (to.IsSigned() || !from.IsSigned())
}

// withoutRecast returns e without a conversion that changes only whether an integer has a sign.
func withoutRecast(e *ir.Expr) *ir.Expr {
	if e.Op == ir.Convert && e.Kind.IsInteger() && e.X.Kind.IsInteger() && e.Kind.Size() == e.X.Kind.Size() {
		return e.X
	}
	return e
}

// neverCompares is never for a comparison of a counter with an invariant.
func (f *forecast) neverCompares(e *ir.Expr, value bool) bool {
	x, y := e.X, e.Y
	if _, isFirst := f.invariant(x); isFirst {
		x, y = y, x
	}
	c, counts := f.counter(x)
	bound, isBound := f.invariant(y)
	if !counts || !isBound {
		return false
	}
	gives := func(n uint64) bool {
		if x == e.X {
			return e.Apply(n, bound, 0) != 0 == value
		}
		return e.Apply(bound, n, 0) != 0 == value
	}
	// The comparison has one outcome in each of these spans.
	least, most := c.kind.Range()
	spans := [][2]uint64{{least, most}}
	if c.kind.Wrap(bound) == bound {
		spans = [][2]uint64{{bound, bound}}
		if bound != least {
			spans = append(spans, [2]uint64{least, bound - 1})
		}
		if bound != most {
			spans = append(spans, [2]uint64{bound + 1, most})
		}
	}
	horizon := uint64(max(f.w.Launch.Limits.Iterations, sched.Horizon))
	for _, span := range spans {
		if gives(span[0]) && c.stepsTo(span[0], span[1]) <= horizon {
			return false
		}
	}
	return true
}

// stepsTo returns a number of steps before which c is not from first to last.
func (c counter) stepsTo(first, last uint64) uint64 {
	// At the top of a word, every kind wraps alike.
	shift := 64 - 8*c.kind.Size()
	ahead, width, step := (first-c.value)<<shift, (last-first)<<shift, c.step<<shift
	switch {
	case -ahead <= width:
		return 0
	case step == 0, -ahead&(1<<bits.TrailingZeros64(step)-1) > width: // it steps over them for ever
		return math.MaxUint64
	case int64(step) < 0:
		return -(ahead + width) / -step
	}
	return ahead / step
}
