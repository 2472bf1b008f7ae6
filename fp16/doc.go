// Package fp16 has the 16-bit floating-point formats of GPUs, with the results of
// CUDA's intrinsics on an NVIDIA H100.
//
// Each operation rounds once, to nearest with ties to even, and keeps subnormals.
// One that gives a NaN returns 0x7FFF. Go's == compares encodings, so that it
// tells +0 from -0 and finds a NaN equal to itself; Eq compares values.
package fp16

//go:generate go run ./internal/gen

// Format is either 16-bit type.
type Format interface{ Half | BFloat16 }

// Float is either 16-bit type with its methods, for code that is generic over both:
//
//	func Square[T fp16.Float[T]](x T) T { return x.Mul(x) }
type Float[T any] interface {
	Format

	Bits() uint16
	Float32() float32
	Float64() float64
	Int32() int32
	String() string

	Add(T) T
	Sub(T) T
	Mul(T) T
	Div(T) T
	FMA(b, c T) T
	AddSat(T) T
	SubSat(T) T
	MulSat(T) T
	FMASat(b, c T) T
	FMARelu(b, c T) T
	Neg() T
	Abs() T
	Sqrt() T
	Rcp() T
	Floor() T
	Ceil() T
	Trunc() T
	Rint() T
	Min(T) T
	Max(T) T
	MinNaN(T) T
	MaxNaN(T) T

	Eq(T) bool
	Ne(T) bool
	Lt(T) bool
	Le(T) bool
	Gt(T) bool
	Ge(T) bool
	EqU(T) bool
	NeU(T) bool
	LtU(T) bool
	LeU(T) bool
	GtU(T) bool
	GeU(T) bool
	IsNaN() bool
	IsInf() int
}
