package fp16

import "math"

// BFloat16 is the upper half of a float32: 8 bits of exponent and 7 of fraction.
type BFloat16 struct{ bfloat uint16 }

const (
	oneBFloat16 = 0x3F80
	infBFloat16 = 0x7F80
)

// BFloat16FromBits returns the BFloat16 with the given encoding.
func BFloat16FromBits(bits uint16) BFloat16 { return BFloat16{bits} }

// Bits returns the encoding of a.
func (a BFloat16) Bits() uint16 { return a.bfloat }

// BFloat16FromFloat32 returns the BFloat16 nearest to f.
func BFloat16FromFloat32(f float32) BFloat16 {
	if f != f {
		return BFloat16{nan16}
	}
	bits := math.Float32bits(f)
	return BFloat16{uint16((bits + 0x7FFF + bits>>16&1) >> 16)}
}

// Float32 returns the value of a. A NaN gives 0x7FFFFFFF.
func (a BFloat16) Float32() float32 {
	if a.IsNaN() {
		return math.Float32frombits(nan32)
	}
	return math.Float32frombits(uint32(a.bfloat) << 16)
}
