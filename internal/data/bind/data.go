package bind

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/data/array"
)

// Data collects the arguments of a kernel. Names match the kernel's fields
// without regard to letter case and underscores. What comes later replaces what
// came earlier.
type Data struct {
	// Lossy lets arguments, but never results, be rounded to their types.
	Lossy bool
	// Retypes lets an untyped parameter take the type of its data. The arguments are then for [Data.Kernel].
	Retypes bool

	kernel  *emu.Kernel
	columns []*column
	others  []string // the arrays of files that were passed over
	files   []string // that have been read
}

// For returns empty data for a kernel.
func For(k *emu.Kernel) (*Data, error) {
	columns, err := columnsOf(k)
	return &Data{kernel: k, columns: columns}, err
}

// match returns the columns that a name refers to: one, or all those of a parameter.
func (d *Data) match(name string) ([]*column, error) {
	for _, same := range []func(string) bool{
		func(s string) bool { return s == name },
		func(s string) bool { return words.Fold(s) == words.Fold(name) },
	} {
		found := slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool {
			return !same(c.name) && !same(d.kernel.Params[c.param].Name)
		})
		if len(found) == 0 {
			continue
		}
		if found[0].param != found[len(found)-1].param {
			return nil, fmt.Errorf("%s could mean %s: spell it as the field is", name, words.List(names(found), "or"))
		}
		return found, nil
	}
	return nil, fmt.Errorf("%s has no argument %s: %s", d.kernel.Name, name, words.Choose(name, names(d.columns)))
}

// matchOne returns the column that an array's name refers to.
func (d *Data) matchOne(name string) (*column, error) {
	found, err := d.match(name)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%s is a struct: give %s each by itself", name, words.List(names(found), "and"))
	}
	return found[0], nil
}

func names(columns []*column) []string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.name
	}
	return list
}

// columnsFor returns the column of each array.
func (d *Data) columnsFor(arrays []*array.Array) (columns []*column, err error) {
	for _, a := range arrays {
		c, err := d.matchOne(a.Name)
		if err != nil {
			return nil, err
		}
		if i := slices.Index(columns, c); i >= 0 {
			return nil, fmt.Errorf("both %s and %s are arrays for %s", arrays[i].Name, a.Name, c.name)
		}
		columns = append(columns, c)
	}
	if len(arrays) == 0 {
		return nil, fmt.Errorf("there is no array for any of %s", words.List(names(d.columns), "or"))
	}
	return columns, nil
}

// Accept takes arguments from arrays, and may keep their memory.
func (d *Data) Accept(arrays []*array.Array) error {
	arrays, err := d.toColumns(arrays, d.Lossy)
	if err != nil {
		return err
	}
	columns, err := d.columnsFor(arrays)
	for i := 0; i < len(columns) && err == nil; i++ {
		err = columns[i].accept(d.adopt(columns[i], arrays[i]), d.Lossy)
	}
	return err
}

// Args returns the kernel's arguments, or says which are missing.
func (d *Data) Args() ([]emu.Arg, error) {
	if err := d.reload(); err != nil {
		return nil, err
	}
	d.fillIn()
	if missing := slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool { return c.given != nil }); len(missing) > 0 {
		err := fmt.Errorf("no data for %s: give each argument with --in or --arg", words.List(names(missing), "and"))
		if len(d.others) > 0 {
			err = fmt.Errorf("%w; no argument is named like %s", err, words.Some(d.others, "or"))
		}
		return nil, err
	}
	args := make([]emu.Arg, len(d.kernel.Params))
	for i, p := range d.kernel.Params {
		var err error
		if args[i], err = build(p, slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool { return c.param != i })); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// fillIn gives their first values to the variables of a module that have no data.
func (d *Data) fillIn() {
	for _, c := range d.columns {
		if c.given != nil {
			continue
		}
		if initial, ok := d.kernel.Params[c.param].Default(); ok {
			c.given = c.read(initial)
		}
	}
}

func build(p emu.Param, columns []*column) (emu.Arg, error) {
	first := columns[0]
	if first.isWhole() && first.unwritten == 0 {
		return p.ArgOf(first.given.Data)
	}
	for _, c := range columns {
		if c.elements() != first.elements() {
			return emu.Arg{}, fmt.Errorf("%s has %s, but %s has %d", first.name, words.Count(first.elements(), "element"), c.name, c.elements())
		}
	}
	if _, err := array.SizeOf(first.stride, first.elements()); err != nil {
		return emu.Arg{}, fmt.Errorf("%s: %w", p.Name, err)
	}
	arg := p.NewArg(first.elements())
	for _, c := range columns {
		if c.unwritten == 0 {
			c.write(arg.Bytes())
		}
	}
	return arg, nil
}

// Int returns the value that was given for a plain integer argument.
func (d *Data) Int(name string) int {
	c := d.columns[slices.IndexFunc(d.columns, func(c *column) bool { return c.name == name })]
	return int(c.given.At(0))
}

// Buffers returns the buffers among args as arrays, which may share their memory.
func (d *Data) Buffers(args []emu.Arg) []*array.Array { return d.arrays(args, true) }

// Values returns the other arguments.
func (d *Data) Values(args []emu.Arg) []*array.Array { return d.arrays(args, false) }

func (d *Data) arrays(args []emu.Arg, buffers bool) []*array.Array {
	var arrays []*array.Array
	for _, c := range d.columns {
		if c.buffer == buffers {
			arrays = append(arrays, c.read(args[c.param]))
		}
	}
	return arrays
}
