package ir

import (
	"math"

	"github.com/gridemu/gridemu/internal/dtype"
)

// AtomicOp is an indivisible operation on one scalar in memory.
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
	// These count up to their operand and down to 0, and then wrap, as CUDA's do.
	AtomicInc
	AtomicDec
	AtomicFlushedAdd

	numAtomicOps
)

var (
	octets = only(dtype.Int8, dtype.Uint8)
	shorts = only(dtype.Int16, dtype.Uint16)
)

// atomics defines each. One that combines the old value with its operand names the operation for each class of kind.
var atomics = [numAtomicOps]struct {
	name                 string
	takes                kindSet
	onIntegers, onFloats Op
}{
	AtomicLoad:     {name: "Load", takes: octets | shorts | words | floats},
	AtomicStore:    {name: "Store", takes: octets | shorts | words | floats},
	AtomicExchange: {name: "Exchange", takes: shorts | words | floats},
	AtomicCAS:      {name: "CAS", takes: shorts | words | floats},
	AtomicAdd:      {name: "Add", takes: shorts | words | floats, onIntegers: Add, onFloats: Add},
	AtomicSub:      {name: "Sub", takes: shorts | words | floats, onIntegers: Sub, onFloats: Sub},
	AtomicMin:      {name: "Min", takes: shorts | words | floats, onIntegers: Min, onFloats: FMin},
	AtomicMax:      {name: "Max", takes: shorts | words | floats, onIntegers: Max, onFloats: FMax},
	AtomicAnd:      {name: "And", takes: shorts | words, onIntegers: And},
	AtomicOr:       {name: "Or", takes: shorts | words, onIntegers: Or},
	AtomicXor:      {name: "Xor", takes: shorts | words, onIntegers: Xor},
	AtomicInc:      {name: "Inc", takes: only(dtype.Uint32), onIntegers: WrapUp},
	AtomicDec:      {name: "Dec", takes: only(dtype.Uint32), onIntegers: WrapDown},

	AtomicFlushedAdd: {name: "FlushedAdd", takes: only(dtype.Float32), onFloats: FlushedAdd},
}

// AtomicOps returns every atomic operation.
func AtomicOps() []AtomicOp { return below(numAtomicOps) }

func (op AtomicOp) String() string { return atomics[op].name }

// Takes reports whether op exists for a kind.
func (op AtomicOp) Takes(k dtype.Kind) bool { return atomics[op].takes.has(k) }

// Combines reports whether op computes from the old value and its operand, and does not just move bits.
func (op AtomicOp) Combines() bool {
	return atomics[op].onIntegers != Const || atomics[op].onFloats != Const
}

// IsSum reports whether op adds or subtracts.
func (op AtomicOp) IsSum() bool { return op == AtomicAdd || op == AtomicSub || op == AtomicFlushedAdd }

// Combiner returns the operation with which op combines an old value of kind k and the operand.
func (op AtomicOp) Combiner(k dtype.Kind) Op {
	if k.IsFloat() {
		return atomics[op].onFloats
	}
	return atomics[op].onIntegers
}

// Apply returns what op leaves in memory, and whether that counts as a write.
func (op AtomicOp) Apply(k dtype.Kind, old, operand, expected uint64) (result uint64, writes bool) {
	switch {
	case op == AtomicAdd && k.IsInteger(): // the commonest by far
		return k.Wrap(old + operand), true
	case op.Combines():
		return op.Combiner(k).Apply(k, old, operand), true
	case op == AtomicLoad, op == AtomicCAS && old != expected:
		return old, false
	}
	return operand, true
}

// ApplyPacked is Apply for an unsigned kind whose bits are one or two 16-bit floats of a format. Each is combined by itself.
func (op AtomicOp) ApplyPacked(k, format dtype.Kind, old, operand, expected uint64) (result uint64, writes bool) {
	if !op.Combines() {
		return op.Apply(k, old, operand, expected)
	}
	for shift := 0; shift < 8*k.Size(); shift += 16 {
		widen := func(x uint64) uint64 { return math.Float64bits(format.Float(format.Wrap(x >> shift))) }
		wide := op.Combiner(format).Apply(dtype.Float64, widen(old), widen(operand))
		result |= format.Round(math.Float64frombits(wide)) << shift
	}
	return result, true
}

// Format returns the 16-bit floats that s computes with, as for [AtomicOp.ApplyPacked]; or 0 if it takes its kind as it is.
func (s *Atomic) Format() dtype.Kind { return s.At.Layout().Format() }

// Combination returns what an atomic that combines leaves in memory, built from simple operations. Its operands are pure.
func (s *Atomic) Combination(old, operand *Expr) *Expr {
	k, format := s.At.Kind, s.Format()
	if format == 0 {
		return WithOneNaN(New(s.Op.Combiner(k), nil, old, operand))
	}
	result := NewConst(k, 0)
	for shift := 0; shift < 8*k.Size(); shift += 16 {
		count := NewConst(dtype.Uint64, uint64(shift))
		widen := func(x *Expr) *Expr { return widened(format, Cast(Convert, nil, dtype.Uint16, New(Shr, nil, x, count))) }
		bits := narrowed(format, New(s.Op.Combiner(format), nil, widen(old), widen(operand)))
		result = New(Or, nil, result, New(Shl, nil, Cast(Convert, nil, k, bits), count))
	}
	return result
}

// widened returns the float32 that the bits of a 16-bit float stand for.
func widened(format dtype.Kind, bits *Expr) *Expr {
	if format == dtype.Half {
		return New(FromHalf, nil, bits)
	}
	upper := New(Shl, nil, Cast(Convert, nil, dtype.Uint32, bits), NewConst(dtype.Uint64, 16))
	return Cast(Bitcast, nil, dtype.Float32, upper)
}

// narrowed returns the bits of the 16-bit float that is nearest to a float32.
func narrowed(format dtype.Kind, x *Expr) *Expr {
	if format == dtype.Half {
		return New(ToHalf, nil, x)
	}
	word := func(n uint64) *Expr { return NewConst(dtype.Uint32, n) }
	upperHalf := func(e *Expr) *Expr { return New(Shr, nil, e, NewConst(dtype.Uint64, 16)) }
	bits := Cast(Bitcast, nil, dtype.Uint32, New(Canonical, nil, x))
	// The signed minimum changes only the one NaN, which would carry into the sign.
	capped := New(Min, nil, Cast(Convert, nil, dtype.Int32, bits), NewConst(dtype.Int32, 0x7FFF0000))
	bits = Cast(Convert, nil, dtype.Uint32, capped)
	bias := New(Add, nil, New(And, nil, upperHalf(bits), word(1)), word(0x7FFF))
	return Cast(Convert, nil, dtype.Uint16, upperHalf(New(Add, nil, bits, bias)))
}

// AtomicKind returns the kind of an atomic on a value, which is one scalar or a pair of 16-bit floats.
func AtomicKind(value *dtype.Layout) dtype.Kind {
	if len(value.Scalars) == 2 {
		return dtype.Uint32
	}
	return value.Scalars[0].Kind.Storage()
}

// AsAtomic returns a for use in an [Atomic].
func (a *Access) AsAtomic(scope Scope) *Access {
	atomic := *a
	atomic.Class = AtomicAccess
	atomic.Scope = scope
	return &atomic
}

// below returns the values of an enumeration.
func below[T ~uint8](count T) []T {
	all := make([]T, count)
	for i := range all {
		all[i] = T(i)
	}
	return all
}
