// Package kernels is a library of textbook GPU kernels, one to a file, written
// to be read and copied. Matrices are row-major.
//
// A product that feeds a sum is written float32(a*b) + c. The conversion stops
// Go's compiler from fusing the two, as it would on arm64, so these kernels give
// the same bits on every host even when they run natively.
package kernels

// The work-group sizes that the kernels are written for.
const (
	Group = 256 // of a 1-D kernel
	Tile  = 16  // on each axis of a 2-D kernel
)
