// Package grid describes the shape of a kernel launch: how many work-items
// there are, and how they are cut into work-groups and sub-groups.
package grid

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// axisNames names the three axes in errors.
const axisNames = "xyz"

// WorkDimensions is a size on up to three axes. An unused axis has size 1.
// Values compare with == and serve as map keys.
//
// The Create functions and struct literals accept any size, so that they can
// be written inline; whatever uses the value reports a bad one.
type WorkDimensions struct {
	X, Y, Z int
}

// Create1D returns the size (x, 1, 1).
func Create1D(x int) WorkDimensions { return WorkDimensions{x, 1, 1} }

// Create2D returns the size (x, y, 1).
func Create2D(x, y int) WorkDimensions { return WorkDimensions{x, y, 1} }

// Create3D returns the size (x, y, z).
func Create3D(x, y, z int) WorkDimensions { return WorkDimensions{x, y, z} }

// New returns valid dimensions from up to three sizes. A missing axis has size 1.
func New(sizes ...int) (WorkDimensions, error) {
	axes := [3]int{1, 1, 1}
	if copy(axes[:], sizes) < len(sizes) {
		return WorkDimensions{}, fmt.Errorf("axis 4 has size %d, but there are only three axes: x, y and z", sizes[3])
	}
	d := Create3D(axes[0], axes[1], axes[2])
	if err := d.Validate(); err != nil {
		return WorkDimensions{}, err
	}
	return d, nil
}

// Parse reads valid dimensions written as 4096, 48x48 or 8x8x4.
func Parse(text string) (WorkDimensions, error) {
	var sizes []int
	for field := range strings.SplitSeq(strings.ToLower(text), "x") {
		size, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return WorkDimensions{}, fmt.Errorf("axis %s of %q is not a 64-bit integer: write a size like 4096 or 48x48", axisName(len(sizes)), text)
		}
		sizes = append(sizes, size)
	}
	return New(sizes...)
}

func axisName(axis int) string {
	if axis < len(axisNames) {
		return axisNames[axis : axis+1]
	}
	return strconv.Itoa(axis + 1)
}

// UnmarshalText reads the form that [Parse] does.
func (d *WorkDimensions) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text))
	return err
}

// MarshalText writes the form that [Parse] reads.
func (d WorkDimensions) MarshalText() ([]byte, error) { return []byte(join(d.Slice(), "x")), nil }

// Validate reports the first axis whose size is not positive, or at which the
// number of work-items overflows an int.
func (d WorkDimensions) Validate() error {
	_, err := d.TotalWorkItems()
	return err
}

// TotalWorkItems returns X*Y*Z, or the error of [WorkDimensions.Validate].
func (d WorkDimensions) TotalWorkItems() (int, error) {
	total := 1
	for axis, size := range d.Axes() {
		if size <= 0 {
			return 0, fmt.Errorf("axis %s has size %d, but must have at least 1", axisName(axis), size)
		}
		if total > math.MaxInt/size {
			return 0, fmt.Errorf("axis %s makes the number of work-items in %v overflow", axisName(axis), d)
		}
		total *= size
	}
	return total, nil
}

// Dimensions returns the number of axes in use: up to the last one longer than 1.
func (d WorkDimensions) Dimensions() int {
	switch {
	case d.Z > 1:
		return 3
	case d.Y > 1:
		return 2
	}
	return 1
}

// Axes returns all three sizes.
func (d WorkDimensions) Axes() [3]int { return [3]int{d.X, d.Y, d.Z} }

// Slice returns the sizes of the axes in use. [New] is its inverse.
func (d WorkDimensions) Slice() []int {
	axes := d.Axes()
	return axes[:d.Dimensions()]
}

// String returns the axes in use, as in "(8, 4)".
func (d WorkDimensions) String() string { return "(" + join(d.Slice(), ", ") + ")" }

// Coordinates returns the position of the given linear id, with x varying fastest.
func (d WorkDimensions) Coordinates(linear int) [3]int {
	if linear < d.X {
		return [3]int{linear}
	}
	row := linear / d.X
	return [3]int{linear % d.X, row % d.Y, row / d.Y}
}

func join(sizes []int, separator string) string {
	fields := make([]string, len(sizes))
	for i, size := range sizes {
		fields[i] = strconv.Itoa(size)
	}
	return strings.Join(fields, separator)
}
