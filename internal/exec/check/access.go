package check

import (
	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/exec/check/idiom"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// access is what was done to an element, as far as that decides what it conflicts with.
type access struct {
	reads, writes, atomic bool
	used                  bool // the kernel is known to use what an atomic finds
	volatile              bool // it is atomic only in how it passes order on
	narrow                bool // it is atomic only within its work-group
	op                    ir.AtomicOp
	class                 class
	value                 uint64 // what a plain write or an overwrite leaves, or a hash of it; an extremum's line
}

// class says how an atomic depends on its order among others.
type class uint8

const (
	neutral   class = iota // it leaves the element alone, and at most waits for it
	test                   // a load that may be of a flag
	sample                 // a load of data
	overwrite              // it stores its operand, and the old value is not used
	extremum               // a compare-and-swap that keeps a maximum or a minimum
	exchange
	ticket   // the old value is used
	rounding // it adds floats
	// From here on, class minus commuting is an ir.AtomicOp, which commutes with itself.
	commuting
)

func plainAccess(a sched.Access) access {
	return access{reads: a == sched.Read, writes: a == sched.Write}
}

// setAtomic works in place: to copy a struct that was just written field by field stalls the CPU.
func (a *access) setAtomic(made *sched.AtomicAccess) {
	op := made.Op
	a.reads, a.writes, a.atomic = op != ir.AtomicStore, made.Writes, true
	a.used, a.op = made.Used, op
	a.volatile, a.narrow = made.Volatile, made.Scope == ir.GroupScope
	switch {
	case op == ir.AtomicLoad:
		a.class = test
	case made.Operand == 0 && (op.IsSum() || op == ir.AtomicOr || op == ir.AtomicXor):
	case op == ir.AtomicStore, op == ir.AtomicExchange && !made.Used:
		a.class, a.value = overwrite, made.Operand
	case (made.Kind.IsFloat() || made.Format != 0) && op.IsSum():
		a.class = rounding
	case op == ir.AtomicExchange || op == ir.AtomicCAS:
		a.class = exchange
	case made.Used:
		a.class = ticket
	case op == ir.AtomicSub:
		a.class = commuting + class(ir.AtomicAdd)
	default:
		a.class = commuting + class(op)
	}
}

// observes reports whether the kernel may use what an atomic finds.
func (a access) observes() bool {
	return a.used || a.atomic && (a.op == ir.AtomicLoad || a.op == ir.AtomicExchange || a.op == ir.AtomicCAS)
}

// refine gives an atomic the class that the idiom of its site calls for.
func (a *access) refine(s *site) {
	switch s.idiom {
	case idiom.Unknown:
	case idiom.Poll:
		a.class = neutral
	case idiom.Sample:
		a.class = sample
	case idiom.Extremum:
		a.class, a.value = extremum, uint64(s.path[0].Line)
	case idiom.Sum:
		a.class = rounding
	}
}

// conflict returns what it is if a and b are not ordered, or "".
func (a access) conflict(b access) finding.Kind {
	switch {
	case !a.writes && !b.writes:
	case !a.atomic && !b.atomic && a.writes && b.writes && a.value == b.value:
		return finding.SameValueWrite
	case !a.atomic || !b.atomic:
		return finding.Race
	case a.volatile && b.volatile:
		return finding.VolatileRace
	case a.class == neutral || b.class == neutral:
	case !a.commutesWith(b):
		return finding.OrderDependent
	}
	return ""
}

// isOutOfScope reports whether two atomics race if they are in different work-groups.
func (a access) isOutOfScope(b access) bool {
	return a.atomic && b.atomic && (a.writes || b.writes) && (a.narrow || b.narrow)
}

func (a access) commutesWith(b access) bool {
	if a.class == overwrite || a.class == extremum {
		return a.class == b.class && a.value == b.value
	}
	return a.class == b.class && a.class >= commuting
}

// mayBeLock reports whether the order of two atomics is harmless on an element that passes order on.
func mayBeLock(a, b access) bool {
	either := func(c class) bool { return a.class == c || b.class == c }
	return either(test) || !either(sample) && !either(ticket) && !either(rounding)
}

// commuter is the one class of atomic that the screen lets share an array's elements.
type commuter class

func (c *commuter) probe(a *access) probe {
	if *c == 0 && a.class >= commuting {
		*c = commuter(a.class)
	}
	if a.op == ir.AtomicLoad {
		return probes[sched.Read]
	}
	if !a.used && (a.class == neutral || a.class == class(*c)) {
		return probeOf(shared, a.writes)
	}
	return probeOf(sole, a.writes)
}
