package sched

import "github.com/gridemu/gridemu/internal/ir"

// Atomic applies op to element i of v, which must be in range, and returns the
// old value. The running work-item may have yielded or failed afterwards.
//
// No atomic instruction is needed: local memory belongs to one worker, and only
// the worker whose turn it is makes global atomics.
func (w *Worker) Atomic(op ir.AtomicOp, v *View, i int, operand, expected uint64) uint64 {
	if !v.Local {
		if w.random != nil {
			w.hasTurn = false // so that another work-group may go first
		}
		if !w.AwaitTurn() {
			w.Interrupt()
			return 0
		}
		if w.random != nil && !w.Launch.order.isLowest(w.id) {
			w.steps = 0 // it may be waiting for a lower one
		}
	}
	kind, p := v.Elem.Scalars[0].Kind, v.Element(i)
	old := kind.Load(p)
	result, writes := op.Apply(kind, old, operand, expected)
	if v.Watcher != nil {
		if op != ir.AtomicStore {
			v.Watcher.Access(Read, i)
		}
		if writes {
			v.Watcher.Access(Write, i)
		}
	}

	it := w.Current
	if result != old {
		kind.Store(p, result)
		w.steps = 0
		if w.random == nil || w.random.IntN(2) == 0 {
			return old
		}
	} else if op != ir.AtomicMin && op != ir.AtomicMax {
		// Asking the same element again, with no barrier between, is spinning.
		if it.polled == p && it.pollAt == w.phase {
			w.steps++
		}
		it.polled, it.pollAt = p, w.phase
	}
	it.State = Yielded
	w.stops++
	return old
}
