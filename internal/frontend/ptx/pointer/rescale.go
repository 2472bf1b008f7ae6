package pointer

import (
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// lowering makes the kernel's final code. In it, a variable that an address is a sum of holds only
// its steps along its lattice: so a pointer holds an index.
type lowering struct {
	*analysis
	rescaled map[*ir.Var]bool
	start    *ir.Builder
	starts   map[*Object]*ir.Expr
	atGrid   bool // a block has arrived at a grid barrier, so its next barrier is that
}

func (a *analysis) lower() {
	l := &lowering{
		analysis: a,
		rescaled: map[*ir.Var]bool{},
		start:    &ir.Builder{Site: a.Site},
		starts:   map[*Object]*ir.Expr{},
	}
	if a.Mode != Lenient {
		l.findAddressParts()
	}
	l.chooseElements()
	body := ir.Replace(a.Body, l.statement)
	a.Body = slices.Concat(l.start.Body, body)
}

func (l *lowering) findAddressParts() {
	var pending []*ir.Expr
	sources := map[*ir.Var][]*ir.Expr{}
	for s := range ir.Statements(l.Body) {
		if assign, ok := s.(*ir.Assign); ok {
			sources[assign.Var] = append(sources[assign.Var], assign.Value)
		} else if call, ok := s.(*ir.Call); ok && l.transfers[call] != nil {
			pending = append(pending, call.Args[0])
		}
	}
	for i := 0; i < len(pending); i++ {
		for _, t := range l.formOf(pending[i]).terms {
			if v := t.leaf.Var; t.isSteps && !l.rescaled[v] {
				l.rescaled[v] = true
				pending = append(pending, sources[v]...)
			}
		}
	}
}

func (l *lowering) statement(b *ir.Builder, s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Call:
		if t := l.transfers[s]; t != nil {
			l.transfer(b, t, s)
			return
		}
	case *ir.Assign:
		if l.rescaled[s.Var] && l.facts[s.Var].lattice != anyValue {
			known, f := l.facts[s.Var], l.formOf(s.Value)
			f.offset -= known.offset
			b.Set(s.Var, l.quotient(f, known.step, s.Var.Kind))
			return
		}
	case *ir.Barrier:
		s.Grid, l.atGrid = l.atGrid, false
	default:
	}
	ir.MapOperands(s, l.value)
	b.Emit(s)
}

// value returns e as it is in the final code.
func (l *lowering) value(e *ir.Expr) *ir.Expr {
	if !e.IsScalarRead() {
		return e.MapFolded(l.value)
	}
	if !l.rescaled[e.Var] && l.bases[e.Var] == nil {
		return e
	}
	f := l.formOf(e)
	sum := l.quotient(f, 1, e.Kind)
	if f.anchor == nil {
		return sum
	}
	return op(ir.Add, ir.Reinterpret(e.Kind, l.startOf(f.anchor)), sum)
}

// quotient returns a form without its anchor, divided by a number that divides each part of it.
func (l *lowering) quotient(f form, divisor int64, k dtype.Kind) *ir.Expr {
	sum := ir.NewConst(k, 0)
	for _, t := range f.terms {
		x := t.leaf
		if !t.isSteps {
			x = l.value(x)
		}
		x = ir.Reinterpret(k, x)
		if factor := t.factor / divisor; factor == -1 {
			sum = op(ir.Sub, sum, x)
		} else {
			sum = op(ir.Add, sum, op(ir.Mul, x, ir.NewConst(k, uint64(factor))))
		}
	}
	return op(ir.Add, sum, ir.NewConst(k, uint64(f.offset/divisor)))
}

// startOf returns the address of an object.
func (l *lowering) startOf(o *Object) *ir.Expr {
	if l.starts[o] != nil {
		return l.starts[o]
	}
	start := ir.Int(o.start)
	if o.isArgument() {
		isNull := op(ir.Eq, ir.Whole(o.memory).Length, ir.Int(0))
		start = l.start.Let("", op(ir.Select, isNull, ir.Int(0), start))
	}
	l.starts[o] = start
	return start
}
