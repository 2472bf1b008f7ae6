package ptx

import (
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// logicOps has each operation, on predicates and on bits.
var logicOps = map[string]struct{ onPredicates, onBits ir.Op }{
	"and": {ir.AndThen, ir.And},
	"or":  {ir.OrElse, ir.Or},
	"xor": {ir.Ne, ir.Xor},
}

func (l *lowerer) logic(in *instruction) {
	k := in.format(predicates | integers).anySign()
	operation := logicOps[in.Opcode].onBits
	if k == dtype.Bool {
		operation = logicOps[in.Opcode].onPredicates
	}
	l.put(in, op(operation, l.get(in, 1, k), l.get(in, 2, k)))
}

// not lowers not and cnot.
func (l *lowerer) not(in *instruction) {
	if in.Opcode == "not" {
		l.put(in, op(ir.Not, l.get(in, 1, in.format(predicates|integers).anySign())))
		return
	}
	k := in.format(integers).anySign()
	l.put(in, oneIf(k, with(ir.Eq, l.get(in, 1, k), 0)))
}

// lookUpLogic lowers lop3.
func (l *lowerer) lookUpLogic(in *instruction) {
	k := in.format(integers32).anySign()
	if in.operand(4).Form != syntax.Integer {
		refuse("", "its table is not a number")
	}
	l.put(in, byTable(in.operand(4).Bits&0xFF, l.get(in, 1, k), l.get(in, 2, k), l.get(in, 3, k)))
}

// byTable returns the function of some words that has a table of truth. The first word picks its half.
func byTable(table uint64, words ...*ir.Expr) *ir.Expr {
	if len(words) == 0 {
		return ir.NewConst(dtype.Int32, -table)
	}
	half := 1 << (len(words) - 1)
	upper, lower := table>>half, table&(1<<half-1)
	ones, zeros := byTable(upper, words[1:]...), byTable(lower, words[1:]...)
	switch {
	case upper == lower:
		return ones
	case lower == 0:
		return op(ir.And, words[0], ones)
	case upper == 1<<half-1:
		return op(ir.Or, words[0], zeros)
	}
	return op(ir.BitSelect, words[0], ones, zeros)
}

// shift lowers shl and shr.
func (l *lowerer) shift(in *instruction) {
	f := in.format(integers)
	count := as(dtype.Uint64, l.get(in, 2, dtype.Uint32))
	if in.Opcode == "shl" {
		l.put(in, op(ir.Shl, l.get(in, 1, f.anySign()), count))
	} else {
		l.put(in, op(ir.Shr, l.get(in, 1, f.kind), count))
	}
}

// limited returns an operand that counts bits: modulo 32 for .wrap, and as it is for .clamp.
func (l *lowerer) limited(in *instruction, i int, mode string) *ir.Expr {
	if mode == "wrap" {
		return with(ir.And, l.get(in, i, dtype.Uint32), 31)
	}
	return l.get(in, i, dtype.Uint32)
}

// funnelShift lowers shf.
func (l *lowerer) funnelShift(in *instruction) {
	in.format(integers32)
	shift := ir.FunnelLeft
	if in.need("l", "r") == "r" {
		shift = ir.FunnelRight
	}
	l.put(in, op(shift, l.get(in, 1, dtype.Uint32), l.get(in, 2, dtype.Uint32), l.limited(in, 3, in.need("wrap", "clamp"))))
}

// countBits lowers popc and clz.
func (l *lowerer) countBits(in *instruction) {
	size := in.format(wideIntegers).kind.Size()
	x := as(dtype.Uint64, l.get(in, 1, dtype.Unsigned(size)))
	if in.Opcode == "popc" {
		l.put(in, as(dtype.Int32, op(ir.OnesCount, x)))
	} else {
		l.put(in, with(ir.Sub, as(dtype.Int32, op(ir.LeadingZeros, x)), 64-8*size))
	}
}

// reverseBits lowers brev.
func (l *lowerer) reverseBits(in *instruction) {
	l.put(in, op(ir.BitReverse, l.get(in, 1, in.format(wideIntegers).kind)))
}

// findBit lowers bfind.
func (l *lowerer) findBit(in *instruction) {
	k := in.format(wideIntegers).kind
	place := l.Let("", as(dtype.Int32, op(ir.HighestBit, l.get(in, 1, k))))
	if in.has("shiftamt") {
		place = op(ir.Select, with(ir.Lt, place, 0), place, op(ir.Sub, constant(dtype.Int32, 8*k.Size()-1), place))
	}
	l.put(in, place)
}

// findNthBit lowers fns.
func (l *lowerer) findNthBit(in *instruction) {
	in.format(integers32)
	l.put(in, l.callISA("FindSet", l.get(in, 1, dtype.Uint32), l.get(in, 2, dtype.Uint32), l.get(in, 3, dtype.Int32)))
}

// fieldOperand returns the place or the length of a field. Only for a word of 32 bits does ptxas take it modulo 256.
func (l *lowerer) fieldOperand(in *instruction, i int, word dtype.Kind) *ir.Expr {
	if word.Size() == 4 {
		return l.get(in, i, dtype.Uint8)
	}
	return clamped(l.get(in, i, dtype.Uint32), dtype.Uint8)
}

// extractBits lowers bfe.
func (l *lowerer) extractBits(in *instruction) {
	k := in.format(wideIntegers).kind
	l.put(in, op(ir.BitExtract, l.get(in, 1, k), l.fieldOperand(in, 2, k), l.fieldOperand(in, 3, k)))
}

// insertBits lowers bfi.
func (l *lowerer) insertBits(in *instruction) {
	k := dtype.Unsigned(in.format(wideIntegers).kind.Size())
	place, length := l.fieldOperand(in, 3, k), l.fieldOperand(in, 4, k)
	field := op(ir.Shl, l.get(in, 1, k), as(dtype.Uint64, place))
	l.put(in, op(ir.BitSelect, op(ir.BitMask, as(k, place), as(k, length)), field, l.get(in, 2, k)))
}

// bitMask lowers bmsk.
func (l *lowerer) bitMask(in *instruction) {
	in.format(integers32)
	mode := in.need("wrap", "clamp")
	l.put(in, op(ir.BitMask, l.limited(in, 1, mode), l.limited(in, 2, mode)))
}

// extendBits lowers szext.
func (l *lowerer) extendBits(in *instruction) {
	k := in.format(integers32).kind
	length := with(ir.Min, l.limited(in, 2, in.need("wrap", "clamp")), 32)
	l.put(in, op(ir.BitExtract, l.get(in, 1, k), constant(dtype.Uint8, 0), as(dtype.Uint8, length)))
}

// byteModes has, for each mode of prmt, the four selectors that it picks among, the first lowest.
var byteModes = map[string]uint64{
	"f4e":  0x6543_5432_4321_3210,
	"b4e":  0x0123_7012_6701_5670,
	"rc8":  0x3333_2222_1111_0000,
	"ecl":  0x3333_3222_3211_3210,
	"ecr":  0x3210_2210_1110_0000,
	"rc16": 0x3232_1010_3232_1010,
}

// permuteBytes lowers prmt.
func (l *lowerer) permuteBytes(in *instruction) {
	in.format(integers32)
	selector := l.get(in, 3, dtype.Uint32)
	if mode := in.take(func(name string) bool { return byteModes[name] != 0 }); mode != "" {
		place := as(dtype.Uint64, with(ir.Mul, with(ir.And, selector, 3), 16))
		selector = as(dtype.Uint32, op(ir.Shr, ir.NewConst(dtype.Uint64, byteModes[mode]), place))
	}
	l.put(in, op(ir.BytePermute, l.get(in, 1, dtype.Uint32), l.get(in, 2, dtype.Uint32), selector))
}
