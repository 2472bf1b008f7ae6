// Package fp16 has the 16-bit floating-point formats of GPUs.
package fp16

import (
	"math"

	"github.com/x448/float16"
)

// Half is an IEEE 754 binary16 number.
type Half struct{ half uint16 }

// FromBits returns the Half with the given encoding.
func FromBits(bits uint16) Half { return Half{bits} }

// FromFloat32 rounds f to the nearest Half, ties to even. NaN gives 0x7FFF.
func FromFloat32(f float32) Half {
	if f != f {
		return Half{0x7FFF}
	}
	return Half{float16.Fromfloat32(f).Bits()}
}

// Bits returns the encoding of a.
func (a Half) Bits() uint16 { return a.half }

// Float32 returns a exactly. NaN gives 0x7FFFFFFF.
func (a Half) Float32() float32 {
	if a.half&0x7FFF > 0x7C00 {
		return math.Float32frombits(0x7FFFFFFF)
	}
	return float16.Frombits(a.half).Float32()
}
