// Package dtype describes the values that kernels keep in memory: the kinds of
// scalar, and the layout of arrays and structs of them.
//
// A scalar of any kind is passed around as its bits in a uint64: sign-extended
// for a signed integer, and zero-extended otherwise.
package dtype

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/gridemu/gridemu/fp16"
)

// Kind is a type of scalar. Go's int and uint are Int64 and Uint64.
type Kind uint8

// Kinds returns every kind.
func Kinds() []Kind {
	kinds := make([]Kind, endOfKinds-1)
	for i := range kinds {
		kinds[i] = Kind(i + 1)
	}
	return kinds
}

// Signed returns the signed integer of 1, 2, 4 or 8 bytes.
func Signed(size int) Kind { return [...]Kind{1: Int8, 2: Int16, 4: Int32, 8: Int64}[size] }

// Unsigned returns the unsigned integer of 1, 2, 4 or 8 bytes.
func Unsigned(size int) Kind { return [...]Kind{1: Uint8, 2: Uint16, 4: Uint32, 8: Uint64}[size] }

// The one NaN of each width that an operation gives.
const (
	NaN32 = 0x7FFFFFFF
	NaN64 = 0x7FFFFFFFFFFFFFFF
)

// Size returns the number of bytes in a scalar.
func (k Kind) Size() int { return formats[k].size }

// Precision returns the bits in the significand of a floating-point kind.
func (k Kind) Precision() int { return formats[k].precision }

// Storage returns the kind that holds the bits of a scalar in the IR. That is k itself if it is
// a basic type of Go, and otherwise the unsigned integer of its size.
func (k Kind) Storage() Kind { return formats[k].storage }

// IsBasic reports whether k is a basic type of Go, which Go's operators and the IR compute with.
func (k Kind) IsBasic() bool { return formats[k].storage == k }

// GoType returns the type that a kernel has for a scalar.
func (k Kind) GoType() reflect.Type { return reflect.TypeOf(formats[k].zero) }

// IsInteger reports whether k is a signed or unsigned integer.
func (k Kind) IsInteger() bool { return formats[k].class&(signed|unsigned) != 0 }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return formats[k].class == signed }

// IsFloat reports whether k is a floating-point format of any width.
func (k Kind) IsFloat() bool { return formats[k].class == floating }

// Range returns the least and the greatest value of an integer kind.
func (k Kind) Range() (least, most uint64) {
	if k.IsSigned() {
		least = k.Wrap(1 << (8*k.Size() - 1))
	}
	return least, k.Wrap(^least)
}

// Wrap keeps the low bits of x that a scalar has, and extends them.
func (k Kind) Wrap(x uint64) uint64 {
	unused := uint(64-8*k.Size()) & 63 // the mask spares each shift a test of its count
	if k.IsSigned() {
		return uint64(int64(x<<unused) >> unused)
	}
	return x << unused >> unused
}

// Load reads the scalar at p.
//
//go:norace
func (k Kind) Load(p unsafe.Pointer) uint64 {
	switch formats[k].storage {
	case Int8:
		return uint64(*(*int8)(p))
	case Int16:
		return uint64(*(*int16)(p))
	case Int32:
		return uint64(*(*int32)(p))
	case Bool, Uint8:
		return uint64(*(*uint8)(p))
	case Uint16:
		return uint64(*(*uint16)(p))
	case Uint32, Float32:
		return uint64(*(*uint32)(p))
	default: // the other basic types have 64 bits
		return *(*uint64)(p)
	}
}

// Store writes the scalar x at p.
//
//go:norace
func (k Kind) Store(p unsafe.Pointer, x uint64) {
	switch k.Size() {
	case 1:
		*(*uint8)(p) = uint8(x)
	case 2:
		*(*uint16)(p) = uint16(x)
	case 4:
		*(*uint32)(p) = uint32(x)
	default:
		*(*uint64)(p) = x
	}
}

// Canonical turns a float32 or float64 NaN into the one NaN, and keeps all else.
func (k Kind) Canonical(x uint64) uint64 {
	switch {
	case k == Float32 && x&NaN32 > 0x7F800000:
		return NaN32
	case k == Float64 && x&NaN64 > 0x7FF0000000000000:
		return NaN64
	}
	return x
}

// Float returns the value of x. Only 64-bit integers can be rounded.
func (k Kind) Float(x uint64) float64 { return formats[k].toFloat(x) }

// Round returns the scalar of floating-point kind k that is nearest to f.
func (k Kind) Round(f float64) uint64 { return formats[k].nearest(f) }

// RoundBy is [Kind.Round] in a given mode.
func (k Kind) RoundBy(f float64, mode fp16.RoundingMode) uint64 {
	// The result is the nearest scalar or its neighbour, and encodings of one sign are in order of size.
	nearest := k.Round(f)
	size := math.Abs(k.Float(nearest))
	outward := mode == fp16.ToPositiveInf && f > 0 || mode == fp16.ToNegativeInf && f < 0
	switch {
	case outward && size < math.Abs(f):
		return nearest + 1
	case !outward && mode != fp16.ToNearestEven && size > math.Abs(f):
		return nearest - 1
	}
	return nearest
}

// ULP returns the distance from a finite x to the next number of a floating-point kind, away from zero.
func (k Kind) ULP(x float64) float64 {
	power := math.Float64frombits(math.Float64bits(x) & (0x7FF << 52))
	return max(power/float64(int(1)<<(k.Precision()-1)), k.Float(1))
}

// Equal compares results: any NaN equals any other, and +0 differs from -0.
func (k Kind) Equal(x, y uint64) bool {
	return x == y || math.IsNaN(k.Float(x)) && math.IsNaN(k.Float(y))
}
