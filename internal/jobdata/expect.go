package jobdata

import (
	"fmt"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/array"
	"github.com/gridemu/gridemu/internal/compare"
	"github.com/gridemu/gridemu/internal/words"
)

// Expectation is the results that some of a job's arguments should end with.
type Expectation struct {
	args    []emu.Arg
	arrays  []*array.Array
	columns []*column
}

// Expect reads the results for args from a .npz file. Each of its arrays must
// fit an argument, so that none goes unchecked.
func (d *Data) Expect(path string, args []emu.Arg) (*Expectation, error) {
	arrays, columns, err := d.load(path, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		if n := args[c.param].Len() * len(c.offsets); arrays[i].Len() != n {
			return nil, fmt.Errorf("%s: %s has %s, but the kernel's %s has %s",
				path, arrays[i].Name, words.Count(arrays[i].Len(), "element"), c.name, words.Number(n))
		}
		if arrays[i], err = arrays[i].As(c.kind); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return &Expectation{args, arrays, columns}, nil
}

// Compare returns how many scalars it compared, and the arrays that differ.
func (e *Expectation) Compare() (compared int, mismatches []*compare.Mismatch) {
	for i, c := range e.columns {
		compared += e.arrays[i].Len()
		if m := compare.Arrays(c.read(e.args[c.param]), e.arrays[i]); m != nil {
			mismatches = append(mismatches, m)
		}
	}
	return compared, mismatches
}
