package ir

import (
	"math"
	"math/bits"

	"github.com/gridemu/gridemu/internal/dtype"
)

// A composite operation has its definition and its expansion side by side here. Tests hold one against the other.

func op(o Op, operands ...*Expr) *Expr { return New(o, nil, operands...) }

func as(k dtype.Kind, x *Expr) *Expr { return Cast(Convert, nil, k, x) }

// with applies an operation to x and a constant.
func with(o Op, x *Expr, constant uint64) *Expr {
	return op(o, x, NewConst(operations[o].operands[1].kindFor(x.Kind), constant))
}

func widthOf(k dtype.Kind) uint64 { return uint64(8 * k.Size()) }

func expandSelect(b *Builder, e *Expr) *Expr {
	chosen := NewTemp(e.Kind).Read()
	b.Emit(&If{
		Cond: e.X,
		Then: []Stmt{Set(b.Site, chosen, e.Y)},
		Else: []Stmt{Set(b.Site, chosen, e.Z)},
	})
	return chosen
}

func expandUndefined(_ *Builder, e *Expr) *Expr { return NewConst(e.Kind, 0) }

func expandConvert(_ *Builder, e *Expr) *Expr { return as(e.Kind, e.X) }

func expandFlush(b *Builder, e *Expr) *Expr {
	x := b.Let("", Cast(Bitcast, nil, dtype.Uint32, e.X))
	isTiny := with(Eq, with(And, x, exponentBits), 0)
	return Cast(Bitcast, nil, e.Kind, op(Select, isTiny, with(And, x, signBit), x))
}

func (v values) bitReverse() uint64 { return bits.Reverse64(v.x) >> (64 - widthOf(v.kind)) }

// expandBitReverse swaps neighbouring bits, then pairs, then nibbles, and so on.
func expandBitReverse(b *Builder, e *Expr) *Expr {
	x := b.Leaf(e.X)
	for n := uint64(1); n < widthOf(e.Kind); n *= 2 {
		lower := math.MaxUint64 / (uint64(1)<<n + 1) // n ones, n zeros, and so on
		up := with(Shl, with(And, x, lower), n)
		down := with(And, with(Shr, x, n), lower)
		x = b.Let("", op(Or, up, down))
	}
	return x
}

func (v values) highestBit() uint64 {
	x := v.x
	if v.kind.IsSigned() && int64(x) < 0 {
		x = ^x
	}
	return uint64(bits.Len64(x) - 1)
}

func expandHighestBit(b *Builder, e *Expr) *Expr {
	x := b.Leaf(e.X)
	if x.Kind.IsSigned() {
		x = op(Xor, x, with(Shr, x, widthOf(x.Kind)-1))
	}
	zeros := op(LeadingZeros, as(dtype.Uint64, x))
	return op(Sub, NewConst(e.Kind, 63), as(e.Kind, zeros))
}

func (v values) bitMask() (mask uint64) {
	for i := range widthOf(v.kind) {
		mask |= truth(i >= v.x && i-v.x < v.y) << i
	}
	return mask
}

func expandBitMask(_ *Builder, e *Expr) *Expr {
	ones := op(Not, op(Shl, NewConst(e.Kind, math.MaxUint64), as(dtype.Uint64, e.Y)))
	return op(Shl, ones, as(dtype.Uint64, e.X))
}

func (v values) bitSelect() uint64 { return v.y&v.x | v.z&^v.x }

func expandBitSelect(b *Builder, e *Expr) *Expr {
	zeros := b.Leaf(e.Z)
	return op(Xor, zeros, op(And, e.X, op(Xor, e.Y, zeros)))
}

func (v values) bitExtract() (field uint64) {
	place, length, top := v.y, v.z, widthOf(v.kind)-1
	var sign uint64
	if v.kind.IsSigned() && length > 0 {
		sign = v.x >> min(place+length-1, top) & 1
	}
	for i := range top + 1 {
		bit := sign
		if i < length && place+i <= top {
			bit = v.x >> (place + i) & 1
		}
		field |= bit << i
	}
	return field
}

// expandBitExtract brings the field down, pushes out what is above it, and extends it.
func expandBitExtract(b *Builder, e *Expr) *Expr {
	width := widthOf(e.Kind)
	length := with(Min, as(dtype.Uint64, e.Z), width)
	above := b.Let("", op(Sub, NewConst(dtype.Uint64, width), length))
	lowered := op(Shr, e.X, as(dtype.Uint64, e.Y))
	return op(Shr, op(Shl, lowered, above), above)
}

// pair returns the second operand and the first, side by side.
func (v values) pair() uint64 { return v.y<<32 | v.x }

func pairOf(e *Expr) *Expr {
	return op(Or, with(Shl, as(dtype.Uint64, e.Y), 32), as(dtype.Uint64, e.X))
}

func (v values) funnelLeft() uint64  { return v.pair() << min(v.z, 32) >> 32 }
func (v values) funnelRight() uint64 { return v.pair() >> min(v.z, 32) }

// expandFunnel stays within 32 bits, since a GPU's wider shifts are slow.
func expandFunnel(b *Builder, e *Expr) *Expr {
	up := b.Let("", as(dtype.Uint64, with(Min, e.Z, 32)))
	down := op(Sub, NewConst(dtype.Uint64, 32), up)
	if e.Op == FunnelRight {
		up, down = down, up
	}
	return op(Or, op(Shl, e.Y, up), op(Shr, e.X, down))
}

func (v values) bytePermute() (result uint64) {
	for i := range 4 {
		nibble := v.z >> (4 * i)
		picked := int8(v.pair() >> (nibble & 7 * 8))
		if nibble&8 != 0 {
			picked >>= 7
		}
		result |= uint64(uint8(picked)) << (8 * i)
	}
	return result
}

func expandBytePermute(b *Builder, e *Expr) *Expr {
	selector := b.Leaf(e.Z)
	pair := b.Let("", pairOf(e))
	result := NewConst(e.Kind, 0)
	for i := range uint64(4) {
		nibble := b.Let("", as(dtype.Uint64, with(Shr, selector, 4*i)))
		picked := as(dtype.Int8, op(Shr, pair, with(Mul, with(And, nibble, 7), 8)))
		spread := op(Shr, picked, with(And, nibble, 8)) // by 8, only the sign is left
		result = op(Or, result, with(Shl, as(e.Kind, as(dtype.Uint8, spread)), 8*i))
	}
	return result
}

func (v values) wrapUp() uint64 {
	if v.x >= v.y {
		return 0
	}
	return v.x + 1
}

func expandWrapUp(b *Builder, e *Expr) *Expr {
	x := b.Leaf(e.X)
	return op(Select, op(Ge, x, e.Y), NewConst(e.Kind, 0), with(Add, x, 1))
}

func (v values) wrapDown() uint64 {
	if v.x == 0 || v.x > v.y {
		return v.y
	}
	return v.x - 1
}

// expandWrapDown relies on 0 less 1 being the greatest number.
func expandWrapDown(_ *Builder, e *Expr) *Expr { return op(Min, with(Sub, e.X, 1), e.Y) }

const (
	sign32     = 1 << 31
	exponent32 = 0xFF << 23
)

func (v values) flushedAdd() uint64 {
	flush := func(x uint64) uint64 {
		if x&exponent32 == 0 {
			return x & sign32
		}
		return x
	}
	v.x, v.y = flush(v.x), flush(v.y)
	return flush(v.add())
}

func expandFlushedAdd(b *Builder, e *Expr) *Expr {
	flush := func(x *Expr) *Expr {
		bits := b.Leaf(Reinterpret(dtype.Uint32, x))
		return Reinterpret(e.Kind, op(Select, with(Eq, with(And, bits, exponent32), 0), with(And, bits, sign32), bits))
	}
	return flush(op(Add, flush(e.X), flush(e.Y)))
}
