// Package bind moves data between a job's arguments and named arrays, which
// come from files and from the command line.
package bind

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/data/array"
	"github.com/gridemu/gridemu/internal/dtype"
)

// column is the part of a parameter that one array holds. That is all of it,
// except that a plain struct, or a buffer of structs that mix kinds of scalar,
// has a column for each field.
type column struct {
	name    string
	path    string // of its field, as in ".Pos.X"; empty if it is all of the parameter
	param   int
	buffer  bool
	kind    dtype.Kind
	offsets []int     // of its scalars in one element
	scalars []int     // the same, as numbers among the element's scalars
	total   int       // scalars in an element, with those of other columns
	stride  int       // the size of an element
	fields  []*column // what it would be split into, if it is all of a buffer of structs

	isUntyped, isRetyped bool // as its parameter is; and it has taken a type from its data

	given     *array.Array // what the user supplied, if anything
	unwritten int          // the number of elements, if given has a shape but no data
}

func columnsOf(k *emu.Kernel) ([]*column, error) {
	var columns []*column
	for i, p := range k.Params {
		layout, err := dtype.LayoutOf(p.Type)
		if err != nil {
			return nil, err
		}
		base := column{
			name:      p.Name,
			param:     i,
			buffer:    p.IsBuffer,
			total:     len(layout.Scalars),
			stride:    layout.Size,
			isUntyped: p.Untyped,
		}
		fields := base.divide(layout, func(s dtype.Scalar) string { return s.Field })
		isMixed := slices.ContainsFunc(layout.Scalars, func(s dtype.Scalar) bool { return s.Kind != layout.Scalars[0].Kind })
		if !p.IsBuffer || isMixed || fields[0].path == "" {
			columns = append(columns, fields...)
			continue
		}
		whole := base.divide(layout, func(dtype.Scalar) string { return "" })[0]
		whole.fields = fields
		columns = append(columns, whole)
	}
	return columns, nil
}

// divide returns a copy of c for each path that an element's scalars have.
func (c *column) divide(layout *dtype.Layout, pathOf func(dtype.Scalar) string) (parts []*column) {
	byPath := map[string]*column{}
	for n, s := range layout.Scalars {
		path := pathOf(s)
		part := byPath[path]
		if part == nil {
			part = new(*c)
			part.name += path
			part.path = path
			part.kind = s.Kind
			byPath[path] = part
			parts = append(parts, part)
		}
		if s.Kind == part.kind { // blank fields share a path, and those of another kind are left as padding is
			part.offsets = append(part.offsets, s.Offset)
			part.scalars = append(part.scalars, n)
		}
	}
	return parts
}

// isBlank reports whether the column is a field named _, or is in one.
func (c *column) isBlank() bool { return strings.Contains(c.path+".", "._.") }

// isWhole reports whether the column's array has the very bytes of the argument.
func (c *column) isWhole() bool { return len(c.offsets)*c.kind.Size() == c.stride }

// shape returns the shape of the array for n elements.
func (c *column) shape(n int) []int {
	if len(c.offsets) > 1 {
		return []int{n, len(c.offsets)}
	}
	return []int{n}
}

// accept takes an array as the column's data.
func (c *column) accept(a *array.Array, lossy bool) (err error) {
	switch width := len(c.offsets); {
	case !c.buffer && a.Len() != width:
		return fmt.Errorf("%s takes %s, but %s has %s", c.name, words.Count(width, "value"), a.Name, words.Number(a.Len()))
	case a.Len()%width != 0:
		return fmt.Errorf("each element of %s has %d values, but %s has %s", c.name, width, a.Name, words.Number(a.Len()))
	}
	c.given, err = a.As(c.kind, lossy)
	c.unwritten = 0
	return err
}

// elements returns how many elements the given array makes.
func (c *column) elements() int {
	return c.unwritten + c.given.Len()/len(c.offsets)
}

// write puts the given array in its places among the elements of data.
func (c *column) write(data []byte) {
	width := len(c.offsets)
	for i := range len(data) / c.stride * width {
		c.kind.Store(unsafe.Pointer(&data[i/width*c.stride+c.offsets[i%width]]), c.given.At(i))
	}
}

// read returns the column of an argument, with the name and shape that it was given.
func (c *column) read(arg emu.Arg) *array.Array {
	a := &array.Array{Name: c.name, Kind: c.kind, Shape: c.shape(arg.Len()), Data: arg.Peek()}
	if !c.buffer {
		a.Shape = a.Shape[1:]
	}
	if c.given != nil {
		a.Name, a.Shape = c.given.Name, c.given.Shape
	}
	if !c.isWhole() {
		a.Data = array.Gather(a.Data, c.stride, c.offsets, c.kind.Size())
	}
	return a
}
