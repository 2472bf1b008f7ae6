package bind

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/data/array"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/launch"
)

// A void *, and a parameter of bare PTX, take their type from their data.

// retype makes an untyped column one of a kind.
func (c *column) retype(k dtype.Kind, isBuffer bool) {
	c.kind, c.stride, c.buffer = k, k.Size(), isBuffer
	c.isRetyped = true
}

// adopt takes an array's type, and returns the array as the column is to have it.
// Unless the kernel can be loaded again for that type, a buffer takes the array's bytes.
func (d *Data) adopt(c *column, a *array.Array) *array.Array {
	switch {
	case !c.isUntyped || a.Kind == c.kind && a.Len() == 1:
	case d.Retypes && (c.buffer || a.Len() != 1):
		c.retype(a.Kind, true)
	case d.Retypes && a.Kind.Size() == c.kind.Size():
		c.retype(a.Kind, false)
	case c.buffer && c.kind == dtype.Uint8:
		return &array.Array{Name: a.Name, Kind: c.kind, Shape: []int{len(a.Data)}, Data: a.Data}
	}
	return a
}

// takeType deals with the type after an untyped argument's numbers or generator, as in random:100:float32, and returns the rest.
func (d *Data) takeType(name, value string) (string, error) {
	c, err := d.matchOne(name)
	if err != nil || !c.isUntyped || !d.Retypes || isFile().MatchString(value) || value == "null" {
		return value, nil //nolint:nilerr // the caller finds it again
	}
	first, _, _ := strings.Cut(value, ":")
	isBuffer := c.buffer || generators[first] != nil || strings.Contains(value, ",")
	if rest, suffix, ok := strings.CutLast(value, ":"); ok && generators[rest] == nil {
		k, err := dtype.KindNamed(suffix)
		if err == nil {
			c.retype(k, isBuffer)
		}
		return rest, err
	}
	if isBuffer {
		return "", errors.New("the kernel does not say what this argument holds: add a type, as in " + value + ":float32")
	}
	return value, nil
}

// setNull makes a buffer a null pointer, which is one with no elements.
func (d *Data) setNull(name string) error {
	columns, err := d.match(name)
	for _, c := range columns {
		if c.isUntyped && c.stride == 8 && d.Retypes {
			c.retype(c.kind, true)
		}
		if !c.buffer {
			return fmt.Errorf("%s is no pointer, so it cannot be null", c.name)
		}
		if err := c.generate("zeros", "0"); err != nil {
			return err
		}
	}
	return err
}

// Kernel returns the kernel that Args made arguments for.
func (d *Data) Kernel() *emu.Kernel { return d.kernel }

// reload loads the kernel again, if some parameter has taken a type from its data.
func (d *Data) reload() (err error) {
	types := map[string]string{}
	for _, c := range d.columns {
		if c.isRetyped && c.buffer {
			types[c.name] = "[]" + c.kind.String()
		} else if c.isRetyped {
			types[c.name] = c.kind.String()
		}
	}
	if len(types) == 0 {
		return nil
	}
	f := launch.ForeignOf(d.kernel)
	build := emu.Build(f.Recipe)
	build.Types = types
	kernel, err := build.Load(f.File, f.Name)
	if err == nil {
		d.kernel = kernel
	}
	return err
}
