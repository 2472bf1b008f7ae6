package pointer

import "github.com/gridemu/gridemu/internal/ir"

// makeGuessesAtomic finds the plain loads whose values a compare-and-swap on the same memory expects,
// and makes them atomic. A stale guess only costs another try, and CUDA's own guide reads it plainly.
func makeGuessesAtomic(f *ir.Func) {
	writers := map[*ir.Var][]*ir.Assign{}
	for s := range ir.Every[*ir.Assign](f.Body) {
		writers[s.Var] = append(writers[s.Var], s)
	}
	guesses := map[ir.Stmt]*ir.Access{}
	for swap := range ir.Every[*ir.Atomic](f.Body) {
		if swap.Op != ir.AtomicCAS {
			continue
		}
		for s := range copiedFrom(swap.Expected, writers) {
			if at := uncast(s.Value).Access; at != nil && isLike(at, swap.At) {
				guesses[s] = at.AsAtomic(swap.At.Scope)
			}
		}
	}
	f.Body = ir.Replace(f.Body, func(b *ir.Builder, s ir.Stmt) {
		at := guesses[s]
		if at == nil {
			b.Emit(s)
			return
		}
		found, v := ir.NewTemp(at.Kind), s.(*ir.Assign).Var
		b.Emit(&ir.Atomic{Op: ir.AtomicLoad, At: at, Old: found})
		b.Set(v, ir.Reinterpret(v.Kind, found.Read()))
	})
}

// copiedFrom returns the assignments whose values reach e unchanged.
func copiedFrom(e *ir.Expr, writers map[*ir.Var][]*ir.Assign) map[*ir.Assign]bool {
	found := map[*ir.Assign]bool{}
	for pending := []*ir.Expr{e}; len(pending) > 0; pending = pending[1:] {
		read := uncast(pending[0])
		if !read.IsScalarRead() {
			continue
		}
		for _, s := range writers[read.Var] {
			if !found[s] {
				found[s] = true
				pending = append(pending, s.Value)
			}
		}
	}
	return found
}

// uncast returns what has e's bits, perhaps as another kind.
func uncast(e *ir.Expr) *ir.Expr {
	for e.Op == ir.Bitcast || e.Op == ir.Convert && e.Kind.IsInteger() && e.X.Kind.IsInteger() && e.Kind.Size() == e.X.Kind.Size() {
		e = e.X
	}
	return e
}

// isLike reports whether a load is of one scalar, with an atomic's width and in its memory.
func isLike(load, atomic *ir.Access) bool {
	memory, _ := load.Known()
	other, _ := atomic.Known()
	return memory == other && load.Kind.Size() == atomic.Kind.Size() && load.Extent == load.Kind.Size()
}
