package pointer

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gridemu/gridemu/internal/ir"
)

// analysis has what holds of each variable, wherever it is read. Code that constants rule out does not count.
type analysis struct {
	*Program
	facts   map[*ir.Var]*fact
	reached map[ir.Stmt]bool
	taken   map[ir.Label]bool
	changed bool
	// escaped are the objects whose addresses go where the analysis cannot follow. A pointer that comes from there may be any of them.
	escaped map[*Object]bool
}

type fact struct {
	lattice
	provenance
}

// provenance is what a value may be derived from.
type provenance struct {
	objects  []*Object // by address
	data     bool      // something that is computed or loaded, and no known address
	constant bool      // nothing but constants
}

func union(x, y []*Object) []*Object {
	if len(x) == 0 {
		return y
	}
	if len(y) == 0 || slices.Equal(x, y) {
		return x
	}
	return inOrder(slices.Concat(x, y))
}

func inOrder(objects []*Object) []*Object {
	slices.SortFunc(objects, func(a, b *Object) int { return cmp.Compare(a.start, b.start) })
	return slices.Compact(objects)
}

func (p provenance) or(other provenance) provenance {
	return provenance{union(p.objects, other.objects), p.data || other.data, p.constant || other.constant}
}

// with returns that of a sum. What is added to an address is only an offset.
func (p provenance) with(other provenance) provenance {
	both := provenance{objects: union(p.objects, other.objects), constant: p.constant && other.constant}
	both.data = p.data && (other.data || other.constant) || other.data && p.constant
	return both
}

func (p *Program) analyze() *analysis {
	a := &analysis{
		Program: p,
		facts:   map[*ir.Var]*fact{},
		reached: map[ir.Stmt]bool{},
		taken:   map[ir.Label]bool{},
		escaped: map[*Object]bool{},
		changed: true,
	}
	for a.changed {
		a.changed = false
		a.block(p.Body)
	}
	return a
}

// block reports whether control can reach the end of body.
func (a *analysis) block(body []ir.Stmt) bool {
	for _, s := range body {
		a.spend(1)
		a.reached[s] = true
		if !a.statement(s) {
			return false
		}
	}
	return true
}

func (a *analysis) statement(s ir.Stmt) (goesOn bool) {
	switch s := s.(type) {
	case *ir.Assign:
		if s.Index != nil {
			a.escape(s.Value)
			return true
		}
		a.assign(s.Var, fact{a.formOf(s.Value).lattice(), a.provenanceOf(s.Value)})
		return true
	case *ir.If:
		cond := a.formOf(s.Cond)
		then := (!cond.isConstant() || cond.offset == 1) && a.block(s.Then)
		otherwise := (!cond.isConstant() || cond.offset == 0) && a.block(s.Else)
		return then || otherwise
	case *ir.Loop:
		if a.block(s.Body) || a.taken[ir.Next(s)] {
			a.block(s.Next)
		}
		return !s.Cond.Is(1) || a.taken[ir.End(s)]
	case *ir.Block:
		return a.block(s.Body) || a.taken[ir.End(s)]
	case *ir.Jump:
		a.taken[s.To] = true
		return false
	case *ir.Return, *ir.Panic:
		return false
	case *ir.Print:
	default:
		a.passOn(s)
	}
	return true
}

// passOn deals with a statement that moves values out of sight, and others in.
func (a *analysis) passOn(s ir.Stmt) {
	operands := slices.Collect(ir.Operands(s))
	if call, ok := s.(*ir.Call); ok && call.Func == placeholder {
		a.provenanceOf(operands[0])
		operands = operands[1:]
	}
	for _, e := range operands {
		a.escape(e)
	}
	for v := range ir.Results(s) {
		a.assign(v, fact{anyValue, provenance{data: true}})
	}
}

func (a *analysis) assign(v *ir.Var, f fact) {
	known := a.facts[v]
	if known == nil {
		a.facts[v] = &f // nothing that has been reached reads it yet
		return
	}
	joined := fact{known.join(f.lattice), known.or(f.provenance)}
	if !isLinear(v.Kind) && joined.step != 0 {
		joined.lattice = anyValue
	}
	if joined.lattice != known.lattice || len(joined.objects) != len(known.objects) || joined.data != known.data || joined.constant != known.constant {
		*known = joined
		a.changed = true
	}
}

func (a *analysis) escape(e *ir.Expr) {
	for _, o := range a.provenanceOf(e).objects {
		a.escaped[o] = true
	}
}

// provenanceOf also notes the addresses that e computes with in ways that lose track of them.
func (a *analysis) provenanceOf(e *ir.Expr) provenance {
	switch {
	case e.Op == ir.Const || e.Op == ir.Undefined:
		return provenance{constant: true}
	case e.IsScalarRead() && a.bases[e.Var] != nil:
		return provenance{objects: []*Object{a.bases[e.Var]}}
	case e.IsScalarRead() && a.facts[e.Var] != nil:
		return a.facts[e.Var].provenance
	case e.Op == ir.Select:
		return a.provenanceOf(e.Y).or(a.provenanceOf(e.Z))
	case e.Op.IsComparison() || e.Op.IsLogical() || e.Op == ir.Rem || e.Op == ir.And && e.Y.Op == ir.Const && e.Y.Bits < 1<<(sharedBits-1):
		return provenance{data: true} // too little of any address is left
	case isLinear(e.Kind) && (e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.And || e.Op == ir.Or || e.Op == ir.Xor):
		return a.provenanceOfSum(e)
	case e.Op == ir.Convert && isLinear(e.Kind) && isLinear(e.X.Kind):
		x := a.provenanceOf(e.X)
		if e.Kind.Size() == 8 || !slices.ContainsFunc(x.objects, func(o *Object) bool { return o.Space != Shared }) {
			return x
		}
	}
	for operand := range e.Operands() {
		a.escape(operand)
	}
	return provenance{data: true}
}

func (a *analysis) provenanceOfSum(e *ir.Expr) provenance {
	x, y := a.provenanceOf(e.X), a.provenanceOf(e.Y)
	isDistance := e.Op == ir.Sub && len(x.objects) == 1 && slices.Equal(x.objects, y.objects) && !x.data && !y.data
	if isDistance {
		return provenance{data: true}
	}
	if e.Op == ir.Sub && len(y.objects) > 0 { // it may be a distance or an address
		a.escape(e.X)
		a.escape(e.Y)
		return provenance{objects: union(x.objects, y.objects), data: true}
	}
	return x.with(y)
}

// targets returns the objects that a transfer may be in, by address, and whether it may be in none.
func (a *analysis) targets(call *ir.Call) (objects []*Object, isOpen bool) {
	from := a.provenanceOf(call.Args[0])
	if !from.data && len(from.objects) > 0 {
		return from.objects, false
	}
	space := a.transfers[call].Space
	if call.Args[0].Kind.Size() < 8 {
		space = Shared
	}
	for _, o := range a.objects {
		if a.escaped[o] && (space == 0 || o.Space == space || o.Space == Table && space <= Constant) {
			objects = append(objects, o)
		}
	}
	return inOrder(append(objects, from.objects...)), true
}

// prune removes the code that is not reached, and puts in the constants.
func (a *analysis) prune() {
	known := func(e *ir.Expr) *ir.Expr {
		if f := a.facts[e.Var]; f != nil && f.anchor == nil && f.step == 0 && len(f.objects) == 0 {
			return ir.NewConst(e.Kind, uint64(f.offset))
		}
		return e
	}
	a.Body = ir.Replace(a.Body, func(b *ir.Builder, s ir.Stmt) {
		if !a.reached[s] {
			return
		}
		if branch, ok := s.(*ir.If); ok && a.formOf(branch.Cond).isConstant() {
			b.Emit(branch.Then...)
			b.Emit(branch.Else...)
			return
		}
		ir.MapOperands(s, func(e *ir.Expr) *ir.Expr { return e.Rewrite(known) })
		b.Emit(s)
	})
}

// readTexts replaces the statements whose strings are known, or else all of them, and reports whether there were any.
func (a *analysis) readTexts(all bool) (changed bool) {
	if len(a.readers) == 0 {
		return false
	}
	a.Body = ir.Replace(a.Body, func(b *ir.Builder, s ir.Stmt) {
		call, _ := s.(*ir.Call)
		if a.readers[call] == nil {
			b.Emit(s)
			return
		}
		var text []byte
		f := a.formOf(call.Args[0])
		isKnown := f.anchor != nil && len(f.terms) == 0 && uint64(f.offset) < uint64(len(f.anchor.Data))
		if isKnown {
			text, _, _ = bytes.Cut(f.anchor.Data[f.offset:], []byte{0})
		} else if !all {
			b.Emit(s)
			return
		}
		a.readers[call](b, string(text), isKnown, call.Args[1])
		changed = true
	})
	return changed
}
