package fp16

import (
	"math"

	"github.com/x448/float16"
)

// Half is an IEEE 754 binary16 number: 5 bits of exponent and 10 of fraction.
// Its largest value is 65504.
type Half struct{ half uint16 }

const (
	oneHalf = 0x3C00
	infHalf = 0x7C00
	rebias  = (127 - 15) << 23 // from a half's exponent to a float32's
)

// FromBits returns the Half with the given encoding.
func FromBits(bits uint16) Half { return Half{bits} }

// Bits returns the encoding of a.
func (a Half) Bits() uint16 { return a.half }

// FromFloat32 returns the Half nearest to f.
func FromFloat32(f float32) Half { return Half{narrow(math.Float32bits(f), narrowAny)} }

// Float32 returns the value of a. A NaN gives 0x7FFFFFFF.
func (a Half) Float32() float32 { return math.Float32frombits(widen(a.half, widenAny)) }

// narrow and widen convert normal numbers themselves. They take the general
// conversion as a parameter because the compiler then finds them cheap enough to inline.

func narrow(f uint32, general func(uint32) uint16) uint16 {
	if f<<1-(rebias+1<<23)<<1 >= 30<<24 {
		return general(f)
	}
	return uint16((f-rebias+0xFFF+f>>13&1)>>13 | f>>31<<15)
}

func widen(h uint16, general func(uint16) uint32) uint32 {
	if (h+0x400)&0x7800 == 0 {
		return general(h)
	}
	return uint32(int16(h))<<13&0x8FFFFFFF + rebias
}

func narrowAny(bits uint32) uint16 {
	if f := math.Float32frombits(bits); f == f {
		return float16.Fromfloat32(f).Bits()
	}
	return nan16
}

func widenAny(bits uint16) uint32 {
	if FromBits(bits).IsNaN() {
		return nan32
	}
	return math.Float32bits(float16.Frombits(bits).Float32())
}
