package jobdata

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/array"
	"github.com/gridemu/gridemu/internal/words"
)

// Result is an array of results, and the part of an argument that it is for.
type Result struct {
	*array.Array
	column *column
}

// Results matches arrays to args. Each must fit one, so that none goes unchecked.
func (d *Data) Results(arrays []*array.Array, args []emu.Arg) ([]Result, error) {
	columns, err := d.columnsFor(arrays)
	results := make([]Result, len(columns))
	for i, c := range columns {
		if n := args[c.param].Len() * len(c.offsets); arrays[i].Len() != n {
			return nil, fmt.Errorf("%s has %s, but the kernel's %s has %s", arrays[i].Name, words.Count(arrays[i].Len(), "element"), c.name, words.Number(n))
		}
		if results[i].Array, err = arrays[i].As(c.kind, d.Lossy); err != nil {
			return nil, err
		}
		results[i].column = c
	}
	return results, err
}

// Param returns the number of the parameter.
func (r Result) Param() int { return r.column.param }

// Width returns how many of the array's scalars are in one element.
func (r Result) Width() int { return len(r.column.offsets) }

// In returns the same part of other arguments.
func (r Result) In(args []emu.Arg) *array.Array { return r.column.read(args[r.column.param]) }

// Covers reports whether a name refers to r, or says why it refers to nothing.
func (d *Data) Covers(name string, r Result) (bool, error) {
	columns, err := d.match(name)
	return slices.Contains(columns, r.column), err
}
