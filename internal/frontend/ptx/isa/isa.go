// Package isa has the instructions of an H100 that take more than a few operations. It is
// kernel code: the Go front end translates it, so every executor runs the same source.
//
// A float that Go lacks is its bits.
package isa

import (
	"math"

	"github.com/gridemu/gridemu/fp16"
)

// The fields of a float32.
const (
	signBit      = 1 << 31
	fractionBits = 23
	fractionMask = 1<<fractionBits - 1
	bias         = 127
	infinity     = 0x7F800000
	nan          = 0x7FFFFFFF

	leastNormal = 0x1p-126
)

const leastNormal64 = 0x1p-1022

// powerOfTwo is exact for an exponent from -1022 to 1023.
func powerOfTwo(exponent int32) float64 { return math.Float64frombits(uint64(exponent+1023) << 52) }

// FMAHalf is fma.rn.f16.
func FMAHalf(a, b, c uint16) uint16 {
	return fp16.FromBits(a).FMA(fp16.FromBits(b), fp16.FromBits(c)).Bits()
}

// FMABFloat16 is fma.rn.bf16.
func FMABFloat16(a, b, c uint16) uint16 {
	return fp16.BFloat16FromBits(a).FMA(fp16.BFloat16FromBits(b), fp16.BFloat16FromBits(c)).Bits()
}

// ToBFloat16 is cvt.rn.bf16.f32.
func ToBFloat16(x float32) uint16 { return fp16.BFloat16FromFloat32(x).Bits() }

// FindSet is fns: the place of a mask's nth one from a place, going down if n is negative; or all ones.
func FindSet(mask, from uint32, n int32) uint32 {
	step := int32(1)
	if n < 0 {
		step, n = -1, -n
	}
	for place := int32(from); place >= 0 && place < 32; place += step {
		isSet := mask>>uint32(place)&1 == 1
		if isSet && n <= 1 {
			return uint32(place)
		}
		if n == 0 {
			break
		}
		if isSet {
			n--
		}
	}
	return math.MaxUint32
}
