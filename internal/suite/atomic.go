package suite

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// alone returns what each atomic finds, in turn, in an element that only the caller uses.
func alone[T emu.Number](own emu.Buffer[T], i int, a, b, c T) [9]T {
	emu.AtomicStore(own, i, a)
	return [9]T{
		emu.AtomicAdd(own, i, b), emu.AtomicSub(own, i, c), emu.AtomicExchange(own, i, a), emu.AtomicMin(own, i, b), emu.AtomicExchange(own, i, a),
		emu.AtomicMax(own, i, b), emu.AtomicCAS(own, i, b, c), emu.AtomicCAS(own, i, a, b), emu.AtomicLoad(own, i),
	}
}

// contend has many work-items apply each atomic whose order does not matter.
func contend[T emu.Integer](to emu.Buffer[T], first int, x T) {
	emu.AtomicAdd(to, first, x)
	emu.AtomicSub(to, first+1, x)
	emu.AtomicMin(to, first+2, x)
	emu.AtomicMax(to, first+3, x)
	emu.AtomicOr(to, first+4, 1<<(x&63))
	emu.AtomicXor(to, first+5, x)
	for seen := T(0); ; {
		found := emu.AtomicCAS(to, first+6, seen, seen+x&0xFF) //gridemu:allow order-dependent
		if found == seen {
			break
		}
		seen = found
	}
}

// Atomics tries those of an integer, in global and in local memory.
func Atomics[T emu.Integer](it *emu.Item, k struct {
	inputs[T]
	Own, Logic, Totals, GroupTotals emu.Buffer[T]
	Global, Local                   emu.Buffer[[9]T]
}) {
	i, a, b, c := k.of(it)
	own, totals, l := emu.Local[T](it, "own", 64), emu.Local[T](it, "totals", 64), it.LocalID(0)
	k.Global.Set(i, alone(k.Own, i, a, b, c))
	k.Local.Set(i, alone(own, l, a, b, c))
	k.Logic.Set(i, emu.AtomicAnd(k.Own, i, a)+emu.AtomicOr(k.Own, i, b)+emu.AtomicXor(k.Own, i, c)+emu.AtomicAnd(own, l, c)+emu.AtomicLoad(own, l))
	totals.Set(l, 0)
	it.Barrier()
	contend(k.Totals, i%128*8, a)
	contend(totals, l%8*8, a)
	it.Barrier()
	k.GroupTotals.Set(i, totals.At(l))
}

// FloatAtomics tries those of a float. Its contended sums are exact, and some are subnormal.
func FloatAtomics[T ckmath.Float](it *emu.Item, k struct {
	inputs[T]
	Own, Totals   emu.Buffer[T]
	Global, Local emu.Buffer[[9]T]
}) {
	i, a, b, c := k.of(it)
	k.Global.Set(i, alone(k.Own, i, a, b, c))
	k.Local.Set(i, alone(emu.Local[T](it, "own", 64), it.LocalID(0), a, b, c))
	first := i % 128 * 4
	emu.AtomicAdd(k.Totals, first, T(i%7))
	emu.AtomicSub(k.Totals, first+1, T(i%7)*0x1p-149)
	emu.AtomicMin(k.Totals, first+2, a)
	emu.AtomicMax(k.Totals, first+3, a)
}
