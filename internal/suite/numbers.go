package suite

import (
	"math"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
)

// Sixteen applies each method of a 16-bit float.
func Sixteen[T fp16.Float[T]](it *emu.Item, k struct {
	inputs[T]
	Arithmetic, Saturated, Rounded, Ordered emu.Buffer[[5]T]
	Signs                                   emu.Buffer[[4]T]
	Compare                                 emu.Buffer[[13]bool]
	Float32                                 emu.Buffer[float32]
	Float64                                 emu.Buffer[float64]
	Integers                                emu.Buffer[[3]int32]
}) {
	i, a, b, c := k.of(it)
	k.Arithmetic.Set(i, [5]T{a.Add(b), a.Sub(b), a.Mul(b), a.Div(b), a.FMA(b, c)})
	k.Saturated.Set(i, [5]T{a.AddSat(b), a.SubSat(b), a.MulSat(b), a.FMASat(b, c), a.FMARelu(b, c)})
	k.Rounded.Set(i, [5]T{a.Floor(), a.Ceil(), a.Trunc(), a.Rint(), a})
	k.Ordered.Set(i, [5]T{a.Min(b), a.Max(b), a.MinNaN(b), a.MaxNaN(b), b})
	k.Signs.Set(i, [4]T{a.Neg(), a.Abs(), a.Sqrt(), a.Rcp()})
	k.Compare.Set(i, [13]bool{a.Eq(b), a.Ne(b), a.Lt(b), a.Le(b), a.Gt(b), a.Ge(b), a.EqU(b), a.NeU(b), a.LtU(b), a.LeU(b), a.GtU(b), a.GeU(b), a.IsNaN()})
	k.Float32.Set(i, a.Float32())
	k.Float64.Set(i, a.Float64())
	k.Integers.Set(i, [3]int32{a.Int32(), int32(a.IsInf()), int32(a.Sub(b).Bits())})
}

// Pairs applies each method of a pair of halves.
func Pairs(it *emu.Item, k struct {
	inputs[fp16.Half2]
	Arithmetic, Saturated, Others emu.Buffer[[5]fp16.Half2]
	Bits                          emu.Buffer[uint32]
}) {
	i, a, b, c := k.of(it)
	k.Arithmetic.Set(i, [5]fp16.Half2{a.Add(b), a.Sub(b), a.Mul(b), a.Div(b), a.FMA(b, c)})
	k.Saturated.Set(i, [5]fp16.Half2{a.AddSat(b), a.SubSat(b), a.MulSat(b), a.FMASat(b, c), a.FMARelu(b, c)})
	k.Others.Set(i, [5]fp16.Half2{a.Neg(), a.Abs(), a.Min(b), a.Max(b), fp16.Half2FromFloat32(a.Float32())})
	k.Bits.Set(i, fp16.Half2FromBits(a.Bits()+1).Swap().Bits())
}

// Rounding rounds to 16 bits in each way.
func Rounding(it *emu.Item, k struct {
	A        emu.Buffer[float32]
	B        emu.Buffer[float64]
	Half     emu.Buffer[[6]fp16.Half]
	BFloat16 emu.Buffer[[6]fp16.BFloat16]
}) {
	i := it.GlobalID(0)
	a, b := k.A.At(i), k.B.At(i)
	halves, bfloats := [6]fp16.Half{4: fp16.FromFloat32(a), fp16.FromFloat64(b)}, [6]fp16.BFloat16{4: fp16.BFloat16FromFloat32(a), fp16.BFloat16FromFloat64(b)}
	for mode := range fp16.ToPositiveInf + 1 {
		halves[mode], bfloats[mode] = fp16.Round[fp16.Half](b, mode), fp16.Round[fp16.BFloat16](b, mode)
	}
	k.Half.Set(i, halves)
	k.BFloat16.Set(i, bfloats)
}

// Roundings applies ckmath's functions that are one instruction on most devices.
func Roundings(it *emu.Item, k struct {
	inputs[float32]
	FMA, Sqrt, FMin, FMax, Abs, Floor, Ceil, Trunc, Rint, Round emu.Buffer[float32]
	Bits                                                        emu.Buffer[uint32]
	Saturate                                                    emu.Buffer[int16]
}) {
	i, a, b, c := k.of(it)
	k.FMA.Set(i, ckmath.FMA(a, b, c))
	k.Sqrt.Set(i, ckmath.Sqrt(a))
	k.FMin.Set(i, ckmath.FMin(a, b))
	k.FMax.Set(i, ckmath.FMax(a, b))
	k.Abs.Set(i, ckmath.Abs(a))
	k.Floor.Set(i, ckmath.Floor(a))
	k.Ceil.Set(i, ckmath.Ceil(a))
	k.Trunc.Set(i, ckmath.Trunc(a))
	k.Rint.Set(i, ckmath.Rint(a))
	k.Round.Set(i, ckmath.Round(a))
	k.Bits.Set(i, math.Float32bits(a-b))
	k.Saturate.Set(i, ckmath.Saturate[int16](a))
}

// Exponentials applies ckmath's powers and logarithms.
func Exponentials(it *emu.Item, k struct {
	inputs[float32]
	Exp, Exp2, Expm1, Log, Log2, Log1p, Tanh, Rsqrt, Pow emu.Buffer[float32]
}) {
	i, a, b, _ := k.of(it)
	k.Exp.Set(i, ckmath.Exp(a))
	k.Exp2.Set(i, ckmath.Exp2(a))
	k.Expm1.Set(i, ckmath.Expm1(a))
	k.Log.Set(i, ckmath.Log(a))
	k.Log2.Set(i, ckmath.Log2(a))
	k.Log1p.Set(i, ckmath.Log1p(a))
	k.Tanh.Set(i, ckmath.Tanh(a))
	k.Rsqrt.Set(i, ckmath.Rsqrt(a))
	k.Pow.Set(i, ckmath.Pow(a, b))
}

// Angles applies the rest of ckmath's functions.
func Angles(it *emu.Item, k struct{ A, Sin, Cos, Tan, Erf emu.Buffer[float32] }) {
	i := it.GlobalID(0)
	a := k.A.At(i)
	k.Sin.Set(i, ckmath.Sin(a))
	k.Cos.Set(i, ckmath.Cos(a))
	k.Tan.Set(i, ckmath.Tan(a))
	k.Erf.Set(i, ckmath.Erf(a))
}

// Divisions applies ckmath's helpers for integers.
func Divisions(it *emu.Item, k struct {
	inputs[int32]
	Floor, Ceil, Ceiler, Multiple, GCD, LCM, Power emu.Buffer[int32]
}) {
	i, a, b, c := k.of(it)
	if b != 0 && b != -1 {
		k.Floor.Set(i, ckmath.IntegerDivideFloor(a, b))
		k.Ceil.Set(i, ckmath.IntegerDivideCeil(a, b))
		k.Ceiler.Set(i, ckmath.IntegerDivideCeiler(c, b))
		k.Multiple.Set(i, ckmath.IntegerLeastMultiple(a>>2, b>>2|1))
	}
	k.GCD.Set(i, ckmath.GCD(a>>1, b>>1, c>>1))
	k.LCM.Set(i, ckmath.LCM(a>>22, b>>22, c>>22))
	k.Power.Set(i, ckmath.NextPowerOfTwo(a>>2))
}

// Orders applies ckmath's helpers for any number.
func Orders(it *emu.Item, k struct {
	inputs[float32]
	Chosen, Computed emu.Buffer[[5]float32]
	Compare          emu.Buffer[[2]bool]
}) {
	i, a, b, c := k.of(it)
	k.Chosen.Set(i, [5]float32{ckmath.Min(a, b, c), ckmath.Max(a, b), ckmath.Clamp(a, b, c), ckmath.Minimize(a, b), ckmath.Maximize(a, b)})
	k.Computed.Set(i, [5]float32{ckmath.Plus(a, b), ckmath.Minus(a, b), ckmath.Multiplies(a, b), ckmath.Scales(c)(a)})
	k.Compare.Set(i, [2]bool{ckmath.Less(a, b), ckmath.Equal(a, b)})
}
