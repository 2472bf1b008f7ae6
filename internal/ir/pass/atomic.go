package pass

import "github.com/gridemu/gridemu/internal/ir"

// reduceAtomics makes a loop of compare-and-swap of each atomic whose operation is composite.
func reduceAtomics(u *unit) {
	isComposite := func(s ir.Stmt) bool {
		atomic, ok := s.(*ir.Atomic)
		return ok && atomic.Op.Combiner(atomic.At.Kind).IsComposite()
	}
	if !ir.Has(u.Body, isComposite) {
		return
	}
	u.Body = ir.Replace(u.Body, func(b *ir.Builder, s ir.Stmt) {
		if isComposite(s) {
			retry(b, s.(*ir.Atomic))
		} else {
			b.Emit(s)
		}
	})
}

func retry(b *ir.Builder, s *ir.Atomic) {
	ir.MapOperands(s, func(e *ir.Expr) *ir.Expr { return settle(b, e) })
	found, expected := ir.NewTemp(s.At.Kind), ir.NewTemp(s.At.Kind)
	b.Emit(&ir.Atomic{Op: ir.AtomicLoad, At: s.At, Old: found})
	loop := &ir.Loop{Cond: ir.True}
	loop.Body = b.Nested(func() {
		b.Set(expected, found.Read())
		b.Emit(&ir.Atomic{Op: ir.AtomicCAS, At: new(*s.At), Operand: s.Combination(expected.Read(), s.Operand), Expected: expected.Read(), Old: found})
		b.Emit(ir.When(b.Site, op(ir.Eq, found.Read(), expected.Read()), &ir.Jump{Site: b.Site, To: ir.End(loop)}))
	})
	b.Emit(loop)
	if s.Old != nil {
		b.Set(s.Old, found.Read())
	}
}
