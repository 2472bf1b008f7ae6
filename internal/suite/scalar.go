package suite

import (
	"math"
	"math/bits"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// inputs are what each operation is applied to.
type inputs[T any] struct{ A, B, C emu.Buffer[T] }

func (in inputs[T]) of(it *emu.Item) (i int, a, b, c T) {
	i = it.GlobalID(0)
	return i, in.A.At(i), in.B.At(i), in.C.At(i)
}

// Integers applies Go's operators.
func Integers[T ckmath.Integer](it *emu.Item, k struct {
	inputs[T]
	Add, Sub, Mul, Div, Rem, By7, Mod8, Neg, Not, Logic, Shl, Shr, Shl3, Min, Max emu.Buffer[T]
	Compare                                                                       emu.Buffer[[6]bool]
}) {
	i, a, b, c := k.of(it)
	k.Add.Set(i, a+b)
	k.Sub.Set(i, a-b)
	k.Mul.Set(i, a*b)
	if b != 0 {
		k.Div.Set(i, a/b)
		k.Rem.Set(i, a%b)
	}
	k.By7.Set(i, a/7)
	k.Mod8.Set(i, a%8+a/8)
	k.Neg.Set(i, -a)
	k.Not.Set(i, ^a)
	k.Logic.Set(i, a&b|c^a&^c)
	if b >= 0 {
		k.Shl.Set(i, a<<b)
		k.Shr.Set(i, a>>b)
	}
	k.Shl3.Set(i, a<<3>>2)
	k.Min.Set(i, min(a, b))
	k.Max.Set(i, max(a, b))
	k.Compare.Set(i, [6]bool{a == b, a != b, a < b, a <= b, a > b, a+1 >= a})
}

// Bits applies package bits.
func Bits(it *emu.Item, k struct {
	inputs[uint64]
	Counts                  emu.Buffer[[4]int]
	High, Rotated, Reversed emu.Buffer[uint64]
}) {
	i, a, b, _ := k.of(it)
	high, _ := bits.Mul64(a, b)
	k.Counts.Set(i, [4]int{bits.LeadingZeros64(a), bits.TrailingZeros32(uint32(a)), bits.OnesCount64(a), bits.Len16(uint16(a))})
	k.High.Set(i, high)
	k.Rotated.Set(i, bits.RotateLeft64(a, int(b)))
	k.Reversed.Set(i, bits.Reverse64(a))
}

// Floats applies Go's operators.
func Floats[T ckmath.Float](it *emu.Item, k struct {
	inputs[T]
	Add, Sub, Mul, Div, MulAdd, Third, Neg, Min, Max, Copy emu.Buffer[T]
	Compare                                                emu.Buffer[[6]bool]
}) {
	i, a, b, c := k.of(it)
	k.Add.Set(i, a+b)
	k.Sub.Set(i, a-b)
	k.Mul.Set(i, a*b)
	k.Div.Set(i, a/b)
	k.MulAdd.Set(i, a*b+c)
	k.Third.Set(i, a/3+0)
	k.Neg.Set(i, -a)
	k.Min.Set(i, min(a, b))
	k.Max.Set(i, max(a, b))
	k.Copy.Set(i, a)
	k.Compare.Set(i, [6]bool{a == b, a != b, a < b, a <= b, !(a > b), !(a >= b)})
}

// Math applies the exact functions of float64.
func Math(it *emu.Item, k struct {
	inputs[float64]
	FMA, Sqrt, Abs, Floor, Ceil, Trunc, Rint, Round emu.Buffer[float64]
	Bits                                            emu.Buffer[uint64]
}) {
	i, a, b, c := k.of(it)
	k.FMA.Set(i, ckmath.FMA64(a, b, c))
	k.Sqrt.Set(i, ckmath.Sqrt64(a))
	k.Abs.Set(i, math.Abs(a))
	k.Floor.Set(i, math.Floor(a))
	k.Ceil.Set(i, math.Ceil(a))
	k.Trunc.Set(i, math.Trunc(a))
	k.Rint.Set(i, math.RoundToEven(a))
	k.Round.Set(i, math.Round(a))
	k.Bits.Set(i, math.Float64bits(a-b))
}

// Convert converts to every other number.
func Convert[T ckmath.Number](it *emu.Item, k struct {
	A       emu.Buffer[T]
	Int8    emu.Buffer[int8]
	Uint8   emu.Buffer[uint8]
	Int16   emu.Buffer[int16]
	Uint16  emu.Buffer[uint16]
	Int32   emu.Buffer[int32]
	Uint32  emu.Buffer[uint32]
	Int64   emu.Buffer[int64]
	Uint64  emu.Buffer[uint64]
	Float32 emu.Buffer[float32]
	Float64 emu.Buffer[float64]
}) {
	i := it.GlobalID(0)
	a := k.A.At(i)
	k.Int8.Set(i, int8(a))
	k.Uint8.Set(i, uint8(a))
	k.Int16.Set(i, int16(a))
	k.Uint16.Set(i, uint16(a))
	k.Int32.Set(i, int32(a))
	k.Uint32.Set(i, uint32(a))
	k.Int64.Set(i, int64(a))
	k.Uint64.Set(i, uint64(a))
	k.Float32.Set(i, float32(a))
	k.Float64.Set(i, float64(a))
}
