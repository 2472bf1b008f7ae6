package grid

import (
	"fmt"
	"math"
)

// Dim3 is CUDA's dim3: three 32-bit sizes. An unused axis has size 1.
type Dim3 struct {
	X, Y, Z int32
}

// FromDim3 widens d, and reports an axis that is not positive.
func FromDim3(d Dim3) (WorkDimensions, error) { return New(int(d.X), int(d.Y), int(d.Z)) }

// ToDim3 narrows d, and reports an axis outside 1 to [math.MaxInt32].
func (d WorkDimensions) ToDim3() (Dim3, error) {
	for axis, size := range d.Axes() {
		if size < 1 || size > math.MaxInt32 {
			return Dim3{}, fmt.Errorf("axis %s has size %d, but a Dim3 holds 1 to %d", axisName(axis), size, math.MaxInt32)
		}
	}
	return Dim3{int32(d.X), int32(d.Y), int32(d.Z)}, nil
}

// Length returns X*Y*Z, and reports an axis that is not positive or that makes it overflow an int.
func (d Dim3) Length() (int, error) { return Create3D(int(d.X), int(d.Y), int(d.Z)).TotalWorkItems() }

// IsEmpty reports whether some axis is zero or less.
func (d Dim3) IsEmpty() bool { return min(d.X, d.Y, d.Z) <= 0 }

// String returns all three axes, as in "(8, 1, 1)".
func (d Dim3) String() string { return fmt.Sprintf("(%d, %d, %d)", d.X, d.Y, d.Z) }
