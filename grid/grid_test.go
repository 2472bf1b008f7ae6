package grid_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/grid"
)

func errorOf[T any](_ T, err error) error { return err }

func TestDimensions(t *testing.T) {
	for _, c := range []struct {
		d     grid.WorkDimensions
		sizes []int
		text  string
		total int
	}{
		{grid.Create1D(8), []int{8}, "(8)", 8},
		{grid.Create2D(8, 4), []int{8, 4}, "(8, 4)", 32},
		{grid.Create3D(8, 1, 1), []int{8}, "(8)", 8},
		{grid.Create3D(8, 1, 2), []int{8, 1, 2}, "(8, 1, 2)", 16},
		{grid.Create1D(math.MaxInt), []int{math.MaxInt}, "(9223372036854775807)", math.MaxInt},
	} {
		total, err := c.d.TotalWorkItems()
		if err != nil || total != c.total || c.d.String() != c.text || !slices.Equal(c.d.Slice(), c.sizes) || c.d.Dimensions() != len(c.sizes) {
			t.Errorf("%s: got %v, sizes %v, total %d, %v", c.text, c.d, c.d.Slice(), total, err)
		}
		if d, err := grid.New(c.sizes...); d != c.d || err != nil {
			t.Errorf("New(%v) = %v, %v", c.sizes, d, err)
		}
		var parsed grid.WorkDimensions
		text, _ := c.d.MarshalText()
		if err := parsed.UnmarshalText(text); parsed != c.d || err != nil {
			t.Errorf("%s reads back as %v, %v", text, parsed, err)
		}
	}
	if d, err := grid.New(); d != grid.Create1D(1) || err != nil {
		t.Errorf("New() = %v, %v", d, err)
	}
	if zero := (grid.WorkDimensions{}); zero.String() != "(0)" || zero.Dimensions() != 1 {
		t.Errorf("the zero value is %v", zero)
	}
}

func TestDim3(t *testing.T) {
	d, err := grid.Create1D(8).ToDim3()
	if err != nil || d.String() != "(8, 1, 1)" || d.IsEmpty() || !(grid.Dim3{X: 8, Y: 1}).IsEmpty() {
		t.Errorf("got %v, %v", d, err)
	}
	if back, err := grid.FromDim3(d); back != grid.Create1D(8) || err != nil {
		t.Errorf("got %v, %v", back, err)
	}
	if n, err := (grid.Dim3{X: 1 << 16, Y: 1 << 16, Z: 2}).Length(); n != 1<<33 || err != nil {
		t.Errorf("Length = %d, %v", n, err)
	}
}

func TestErrorsNameTheAxis(t *testing.T) {
	line := grid.Create1D(64)
	for want, err := range map[string]error{
		"axis x has size 0":              errorOf(grid.New(0, -1)),
		"axis z has size -3":             grid.Create3D(1, 1, -3).Validate(),
		"axis 4 has size 5":              errorOf(grid.New(2, 3, 4, 5)),
		"axis y makes":                   errorOf(grid.Create2D(1<<32, 1<<32).TotalWorkItems()),
		"axis z makes":                   errorOf(grid.Dim3{X: math.MaxInt32, Y: math.MaxInt32, Z: 3}.Length()),
		"axis y has size 2147483648":     errorOf(grid.Create2D(1, 1<<31).ToDim3()),
		"axis y has size 0":              errorOf(grid.FromDim3(grid.Dim3{X: 1})),
		`axis y of "4x"`:                 errorOf(grid.Parse("4x")),
		"axis x overflows":               errorOf(grid.Blocks(grid.Create1D(1<<60), line)),
		"grid size: axis x":              errorOf(grid.Blocks(grid.Create1D(-1), line)),
		"block size: axis x":             errorOf(grid.Blocks(line, grid.Create1D(0))),
		"global size: axis x has size 0": grid.NDRange{}.Validate(),
		"global size: axis x has size -": grid.Cover(grid.Create1D(-5), line).Validate(),
		"local size: axis x has size 0":  grid.NDRange{Global: line, Local: grid.Create1D(0)}.Validate(),
		"the limit is 65536":             grid.NDRange{Global: line, Local: grid.Create2D(512, 512)}.Validate(),
		"offset: axis y is -1":           grid.NDRange{Global: line, Offset: [3]int{0, -1}}.Validate(),
		"offset: axis x":                 grid.NDRange{Global: line, Offset: [3]int{math.MaxInt - 3}}.Validate(),
		"24 is not a power of two":       grid.NDRange{Global: line, SubGroup: 24}.Validate(),
		"128 is not a power of two":      grid.NDRange{Global: line, SubGroup: 128}.Validate(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRanges(t *testing.T) {
	r, err := grid.Blocks(grid.Create2D(3, 2), grid.Create2D(16, 16))
	if want := grid.Cover(grid.Create2D(37, 21), grid.Create2D(16, 16)); r != want || err != nil || r.Global != grid.Create2D(48, 32) {
		t.Errorf("Blocks = %v, %v; Cover = %v", r, err, want)
	}
	r = grid.NDRange{Global: grid.Create2D(37, 5), Offset: [3]int{100, 200}}.WithDefaults()
	if r.Local != grid.Create2D(16, 5) || r.SubGroup != 32 || r.NumGroups() != grid.Create1D(3) {
		t.Errorf("defaults are %v", r)
	}
	if origin, size := r.Group([3]int{2}); origin != [3]int{132, 200} || size != grid.Create2D(5, 5) {
		t.Errorf("the last group is %v at %v", size, origin)
	}
	if got := grid.Create3D(4, 3, 2).Coordinates(21); got != [3]int{1, 2, 1} {
		t.Errorf("Coordinates = %v", got)
	}
}
