package grid

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
)

// Limits and defaults of a launch.
const (
	MaxGroupSize    = 1 << 16 // work-items in one work-group
	MaxSubGroup     = 64
	DefaultSubGroup = 32
)

// NDRange is the shape of a launch, as in OpenCL.
type NDRange struct {
	// Global is the number of work-items.
	Global WorkDimensions
	// Local is the size of a work-group. It need not divide Global: the last
	// group on an axis is then short. The zero value picks a default.
	Local WorkDimensions
	// Offset is added to every global id.
	Offset [3]int
	// SubGroup is the width of a sub-group: a power of two up to MaxSubGroup,
	// or 0 for DefaultSubGroup.
	SubGroup int
}

// Blocks returns the range of CUDA's launch <<<blocks, block>>>.
func Blocks(blocks, block WorkDimensions) (NDRange, error) {
	if err := blocks.Validate(); err != nil {
		return NDRange{}, fmt.Errorf("grid size: %w", err)
	}
	if err := block.Validate(); err != nil {
		return NDRange{}, fmt.Errorf("block size: %w", err)
	}
	for axis, size := range block.Axes() {
		if blocks.Axes()[axis] > math.MaxInt/size {
			return NDRange{}, fmt.Errorf("axis %s overflows: %v blocks of %v", axisName(axis), blocks, block)
		}
	}
	r := NDRange{Global: Create3D(blocks.X*block.X, blocks.Y*block.Y, blocks.Z*block.Z), Local: block}
	return r, r.Validate()
}

// Cover returns the smallest range of whole work-groups of size local that has
// at least size work-items on each axis. If either is invalid, so is the range.
func Cover(size, local WorkDimensions) NDRange {
	r := NDRange{Global: size, Local: local}
	if size.Validate() != nil || local.Validate() != nil {
		return r
	}
	n := r.NumGroups()
	r.Global = Create3D(n.X*local.X, n.Y*local.Y, n.Z*local.Z)
	return r
}

// WithDefaults fills in a zero Local and SubGroup. The default work-group is
// 256, 16x16 or 8x8x4, and no longer on any axis than Global.
func (r NDRange) WithDefaults() NDRange {
	if r.Local == (WorkDimensions{}) {
		d := [...]WorkDimensions{{256, 1, 1}, {16, 16, 1}, {8, 8, 4}}[r.Global.Dimensions()-1]
		r.Local = Create3D(min(d.X, r.Global.X), min(d.Y, r.Global.Y), min(d.Z, r.Global.Z))
	}
	if r.SubGroup == 0 {
		r.SubGroup = DefaultSubGroup
	}
	return r
}

// Validate reports why r cannot be launched.
func (r NDRange) Validate() error {
	if err := r.Global.Validate(); err != nil {
		return fmt.Errorf("global size: %w", err)
	}
	r = r.WithDefaults()
	size, err := r.Local.TotalWorkItems()
	if err != nil {
		return fmt.Errorf("local size: %w", err)
	}
	if size > MaxGroupSize {
		return fmt.Errorf("local size: %v has %d work-items, but the limit is %d", r.Local, size, MaxGroupSize)
	}
	for axis, offset := range r.Offset {
		if limit := math.MaxInt - r.Global.Axes()[axis]; offset < 0 || offset > limit {
			return fmt.Errorf("offset: axis %s is %d, but must be from 0 to %d", axisName(axis), offset, limit)
		}
	}
	if r.SubGroup > MaxSubGroup || r.SubGroup < 0 || bits.OnesCount(uint(r.SubGroup)) != 1 {
		return fmt.Errorf("sub-group width: %d is not a power of two from 1 to %d", r.SubGroup, MaxSubGroup)
	}
	return nil
}

// NumGroups returns the number of work-groups on each axis of a valid range.
func (r NDRange) NumGroups() WorkDimensions {
	g, l := r.Global, r.WithDefaults().Local
	return Create3D((g.X-1)/l.X+1, (g.Y-1)/l.Y+1, (g.Z-1)/l.Z+1)
}

// Group returns the global id of a work-group's first work-item, and its real
// size, which is less than Local in a short group. r must be valid.
func (r NDRange) Group(id [3]int) (origin [3]int, size WorkDimensions) {
	g, l := r.Global, r.WithDefaults().Local
	x, y, z := id[0]*l.X, id[1]*l.Y, id[2]*l.Z
	origin = [3]int{r.Offset[0] + x, r.Offset[1] + y, r.Offset[2] + z}
	return origin, Create3D(min(l.X, g.X-x), min(l.Y, g.Y-y), min(l.Z, g.Z-z))
}

// Axes returns how many axes the range uses, with its offset.
func (r NDRange) Axes() int {
	axes := 3
	for axes > 1 && r.Global.Axes()[axes-1] <= 1 && r.Offset[axes-1] == 0 {
		axes--
	}
	return axes
}

// Format writes an id with as many axes as the range uses, as in "7" or "(0, 3)".
func (r NDRange) Format(id [3]int) string {
	if axes := r.Axes(); axes > 1 {
		return "(" + join(id[:axes], ", ") + ")"
	}
	return strconv.Itoa(id[0])
}
