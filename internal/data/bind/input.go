package bind

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/data/array"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/launch"
)

// kindOf returns the kind of the column or field that an array's name refers to, or 0.
func (d *Data) kindOf(name string) dtype.Kind {
	if c, err := d.matchOne(name); err == nil {
		return c.kind
	}
	if field := d.fieldNamed(name); field != nil {
		return field.kind
	}
	if i := slices.IndexFunc(d.columns, func(c *column) bool { return words.Fold(c.name) == words.Fold(name) }); i >= 0 {
		return d.columns[i].kind // and it is refused later, as ambiguous
	}
	return 0
}

// kindsIn is kindOf for the arrays of one file. Unless that is text, a struct of several columns is wanted as bytes.
func (d *Data) kindsIn(source string) func(name string) dtype.Kind {
	isText := array.IsText(source)
	return func(name string) dtype.Kind {
		if columns, _ := d.match(name); len(columns) > 1 && !isText {
			return dtype.Uint8
		}
		return d.kindOf(name)
	}
}

// Files returns the files that arguments and results have been read from.
func (d *Data) Files() []string { return d.files }

// SourceFiles returns the user's files that a kernel was translated from. The kernel may be nil.
func SourceFiles(k *emu.Kernel) (paths []string) {
	if k == nil {
		return nil
	}
	if f := launch.ForeignOf(k); f != nil {
		return f.Sources
	}
	translated, err := launch.IR(k)
	if err != nil {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(translated.Files)) {
		if strings.HasSuffix(path, ".go") {
			paths = append(paths, path)
		}
	}
	return paths
}

// note records that FILE or FILE:PART is read.
func (d *Data) note(source string) {
	path, _ := array.SplitSource(source)
	d.files = append(d.files, path)
}

// Load takes arguments from a file, and passes over its other arrays.
func (d *Data) Load(path string) error {
	d.note(path)
	kindOf := d.kindsIn(path)
	arrays, all, err := array.Load(path, array.Request{KindOf: kindOf, Lossy: d.Lossy})
	if err != nil {
		return err
	}
	d.others = append(d.others, slices.DeleteFunc(all, func(name string) bool { return kindOf(name) != 0 })...)
	if len(arrays) == 0 && len(d.others) > 0 {
		return fmt.Errorf("%s: it has %s, but %s takes %s: name an argument with --arg NAME=FILE", path, words.Some(d.others, "and"), d.kernel.Name, words.List(names(d.columns), "and"))
	}
	if err := d.Accept(arrays); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Expected returns results from FILE or NAME=FILE, as they are: none is passed over, or rounded.
func (d *Data) Expected(source string) (arrays []*array.Array, err error) {
	name, file, isNamed := strings.Cut(source, "=")
	var all []string
	path, _ := array.SplitSource(source)
	if _, missing := os.Stat(path); isNamed && missing != nil {
		var a *array.Array
		a, err = d.read(name, file, false)
		arrays = []*array.Array{a}
	} else {
		d.note(source)
		arrays, all, err = array.Load(source, array.Request{KindOf: d.kindsIn(source)})
	}
	for _, name := range all {
		if err == nil && d.kindsIn(source)(name) == 0 {
			_, err = d.matchOne(name)
			err = fmt.Errorf("%s: %w", source, err)
		}
	}
	if err == nil {
		arrays, err = d.toColumns(arrays, false)
	}
	if _, inexact := errors.AsType[array.Inexact](err); inexact {
		return nil, errors.New(err.Error()) // not wrapped, so that nothing advises rounding
	}
	return arrays, err
}

// Set takes one argument from text of the form NAME=VALUE.
func (d *Data) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return fmt.Errorf("%q is not of the form NAME=VALUE", text)
	}
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	value, err := d.takeType(name, value)
	if err != nil {
		return fmt.Errorf("%s: %w", text, err)
	}
	if value == "null" {
		return d.setNull(name)
	}
	if kind, shape, ok := strings.Cut(value, ":"); ok && generators[kind] != nil {
		columns, err := d.match(name)
		for _, c := range columns {
			if err := c.generate(kind, shape); err != nil {
				return fmt.Errorf("%s: %w", text, err)
			}
			if len(columns) == 1 {
				c.given.Name = name
			}
		}
		return err
	}
	a, err := d.read(name, value, d.Lossy)
	if err != nil {
		return err
	}
	return d.Accept([]*array.Array{a})
}

// isFile matches a name with an extension, which no number has.
var isFile = lazy.Regexp(`(?i)\.(?:[a-z]{2,}\d?|h5)(?::.+)?$`)

// read returns the array for a name, from a file or a list of numbers.
func (d *Data) read(name, value string, lossy bool) (*array.Array, error) {
	inFile := isFile().MatchString(value)
	if inFile {
		d.note(value) // even if the name is wrong, no output may replace it
	}
	if columns, _ := d.match(name); len(columns) > 1 && inFile && !array.IsText(value) {
		return array.LoadOne(value, name, dtype.Uint8, lossy)
	}
	c, err := d.matchOne(name)
	if err != nil {
		return nil, err
	}
	if inFile {
		return array.LoadOne(value, name, c.kind, lossy)
	}
	fields := strings.Split(value, ",")
	a, err := array.New(name, c.kind, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		var x uint64
		x, err = array.Parse(strings.TrimSpace(fields[i]), c.kind, lossy)
		a.Set(i, x)
	}
	if err != nil && !array.IsNumber(err) && c.buffer && len(fields) == 1 {
		err = fmt.Errorf("%w, a file, or random:N, zeros:N, iota:N or empty:N", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return a, nil
}
