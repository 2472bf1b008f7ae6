package sched

import (
	"math"

	"github.com/gridemu/gridemu/internal/dtype"
)

// AtomicOp is an indivisible operation on one element.
type AtomicOp uint8

// The atomic operations.
const (
	AtomicLoad AtomicOp = iota
	AtomicStore
	AtomicExchange
	AtomicCAS
	AtomicAdd
	AtomicSub
	AtomicMin
	AtomicMax
	AtomicAnd
	AtomicOr
	AtomicXor
)

// Atomic applies op to element i of v, which must be in range, and returns the
// old value. The running work-item may have yielded or failed afterwards.
//
// No atomic instruction is needed: local memory belongs to one worker, and only
// the worker whose turn it is makes global atomics.
func (w *Worker) Atomic(op AtomicOp, v *View, i int, operand, expected uint64) uint64 {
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
	result, writes := op.apply(kind, old, operand, expected)
	if v.Watcher != nil {
		if op != AtomicStore {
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
	} else if op != AtomicMin && op != AtomicMax {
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

// apply returns what op leaves in an element, and whether that counts as a write.
func (op AtomicOp) apply(k dtype.Kind, old, operand, expected uint64) (result uint64, writes bool) {
	switch {
	case op == AtomicLoad, op == AtomicCAS && k.Canonical(old) != k.Canonical(expected):
		return old, false
	case op <= AtomicCAS:
		return k.Canonical(operand), true
	case k.IsFloat():
		// A float32 sum that is rounded to float64 first still comes out right.
		return k.Round(op.applyFloat(k.Float(old), k.Float(operand))), true
	}
	switch op {
	case AtomicAdd:
		result = old + operand
	case AtomicSub:
		result = old - operand
	case AtomicAnd:
		result = old & operand
	case AtomicOr:
		result = old | operand
	case AtomicXor:
		result = old ^ operand
	default:
		less := operand < old
		if k.IsSigned() {
			less = int64(operand) < int64(old)
		}
		if result = old; less == (op == AtomicMin) {
			result = operand
		}
	}
	return k.Wrap(result), true
}

func (op AtomicOp) applyFloat(old, operand float64) float64 {
	switch {
	case op == AtomicAdd:
		return old + operand
	case op == AtomicSub:
		return old - operand
	case math.IsNaN(old):
		return operand
	case math.IsNaN(operand):
		return old
	case op == AtomicMin:
		return min(old, operand)
	}
	return max(old, operand)
}
